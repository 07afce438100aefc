#include "tools/pipesafe/hazards/remedy.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "common/base/text.h"
#include "tools/pipesafe/hazards/words.h"

namespace edgeutils::pipesafe {
namespace {

bool ignores_http_errors(const Invocation& call) {
  const auto fails = [](std::string_view word) {
    return word.starts_with("--") ? word.starts_with("--fail")
                                  : word.starts_with('-') && mentions(word, "f");
  };
  return call.is("curl") && std::none_of(call.arguments.begin(), call.arguments.end(), fails);
}

// Builds the line. A quoted command runs in a new shell, so the line also exports the variables and
// functions that it uses.
class RemedyLine {
 public:
  RemedyLine(std::string_view source, const Survey& survey) : source_(source), survey_(&survey) {}

  void add(std::string_view text) { arguments_ += fmt::format(" {}", text); }

  void add_quoted(std::string_view option, std::string_view command) {
    if (mentions(command, "\n")) command = "THESE LINES";
    for (const std::string_view name : variables_in(command)) {
      if (name.front() > '9') {
        variables_.emplace(name);
      } else if (!mentions(command, "awk")) {
        uses_arguments_ = true;
      }
    }
    uses_arguments_ = uses_arguments_ || mentions(command, "$@") || mentions(command, "$*");
    add(option);
    add(shell_quote(command));
  }

  [[nodiscard]] std::string text_of(std::span<const shell::Command> stages,
                                    const shell::Redirect* without) {
    std::string text;
    for (const shell::Command& stage : stages) {
      const Invocation call = invocation_of(stage);
      if (survey_->function(call.name) != nullptr) functions_.emplace(call.name);
      curl_needs_fail_ = curl_needs_fail_ || ignores_http_errors(call);
      if (!text.empty()) text += " | ";
      if (without == nullptr || &stage != &stages.back()) {
        text += one_line(stage.span);
        continue;
      }
      text += one_line({stage.span.begin, without->span.begin});
      text += one_line({without->span.end, stage.span.end});
    }
    return text;
  }

  [[nodiscard]] bool calls_functions() const { return !functions_.empty(); }

  [[nodiscard]] std::string finish() const {
    std::string line;
    for (const std::string& name : functions_) line += fmt::format("export -f {}; ", name);
    for (const std::string& name : variables_) line += fmt::format("{0}=\"${0}\" ", name);
    line += "pipesafe run" + arguments_;
    if (uses_arguments_) line += "  # first put the script's arguments in exported variables";
    if (curl_needs_fail_) line += "  # give curl -f, or an HTTP error counts as success";
    return line;
  }

 private:
  [[nodiscard]] std::string one_line(shell::Span span) const {
    std::string text(span.of(source_));
    for (auto at = text.find("\\\n"); at != std::string::npos; at = text.find("\\\n", at)) {
      const bool after_blank = at > 0 && text[at - 1] == ' ';
      text.erase(at, after_blank ? text.find_first_not_of(" \t", at + 2) - at : 2);
    }
    text.erase(text.find_last_not_of(" \t") + 1);
    return text;
  }

  std::string_view source_;
  const Survey* survey_;
  std::string arguments_;
  std::set<std::string> variables_;
  std::set<std::string> functions_;
  bool uses_arguments_ = false;
  bool curl_needs_fail_ = false;
};

// The word that names the file, if the last stage is a bare `tee FILE` or `sponge FILE`.
const shell::Word* lone_file_operand(const shell::Pipeline& pipeline, const Overwrite& overwrite) {
  const shell::Command& sink = pipeline.stages[overwrite.stage];
  const bool bare = &sink == &pipeline.stages.back() && sink.words.size() == 2 &&
                    listed(sink.words.front().text, "tee sponge");
  return bare ? &sink.words.back() : nullptr;
}

}  // namespace

std::string remedy_for(const shell::Pipeline& pipeline, const Overwrite& overwrite,
                       std::string_view source, const Survey& survey) {
  RemedyLine line(source, survey);
  const std::span<const shell::Command> stages = pipeline.stages;
  const auto producers = stages.first(overwrite.stage + (overwrite.redirect != nullptr ? 1 : 0));
  const shell::Word* file = overwrite.redirect != nullptr ? &overwrite.redirect->target
                                                          : lone_file_operand(pipeline, overwrite);
  if (file != nullptr) {
    line.add("-o");
    line.add(file->span.of(source));
  } else {
    line.add_quoted("--to", line.text_of(stages.subspan(overwrite.stage), nullptr));
  }

  const std::string command = line.text_of(producers, overwrite.redirect);
  const shell::Command& first = producers.front();
  if (producers.size() == 1 && first.kind == shell::Command::Kind::simple &&
      first.assignments.empty() &&
      first.redirects.size() == (overwrite.redirect != nullptr ? 1 : 0) &&
      !line.calls_functions()) {
    line.add("--");
    line.add(command);
  } else {
    line.add_quoted("-c", command);
  }
  return line.finish();
}

std::string remedy_for_substitution(const shell::Pipeline& sink, const shell::Word& value,
                                    shell::Span producer, std::string_view source,
                                    const Survey& survey) {
  RemedyLine line(source, survey);
  const std::string_view before = shell::Span{sink.span.begin, value.span.begin}.of(source);
  const std::string_view after = shell::Span{value.span.end, sink.span.end}.of(source);
  const std::string_view input = value.text.starts_with("<(") ? "/dev/stdin" : "\"$(cat)\"";
  line.add_quoted("--to", fmt::format("{}{}{}", before, input, after));
  line.add_quoted("-c", producer.of(source));
  return line.finish();
}

}  // namespace edgeutils::pipesafe
