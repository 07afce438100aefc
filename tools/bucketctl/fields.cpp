#include "tools/bucketctl/fields.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "common/base/text.h"

namespace edgeutils::bucketctl {

std::vector<std::string_view> split_fields(std::string_view line, std::string_view more) {
  const auto separates = [&](char c) {
    return is_space(c) || c == ',' || c == ';' || c == '"' ||
           more.find(c) != std::string_view::npos;
  };
  std::vector<std::string_view> fields;
  fields.reserve(8);
  const auto* next = line.begin();
  while ((next = std::find_if_not(next, line.end(), separates)) != line.end() && *next != '#') {
    const auto* const stop = std::find_if(next, line.end(), separates);
    fields.emplace_back(next, stop);
    next = stop;
  }
  return fields;
}

bool is_header_row(const std::vector<std::string_view>& fields) {
  return fields.size() > 1 && std::all_of(fields.begin(), fields.end(), [](std::string_view field) {
           return (is_alpha(field.front()) || field.front() == '(') &&
                  std::none_of(field.begin(), field.end(), is_digit) &&
                  field.find_first_of("{/") == std::string_view::npos &&
                  field.find("::") == std::string_view::npos && !equal_ignoring_case(field, "nan");
         });
}

std::vector<std::string_view> Rows::cells_of(std::string_view line) const {
  if (!separator_) return split_fields(line);
  std::vector<std::string_view> cells;
  bool quoted = false;
  std::size_t start = 0;
  for (std::size_t i = 0; i <= line.size(); ++i) {
    if (i < line.size() && line[i] == '"') quoted = !quoted;
    if (i < line.size() && (quoted || line[i] != *separator_)) continue;
    const std::string_view cell = trim(line.substr(start, i - start));
    const bool in_quotes = cell.size() > 1 && cell.front() == '"' && cell.back() == '"';
    cells.push_back(in_quotes ? trim(cell.substr(1, cell.size() - 2)) : cell);
    start = i + 1;
  }
  return cells;
}

void Rows::read_header(std::string_view line) {
  if (const std::size_t at = line.find_first_of(",;\t"); at != std::string_view::npos) {
    separator_ = line[at];
  }
  const std::vector<std::string_view> titles = cells_of(line);
  width_ = titles.size();
  for (const std::string_view column : columns_) {
    const std::vector<std::string_view> names = split_words(column);
    const auto title = std::find_first_of(titles.begin(), titles.end(), names.begin(), names.end(),
                                          equal_ignoring_case);
    if (title == titles.end()) break;
    places_.push_back(static_cast<std::size_t>(title - titles.begin()));
  }
  if (places_.size() < required_) places_.clear();
}

std::vector<std::string_view> Rows::read(std::string_view line, const Location& where,
                                         std::string_view more_separators) {
  std::vector<std::string_view> fields = split_fields(line, more_separators);
  if (fields.empty()) return fields;
  const bool is_first = !std::exchange(started_, true);
  if (is_first && line.find('=') >= line.find('#') && is_header_row(fields)) {
    read_header(line);
    return {};
  }
  if (places_.empty()) return fields;
  const std::vector<std::string_view> cells = cells_of(line);
  const auto filled = [](std::string_view cell) { return !cell.empty() && cell.front() != '#'; };
  const auto last = static_cast<std::ptrdiff_t>(std::min(width_, cells.size()));
  if (cells.size() <= *std::max_element(places_.begin(),
                                        places_.begin() + static_cast<std::ptrdiff_t>(required_)) ||
      std::any_of(cells.begin() + last, cells.end(), filled)) {
    throw Error(where,
                fmt::format("the header has {} columns and this row has {}", width_, cells.size()),
                "separate them as the header does, and write numbers with a decimal point");
  }
  fields.clear();
  for (const std::size_t place : places_)
    fields.push_back(place < cells.size() ? cells[place] : "");
  while (fields.size() > required_ && fields.back().empty()) fields.pop_back();
  return fields;
}

}  // namespace edgeutils::bucketctl
