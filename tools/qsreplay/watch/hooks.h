#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "common/io/fd.h"
#include "tools/qsreplay/read/reader.h"

// What each `watch --exec` on this copy last did, kept in the hooks table.
namespace edgeutils::qsreplay {

enum class HookState : std::uint8_t { idle, running, succeeded, failed };
[[nodiscard]] const char* name_of(HookState state);

struct Hook {
  std::string key;
  std::string command;
  HookState state = HookState::idle;
  Hash digest{};  // The fingerprint of the value or the directory that it was given.
  Sequence sequence = 0;
  Micros time = 0;
  std::string detail{};
  bool stopped = false;       // Its watcher ended cleanly.
  bool is_directory = false;  // `key` is the prefix of a `watch --dir`.
  bool alive = false;         // Not stored.
};

[[nodiscard]] std::vector<Hook> list_hooks(const View& view);
// Drops the records of the key's watchers that no longer run. Returns how many.
std::size_t forget_dead_hooks(Store& store, std::string_view key);

// Of all the keys under `prefix` and their values. All zeros if there are none.
[[nodiscard]] Hash directory_fingerprint(const Reader& reader, std::string_view prefix);

// A running watcher's record. A file lock, released when the process ends, shows that it runs.
class HookRecord {
 public:
  HookRecord(Store& store, Hook hook);

  [[nodiscard]] Hook& hook() { return hook_; }
  [[nodiscard]] const Hook& hook() const { return hook_; }
  void save();

 private:
  Store* store_;
  Hook hook_;
  Fd lock_;
};

// Whether a copy has taken up the value that it reads for a key. States go from best to worst.
struct Uptake {
  enum class State : std::uint8_t { done, waiting, failed, overridden };
  std::string key;
  State state = State::done;
  std::string detail;

  bool operator==(const Uptake&) const = default;
};

// One for each key that is not simply done, in key order.
[[nodiscard]] std::vector<Uptake> list_uptakes(const View& view);

}  // namespace edgeutils::qsreplay
