#include <charconv>

#include "common/base/text.h"
#include "common/cli/command.h"
#include "common/cli/known_options.h"
#include "tools/pipesafe/lint/lint.h"
#include "tools/pipesafe/run/each.h"
#include "tools/pipesafe/run/restore.h"
#include "tools/pipesafe/run/status.h"

namespace edgeutils::pipesafe {
namespace {

// -o "$UNSET" must not mean standard output, nor --check "$UNSET" a check that passes.
std::string not_blank(std::string_view text, const Location& where) {
  if (trim(text).empty()) throw Error(where, "the value is empty", "is a variable not set?");
  return std::string(text);
}

std::string output_file(std::string_view text, const Location& where) {
  return text == "-" ? "" : not_blank(text, where);
}

std::uint64_t output_number(std::string_view text, const Location& where) {
  if (const auto number = to_unsigned(text)) return *number;
  throw Error(where, quote(text) + " is not the number of a kept output",
              "to name the destination, write -o " + shell_quote(text));
}

Duration time_limit(std::string_view text, const Location& where) {
  const Duration limit = parse_duration(text, where);
  if (limit == Duration{}) throw Error(where, "must be above 0", "leave it out for no limit");
  return limit;
}

mode_t file_mode(std::string_view text, const Location& where) {
  mode_t mode = 0;
  const auto [end, status] = std::from_chars(text.begin(), text.end(), mode, 8);
  if (status == std::errc{} && end == text.end() && text.size() >= 3 && mode <= 0777) return mode;
  throw Error(where, quote(text) + " is not a file mode", "give three octal digits, such as 600");
}

void declare_destination(Command& command, Destination& destination) {
  command.option("-o,--output", "FILE", destination.file, output_file,
                 "The destination is this file");
  command.option("--to", "CMD", destination.command, not_blank,
                 "The destination is this command's standard input");
  command.option("--name", "NAME", destination.name, not_blank,
                 "What the history is kept under (default the destination)");
  command.option("--state-dir", "DIR", destination.state_dir, not_blank,
                 "Where histories are kept (default /var/lib/pipesafe for root, otherwise "
                 "~/.local/state/pipesafe)");
}

void declare_delivery(Command& command, DeliveryOptions& options) {
  declare_destination(command, options.destination);
  command.option("--then", "CMD", options.then, not_blank,
                 "Run after the file has changed; if it fails, the previous file is put back");
  command.option("--on-rollback", "CMD", options.on_rollback, not_blank,
                 "Run after a failed --then has put the previous file back, to reload it");
  command.option("--file-mode", "MODE", options.file_mode, file_mode,
                 "Give the file this mode, such as 600 (default the mode it has, or the umask's)");
  command.option("--sink-timeout", "DURATION", options.sink_timeout, time_limit,
                 "End --to, --then or --on-rollback after this long");
  command.option("--wait", "DURATION", options.wait,
                 "How long to wait for another run of this destination (default 5m)");
}

void declare_run(Command& command, RunOptions& options) {
  command.program("PRODUCER", options.producer.argv, "A program and its arguments");
  command.option("-c,--command", "PIPELINE", options.producer.script, not_blank,
                 "Produce with this bash command, in which every stage must succeed");
  declare_delivery(command, options.delivery);
  command.flag("--dry-run", options.delivery.dry_run, "Do everything but deliver");
  command.flag("--each", options.each,
               "Read a stream of documents, and run the producer on the newest of every name");
  command.option("--min-interval", "DURATION", options.min_interval,
                 "With --each, leave at least this long between changes (default 0s)");
  Limits& limits = options.limits;
  command.flag("--allow-empty", limits.allow_empty, "Deliver empty or blank output too");
  command.option("--min-size", "SIZE", limits.min_size, parse_size, "Refuse smaller output");
  command.option("--max-size", "SIZE", limits.max_size, parse_size, "Refuse larger output");
  command.option("--min-lines", "N", limits.min_lines, parse_count, "Refuse fewer lines");
  command.option("--max-change", "SHARE", limits.max_change, parse_share,
                 "Refuse a size that differs by more, such as 50%, from the last good output's");
  command
      .handler(
          "--check", "CMD",
          [&options](std::string_view text, const Location& where) {
            options.checks.push_back(not_blank(text, where));
          },
          "Must succeed with the output on standard input")
      .repeatable();
  command.force(options.delivery.guards,
                {"empty", "min-size", "max-size", "min-lines", "max-change", "check", "owner"});
  command.option("--timeout", "DURATION", options.producer.timeout, time_limit,
                 "End each attempt of the producer, and each check, after this long");
  command.bounded("--retry", "N", options.retries, 0, 1000,
                  "Try this many more times after a failure or a refusal");
  command.option("--retry-delay", "DURATION", options.retry_delay,
                 "The first pause; it doubles up to a minute, less jitter (default 1s)");
  command.option("--splay", "DURATION", options.splay, "First wait a random time up to this long");
  command.bounded("--keep", "N", options.keep, 0, 1000, "Good outputs to keep (default 5)");
  command.example("pipesafe run -o blocklist.conf --max-change 50% --then 'nginx -s reload' -- gen",
                  "Replace a file and reload, unless its size jumps");
  command.example("pipesafe run --timeout 30s --to 'kubectl apply -f -' -c 'render | yq .'",
                  "Start a sink only after the whole pipeline has succeeded");
}

void declare_restore(Command& command, RestoreOptions& options) {
  const auto read_number = [&options](std::string_view text, const Location& where) {
    options.number = output_number(text, where);
  };
  command.operand_handler("NUMBER", read_number, "Which output (default one step back)")
      .is_required = false;
  declare_delivery(command, options.delivery);
  command.flag("--kept", options.list, "Only list the kept outputs");
  command.flag("--print", options.print, "Only print one (default the current one)");
  command.force(options.delivery.guards, {"owner"});
  command.example("pipesafe restore -o blocklist.conf --then 'nginx -s reload'",
                  "Undo the last delivery");
  command.example("pipesafe restore -o blocklist.conf --kept", "See what is kept");
}

void declare_status(Command& command, StatusOptions& options) {
  command.operand("NAME", options.names, "A --name or a file (default all)");
  declare_destination(command, options.destination);
  command.option("--max-age", "DURATION", options.max_age, "Exit 1 if a last success is older");
  command.choice("--format", "FORMAT", options.format,
                 {{"text", StatusFormat::text},
                  {"json", StatusFormat::json},
                  {"prometheus", StatusFormat::prometheus}},
                 "What to print");
  command.example("pipesafe status --max-age 2h", "Fail if any destination has gone stale");
}

void declare_lint(Command& command, LintOptions& options) {
  command.inputs(options.paths, "Files, or directories to search");
  command.choice("--type", "TYPE", options.kind,
                 {{"shell", FileKind::shell},
                  {"crontab", FileKind::crontab},
                  {"system-crontab", FileKind::system_crontab},
                  {"dockerfile", FileKind::dockerfile},
                  {"systemd", FileKind::systemd},
                  {"github", FileKind::github},
                  {"gitlab", FileKind::gitlab},
                  {"kubernetes", FileKind::kubernetes},
                  {"make", FileKind::make},
                  {"compose", FileKind::compose},
                  {"ansible", FileKind::ansible}},
                 "What the named files are, if their names and content do not say");
  command.choice("--format", "FORMAT", options.format, finding_formats(), "What to print");
  command
      .handler(
          "--silence", "ID",
          [&options](std::string_view text, const Location& where) {
            add_rule_ids(text, where, options.silenced);
          },
          "Drop findings with these ids, separated by commas")
      .repeatable();
  command.flag("--strict", options.strict, "Fail on warnings too");
  declare_known(command, options.known);
  command.example("pipesafe lint .", "Check a repository");
  command.example("crontab -l | pipesafe lint", "Check your crontab");
}

}  // namespace
}  // namespace edgeutils::pipesafe

int main(int argc, char** argv) {
  using namespace edgeutils::pipesafe;
  RunOptions running;
  RestoreOptions restoring;
  StatusOptions reporting;
  LintOptions linting;
  edgeutils::Command command("pipesafe",
                             "Keep a failed or empty producer from reaching its destination");
  declare_run(command.subcommand("run", "Run a producer, and deliver its output only if it is good",
                                 [&] { return running.each ? run_each(running) : run(running); }),
              running);
  declare_restore(
      command.subcommand("restore", "Put a kept output back", [&] { return restore(restoring); }),
      restoring);
  declare_status(command.subcommand("status", "Show the last success and the last failure",
                                    [&] { return status(reporting); }),
                 reporting);
  declare_lint(command.subcommand("lint", "Find pipelines that hide a failure or deliver it",
                                  [&] { return lint(linting); }),
               linting);
  command.example("pipesafe run -o hosts.txt -- curl -fsS https://example.com/hosts.txt",
                  "Replace a file only if the download succeeds and is not empty");
  command.example("pipesafe lint .", "Find the scripts that need this");
  return command.run(argc, argv);
}
