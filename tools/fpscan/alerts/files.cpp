#include "tools/fpscan/alerts/files.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <map>
#include <vector>

#include "common/base/error.h"
#include "common/io/atomic_file.h"
#include "common/io/directory.h"
#include "common/io/fd.h"
#include "tools/fpscan/alerts/attacks.h"

namespace edgeutils::fpscan {
namespace {

// Captures and logs hold what users sent.
constexpr mode_t kEvidenceDirectoryMode = 0750;
constexpr std::uint64_t kLargestCapture = std::uint64_t{128} << 20;

std::uint64_t size_of_file(const std::string& path) {
  struct stat facts {};
  return stat(path.c_str(), &facts) == 0 ? static_cast<std::uint64_t>(facts.st_size) : 0;
}

void make_room(const EvidenceDirectory& directory, const std::string& spared,
               std::uint64_t needed) {
  directory.make();
  std::map<std::string, std::vector<std::string>> files_by_attack;
  for (const std::string& name : names_in(directory.path)) {
    const std::string attack = name.substr(0, name.find('.'));
    if (!is_attack_id(attack)) continue;
    needed += size_of_file(files_by_attack[attack].emplace_back(directory.path + "/" + name));
  }
  files_by_attack.erase(spared);
  for (const auto& [attack, files] : files_by_attack) {
    if (needed <= directory.size) return;
    for (const std::string& file : files) {
      const std::uint64_t freed = size_of_file(file);
      if (unlink(file.c_str()) == 0) needed -= freed;
    }
  }
  if (needed <= directory.size) return;
  throw Error(directory.path, "there is no room for more evidence", "raise --save-size");
}

}  // namespace

void append_to_file(const std::string& path, std::string_view bytes) {
  const Fd file(open(path.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NONBLOCK, 0666));
  if (!file) throw Error(path, errno_text(errno), "name a file that fpscan may write");
  const off_t end = lseek(file.get(), 0, SEEK_END);
  try {
    write_all(file.get(), bytes, path);
  } catch (const Error&) {
    // Half a line or block would spoil the next. A pipe or a device cannot be cut back.
    [[maybe_unused]] const int status = ftruncate(file.get(), end);
    throw;
  }
}

void EvidenceDirectory::make() const {
  if (make_directories(path, kEvidenceDirectoryMode)) return;
  throw Error(path, errno_text(errno), "name a directory that fpscan may write");
}

std::string EvidenceDirectory::path_of(const std::string& attack, std::string_view suffix) const {
  return fmt::format("{}/{}.{}", path, attack, suffix);
}

std::uint64_t EvidenceDirectory::most_for_one() const {
  return std::min(size / 2, kLargestCapture);
}

void EvidenceDirectory::append(const std::string& attack, std::string_view suffix,
                               std::string_view bytes) const {
  const std::string file = path_of(attack, suffix);
  const std::uint64_t held = size_of_file(file);
  if (bytes.empty() || (held != 0 && held + bytes.size() > most_for_one())) return;
  make_room(*this, attack, bytes.size());
  append_to_file(file, bytes);
}

void EvidenceDirectory::replace(const std::string& attack, std::string_view suffix,
                                std::string_view bytes) const {
  make_room(*this, attack, bytes.size());
  replace_file(path_of(attack, suffix), bytes);
}

}  // namespace edgeutils::fpscan
