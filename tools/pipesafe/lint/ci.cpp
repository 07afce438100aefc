// GitHub Actions and GitLab CI.
#include <algorithm>

#include "common/base/text.h"
#include "tools/pipesafe/hazards/words.h"
#include "tools/pipesafe/lint/placeholders.h"
#include "tools/pipesafe/lint/yaml_scripts.h"

namespace edgeutils::pipesafe {
namespace {

using document::Value;

std::string_view default_shell(const Value& scope) {
  return child(child(child(scope, "defaults"), "run"), "shell").text();
}

std::string_view image_name(const Value& image) {
  if (!image.is_object()) return image.text();
  return child(image, image.find("name") != nullptr ? "name" : "image").text();
}

void check_step(const Value& run, const ShellOptions& options, const Host& host,
                YamlScripts& scripts) {
  Placeholders placeholders;
  const std::size_t first = scripts.hazards.size();
  check_snippet(placeholders.replace_all_between(scripts.snippet(run), "${{", "}}"), options, host,
                scripts.hazards);
  placeholders.restore_hints(std::span(scripts.hazards).subspan(first));
}

void check_steps(const Value& job, std::string_view job_shell, YamlScripts& scripts) {
  const std::string_view image = image_name(child(job, "container"));
  const Host host{Host::Disposable::relative_paths, image_sh_has_pipefail(image),
                  "give the step `shell: bash`, which sets pipefail; the default shell does not",
                  true};
  const Value& runner = child(job, "runs-on");
  const bool on_windows =
      mentions(runner.text(), "windows") ||
      std::any_of(runner.items().begin(), runner.items().end(),
                  [](const Value& label) { return equal_ignoring_case(label.text(), "windows"); });
  for (const Value& step : child(job, "steps").items()) {
    std::string_view shell = child(step, "shell").text();
    if (shell.empty()) shell = job_shell;
    if (shell == "bash") shell = "bash -eo pipefail";
    if (shell == "sh" || (shell.empty() && !image.empty())) shell = "sh -e";
    if (shell.empty()) shell = on_windows ? "pwsh" : "bash -e";
    const Invocation call = invocation_of(split_words(shell));
    std::optional<ShellOptions> options = shell_named(call.name, host.sh_has_pipefail);
    if (!options || !child(step, "run").is_string()) continue;
    apply_options(call.arguments, *options);
    check_step(child(step, "run"), *options, host, scripts);
  }
}

void append_lines(const Value& lines, Snippet& script, YamlScripts& scripts) {
  for (const Value& line : lines.items()) append_lines(line, script, scripts);
  if (!lines.is_string()) return;
  const Snippet line = scripts.snippet(lines);
  for (std::size_t i = 0; i < line.text.size(); ++i) script.append(line.text[i], line.origins[i]);
  script.append('\n', script.origin(script.text.size()));
}

}  // namespace

void check_workflow(const Value& root, YamlScripts& scripts) {
  check_steps(child(root, "runs"), "", scripts);
  for (const document::Member& job : child(root, "jobs").members()) {
    const std::string_view own = default_shell(job.value);
    check_steps(job.value, own.empty() ? default_shell(root) : own, scripts);
  }
}

// The runner sets errexit, and pipefail wherever the shell has it. before_script and script share
// a shell, and after_script has its own.
void check_gitlab(const Value& root, YamlScripts& scripts) {
  const auto check = [&](const Value& first, const Value& second) {
    Snippet script;
    append_lines(first, script, scripts);
    append_lines(second, script, scripts);
    check_snippet(script, {.errexit = true, .pipefail = Pipefail::on},
                  {.disposable = Host::Disposable::relative_paths, .is_ci_runner = true},
                  scripts.hazards);
  };
  const Value* defaults = root.find("default");
  const Value& shared = child(defaults != nullptr ? *defaults : root, "before_script");
  check(shared, {});
  check(child(root, "after_script"), {});
  for (const document::Member& job : root.members()) {
    if (job.name() == "variables") continue;
    const Value* own = job.value.find("before_script");
    check(own != nullptr ? *own : shared, child(job.value, "script"));
    check(child(job.value, "after_script"), {});
  }
}

}  // namespace edgeutils::pipesafe
