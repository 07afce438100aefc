#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "common/base/json_writer.h"
#include "common/io/line_reader.h"

// Keys and values as JSON: what `import` reads is what `list --format json` writes.
namespace edgeutils::qsreplay {

class PairParser {
 public:
  PairParser();
  PairParser(const PairParser&) = delete;
  PairParser& operator=(const PairParser&) = delete;
  ~PairParser();

  // The key and value of the line that `lines` just gave, valid until the next call. A value
  // that is not a string is its JSON text, as written.
  std::pair<std::string_view, std::string_view> parse(std::string_view line,
                                                      const LineReader& lines);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// Adds "value", or "value_base64" if it is not UTF-8; null if there is none.
void write_value(JsonWriter& json, std::optional<std::string_view> value);

// Joins JSON of several lines into one line. Returns none for any other text.
[[nodiscard]] std::optional<std::string> folded_json(std::string_view text);

}  // namespace edgeutils::qsreplay
