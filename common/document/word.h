#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace edgeutils::document {

// A word of a configuration file with its quotes and escapes undone, which remembers where in the
// file each of its bytes was written.
struct Word {
  std::string text;
  std::vector<std::size_t> offsets;
  std::size_t start = 0;  // The offset of the opening quote, if there is one.

  void push(char byte, std::size_t offset) {
    text += byte;
    offsets.push_back(offset);
  }

  [[nodiscard]] Word without(std::size_t leading, std::size_t trailing = 0) const {
    Word rest{.start = start};
    for (std::size_t i = leading; i + trailing < text.size(); ++i) rest.push(text[i], offsets[i]);
    return rest;
  }
};

}  // namespace edgeutils::document
