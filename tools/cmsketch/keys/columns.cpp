#include "tools/cmsketch/keys/columns.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "common/base/text.h"
#include "common/base/units.h"
#include "common/document/delimited.h"
#include "tools/cmsketch/keys/fields.h"
#include "tools/cmsketch/keys/splitter.h"

namespace edgeutils::cmsketch {
namespace {

constexpr std::size_t kMaxLinesAboveHeader = 20;

Column parse_column(std::string_view item, const Location& where) {
  if (item.find_first_not_of("0123456789-") != std::string_view::npos) {
    return {0, 0, std::string(item)};
  }
  const std::size_t dash = item.find('-');
  Column column{to_unsigned(item.substr(0, dash)).value_or(0), 0, {}};
  if (dash == std::string_view::npos) {
    column.last = column.first;
  } else {
    column.last = item.size() == dash + 1 ? Column::kToTheEnd
                                          : to_unsigned(item.substr(dash + 1)).value_or(0);
  }
  if (column.first == 0 || column.last < column.first) {
    throw Error(where, quote(item) + " is not a field",
                "fields count from 1: write 7, 1,7, 4-5, or 12- for the rest of the line");
  }
  return column;
}

std::vector<Column> parse_single_column(std::string_view text, const Location& where) {
  std::vector<Column> columns = parse_columns(text, where);
  if (columns.size() > 1) throw Error(where, quote(text) + " is several fields", "give one");
  return columns;
}

class ColumnSplitter : public Splitter {
 public:
  ColumnSplitter(const KeyOptions& options, std::string file)
      : file_(std::move(file)),
        delimiter_(options.delimiter),
        key_(parse_columns(options.fields, "--fields")),
        weight_(parse_single_column(options.weight, "--weight")),
        time_(parse_columns(options.time, "--time")),
        wants_header_(options.header) {
    if (options.csv)
      csv_.emplace(file_, document::RowSyntax{.separator = delimiter_, .trim = false});
    for (Column* column : all_columns()) {
      if (column->first != 0) continue;
      wants_header_ = true;
      if (!csv_ && delimiter_.empty() && !options.header) {
        throw Error({}, quote(column->name) + " is not a field number",
                    "for a name in a header line add --csv or --header; for JSON use --path");
      }
    }
    find_limit();
  }

  Split split(std::string_view line, Pieces& pieces) override {
    if (const Split cut = csv_ ? cut_csv(line) : cut_plain(line); !cut.is_record || cut.fault) {
      return cut;
    }
    if (wants_header_) {
      read_header();
      return Split::no_record();
    }
    pieces.key.clear();
    if (key_.empty()) pieces.key.push_back(line);
    for (const Column& column : key_) {
      if (column.first > fields_.size()) return Fault::no_field;
      for (std::size_t i = column.first; i <= std::min(column.last, fields_.size()); ++i) {
        pieces.key.push_back(fields_[i - 1]);
      }
    }
    for (const std::vector<Column>* columns : {&weight_, &time_}) {
      for (const Column& column : *columns) {
        if (column.first > fields_.size()) return Fault::no_field;
      }
    }
    if (!weight_.empty()) pieces.weight = fields_[weight_[0].first - 1];
    if (!time_.empty()) {
      pieces.time = fields_[time_[0].first - 1];
      pieces.time_and_more = time_text(line);
    }
    return Split::done();
  }

  void append_piece(std::string& key, std::string_view piece, bool first) const override {
    const std::string& delimiter = csv_ ? csv_->separator() : delimiter_;
    if (!first) key += delimiter.empty() ? std::string_view(" ") : delimiter;
    if (csv_ && (piece.find(delimiter) != std::string_view::npos || piece.starts_with('"'))) {
      key += '"' + replace_all(piece, "\"", "\"\"") + '"';
    } else {
      key += piece;
    }
  }

  void finish() override {
    if (csv_) explaining_open_quotes([&] { csv_->finish(); });
    if (missing_name_) throw Error(*missing_name_);
  }

 private:
  std::vector<Column*> all_columns() {
    std::vector<Column*> all;
    for (std::vector<Column>* list : {&key_, &weight_, &time_}) {
      for (Column& column : *list) all.push_back(&column);
    }
    return all;
  }

