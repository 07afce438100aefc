#include <algorithm>
#include <map>

#include "common/base/text.h"
#include "tools/pipesafe/hazards/programs.h"
#include "tools/pipesafe/hazards/words.h"
#include "tools/pipesafe/lint/formats.h"

namespace edgeutils::pipesafe {
namespace {

struct BuildStage {
  bool sh_has_pipefail = false;
  std::optional<ShellOptions> shell;  // Empty under PowerShell and the like.
};

// Removes the first word, and the --flags after it.
std::string take_instruction(Snippet& line) {
  std::string_view rest = line.text;
  std::string instruction = to_upper(take_word(rest));
  while (trim(rest).starts_with("--")) take_word(rest);
  line = line.from(line.text.size() - trim(rest).size());
  return instruction;
}

bool is_exec_form(const Snippet& arguments) {
  const std::string_view text = arguments.text;
  return text.starts_with('[') && trim(text.substr(1)).starts_with('"') &&
         trim(text.substr(0, text.size() - 1)).ends_with('"');
}

std::vector<std::string> here_document_delimiters(const Snippet& arguments) {
  std::vector<std::string> delimiters;
  if (!mentions(arguments.text, "<<")) return delimiters;
  for (const shell::Pipeline& pipeline : shell::parse(arguments.text).list) {
    for (const shell::Command& command : pipeline.stages) {
      for (const shell::Redirect& redirect : command.redirects) {
        if (redirect.here_document) delimiters.push_back(redirect.target.text);
      }
    }
  }
  return delimiters;
}

class DockerfileCheck {
 public:
  explicit DockerfileCheck(std::string_view text) : text_(text) { start_stage({}); }

  Hazards run() {
    while (at_ < text_.size()) {
      Snippet line = take_continued_line(text_, at_);
      const std::size_t first = hazards_.size();
      const std::size_t anchor = line.origin(0);
      std::string instruction = take_instruction(line);
      if (instruction == "ONBUILD" || instruction == "HEALTHCHECK") {
        instruction = take_instruction(line);
      }
      if (instruction == "FROM") start_stage(split_words(line.text));
      if (instruction == "SHELL") set_shell(line);
      if (listed(instruction, "RUN CMD ENTRYPOINT")) check_command(line, instruction == "RUN");
      if (listed(instruction, "COPY ADD")) skip_here_documents(line);
      anchor_from(hazards_, first, anchor);
    }
    return std::move(hazards_);
  }

 private:
  void start_stage(const std::vector<std::string_view>& words) {
    stages_[stage_name_] = stage_;
    const std::string image = words.empty() ? "" : to_lower(words.front());
    stage_name_ = words.size() == 3 ? to_lower(words.back()) : "";
    if (const auto base = stages_.find(image); !image.empty() && base != stages_.end()) {
      stage_ = base->second;
      return;
    }
    const bool sh_has_pipefail = image_sh_has_pipefail(image) || image.starts_with('$');
    const bool is_windows = mentions(image, "windows") || mentions(image, "nanoserver");
    stage_ = {sh_has_pipefail, shell_named(is_windows ? "cmd" : "sh", sh_has_pipefail)};
  }

  void set_shell(const Snippet& arguments) {
    const std::vector<Snippet> words = split_quoted(arguments, " \t,[]");
    const Invocation call = invocation_of(texts_of(words));
    stage_.shell = shell_named(call.name, stage_.sh_has_pipefail);
    if (stage_.shell) apply_options(call.arguments, *stage_.shell);
    check_command_line(words, {.sh_has_pipefail = stage_.sh_has_pipefail}, hazards_);
  }

  // Returns where the last body ends, before its delimiter.
  std::size_t skip_here_documents(const Snippet& arguments) {
    std::size_t body_end = at_;
    for (const std::string& delimiter : here_document_delimiters(arguments)) {
      for (bool closed = false; !closed && at_ < text_.size();) {
        const std::size_t end = std::min(text_.find('\n', at_), text_.size());
        closed = trim(text_.substr(at_, end - at_)) == delimiter;
        body_end = closed ? at_ : end;
        at_ = std::min(end + 1, text_.size());
      }
    }
    return body_end;
  }

  void check_command(Snippet script, bool at_build_time) {
    const Host host{at_build_time ? Host::Disposable::all_files : Host::Disposable::none,
                    stage_.sh_has_pipefail,
                    stage_.sh_has_pipefail
                        ? "start the command with `set -o pipefail;`"
                        : R"(put SHELL ["/bin/bash", "-o", "pipefail", "-c"] before it)"};
    if (is_exec_form(script)) {
      check_command_line(split_quoted(script, " \t,[]"), host, hazards_);
      return;
    }
    std::optional<ShellOptions> options = stage_.shell;
    const std::size_t body = at_;
    const std::size_t body_end = skip_here_documents(script);
    if (script.text.starts_with("<<") && split_words(script.text).size() == 1) {
      script = {};
      script.append(text_, body, body_end);
      if (script.text.starts_with("#!")) {
        const Invocation call = invocation_of(interpreter_words(script.text));
        options = shell_named(call.name, stage_.sh_has_pipefail);
        if (options) apply_options(call.arguments, *options);
      }
    } else if (at_ > body) {
      script.append(text_, body - 1, at_);
    }
    if (options) check_snippet(script, *options, host, hazards_);
  }

  std::string_view text_;
  std::size_t at_ = 0;
  BuildStage stage_;
  std::string stage_name_;
  std::map<std::string, BuildStage> stages_;
  Hazards hazards_;
};

}  // namespace

Hazards check_dockerfile(std::string_view text) { return DockerfileCheck(text).run(); }

}  // namespace edgeutils::pipesafe
