// Tables of delimited text (RFC 4180), as people and spreadsheets save them. Read a line at a time,
// so that a live pipe serves as well as a file.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "common/document/parse.h"

namespace edgeutils::document {

// Whichever of comma, tab, semicolon and bar stands outside quotes in the most of the first lines.
// Among equals `usual` wins, and then the commonest. Nothing if the lines hold none.
std::optional<char> guess_separator(std::string_view text, std::optional<char> usual = {});

struct RowSyntax {
  // If empty, it is guessed from each line until RowReader::keep_separator(). Excel's line "sep=;"
  // names it at any time before that.
  std::string separator{};
  bool or_blanks = false;  // Where the guess finds none, runs of blanks separate, and not commas.
  bool comments = false;   // A '#' at the start of a cell starts a comment.
  bool trim = true;        // Drops the blanks round a cell that has no quotes.
  std::size_t max_open_bytes = std::size_t{1} << 20U;  // Of a row that goes on inside a quote.
};

struct Cell {
  std::string_view text;
  std::size_t offset = 0;  // In RowReader::text(); of the opening quote, if there is one.
};

class RowReader {
 public:
  enum class Result : std::uint8_t {
    row,
    nothing,    // A comment, a row of empty cells, "sep=", or a line that ends inside a quote.
    malformed,  // Text follows a closing quote; see fault(). The next line can be read.
  };

  explicit RowReader(std::string file, RowSyntax syntax = {});

  // Takes every line of the file in turn, without its line end. What it finds lasts until the next
  // call, and as long as `line` does.
  Result read(std::string_view line);
  // Call this at the header or the first row of data: titles above them may use other separators.
  void keep_separator() { settled_ = true; }
  // Throws if the file ended inside a quote.
  void finish() const;

  [[nodiscard]] std::span<const Cell> cells() const { return cells_; }
  [[nodiscard]] std::string_view text() const { return text_; }  // All lines of the row.
  [[nodiscard]] const std::string& separator() const { return syntax_.separator; }  // Or blanks.
  [[nodiscard]] std::size_t lines_read() const { return lines_; }
  [[nodiscard]] std::size_t line() const { return first_line_; }  // On which the row starts.
  [[nodiscard]] Location where() const { return {file_, first_line_}; }
  [[nodiscard]] Location where(const Cell& cell) const { return where(cell.offset); }
  [[nodiscard]] ParseError fault() const;

 private:
  enum class Split : std::uint8_t { done, open_quote, stray_text };

  Split split(std::string_view text);
  bool take_quoted(std::string_view& rest, std::string_view& cell);
  bool choose_separator(std::string_view line);
  [[nodiscard]] Location where(std::size_t offset) const;

  std::string file_;
  RowSyntax syntax_;
  bool guesses_;
  bool settled_ = false;
  std::size_t lines_ = 0;
  std::size_t first_line_ = 0;
  std::string_view text_;
  std::vector<Cell> cells_;
  std::size_t fault_offset_ = 0;
  bool open_ = false;
  std::string joined_;     // The lines of a row that has several.
  std::string undoubled_;  // The cells that held doubled quotes.
};

// The titles of a table's columns.
class Header {
 public:
  // Whether the row could be a header or a title: no cell starts like a number or holds an address.
  static bool could_be(const RowReader& row);

  explicit Header(const RowReader& row);
  Header(Location where, std::vector<std::string> titles)
      : where_(std::move(where)), titles_(std::move(titles)) {}

  // The column, from 0, with the first of `names` that any has. An exact title wins; otherwise
  // letter case, punctuation and a unit in brackets do not count, so "Weight (%)" is "weight" and
  // "IP_Address" is "ip address". Two columns that fit equally are an Error.
  [[nodiscard]] std::optional<std::size_t> find(const std::vector<std::string_view>& names) const;
  [[nodiscard]] const std::vector<std::string>& titles() const { return titles_; }
  [[nodiscard]] const Location& where() const { return where_; }

  // The fault of a row with a filled cell beyond the titles, or with fewer cells than `least`.
  [[nodiscard]] std::optional<ParseError> misfit(const RowReader& row, std::size_t least) const;

 private:
  Location where_;
  std::vector<std::string> titles_;  // Without the empty ones at the end.
};

}  // namespace edgeutils::document
