// What kind of file holds the patterns.
#pragma once

#include <optional>
#include <string_view>

#include "tools/regexcost/sources/entry.h"

namespace edgeutils::regexcost {

enum class FileType : std::uint8_t {
  lines,
  json_lines,
  modsecurity,
  nginx,
  fail2ban,
  terraform,
  json,
  yaml,
  toml,
};

// For an operand, which is taken to hold patterns. `is_document` rules out the other types. Throws
// Error for a script, or a configuration of another kind, since reading it as a list checks
// nothing.
FileType type_of_operand(const SourceFile& file, bool is_document);

// A directory holds all sorts of files, so only those that show what they are get read. The first
// test goes by the name, and the second by the content.
bool may_hold_patterns(std::string_view path);
std::optional<FileType> type_in_directory(const SourceFile& file);
// Whether a document in a directory is worth parsing for rulesets and records.
bool may_hold_rules(const SourceFile& file, FileType type);

}  // namespace edgeutils::regexcost
