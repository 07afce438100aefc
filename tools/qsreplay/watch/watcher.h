#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "tools/qsreplay/read/reader.h"

namespace edgeutils::qsreplay {

struct Event {
  std::string key;
  std::optional<std::string> value;  // None if the key is gone.
  Sequence sequence = 0;
  Table source = Table::data;
  bool undoes = false;  // A rollback wrote it.
};

// Turns successive states of a store into events: the current values, and then each change.
// A staged value that has been withdrawn by the time we look is never reported.
class Watcher {
 public:
  Watcher(std::string prefix, bool exact) : prefix_(std::move(prefix)), exact_(exact) {}

  // What has happened since the last call. Call again at once unless caught_up().
  [[nodiscard]] std::vector<Event> poll(const View& view);
  [[nodiscard]] bool caught_up() const { return caught_up_; }

 private:
  using Overlays = std::map<std::string_view, Reading>;

  [[nodiscard]] std::vector<Event> advance(const View& view);
  [[nodiscard]] bool matches(std::string_view key) const;
  void emit(const Reading& reading, bool undoes = false);
  void emit_deletion(std::string_view key, Sequence sequence, bool undoes = false);
  void compare_with_data(const View& view, const Reader& reader, const Overlays& overlays);
  void follow_log(const View& view, const Overlays& overlays);
  void reconcile(const View& view, const Reader& reader, const Overlays& overlays);

  std::string prefix_;
  bool exact_;
  std::optional<Sequence> seen_;
  bool caught_up_ = false;
  std::set<std::string, std::less<>> present_;
  std::map<std::string, Hash, std::less<>> covered_;  // Overlays reported, with their digests.
  std::vector<Event> events_;
  std::size_t event_bytes_ = 0;
};

}  // namespace edgeutils::qsreplay
