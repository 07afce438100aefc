// Lists whose columns have a usual order, which a header may change.
#pragma once

#include <cstddef>
#include <exception>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/document/delimited.h"

namespace edgeutils::bucketctl {

// The words of something typed: split at white space, commas, semicolons and any of `more`. Double
// quotes are dropped, and so is a comment from a '#' that starts a word.
std::vector<std::string_view> split_fields(std::string_view line, std::string_view more = {});

struct Row {
  // Under a header, one for each column that was asked for, which is empty if the file lacks it.
  // Otherwise the words of the line, however many there are.
  std::vector<std::string_view> fields;
  std::vector<std::string> titles;  // Of those columns, as the header spells them; or none.
  std::string_view text;
  Location where;

  [[nodiscard]] bool has_header() const { return !titles.empty(); }
};

class Rows {
 public:
  struct Layout {
    std::vector<std::vector<std::string_view>> columns;  // The titles that each may have.
    std::size_t required = 0;                            // How many, from the first.
    std::string_view more_separators{};                  // For lines without a header.
  };

  // `use` must throw an Error for a row that is not data, and change nothing if it does. Such a
  // row counts as the file's title if a header follows it.
  Rows(const std::string& file, Layout layout, std::function<void(const Row&)> use);

  void read(std::string_view line);  // Takes every line in turn.
  void finish() const;

  [[nodiscard]] bool has_header() const { return header_.has_value(); }
  // Warns if the header lacks this optional column, but has others that it could be.
  void warn_if_missed(std::size_t column) const;

 private:
  using Places = std::vector<std::optional<std::size_t>>;

  [[nodiscard]] Places places_in(const document::Header& header) const;
  [[nodiscard]] std::vector<std::size_t> unread_places(const document::Header& header) const;
  [[nodiscard]] bool names_required_columns() const;
  [[nodiscard]] bool may_be_unknown_header() const;
  void adopt(const document::Header& header);
  void read_before_data();
  void use_row();

  document::RowReader reader_;
  Layout layout_;
  std::function<void(const Row&)> use_;
  Row row_;
  bool started_ = false;
  std::optional<document::Header> header_;
  Places places_;
  std::string header_text_;
  std::optional<document::Header> unknown_header_;  // It lacks the title of a required column.
  std::string unknown_separator_;
  std::exception_ptr fault_above_header_;
};

}  // namespace edgeutils::bucketctl
