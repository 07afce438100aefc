// nginx's configuration, cut into directives as nginx cuts it. `include` is not followed, and the
// body of a *_lua_block is passed over.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "common/document/word.h"

namespace edgeutils::document {

using NginxWord = Word;

struct NginxDirective {
  [[nodiscard]] const std::string& name() const { return words.front().text; }

  std::vector<Word> words;  // Never empty.
  std::string parent;       // The name of the block that it stands in; "" at the top.
  std::size_t depth = 0;    // The number of blocks around it.
  bool opens_block = false;
};

class NginxReader {
 public:
  // `text` must outlive the reader. `file` names it in messages.
  NginxReader(std::string_view text, std::string file) : text_(text), file_(std::move(file)) {}

  // Nothing at the end. Throws Error at a fault that nginx would stop at too, such as a cut.
  std::optional<NginxDirective> next();

 private:
  [[noreturn]] void fail(std::size_t offset, const char* cause, const char* hint) const;
  void skip_blanks_and_comments();
  void skip_past(std::string_view mark);
  Word read_word();
  void read_escape(Word& word);
  void open_block(const Word& name);
  void close_block();
  void skip_lua(std::size_t start);

  std::string_view text_;
  std::string file_;
  std::size_t at_ = 0;
  std::vector<Word> blocks_;  // The name of each open one.
};

}  // namespace edgeutils::document
