#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "common/base/error.h"
#include "common/document/value.h"

namespace edgeutils::document {

// Leads from the tree back to the text that it was parsed from, which must outlive the map.
class SourceMap {
 public:
  explicit SourceMap(std::string_view text, std::uint32_t first_line = 1);

  // Without its line ending. Empty if there is no such line.
  [[nodiscard]] std::string_view line(std::uint32_t number) const;

  // Where byte `offset` of a string's text stands in the file, through quotes, escapes, folded
  // lines and the indentation of YAML's block scalars. White space maps to the character after it.
  [[nodiscard]] Position position_in(const Value& string, std::size_t offset) const;
  // The same as offsets in the file, for each byte before `end` and then for `end` itself.
  [[nodiscard]] std::vector<std::size_t> offsets_in(const Value& string, std::size_t end) const;

  // The line around a position, with the word or the quoted text that starts there marked. Of a
  // very long line, only the part nearby.
  [[nodiscard]] Excerpt excerpt(Position position) const;

  // Offsets count bytes, after any byte order mark.
  [[nodiscard]] std::size_t offset_of(Position position) const;
  [[nodiscard]] Position position_of(std::size_t offset) const;

 private:
  [[nodiscard]] std::size_t characters_before(std::size_t offset) const;

  std::string_view text_;
  std::uint32_t first_line_;
  std::vector<std::uint32_t> line_starts_;
  std::vector<std::size_t> characters_before_block_;  // So that a long line is not scanned.
};

}  // namespace edgeutils::document
