#include "tools/pipesafe/run/destination_lock.h"

#include <fcntl.h>
#include <sys/random.h>
#include <unistd.h>
#include <xxhash.h>

#include <array>
#include <cerrno>

#include "common/io/path.h"
#include "common/process/process.h"
#include "common/process/stop.h"
#include "common/time/timestamp.h"

namespace edgeutils::pipesafe {
namespace {

// A directory cannot be opened for writing, so it can take only shared locks. Taking one and then
// checking that nobody else holds it is still exclusive, because whichever of two processes checks
// later sees the other's lock.
bool try_lock(const Fd& directory, std::string_view key, const std::string& path) {
  struct flock range {};
  range.l_type = F_RDLCK;
  range.l_start = static_cast<off_t>(XXH3_64bits(key.data(), key.size()) >> 2U);
  range.l_len = 1;
  struct flock other = range;
  other.l_type = F_WRLCK;
  if (fcntl(directory.get(), F_OFD_SETLK, &range) != 0 ||
      fcntl(directory.get(), F_OFD_GETLK, &other) != 0) {
    cannot("lock " + path);
  }
  if (other.l_type == F_UNLCK) return true;
  range.l_type = F_UNLCK;
  fcntl(directory.get(), F_OFD_SETLK, &range);
  return false;
}

Fd wait_for_lock(const std::string& path, std::string_view key, Duration since, Duration patience) {
  Fd directory(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!directory) cannot("open " + path);
  while (!try_lock(directory, key, path)) {
    if (monotonic_clock() - since >= patience) {
      throw NotDelivered("another run is still at work after --wait " + format_duration(patience));
    }
    pause_for(random_duration(std::chrono::milliseconds(50)));
  }
  return directory;
}

}  // namespace

RunStart RunStart::now() {
  std::array<char, 37> boot{};
  const Fd file(open("/proc/sys/kernel/random/boot_id", O_RDONLY | O_CLOEXEC));
  // Without /proc the boot is unknown, so use the wall clock, which does not restart with it.
  const bool known = file && read(file.get(), boot.data(), boot.size() - 1) > 0;
  const Duration time = known ? monotonic_clock() : wall_clock().time_since_epoch();
  return {boot.data(), static_cast<std::uint64_t>(time.count())};
}

DestinationLock::DestinationLock(const Destination& destination, Duration patience) {
  const Duration since = monotonic_clock();
  const std::string root = destination.state_root();
  locks_.push_back(wait_for_lock(root, "state " + destination.label(), since, patience));
  if (!destination.file.empty()) {
    const std::string file = destination.real_file();
    locks_.push_back(
        wait_for_lock(parent_directory(file), file.substr(file.rfind('/')), since, patience));
  } else if (!destination.command.empty()) {
    locks_.push_back(wait_for_lock(root, "sink " + destination.command, since, patience));
  }
}

std::vector<int> DestinationLock::descriptors() const {
  std::vector<int> descriptors;
  descriptors.reserve(locks_.size());
  for (const Fd& lock : locks_) descriptors.push_back(lock.get());
  return descriptors;
}

Duration random_duration(Duration longest) {
  std::uint64_t bits = 0;
  if (getrandom(&bits, sizeof bits, GRND_NONBLOCK) != sizeof bits) {
    const Duration now = monotonic_clock();  // Early in boot, before the kernel has entropy.
    bits = XXH3_64bits(&now, sizeof now);
  }
  return Duration(bits % (static_cast<std::uint64_t>(longest.count()) + 1));
}

void pause_for(Duration duration) {
  if (!sleep_unless_stopped(duration)) {
    throw NotDelivered("interrupted by " + signal_name(stop_signal()));
  }
}

}  // namespace edgeutils::pipesafe
