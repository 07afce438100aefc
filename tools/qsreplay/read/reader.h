#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "tools/qsreplay/cache/local_socket.h"
#include "tools/qsreplay/store/store.h"

namespace edgeutils::qsreplay {

struct Reading : Entry {
  Table source = Table::data;  // Or staged, or overrides.
  bool is_deletion = false;    // A rollout hides the key. Only overlays() gives such a reading.
  bool is_digest = false;      // `value` is a caching replica's digest record, until fetch().
};

// What programs on this machine get: an override, else a value staged for this copy, else data.
class Reader {
 public:
  using Visit = std::function<void(const Reading&)>;

  // Reads as this copy does, or else as any copy in `cohort` does.
  explicit Reader(const View& view, const std::optional<std::string>& cohort = std::nullopt);

  // These throw for keys that a partial replica does not keep. A value that had to be fetched
  // lasts until the next call.
  [[nodiscard]] std::optional<Reading> get(std::string_view key) const;
  void scan(std::string_view prefix, const Visit& visit) const;

  // The same in steps, for callers that may not need the value.
  [[nodiscard]] std::optional<Reading> locate(std::string_view key) const;
  void locate_all(std::string_view prefix, const Visit& visit) const;
  [[nodiscard]] Reading fetch(Reading reading) const;
  void require_kept(std::string_view key) const;
  void require_any_kept(std::string_view prefix) const;

  [[nodiscard]] Reading from_data(const Entry& entry) const;
  // The readings that do not come from the data table.
  [[nodiscard]] std::map<std::string_view, Reading> overlays(std::string_view prefix) const;
  // Tells values apart without fetching them.
  [[nodiscard]] Hash fingerprint(const Reading& reading) const;

 private:
  [[nodiscard]] std::optional<Reading> overlay(std::string_view key) const;
  [[noreturn]] void throw_not_kept(std::string_view key) const;

  const View* view_;
  bool has_overlays_;
  std::string cohort_;
  std::string host_;
  mutable std::optional<CacheClient> cache_;
  mutable std::string fetched_;
};

// What Reader::fingerprint() gives for this value on a copy with this head.
[[nodiscard]] Hash fingerprint_of(const Head& head, std::string_view value);

}  // namespace edgeutils::qsreplay
