#pragma once

#include <optional>
#include <string>

#include "common/io/fd.h"
#include "tools/qsreplay/store/change.h"

namespace edgeutils::qsreplay {

// The file `last-commit` is rewritten after each commit, which wakes whoever waits for a change.
// It also reveals a store that has gone back in time: LMDB silently opens its previous state when
// a bit of its newest meta page flips. The file may safely lag the store, so it is not synced.
void write_commit_mark(const std::string& directory, const Hash& id, Sequence sequence);
[[nodiscard]] std::optional<Sequence> read_commit_mark(const std::string& directory,
                                                       const Hash& id);

// Waits for commits. Make it before reading the store, so that no later commit is missed.
class CommitWaiter {
 public:
  explicit CommitWaiter(const std::string& directory);

  // Returns after a commit or a stop signal, and within a second in any case. Returns false if
  // `output` is a pipe that nobody reads any more.
  bool wait(int output = -1);

 private:
  Fd events_;  // Without inotify, wait() polls.
};

}  // namespace edgeutils::qsreplay
