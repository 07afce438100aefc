#include "tools/pipesafe/run/history.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "common/base/text.h"
#include "common/io/atomic_file.h"
#include "common/io/directory.h"

namespace edgeutils::pipesafe {
namespace {

// Above this size a delivery does not write its output twice: the copy shares the file's blocks or
// its inode, or is left to the kernel's write-back. One that is damaged is known by its digest.
constexpr std::uint64_t kLargeOutput = std::uint64_t{64} << 20U;

// A copy that is a hard link shares the destination's owner and mode, so it can be made private
// only after the destination has been replaced.
void make_private(const std::string& path) {
  struct stat status {};
  if (lstat(path.c_str(), &status) != 0 || status.st_nlink != 1) return;
  if (status.st_uid != geteuid() && chown(path.c_str(), geteuid(), getegid()) != 0) return;
  if ((status.st_mode & 07777U) != 0600) chmod(path.c_str(), 0600);
}

std::string private_directory(std::string path) {
  if (!make_directories(path, 0700)) {
    if (errno == ENOSPC || errno == EDQUOT) cannot("create " + path);
    throw Error(path, "cannot create the state directory: " + errno_text(errno),
                "give a writable one with --state-dir");
  }
  struct stat status {};
  if (lstat(path.c_str(), &status) != 0 || !S_ISDIR(status.st_mode) || status.st_uid != geteuid()) {
    throw Error(path, "this is not a directory that belongs to the current user",
                "run as its owner, or give another --state-dir");
  }
  if ((status.st_mode & 0077U) != 0) chmod(path.c_str(), 0700);
  return path;
}

}  // namespace

History::History(const Destination& destination, Duration patience)
    : directory_(private_directory(destination.state_path())),
      lock_(destination, patience),
      record_(read_record(directory_).value_or(Record{})),
      saved_kept_(record_.kept) {
  record_.name = destination.label();
  record_.file = destination.file.empty() ? "" : destination.real_file();
  if (!is_utf8(record_.file)) record_.file.clear();  // JSON would turn it into another path.
  record_.command = destination.command;
}

History::~History() {
  for (const std::string& name : names_in(directory_)) {
    const std::string path = directory_ + '/' + name;
    const bool listed = std::any_of(saved_kept_.begin(), saved_kept_.end(), [&](const auto& kept) {
      return kept_path(directory_, kept) == path;
    });
    if (listed) make_private(path);
    const bool left_by_a_kill = name == "new" || name.ends_with(".tmp");
    if ((name.starts_with("output-") && !listed) || left_by_a_kill) unlink(path.c_str());
  }
}

Generation History::next_generation(const Digest& digest) const {
  const std::uint64_t last = std::max(record_.current ? record_.current->number : 0,
                                      record_.kept.empty() ? 0 : record_.kept.front().number);
  return {last + 1, wall_clock(), digest};
}

Generation History::store(Spool& spool, const Digest& digest) {
  const Generation generation = next_generation(digest);
  if (digest.size <= kLargeOutput) spool.sync();
  spool.move_to(kept_path(directory_, generation));
  return generation;
}

Generation History::store_file(int source, const Digest& digest) {
  Spool copy(spool_path(), 0600);
  if (copy.clone_from(source)) return store(copy, digest);
  const Generation generation = next_generation(digest);
  if (digest.size > kLargeOutput && add_name(source, kept_path(directory_, generation))) {
    return generation;
  }
  copy.copy_from(source);
  return store(copy, digest);
}

void History::save() {
  try {
    replace_file(directory_ + "/state.json", to_json(record_), 0600);
  } catch (const Error& error) {
    throw NotDelivered(fmt::format("{}: {}", error.where().file, error.cause()));
  }
  saved_kept_ = record_.kept;
}

void History::note_failure(const std::string& reason) {
  record_.failure = Event{wall_clock(), reason};
  ++record_.consecutive_failures;
  try {
    save();
  } catch (const NotDelivered&) {
    return;
  }
}

std::string kept_path(const std::string& directory, const Generation& generation) {
  return fmt::format("{}/output-{}", directory, generation.number);
}

Fd open_kept(const std::string& directory, const Generation& generation, const std::string& file) {
  for (const std::string& path : {kept_path(directory, generation), file}) {
    Fd copy(open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
    if (copy && digest_of(copy.get()) == generation.digest) return copy;
  }
  return {};
}

}  // namespace edgeutils::pipesafe
