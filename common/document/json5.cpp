#include "common/document/json5.h"

#include <algorithm>

namespace edgeutils::document {
namespace {

std::size_t json5_space_length(std::string_view text) {
  if (text.starts_with('\v') || text.starts_with('\f')) return 1;
  const std::string_view character = text.substr(0, utf8_length(text));
  if (character.size() < 2) return 0;
  constexpr std::string_view kOthers = "\u00a0\u1680\u2028\u2029\u202f\u205f\u3000\ufeff";
  const bool space = (character >= "\u2000" && character <= "\u200a") ||
                     kOthers.find(character) != std::string_view::npos;
  return space ? character.size() : 0;
}

void append_json5_escape(Scanner& in, std::string& text) {
  constexpr std::string_view kLetters = "bfnrtv";
  constexpr std::string_view kMeanings = "\b\f\n\r\t\v";
  if (in.take_line_end() || in.take('\r') || in.take("\u2028") || in.take("\u2029")) return;
  if (in.take('u')) return append_utf8(text, in.take_utf16_escape());
  if (in.take('x')) return append_utf8(text, in.take_hex(2));
  const bool zero = in.take('0');
  if (in.at_end() || is_digit(in.peek())) {
    in.expected("an escape after '\\'", R"(write a character by its number as \x41 or \u0041)");
  }
  if (zero) return text.push_back('\0');
  const std::size_t index = kLetters.find(in.peek());
  text += index == std::string_view::npos ? in.peek() : kMeanings[index];
  in.advance();
}

}  // namespace

bool skip_comment(Scanner& in) {
  if (in.take("//")) {
    in.take_while([](char c) { return c != '\n' && c != '\r'; });
    return true;
  }
  if (!in.take("/*")) return false;
  while (!in.take("*/")) {
    if (in.at_end()) in.expected("'*/'", "close the comment");
    if (!in.take_line_end()) in.advance();
  }
  return true;
}

bool skip_json5_space(Scanner& in) {
  const std::size_t length = json5_space_length(in.rest());
  in.advance(length);
  return length > 0;
}

Value take_json5_string(Scanner& in) {
  const char mark = in.peek();
  in.advance();
  std::string text;
  while (true) {
    text += in.take_while([&](char c) { return c != mark && c != '\\' && c != '\n' && c != '\r'; });
    if (in.take(mark)) return Value::string(text);
    if (!in.take('\\')) in.expected("the closing quote", R"(write a line break as \n)");
    append_json5_escape(in, text);
  }
}

// Any character beyond ASCII that is no space counts as a letter.
Value take_json5_name(Scanner& in) {
  std::string name;
  while (json5_space_length(in.rest()) == 0) {
    const char c = in.peek();
    if (in.take("\\u")) {
      append_utf8(name, in.take_utf16_escape());
    } else if (is_alpha(c) || c == '$' || c == '_' || static_cast<signed char>(c) < 0 ||
               (is_digit(c) && !name.empty())) {
      name += c;
      in.advance();
    } else {
      break;
    }
  }
  if (name.empty()) in.expected("a key", "put the key in quotes");
  return Value::string(name, Quoting::verbatim);
}

Value take_json5_number(Scanner& in) {
  const bool negative = in.take('-');
  if (!negative) in.take('+');
  std::string digits = negative ? "-" : "";
  if (in.take("Infinity")) return Value::number_text(digits + "inf");
  if (in.take("NaN")) return Value::number_text("nan");
  if (in.take("0x") || in.take("0X")) {
    const Value number =
        number_in_base(in.take_while([](char c) { return hex_value(c) >= 0; }), 16);
    if (number.is_null()) in.expected("1 to 16 hexadecimal digits", "write numbers like 0xff");
    return Value::number_text(digits.append(number.text()));
  }
  const std::string_view whole = in.take_while(is_digit);
  const std::string_view fraction = in.take('.') ? in.take_while(is_digit) : "";
  if (whole.empty() && fraction.empty()) in.expected("a value", "put text in quotes");
  if (whole.size() > 1 && whole[0] == '0') {
    in.fail("a number starts with 0", "drop the 0, or quote the number");
  }
  digits += whole.empty() ? "0" : whole;
  if (!fraction.empty()) digits.append(".").append(fraction);
  if (in.take('e') || in.take('E')) {
    digits += in.take('-') ? "e-" : "e";
    if (!digits.ends_with('-')) in.take('+');
    if (!is_digit(in.peek())) in.expected("a digit", "write numbers like -12, 0.5 or 1e6");
    digits += in.take_while(is_digit);
  }
  return Value::number_text(digits);
}

}  // namespace edgeutils::document
