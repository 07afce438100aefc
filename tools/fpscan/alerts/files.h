// The files of --events and --save-dir. Each call writes all that it is given, or throws and
// leaves the file as it was.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace edgeutils::fpscan {

// Opens the file anew each time, so that it can be rotated.
void append_to_file(const std::string& path, std::string_view bytes);

// A directory with files named ATTACK.SUFFIX. Other files in it are left alone, and not counted.
struct EvidenceDirectory {
  // The oldest attacks' files go first, to keep all within `size`.
  void append(const std::string& attack, std::string_view suffix, std::string_view bytes) const;
  void replace(const std::string& attack, std::string_view suffix, std::string_view bytes) const;
  [[nodiscard]] std::string path_of(const std::string& attack, std::string_view suffix) const;
  // An attack's capture stops growing here, so that one attack never displaces all the others.
  [[nodiscard]] std::uint64_t most_for_one() const;
  void make() const;

  std::string path;
  std::uint64_t size = 0;
};

}  // namespace edgeutils::fpscan
