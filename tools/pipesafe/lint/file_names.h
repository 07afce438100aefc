// What a path, as a script writes it, says about the file. The names of its variables count too.
#pragma once

#include <string_view>

namespace edgeutils::pipesafe {

// A device, a log or a temporary file.
[[nodiscard]] bool is_scratch(std::string_view path);
// Has the time in it, so each run makes a new file.
[[nodiscard]] bool is_dated(std::string_view path);
[[nodiscard]] bool names_configuration(std::string_view path);

}  // namespace edgeutils::pipesafe
