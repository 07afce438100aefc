#include <algorithm>

#include "common/base/text.h"
#include "common/io/path.h"
#include "tools/pipesafe/hazards/words.h"
#include "tools/pipesafe/lint/formats.h"

namespace edgeutils::pipesafe {
namespace {

// Cron itself turns \% into %, whatever the shell's quotes.
void check_cron_command(std::string_view text, std::string_view command,
                        const ShellOptions& options, Hazards& hazards) {
  const auto start = static_cast<std::size_t>(command.data() - text.data());
  Snippet script;
  std::size_t percent = std::string::npos;
  for (std::size_t i = 0; i < command.size(); ++i) {
    if (command[i] == '\\' && i + 1 < command.size()) {
      if (command[++i] != '%') script.append('\\', start + i - 1);
    } else if (command[i] == '%' && percent == std::string::npos) {
      percent = script.text.size();
    }
    script.append(command[i], start + i);
  }

  const std::size_t first = hazards.size();
  const Host host{.how_to_set_pipefail =
                      "use pipesafe run, or put SHELL=/bin/bash above and start the command with "
                      "`set -o pipefail;`"};
  check_snippet(script, options, host, hazards);
  for (std::size_t i = first; i < hazards.size(); ++i) {
    hazards[i].hint = replace_all(hazards[i].hint, "%", "\\%");
  }
  if (percent == std::string::npos) return;
  const std::vector<shell::Span> comments = shell::parse(script.text).comments;
  if (!comments.empty() && comments.front().begin < percent) return;
  // Such a job never runs as it was written, which for a backup means that none is made.
  const std::vector<std::string_view> words = split_words(script.text);
  const bool backs_up = std::any_of(words.begin(), words.end(), [](std::string_view word) {
    return makes_backup(base_name(word));
  });
  hazards.push_back({rule::kCronPercent, script.origin(percent), script.origin(percent) + 1,
                     "cron ends the command at this %, and makes the rest its input", "write \\%",
                     backs_up});
}

void apply_cron_variable(std::string_view line, ShellOptions& options) {
  const std::size_t equals = line.find('=');
  if (equals == std::string_view::npos) return;
  const std::string_view name = trim(line.substr(0, equals));
  std::string value(trim(line.substr(equals + 1)));
  std::erase_if(value, [](char c) { return c == '"' || c == '\''; });
  if (name == "SHELL") {
    options.has_pipefail = shell_named(value, false).value_or(ShellOptions{}).has_pipefail;
  } else if (name == "SHELLOPTS") {
    options.pipefail = mentions(value, "pipefail") ? Pipefail::on : Pipefail::never_set;
  }
}

}  // namespace

std::optional<std::string_view> after_schedule(std::string_view line) {
  const std::string_view minute = take_word(line);
  if (listed(minute, "@reboot @yearly @annually @monthly @weekly @daily @midnight @hourly")) {
    return trim(line);
  }
  for (const std::string_view field : {minute, take_word(line)}) {
    if (field.empty() || field.find_first_not_of("0123456789*,-/~") != std::string_view::npos) {
      return std::nullopt;
    }
  }
  for (int i = 0; i < 3; ++i) take_word(line);
  return trim(line).empty() ? std::nullopt : std::optional(trim(line));
}

Hazards check_crontab(std::string_view text, bool has_user_column) {
  Hazards hazards;
  ShellOptions options{.has_pipefail = false};
  for (const std::string_view line : split_lines(text)) {
    if (trim(line).starts_with('#')) continue;
    const std::optional<std::string_view> job = after_schedule(line);
    if (!job) {
      apply_cron_variable(line, options);
      continue;
    }
    std::string_view after_user = *job;
    const bool names_user = listed(take_word(after_user), "root www-data nobody postgres deploy");
    const std::string_view command = has_user_column || names_user ? trim(after_user) : *job;
    if (command.empty()) continue;
    // Only bash reads SHELLOPTS.
    check_cron_command(text, command,
                       options.has_pipefail ? options : ShellOptions{.has_pipefail = false},
                       hazards);
  }
  return hazards;
}

}  // namespace edgeutils::pipesafe
