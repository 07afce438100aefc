#include "tests/fuzz/targets/target.h"

#include <sys/mman.h>

#include <stdexcept>

namespace edgeutils::fuzz {

std::map<std::string, Target>& targets() {
  static std::map<std::string, Target> all;
  return all;
}

bool accepts(const std::function<void()>& parse) {
  try {
    parse();
    return true;
  } catch (const Error&) {
    return false;
  }
}

void require(bool holds, const char* what) {
  if (!holds) throw std::logic_error(what);
}

MemoryFile::MemoryFile(std::string_view bytes) : fd_(memfd_create("input", MFD_CLOEXEC)) {
  write_all(fd_.get(), bytes, "input");
}

}  // namespace edgeutils::fuzz
