#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

namespace edgeutils {

// Ordered, so that std::max gives the worst status of a run.
enum class Exit : std::uint8_t {
  ok = 0,
  finding = 1,  // Something was found, or a guard refused.
  failure = 2,  // The tool could not run.
};

// A place in an input. Lines and columns count from 1; 0 means unknown.
struct Location {
  Location() = default;
  Location(std::string name, std::size_t line_number = 0, std::size_t column_number = 0)
      : file(std::move(name)), line(line_number), column(column_number) {}
  Location(const char* name, std::size_t line_number = 0, std::size_t column_number = 0)
      : Location(std::string(name), line_number, column_number) {}

  bool operator==(const Location&) const = default;

  std::string file;  // A path, "<stdin>", or an option such as "--allow".
  std::size_t line = 0;
  std::size_t column = 0;
};

// "file:line:col", without the parts that are unknown.
std::string to_string(const Location& where);

// One line of input and the bytes of it to underline.
struct Excerpt {
  std::string line;
  std::size_t offset = 0;
  std::size_t length = 1;
};

// The line of `text` that holds byte `offset`; of a long line, only the part nearby.
Excerpt excerpt_at(std::string_view text, std::size_t offset, std::size_t length = 1);
// Line and column (in characters) of byte `offset`.
Location locate(std::string file, std::string_view text, std::size_t offset);
// Two indented lines, the text and its carets, safe for a terminal. Long lines are shortened.
std::string render(const Excerpt& excerpt);

// Libraries throw; Command::run prints. what() is "file:line:col: error: cause".
class Error : public std::runtime_error {
 public:
  Error(Location where, std::string cause, std::string hint, Excerpt excerpt = {});

  [[nodiscard]] const Location& where() const { return where_; }
  [[nodiscard]] const std::string& cause() const { return cause_; }
  [[nodiscard]] const std::string& hint() const { return hint_; }
  [[nodiscard]] const Excerpt& excerpt() const { return excerpt_; }
  [[nodiscard]] virtual Exit status() const { return Exit::failure; }

 private:
  Location where_;
  std::string cause_;
  std::string hint_;
  Excerpt excerpt_;
};

// The input was understood and the answer is no.
class Refusal : public Error {
 public:
  using Error::Error;
  [[nodiscard]] Exit status() const override { return Exit::finding; }
};

// "No such file or directory" for ENOENT.
std::string errno_text(int code);

}  // namespace edgeutils
