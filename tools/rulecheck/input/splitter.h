#pragma once

#include <optional>
#include <string>

#include "common/document/stream.h"
#include "tools/rulecheck/input/source.h"

namespace edgeutils::rulecheck {

// Cuts a stream into its documents as they arrive: JSON by lines, and YAML at `---` and `...`.
class Splitter {
 public:
  // `input` must outlive this. Without a syntax, input that starts with `---` is YAML, and any
  // other JSON.
  Splitter(Input& input, std::string name, std::optional<document::Syntax> syntax);

  std::optional<Source> next();  // Unparsed; its text has no line ending after it.
  [[nodiscard]] bool is_yaml() const { return yaml_lines_.has_value(); }

 private:
  std::optional<Source> next_yaml();

  std::string name_;
  std::optional<document::JsonSplitter> json_;
  std::optional<LineReader> yaml_lines_;
  std::optional<Source> begun_;  // The YAML document whose `---` ended the last.
};

}  // namespace edgeutils::rulecheck
