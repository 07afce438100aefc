// What the parsers of this part share: a cursor that knows its position, and the limits.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "common/base/text.h"
#include "common/document/parse.h"
#include "common/document/value.h"

namespace edgeutils::document {

std::size_t json_number_length(std::string_view text);  // Zero unless the text starts with one.
// A number written in another base, or null if a digit is wrong or it needs more than 64 bits.
Value number_in_base(std::string_view digits, int base);

class Scanner {
 public:
  // Refuses text that is too long, is not UTF-8 or holds a NUL.
  Scanner(std::string_view text, const ParseOptions& options, std::size_t max_bytes);

  [[nodiscard]] bool at_end() const { return at_ == end_; }
  [[nodiscard]] char peek() const { return at_end() ? '\0' : *at_; }
  [[nodiscard]] std::string_view rest() const { return {at_, end_}; }
  void advance(std::size_t bytes = 1) { at_ += bytes; }  // Never over a line feed.
  void advance_line() {                                  // Over one line feed.
    counted_ = ++at_;
    counted_position_ = {counted_position_.line + 1, 1};
  }
  bool take(char wanted) {
    if (peek() != wanted) return false;
    ++at_;
    return true;
  }
  bool take(std::string_view wanted) {
    if (!rest().starts_with(wanted)) return false;
    at_ += wanted.size();
    return true;
  }
  template <typename Predicate>
  std::string_view take_while(Predicate wanted) {
    const char* start = at_;
    const char* stop = at_;
    while (stop != end_ && wanted(*stop)) ++stop;
    at_ = stop;
    return {start, stop};
  }
  // Makes the input seem to end with this line, until finish_line() steps to the next.
  void confine_to_line() { end_ = at_ + std::min(rest().find('\n'), rest().size()); }
  void finish_line() {
    at_ = std::exchange(end_, text_end_);
    take_line_end();
  }
  bool take_line_end();  // LF or CRLF
  char32_t take_hex(std::size_t digits);
  char32_t take_utf16_escape();  // What follows a \u, with the second half of a surrogate pair.

  Position position() {
    const std::string_view passed(counted_, at_);
    counted_position_.column +=
        static_cast<std::uint32_t>(ascii_ ? passed.size() : count_characters(passed));
    counted_ = at_;
    return counted_position_;
  }

  void count_values(std::size_t more, Position where) {
    values_ += more;
    if (values_ > kMaxValues) fail_too_many(where);
  }
  // Refuses too many values before any is built, given that each `a` or `b` outside double quotes
  // brings at least `each` of them. `escape` hides the character after it, or is NUL.
  void count_ahead(char a, char b, std::size_t each, char escape) const;
  void check_depth(std::size_t depth, Position where) const;
  void repeated_key(const Value& first, const Value& again) const;
  void skip_row(const ParseError& error) const;  // Lists the error, or throws it.
  // Moves the members into an object, reporting repeated keys.
  [[nodiscard]] Value make_object(std::span<Member> members) const;

  [[noreturn]] void fail(Fault fault, Position place, const std::string& cause,
                         const std::string& hint) const;
  [[noreturn]] void fail(const std::string& cause, const std::string& hint);
  // "expected WANTED, found ...", or that the input is cut short.
  [[noreturn]] void expected(std::string_view wanted, const std::string& hint);

 private:
  void check_encoding();
  [[noreturn]] void fail_too_many(Position where) const;

  const ParseOptions& options_;
  const char* at_;
  const char* end_;
  const char* text_end_;
  const char* counted_;
  Position counted_position_;
  std::size_t values_ = 0;
  bool ascii_ = true;
};

}  // namespace edgeutils::document
