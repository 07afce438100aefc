// A fuzz target hands any bytes to a parser. The parser may throw Error; any other exception, a
// crash, or a broken require() is a bug. Its seeds are in tests/fuzz/corpus/NAME.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "common/base/error.h"
#include "common/io/fd.h"

namespace edgeutils::fuzz {

using Target = void (*)(std::string_view bytes);

std::map<std::string, Target>& targets();

struct Registered {
  Registered(const char* name, Target target) { targets()[name] = target; }
};

// False if `parse` threw Error.
bool accepts(const std::function<void()>& parse);
void require(bool holds, const char* what);

// For parsers that take a path.
class MemoryFile {
 public:
  explicit MemoryFile(std::string_view bytes);
  [[nodiscard]] std::string path() const { return "/proc/self/fd/" + std::to_string(fd_.get()); }

 private:
  Fd fd_;
};

}  // namespace edgeutils::fuzz
