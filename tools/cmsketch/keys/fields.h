#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

// Ways to cut a line into fields.
namespace edgeutils::cmsketch {

using Fields = std::vector<std::string_view>;

// Writes field `number`, from 1, of each line to `words`; an empty one if the line is too short.
// This and split_at_blanks read up to 32 bytes past a line.
void nth_words(std::span<const std::string_view> lines, std::size_t number,
               std::string_view* words);

// Each of these replaces `fields`, and stops after `limit`.
void split_at_blanks(std::string_view line, std::size_t limit, Fields& fields);
void split_at(std::string_view line, std::string_view delimiter, std::size_t limit, Fields& fields);

}  // namespace edgeutils::cmsketch
