// Parsers from UTF-8 text to the tree. Each takes time and memory in proportion to its input, skips
// a byte order mark, accepts CRLF, and throws ParseError.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/error.h"
#include "common/document/value.h"

namespace edgeutils::document {

inline constexpr std::size_t kMaxBytes = std::size_t{64} << 20U;
inline constexpr std::size_t kMaxYamlOrTomlBytes = std::size_t{16} << 20U;
inline constexpr std::size_t kMaxValues = 8'000'000;  // Keys count too.
inline constexpr std::size_t kMaxDepth = 256;
inline constexpr std::size_t kMaxListedFaults = 10'000;  // In each list of ParseOptions.
inline constexpr std::size_t kMaxTomlTables = 1'000'000;
inline constexpr std::size_t kMaxYamlLookahead = 250'000;  // See yaml_lookahead.h.
// What the aliases of one YAML file may add to it.
inline constexpr std::size_t kMaxAliasValues = 1'000'000;
inline constexpr std::size_t kMaxAliasBytes = std::size_t{64} << 20U;

enum class Fault : std::uint8_t { syntax, cut_short, empty, duplicate_key, limit };

class ParseError : public Error {
 public:
  ParseError(Fault fault, const Location& place, const std::string& cause, const std::string& hint)
      : Error(place, cause, hint), fault_(fault) {}

  [[nodiscard]] Fault fault() const { return fault_; }

 private:
  Fault fault_;
};

ParseError too_large(const std::string& file, std::size_t limit);

struct DuplicateKey {
  std::string key;
  Position first;
  Position again;
};

struct ParseOptions {
  std::string file{};            // For messages.
  std::uint32_t first_line = 1;  // Where the text starts in that file.
  // With a list, repeated keys are added to it and the last value wins. Without, they are errors.
  std::vector<DuplicateKey>* duplicates = nullptr;
  // With a list, faulty rows of a table or of JSON Lines are added to it and left out.
  std::vector<ParseError>* bad_rows = nullptr;
};

inline Location where(const std::string& file, Position position) {
  return {file, position.line, position.column};
}
inline Location where(const std::string& file, const Value& value) {
  return where(file, value.position());
}

// RFC 8259: one value of any type.
Value parse_json(std::string_view text, const ParseOptions& options = {});
// JSON with comments and trailing commas, as editors and compilers read their settings.
Value parse_jsonc(std::string_view text, const ParseOptions& options = {});
// JSON5. Numbers are respelt as JSON's.
Value parse_json5(std::string_view text, const ParseOptions& options = {});

// TOML 1.0, by toml++. Dates and times become strings. A repeated key is always an error. Time is
// quadratic in the number of tables that dotted keys make.
Value parse_toml(std::string_view text, const ParseOptions& options = {});

// YAML 1.2 with its core schema: each document of the text, aliases and `<<` merges expanded.
// Keys become strings, and tags outside the core schema are ignored. An aliased value has the
// position of its anchor.
std::vector<Value> parse_yaml(std::string_view text, const ParseOptions& options = {});

// One value for each line that is not blank.
std::vector<Value> parse_json_lines(std::string_view text, const ParseOptions& options = {});

// RFC 4180: an array with an object for each row, keyed by the header. The separator is whichever
// of comma, semicolon, tab and bar the header uses, `usual` first. Titles above the header, empty
// rows and empty cells are left out. See Value::cell.
Value parse_table(std::string_view text, char usual, const ParseOptions& options = {});

// An array with a cell for each line. Blank lines and `#` comments are left out.
Value parse_list(std::string_view text, const ParseOptions& options = {});

}  // namespace edgeutils::document
