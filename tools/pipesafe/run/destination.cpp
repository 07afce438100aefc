#include "tools/pipesafe/run/destination.h"

#include <fmt/core.h>
#include <unistd.h>
#include <xxhash.h>

#include <cerrno>
#include <cstdlib>

#include "common/base/text.h"
#include "common/io/path.h"

namespace edgeutils::pipesafe {
namespace {

std::string environment_value(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

// A directory name that starts with readable text, and ends with a hash of `key` to make it unique.
std::string slug(std::string_view readable, std::string_view key) {
  std::string text(base_name(readable).substr(0, 40));
  for (char& c : text) {
    if (!is_alnum(c)) c = '_';
  }
  return fmt::format("{}-{:016x}", text, XXH3_64bits(key.data(), key.size()));
}

}  // namespace

std::string Destination::real_file() const {
  const std::string target = follow_links(file);
  const std::string directory = real_path(parent_directory(target));
  if (directory.empty()) {
    throw Error(file, "cannot reach its directory: " + errno_text(errno), "create the directory");
  }
  return fmt::format("{}/{}", directory == "/" ? "" : directory, base_name(target));
}

std::string Destination::label() const {
  if (!name.empty()) return name;
  if (!file.empty()) return real_file();
  const std::string_view text = trim(command);
  return slug(text.substr(0, text.find_first_of(" \t\n=")), command);
}

std::string Destination::state_root() const {
  if (!state_dir.empty()) return state_dir;
  if (std::string path = environment_value("PIPESAFE_STATE_DIR"); !path.empty()) return path;
  if (const std::string base = environment_value("XDG_STATE_HOME"); base.starts_with('/')) {
    return base + "/pipesafe";
  }
  if (geteuid() == 0) return "/var/lib/pipesafe";
  if (const std::string home = environment_value("HOME"); !home.empty()) {
    return home + "/.local/state/pipesafe";
  }
  throw Error("--state-dir", "there is no default, since HOME is not set",
              "give a directory for the last good outputs");
}

std::string Destination::state_path() const {
  const std::string key = label();
  return state_root() + '/' + slug(key, key);
}

void cannot(std::string_view step) {
  const int code = errno;
  throw NotDelivered(fmt::format("cannot {}: {}", step, errno_text(code)));
}

}  // namespace edgeutils::pipesafe
