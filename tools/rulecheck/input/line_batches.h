#pragma once

#include <string>

#include "tools/rulecheck/input/source.h"

namespace edgeutils::rulecheck {

// Cuts JSON Lines of any size into sources of a few megabytes, each of whole lines.
class LineBatches {
 public:
  // `input` must outlive this.
  LineBatches(Input& input, std::string name) : input_(input), name_(std::move(name)) {}

  // The next batch, unparsed. There is always a first one. Throws ParseError.
  Source next();
  [[nodiscard]] bool at_end() const { return at_end_; }

 private:
  void read_more();

  Input& input_;
  std::string name_;
  std::string pending_;
  std::uint32_t next_line_ = 1;
  bool at_end_ = false;
};

}  // namespace edgeutils::rulecheck