  void find_limit() {
    limit_ = wants_header_ ? Column::kToTheEnd : 1;
    for (const Column* column : all_columns()) limit_ = std::max(limit_, column->last);
    if (!time_.empty()) limit_ = std::max(limit_, time_[0].first + 1);
  }

  Split cut_plain(std::string_view line) {
    if (delimiter_.empty()) {
      split_at_blanks(line, limit_, fields_);
    } else {
      split_at(line, delimiter_, limit_, fields_);
    }
    return line.empty() ? Split::no_record() : Split::done();
  }

  // At the end of a record of several lines, `line` becomes all of it.
  Split cut_csv(std::string_view& line) {
    using Result = document::RowReader::Result;
    Result result{};
    explaining_open_quotes([&] { result = csv_->read(line); });
    if (result == Result::malformed && !wants_header_) return Fault::not_csv;
    if (result == Result::nothing) return Split::no_record();
    if (!wants_header_) csv_->keep_separator();
    line = csv_->text();
    fields_.clear();
    for (const document::Cell& cell : csv_->cells()) fields_.push_back(cell.text);
    return Split::done();
  }

  template <typename Read>
  void explaining_open_quotes(Read read) {
    try {
      read();
    } catch (const document::ParseError& error) {
      throw Error(error.where(), "a quote is never closed in the record " + quote(csv_->text()),
                  "repair the file, or use -d in place of --csv to ignore quotes");
    }
  }

  void read_header() {
    std::vector<std::string> names;
    for (const std::string_view field : fields_) names.emplace_back(trim(field));
    // The header of a W3C log starts with a word that names no column.
    if (!names.empty() && names[0] == "#Fields:") names.erase(names.begin());
    const document::Header header(file_, names);
    for (Column* column : all_columns()) {
      if (column->name.empty()) continue;
      const std::optional<std::size_t> found = header.find({column->name});
      if (!found) return pass_over_title(column->name, names);
      column->first = column->last = *found + 1;
    }
    if (csv_) csv_->keep_separator();
    wants_header_ = false;
    missing_name_.reset();
    find_limit();
  }

  // The header may be further down. If it is not, the widest line so far was meant to be it.
  void pass_over_title(const std::string& name, const std::vector<std::string>& names) {
    if (names.size() > widest_title_ || !missing_name_) {
      widest_title_ = names.size();
      missing_name_.emplace(file_, "the header has no field " + quote(name), suggest(name, names));
    }
    if (++titles_ > kMaxLinesAboveHeader) throw Error(*missing_name_);
  }

  // A time may go on in the fields after its first, as in "Jun 20 17:47:05", or where the date and
  // the time of day have a column each. Its reader knows where it ends.
  std::string_view time_text(std::string_view line) {
    const Column& first = time_[0];
    if (time_.size() == 1 && !csv_ && trim(delimiter_).empty()) {
      return line.substr(static_cast<std::size_t>(fields_[first.first - 1].data() - line.data()));
    }
    joined_time_.clear();
    for (const Column& column : time_) {
      for (std::size_t i = column.first; i <= std::min(column.last, fields_.size()); ++i) {
        joined_time_.append(joined_time_.empty() ? "" : " ").append(trim(fields_[i - 1]));
      }
    }
    if (time_.size() == 1 && first.last < fields_.size()) {
      joined_time_.append("\t").append(fields_[first.last]);
    }
    return joined_time_;
  }

  std::string file_;
  std::string delimiter_;  // Empty for runs of blanks.
  std::optional<document::RowReader> csv_;
  std::vector<Column> key_;
  std::vector<Column> weight_;
  std::vector<Column> time_;
  bool wants_header_;
  std::size_t limit_ = 0;
  std::size_t titles_ = 0;
  std::size_t widest_title_ = 0;
  std::optional<Error> missing_name_;
  Fields fields_;
  std::string joined_time_;
};

}  // namespace

std::vector<Column> parse_columns(std::string_view list, const Location& where) {
  std::vector<Column> columns;
  if (list.empty()) return columns;
  for (const std::string_view item : split(list, ',')) {
    columns.push_back(parse_column(trim(item), where));
  }
  return columns;
}

std::unique_ptr<Splitter> column_splitter(const KeyOptions& options, const std::string& file) {
  return std::make_unique<ColumnSplitter>(options, file);
}

}  // namespace edgeutils::cmsketch
