#include "common/document/yaml_scalar.h"

#include <algorithm>
#include <string>

#include "common/document/json.h"
#include "common/document/scanner.h"

namespace edgeutils::document {
namespace {

// Respells +1, 007, .5 and 1. as JSON does. Null if the text is no number.
Value yaml_decimal(std::string_view text) {
  std::string digits = text.starts_with('-') ? "-" : "";
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  if (text == ".inf" || text == ".Inf" || text == ".INF") return Value::number_text(digits + "inf");
  const auto take_digits = [&] {
    const std::string_view taken(text.begin(),
                                 std::find_if_not(text.begin(), text.end(), is_digit));
    text.remove_prefix(taken.size());
    return taken;
  };
  std::string_view whole = take_digits();
  while (whole.size() > 1 && whole.front() == '0') whole.remove_prefix(1);
  digits += whole.empty() ? "0" : whole;
  std::string_view fraction;
  if (text.starts_with('.')) {
    text.remove_prefix(1);
    fraction = take_digits();
    digits += '.';
    digits += fraction.empty() ? "0" : fraction;
  }
  if (whole.empty() && fraction.empty()) return {};
  digits += text;
  return json_number_length(digits) == digits.size() ? Value::number_text(digits) : Value();
}

Value yaml_number(std::string_view text) {
  if (json_number_length(text) == text.size()) return Value::number_text(text);
  if (text.starts_with("0x")) return number_in_base(text.substr(2), 16);
  if (text.starts_with("0o")) return number_in_base(text.substr(2), 8);
  if (text == ".nan" || text == ".NaN" || text == ".NAN") return Value::number_text("nan");
  return yaml_decimal(text);
}

}  // namespace

Value yaml_key(const Value& written) {
  Value key = Value::string(written.is_number() ? std::string(written.text()) : to_json(written),
                            Quoting::verbatim);
  key.set_position(written.position());
  return key;
}

Value resolve_yaml_scalar(std::string_view text) {
  if (text.size() > 5 && is_alpha(text[0])) return Value::string(text, Quoting::verbatim);
  if (text.empty() || text == "~" || text == "null" || text == "Null" || text == "NULL") return {};
  if (text == "true" || text == "True" || text == "TRUE") return Value::boolean(true);
  if (text == "false" || text == "False" || text == "FALSE") return Value::boolean(false);
  if (is_digit(text[0]) || text[0] == '-' || text[0] == '+' || text[0] == '.') {
    Value number = yaml_number(text);
    if (number.is_number()) return number;
  }
  return Value::string(text, Quoting::verbatim);
}

}  // namespace edgeutils::document
