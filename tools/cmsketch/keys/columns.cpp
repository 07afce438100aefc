#include "tools/cmsketch/keys/columns.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "common/base/text.h"
#include "common/base/units.h"
#include "tools/cmsketch/keys/fields.h"
#include "tools/cmsketch/keys/splitter.h"

namespace edgeutils::cmsketch {
namespace {

constexpr std::size_t kMaxLinesAboveHeader = 20;
constexpr std::size_t kMaxCsvRecord = 1U << 20;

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
        guess_delimiter_(options.csv && options.delimiter.empty()),
        csv_(options.csv),
        key_(parse_columns(options.fields, "--fields")),
        weight_(parse_single_column(options.weight, "--weight")),
        time_(parse_single_column(options.time, "--time")),
        wants_header_(options.header) {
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
    if (guess_delimiter_ && (delimiter_.empty() || wants_header_) && open_record_.empty()) {
      if (line.size() == 5 && line.starts_with("sep=")) {  // Excel's way to name it.
        delimiter_ = line.substr(4);
        guess_delimiter_ = false;
        return Split::no_record;
      }
      if (trim(line).empty()) return Split::no_record;
      delimiter_ = guess_delimiter(line);
    }
    if (!cut(line)) return Split::no_record;
    if (wants_header_) {
      read_header();
      return Split::no_record;
    }
    pieces.key.clear();
    if (key_.empty()) pieces.key.push_back(line);
    for (const Column& column : key_) {
      if (column.first > fields_.size()) return Split::lacks_field;
      for (std::size_t i = column.first; i <= std::min(column.last, fields_.size()); ++i) {
        pieces.key.push_back(fields_[i - 1]);
      }
    }
    return pick(weight_, false, pieces.weight) && pick(time_, true, pieces.time)
               ? Split::done
               : Split::lacks_field;
  }

  void append_piece(std::string& key, std::string_view piece, bool first) const override {
    if (!first) key += delimiter_.empty() ? std::string_view(" ") : delimiter_;
    if (csv_ && (piece.find(delimiter_) != std::string_view::npos || piece.starts_with('"'))) {
      key += '"' + replace_all(piece, "\"", "\"\"") + '"';
    } else {
      key += piece;
    }
  }

  void finish() override {
    if (!open_record_.empty()) refuse_open_quote();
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

  // Fills fields_. False while a quoted field goes on; at its end, `line` becomes the whole record.
  bool cut(std::string_view& line) {
    if (!csv_) {
      if (delimiter_.empty()) {
        split_at_blanks(line, limit_, fields_);
      } else {
        split_at(line, delimiter_, limit_, fields_);
      }
      return !line.empty();
    }
    if (!open_record_.empty()) {
      open_record_.append("\n").append(line);
      if (open_record_.size() > kMaxCsvRecord) refuse_open_quote();
      // Only this line is read to see if the record ends: all of it each time would be quadratic.
      record_.assign(1, '"').append(line);
      if (!split_csv(record_, delimiter_, fields_, scratch_)) return false;
      record_ = std::exchange(open_record_, {});
      line = record_;
    }
    if (!split_csv(line, delimiter_, fields_, scratch_)) {
      open_record_ = line;
      return false;
    }
    // Spreadsheets save an empty row as a row of delimiters.
    return std::any_of(fields_.begin(), fields_.end(), [](auto field) { return !field.empty(); });
  }

  [[noreturn]] void refuse_open_quote() const {
    throw Error(file_, "a quote is never closed in the record " + quote(open_record_),
                "repair the file, or use -d in place of --csv to ignore quotes");
  }

  void read_header() {
    std::vector<std::string> names;
    for (const std::string_view field : fields_) names.emplace_back(trim(field));
    for (Column* column : all_columns()) {
      if (column->name.empty()) continue;
      auto found = std::find(names.begin(), names.end(), column->name);
      if (found == names.end()) {
        found = std::find_if(names.begin(), names.end(), [&](const std::string& name) {
          return equal_ignoring_case(name, column->name);
        });
      }
      if (found == names.end()) return pass_over_title(column->name, names);
      column->first = column->last = static_cast<std::size_t>(found - names.begin()) + 1;
    }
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

  bool pick(const std::vector<Column>& columns, bool is_time, std::string_view& piece) const {
    if (columns.empty()) return true;
    const std::size_t first = columns[0].first;
    if (first > fields_.size()) return false;
    piece = fields_[first - 1];
    std::size_t last = std::min(columns[0].last, fields_.size());
    // "[17/May/2015:10:05:03 +0000]" and "2024-06-20 17:47:05" are one time in two fields.
    const bool goes_on = (piece.starts_with('[') && !piece.ends_with(']')) ||
                         (piece.size() == 10 && piece[4] == '-');
    if (is_time && goes_on && delimiter_.empty() && last == first) {
      last = std::min(first + 1, fields_.size());
    }
    if (!csv_) piece = {piece.data(), fields_[last - 1].data() + fields_[last - 1].size()};
    return true;
  }

  std::string file_;
  std::string delimiter_;  // Empty for runs of blanks.
  bool guess_delimiter_;
  bool csv_;
  std::vector<Column> key_;
  std::vector<Column> weight_;
  std::vector<Column> time_;
  bool wants_header_;
  std::size_t limit_ = 0;
  std::size_t titles_ = 0;
  std::size_t widest_title_ = 0;
  std::optional<Error> missing_name_;
  Fields fields_;
  std::string open_record_;
  std::string record_;
  std::string scratch_;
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
