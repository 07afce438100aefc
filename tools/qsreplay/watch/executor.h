#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "common/base/units.h"
#include "tools/qsreplay/watch/hooks.h"

namespace edgeutils::qsreplay {

// Runs the commands of one `watch --exec` or `--dir`, and records how each delivery went.
class Executor {
 public:
  Executor(Store& store, Hook hook, Duration timeout)
      : record_(store, std::move(hook)), timeout_(timeout) {}

  // `act` returns what went wrong, or nothing.
  void deliver(Sequence sequence, const Hash& fingerprint, const std::function<std::string()>& act);
  void rest(Sequence sequence);  // There is no value to deliver.
  HookState stop();

  // Returns how the command failed, after a warning; or nothing.
  std::string run(const std::string& command, Sequence sequence, std::string_view input) const;

 private:
  void record(HookState state);

  HookRecord record_;
  Duration timeout_;
};

}  // namespace edgeutils::qsreplay
