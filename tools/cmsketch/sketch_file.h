#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/io/input.h"
#include "tools/cmsketch/summary.h"

// The file format of cmsketch(5).
namespace edgeutils::cmsketch {

inline constexpr std::string_view kSketchMagic =
    "\x89"
    "CMS\r\n\x1a\n";
inline constexpr std::uint32_t kSketchVersion = 1;

std::string encode_sketch(const Summary& summary);

// The next sketch of `input`, or nothing at its end. Errors are at `where`.
std::optional<Summary> read_sketch(Input& input, const Location& where);

// The sum of all the sketches in these files, each of which must hold one or more.
Summary read_merged(const std::vector<std::string>& paths);

}  // namespace edgeutils::cmsketch
