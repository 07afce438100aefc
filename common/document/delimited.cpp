#include "common/document/delimited.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <tuple>
#include <utility>

#include "common/base/address.h"
#include "common/base/text.h"

namespace edgeutils::document {
namespace {

constexpr std::string_view kSeparators = ",\t;|";

// "ipaddress" for "IP_Address (v4)".
std::string bare_title(std::string_view title) {
  std::string bare;
  for (const char c : title.substr(0, title.find_first_of("([", 1))) {
    if (is_alnum(c) || static_cast<signed char>(c) < 0) bare += to_lower(c);
  }
  return bare;
}

}  // namespace

std::optional<char> guess_separator(std::string_view text, std::optional<char> usual) {
  constexpr std::size_t kLinesSampled = 20;
  struct Tally {
    std::size_t lines = 0;
    bool is_usual = false;
    std::size_t count = 0;
    std::size_t last_line = 0;
  };
  std::array<Tally, kSeparators.size()> tallies{};
  if (usual) tallies.at(kSeparators.find(*usual)).is_usual = true;
  std::size_t line = 1;
  bool quoted = false;
  char before = '\n';
  for (const char c : text.substr(0, std::size_t{1} << 20U)) {
    // The quote of 19" is an inch, and opens nothing.
    if (c == '"') quoted = !quoted && !is_alnum(before);
    before = c;
    if (quoted) continue;
    if (const std::size_t index = kSeparators.find(c); index != std::string_view::npos) {
      Tally& tally = tallies.at(index);
      ++tally.count;
      if (std::exchange(tally.last_line, line) != line) ++tally.lines;
    }
    if (c == '\n' && ++line > kLinesSampled) break;
  }
  const auto* best = std::max_element(tallies.begin(), tallies.end(), [](auto& a, auto& b) {
    return std::tie(a.lines, a.is_usual, a.count) < std::tie(b.lines, b.is_usual, b.count);
  });
  if (best->lines < (line > 3 ? 2 : 1)) return std::nullopt;
  return kSeparators[static_cast<std::size_t>(best - tallies.begin())];
}

RowReader::RowReader(std::string file, RowSyntax syntax)
    : file_(std::move(file)), syntax_(std::move(syntax)), guesses_(syntax_.separator.empty()) {}

// False if the line only names the separator.
bool RowReader::choose_separator(std::string_view line) {
  if (line.size() == 5 && line.starts_with("sep=") && line[4] != '"') {
    syntax_.separator = line.substr(4);
    settled_ = true;
    return false;
  }
  if (!guesses_) return true;
  if (syntax_.comments) line = line.substr(0, std::min(line.find(" #"), line.find("\t#")));
  if (const auto guess = guess_separator(syntax_.or_blanks ? trim(line) : line)) {
    syntax_.separator = *guess;
  } else {
    syntax_.separator = syntax_.or_blanks ? "" : ",";
  }
  return true;
}

RowReader::Result RowReader::read(std::string_view line) {
  ++lines_;
  if (open_) {
    joined_.append("\n").append(line);
    text_ = joined_;
    if (joined_.size() > syntax_.max_open_bytes) finish();
    // Splitting the whole row again for each of its lines would take quadratic time.
    const std::size_t opened_at = fault_offset_;
    const bool goes_on = split('"' + std::string(line)) == Split::open_quote;
    fault_offset_ = opened_at;
    if (goes_on) return Result::nothing;
  } else {
    first_line_ = lines_;
    text_ = line;
    if (!settled_ && !choose_separator(line)) return Result::nothing;
  }
  const Split outcome = split(text_);
  open_ = outcome == Split::open_quote;
  if (open_) text_ = joined_ = std::string(text_);
  if (outcome == Split::stray_text) return Result::malformed;
  const auto filled = [](const Cell& cell) { return !cell.text.empty(); };
  return !open_ && std::any_of(cells_.begin(), cells_.end(), filled) ? Result::row
                                                                     : Result::nothing;
}

RowReader::Split RowReader::split(std::string_view text) {
  const std::string_view separator = syntax_.separator;
  const auto after_blanks = [&](std::string_view rest) {
    while (!rest.empty() && is_space(rest[0]) && !separator.starts_with(rest[0])) {
      rest.remove_prefix(1);
    }
    return rest;
  };
  const auto cell_length = [&](std::string_view rest) {
    if (separator.size() == 1) return std::min(rest.find(separator[0]), rest.size());
    return std::min(separator.empty() ? rest.find_first_of(" \t") : rest.find(separator),
                    rest.size());
  };
  cells_.clear();
  undoubled_.clear();
  undoubled_.reserve(text.size());  // Cells point into it, so it must never move.
  for (std::string_view rest = text;; rest.remove_prefix(separator.size())) {
    const std::string_view start = after_blanks(rest);
    if (start.starts_with('#') && syntax_.comments) return Split::done;
    if (start.empty() && separator.empty()) return Split::done;
    Cell& cell = cells_.emplace_back(Cell{{}, text.size() - start.size()});
    bool quoted = start.starts_with('"');
    if (quoted) {
      fault_offset_ = cell.offset;
      rest = start.substr(1);
      if (!take_quoted(rest, cell.text)) return Split::open_quote;
      if (!separator.empty()) rest = after_blanks(rest);
      if (syntax_.comments && after_blanks(rest).starts_with('#')) return Split::done;
      fault_offset_ = text.size() - rest.size();
      quoted = cell_length(rest) == 0;
      // Many programs write TSV without quoting, so there a cell may simply start with a quote.
      if (!quoted && (separator != "\t" || open_)) return Split::stray_text;
      if (!quoted) rest = start;
    }
    if (!quoted) {
      if (syntax_.trim || separator.empty()) rest = start;
      cell.text = rest.substr(0, cell_length(rest));
      rest.remove_prefix(cell.text.size());
      if (const std::size_t comment = syntax_.comments ? cell.text.find(" #") : cell.text.size();
          comment < cell.text.size()) {
        cell.text = cell.text.substr(0, comment);
        rest = {};
      }
      if (syntax_.trim) cell.text = trim(cell.text);
    }
    if (rest.empty()) return Split::done;
  }
}

// `rest` starts just after an opening quote. False if there is no closing one.
bool RowReader::take_quoted(std::string_view& rest, std::string_view& cell) {
  const std::size_t start = undoubled_.size();
  while (true) {
    const std::size_t mark = rest.find('"');
    if (mark == std::string_view::npos) return false;
    const bool doubled = rest.substr(mark + 1).starts_with('"');
    const bool copied = doubled || undoubled_.size() > start;
    if (copied) undoubled_ += rest.substr(0, doubled ? mark + 1 : mark);
    cell = copied ? std::string_view(undoubled_).substr(start) : rest.substr(0, mark);
    rest.remove_prefix(mark + (doubled ? 2 : 1));
    if (!doubled) return true;
  }
}

Location RowReader::where(std::size_t offset) const {
  Location place = locate(file_, text_, offset);
  place.line += first_line_ - 1;
  return place;
}

ParseError RowReader::fault() const {
  if (open_) {
    return {Fault::cut_short, where(fault_offset_), "cut short: this quote is never closed",
            "close it, and double each quote inside the cell"};
  }
  const std::string_view rest = text_.substr(fault_offset_);
  return {Fault::syntax, where(fault_offset_),
          "expected a separator after the closing quote, found " +
              quote(rest.substr(0, std::max<std::size_t>(1, utf8_length(rest)))),
          "double each quote inside a cell"};
}

void RowReader::finish() const {
  if (open_) throw fault();
}

bool Header::could_be(const RowReader& row) {
  return std::none_of(row.cells().begin(), row.cells().end(), [](const Cell& cell) {
    const std::string_view text = trim(cell.text);
    const std::size_t first = text.find_first_not_of("+-.");
    return (first < text.size() && is_digit(text[first])) || to_prefix(text).has_value();
  });
}

Header::Header(const RowReader& row) : where_(row.where()) {
  for (const Cell& cell : row.cells()) titles_.emplace_back(trim(cell.text));
  while (!titles_.empty() && titles_.back().empty()) titles_.pop_back();
}

std::optional<std::size_t> Header::find(const std::vector<std::string_view>& names) const {
  using Fits = bool (*)(std::string_view, std::string_view);
  const Fits exact = [](std::string_view a, std::string_view b) { return a == b; };
  const Fits loose = [](std::string_view a, std::string_view b) {
    return !bare_title(a).empty() && bare_title(a) == bare_title(b);
  };
  for (const std::string_view name : names) {
    for (const Fits fits : {exact, &equal_ignoring_case, loose}) {
      const auto is_named = [&](const std::string& title) { return fits(title, name); };
      const auto found = std::find_if(titles_.begin(), titles_.end(), is_named);
      if (found == titles_.end()) continue;
      if (std::any_of(found + 1, titles_.end(), is_named)) {
        throw Error(where_, "the header has two columns named " + quote(name), "rename one");
      }
      return found - titles_.begin();
    }
  }
  return std::nullopt;
}

std::optional<ParseError> Header::misfit(const RowReader& row, std::size_t least) const {
  std::span<const Cell> cells = row.cells();
  while (cells.size() > titles_.size() && cells.back().text.empty()) {
    cells = cells.first(cells.size() - 1);
  }
  if (cells.size() >= least && cells.size() <= titles_.size()) return std::nullopt;
  return ParseError(Fault::syntax,
                    row.where(cells[cells.size() > titles_.size() ? titles_.size() : 0]),
                    fmt::format("this row has {}, and the header has {}",
                                plural(cells.size(), "cell"), titles_.size()),
                    "quote a cell that holds the separator; a short last row may be cut");
}

}  // namespace edgeutils::document
