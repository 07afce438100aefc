// What kind of file holds the patterns.
#pragma once

#include <optional>
#include <string_view>

#include "tools/regexcost/sources/entry.h"

namespace edgeutils::regexcost {

enum class FileType : std::uint8_t { lines, json_lines, modsecurity, nginx, json, yaml, toml };

// For an operand, which is taken to hold patterns. `is_document` rules out the other types.
FileType type_of_operand(const SourceFile& file, bool is_document);

// A directory holds all sorts of files, so these take only those that show what they are: the
// first by name, before a file is read.
bool may_hold_patterns(std::string_view path);
std::optional<FileType> type_in_directory(const SourceFile& file, bool wants_every_document);

}  // namespace edgeutils::regexcost
