#pragma once

#include <string>
#include <string_view>

#include "tools/pipesafe/hazards/survey.h"
#include "tools/pipesafe/shell/syntax.h"

namespace edgeutils::pipesafe {

// Where a pipeline overwrites something.
struct Overwrite {
  std::size_t stage = 0;
  const shell::Redirect* redirect = nullptr;  // If it is the stage's output that does.
  std::string_view file{};                    // Empty when a program stores its input.
};

// The `pipesafe run` line that does the pipeline's job safely.
[[nodiscard]] std::string remedy_for(const shell::Pipeline& pipeline, const Overwrite& overwrite,
                                     std::string_view source, const Survey& survey);

// The same for a `sink` that gets the output from $(producer) or <(producer), where `value` is the
// word that holds `producer`.
[[nodiscard]] std::string remedy_for_substitution(const shell::Pipeline& sink,
                                                  const shell::Word& value, shell::Span producer,
                                                  std::string_view source, const Survey& survey);

}  // namespace edgeutils::pipesafe
