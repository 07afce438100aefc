#include "tools/bucketctl/rows.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "common/base/text.h"
#include "common/io/diagnostics.h"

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

namespace {

// A cell such as #N/A or #REF! would otherwise start a comment, and so count as left out.
void refuse_spreadsheet_error(const Row& row, const std::string& separator) {
  const std::size_t hash = row.text.find('#');
  if (separator.empty() || hash == std::string_view::npos) return;
  if (!row.text.substr(0, hash).ends_with(separator)) return;
  const std::string_view cell = row.text.substr(hash, row.text.find(separator, hash) - hash);
  if (cell != "#N/A" && !(cell.ends_with('!') || cell == "#NAME?")) return;
  throw Error(row.where, fmt::format("{} is a spreadsheet's error, and no value", quote(cell)),
              "mend its formula, and export the sheet again");
}

}  // namespace

Rows::Rows(const std::string& file, Layout layout, std::function<void(const Row&)> use)
    : reader_(file, {.or_blanks = true, .comments = true}),
      layout_(std::move(layout)),
      use_(std::move(use)) {
  row_.where.file = file;
}

Rows::Places Rows::places_in(const document::Header& header) const {
  Places places;
  for (const auto& titles : layout_.columns) places.push_back(header.find(titles));
  return places;
}

std::vector<std::size_t> Rows::unread_places(const document::Header& header) const {
  std::vector<std::size_t> unread;
  for (std::size_t i = 0; i < header.titles().size(); ++i) {
    if (std::find(places_.begin(), places_.end(), i) == places_.end()) unread.push_back(i);
  }
  return unread;
}

bool Rows::names_required_columns() const {
  if (!document::Header::could_be(reader_)) return false;
  const Places places = places_in(document::Header(reader_));
  const auto known = [](std::optional<std::size_t> place) { return place.has_value(); };
  // One known word among others is no proof: nginx lists a server as "server NAME".
  const auto found = std::count_if(places.begin(), places.end(), known);
  if (found < 2 && reader_.separator().empty() && reader_.cells().size() > 1) return false;
  return std::all_of(places.begin(), places.begin() + static_cast<std::ptrdiff_t>(layout_.required),
                     known);
}

// A faulty first row of data must not pass for a header. It nearly always has a digit or a dot.
bool Rows::may_be_unknown_header() const {
  if (!document::Header::could_be(reader_) || reader_.cells().size() < 2) return false;
  const Places places = places_in(document::Header(reader_));
  return reader_.text().find_first_of("0123456789.:=") == std::string_view::npos ||
         places != Places(places.size());
}

// A required column with an unknown title is taken to be in its usual place, but only if every
// other column is accounted for and no two unknown ones could be mistaken for each other.
void Rows::adopt(const document::Header& header) {
  places_ = places_in(header);
  const std::vector<std::string>& titles = header.titles();
  std::vector<std::size_t> unknown;
  for (std::size_t i = 0; i < layout_.required; ++i) {
    if (!places_[i]) unknown.push_back(i);
  }
  const bool confusable = unknown.size() > 1 && layout_.required > 2;
  if (!unknown.empty() && (confusable || unknown != unread_places(header))) {
    const auto& wanted = layout_.columns[unknown.front()];
    throw Error(header.where(), fmt::format("the header has no column {}", quote(wanted.front())),
                "give it one of these titles: " + join({wanted.begin(), wanted.end()}, ", "));
  }
  for (const std::size_t column : unknown) places_[column] = column;
  row_.titles.clear();
  for (const auto place : places_) row_.titles.push_back(place ? titles[*place] : "");
  header_ = header;
  fault_above_header_ = nullptr;
  started_ = true;
  reader_.keep_separator();
}

void Rows::use_row() {
  const std::span<const document::Cell> cells = reader_.cells();
  row_.text = reader_.text();
  row_.where.line = reader_.line();
  row_.fields.clear();
  refuse_spreadsheet_error(row_, reader_.separator());
  if (header_) {
    std::size_t least = 0;
    for (std::size_t i = 0; i < layout_.required; ++i) least = std::max(least, *places_[i] + 1);
    if (header_->misfit(reader_, least)) {
      throw Error(row_.where,
                  fmt::format("the header has {} columns and this row has {}",
                              header_->titles().size(), cells.size()),
                  "separate them as the header does, and write numbers with a decimal point");
    }
    for (const auto place : places_) {
      row_.fields.push_back(place && *place < cells.size() ? cells[*place].text : "");
    }
  } else {
    for (const document::Cell& cell : cells) {
      const auto words = split_fields(cell.text, layout_.more_separators);
      row_.fields.insert(row_.fields.end(), words.begin(), words.end());
    }
  }
  if (!row_.fields.empty()) use_(row_);
}

void Rows::read_before_data() {
  if (names_required_columns()) {
    adopt(document::Header(reader_));
    header_text_ = reader_.text();
    return;
  }
  if (unknown_header_ && !document::Header::could_be(reader_)) {
    const bool same_shape =
        unknown_separator_ == reader_.separator() &&
        (!unknown_separator_.empty() || unknown_header_->titles().size() == reader_.cells().size());
    if (same_shape) adopt(*unknown_header_);
  }
  try {
    use_row();
  } catch (const Error&) {
    if (started_) throw;
    if (may_be_unknown_header()) {
      unknown_header_.emplace(reader_);
      unknown_separator_ = reader_.separator();
    } else if (!fault_above_header_) {
      fault_above_header_ = std::current_exception();
    }
    return;
  }
  started_ = true;
  finish();
}

void Rows::read(std::string_view line) {
  const document::RowReader::Result result = reader_.read(line);
  if (result == document::RowReader::Result::malformed) throw reader_.fault();
  if (result == document::RowReader::Result::nothing) return;
  if (!started_) {
    read_before_data();
  } else if (reader_.text() != header_text_) {  // Files joined by cat repeat their header.
    use_row();
  }
}

void Rows::finish() const {
  if (fault_above_header_) std::rethrow_exception(fault_above_header_);
  reader_.finish();
}

void Rows::warn_if_missed(std::size_t column) const {
  if (!header_ || places_[column]) return;
  std::vector<std::string> unread;
  for (const std::size_t place : unread_places(*header_)) {
    unread.push_back(quote(header_->titles()[place]));
  }
  if (unread.empty()) return;
  warn(header_->where(),
       fmt::format("the header has no column {}", quote(layout_.columns[column][0])),
       "if it is one of these, which are not read, rename it: " + join(unread, ", "));
}

}  // namespace edgeutils::bucketctl
