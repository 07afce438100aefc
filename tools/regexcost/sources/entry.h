#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "common/base/error.h"
#include "common/report/findings.h"
#include "tools/regexcost/engine/pattern.h"

namespace edgeutils::regexcost {

enum class Engine : std::uint8_t { pcre2, re2 };

// A pattern, and where it stands.
struct Entry {
  std::string id;
  Pattern pattern;
  std::function<Location(std::size_t offset)> locate;  // From a byte of the pattern.
  Engine engine = Engine::pcre2;                       // What its host runs it on.
  bool named = false;      // The id is the user's own, and not made from the place.
  bool has_macro = false;  // Its host replaces a part of it at run time.
};

struct Harvest {
  std::vector<Entry> entries;
  std::vector<Error> faults;  // In the files; each is a finding.
  std::vector<Finding> warnings;
};

class SourceFile {
 public:
  SourceFile(std::string file_name, std::string content);
  [[nodiscard]] Location locate(std::size_t offset) const;

  const std::string name;
  const std::string text;

 private:
  std::vector<std::size_t> line_starts_;
};
using SharedFile = std::shared_ptr<const SourceFile>;

// A word of a configuration file, with its quotes and escapes undone.
struct Word {
  std::string text;
  std::vector<std::size_t> offsets;  // In the file, of each byte.
  std::size_t start = 0;

  void push(char byte, std::size_t offset);
  [[nodiscard]] Word without(std::size_t leading, std::size_t trailing = 0) const;
};

// Its id is "file:line".
Entry entry_at(const SharedFile& file, const Word& word, const Flags& flags);

}  // namespace edgeutils::regexcost
