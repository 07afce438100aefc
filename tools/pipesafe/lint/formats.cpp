#include "tools/pipesafe/lint/formats.h"

#include <algorithm>

#include "common/base/text.h"
#include "common/io/input.h"
#include "common/io/path.h"
#include "tools/pipesafe/hazards/programs.h"
#include "tools/pipesafe/hazards/words.h"
#include "tools/pipesafe/lint/silence.h"

namespace edgeutils::pipesafe {
namespace {

std::string_view directory_name(std::string_view path) {
  const std::size_t slash = path.rfind('/');
  return slash == std::string_view::npos ? "" : base_name(path.substr(0, slash));
}

// In echo "$(a | b)" > file, the pipeline's hidden failure is the overwrite's cause.
void drop_repeats_of_overwrites(Hazards& in_order) {
  Hazards kept;
  std::size_t overwrite_end = 0;
  for (Hazard& hazard : in_order) {
    if (hazard.rule == rule::kHiddenFailure && !hazard.durable && hazard.begin < overwrite_end)
      continue;
    if (hazard.rule == rule::kUnsafeOverwrite) overwrite_end = std::max(overwrite_end, hazard.end);
    kept.push_back(std::move(hazard));
  }
  in_order = std::move(kept);
}

Checked check_kind(std::string_view text, FileKind kind) {
  switch (kind) {
    case FileKind::shell: return {kind, check_script_file(text)};
    case FileKind::crontab: return {kind, check_crontab(text, false)};
    case FileKind::system_crontab: return {kind, check_crontab(text, true)};
    case FileKind::dockerfile: return {kind, check_dockerfile(text)};
    case FileKind::systemd: return {kind, check_unit(text)};
    case FileKind::make: return {kind, check_makefile(text)};
    default: return check_yaml(text, kind);
  }
}

}  // namespace

std::vector<std::string_view> interpreter_words(std::string_view text) {
  if (!text.starts_with("#!")) return {};
  return split_words(text.substr(0, text.find('\n')).substr(2));
}

std::optional<FileKind> kind_by_name(std::string_view path, std::string_view start) {
  const std::string name = to_lower(base_name(path));
  const std::string extension = extension_of(name);
  const std::string_view directory = directory_name(path);
  if (directory == "cron.d" || path.ends_with("etc/crontab") || name.ends_with(".cron.d")) {
    return FileKind::system_crontab;
  }
  if (start.starts_with("#!")) {
    const Invocation interpreter = invocation_of(interpreter_words(start));
    if (interpreter.is("make")) return FileKind::make;
    return shell_named(interpreter.name, true) ? std::optional(FileKind::shell) : std::nullopt;
  }
  if (looks_binary(start)) return std::nullopt;  // Such as install.sh.gz.
  if (listed(extension, "sh bash ksh")) return FileKind::shell;
  if (listed(name, "makefile gnumakefile") || listed(extension, "mk make")) return FileKind::make;
  if (listed(extension, "yml yaml")) {
    if (mentions(path, ".github/workflows/")) return FileKind::github;
    return mentions(name, "gitlab-ci") ? FileKind::gitlab : FileKind::yaml;
  }
  if (name == "crontab" || listed(extension, "cron crontab") || directory == "crontabs") {
    return FileKind::crontab;
  }
  const bool is_docker =
      listed(name.substr(0, name.find_first_of(".-_")), "dockerfile containerfile");
  if ((is_docker && !listed(extension, "md dockerignore go py js ts json vim")) ||
      listed(extension, "dockerfile containerfile")) {
    return FileKind::dockerfile;
  }
  if (listed(extension, "service socket") ||
      (extension == "conf" && directory.ends_with(".service.d"))) {
    return FileKind::systemd;
  }
  return std::nullopt;
}

std::optional<FileKind> kind_by_content(std::string_view path, std::string_view text) {
  if (text.starts_with("#!") || looks_binary(text)) return std::nullopt;
  if (to_lower(base_name(path)).starts_with("makefile")) return FileKind::make;
  for (std::string_view line : split_lines(text)) {
    if (after_schedule(line)) return FileKind::crontab;
    const std::string_view first = take_word(line);
    if (first.empty() || first.starts_with('#') || mentions(first, "=")) continue;
    if (listed(first, "FROM ARG")) return FileKind::dockerfile;
    if (listed(first, "[Unit] [Service] [Socket]")) return FileKind::systemd;
    if (mentions(text, "\n\t") && first.ends_with(':')) return FileKind::make;  // YAML has no tabs.
    if (first == "---" || first == "-" || first == "{" || first.starts_with("{\"") ||
        (first.size() > 1 && first.ends_with(':'))) {
      return FileKind::yaml;
    }
    break;
  }
  return extension_of(path).empty() ? std::optional(FileKind::shell) : std::nullopt;
}

Checked check_text(std::string_view text, FileKind kind) {
  Checked checked = check_kind(text, kind);
  Hazards& hazards = checked.hazards;
  const auto place = [](const Hazard& hazard) { return std::pair(hazard.begin, hazard.rule); };
  std::stable_sort(hazards.begin(), hazards.end(),
                   [&](const Hazard& a, const Hazard& b) { return place(a) < place(b); });
  // A YAML alias repeats its anchor's text.
  hazards.erase(std::unique(hazards.begin(), hazards.end(),
                            [&](const Hazard& a, const Hazard& b) { return place(a) == place(b); }),
                hazards.end());
  drop_repeats_of_overwrites(hazards);
  drop_silenced(hazards, text);
  return checked;
}

Hazards check_script_file(std::string_view text) {
  const std::vector<std::string_view> words = interpreter_words(text);
  const Invocation call = invocation_of(words);
  const bool is_busybox = !words.empty() && mentions(text.substr(0, text.find('\n')), "busybox");
  ShellOptions options = shell_named(call.name, is_busybox).value_or(ShellOptions{});
  const bool sets_pipefail = apply_options(call.arguments, options).sets_pipefail;
  Hazards hazards = check_shell(text, options, {}, false);
  if (call.is("zsh")) {  // zsh has syntax that our parser lacks.
    std::erase_if(hazards, [](const Hazard& hazard) { return hazard.rule == rule::kUnreadable; });
  }
  const std::size_t line_end = std::min(text.find('\n'), text.size());
  if (sets_pipefail && !options.has_pipefail) {
    hazards.push_back(unsupported_pipefail(0, line_end));
  } else if (sets_pipefail && !any_listed(words, "-S -vS --split-string")) {
    hazards.push_back({rule::kUnsupported, 0, line_end,
                       "Linux passes all that follows the interpreter as one argument",
                       "put `set -o pipefail` on the next line"});
  }
  return hazards;
}

}  // namespace edgeutils::pipesafe
