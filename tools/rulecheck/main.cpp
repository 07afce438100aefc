#include <fmt/core.h>

#include "common/base/text.h"
#include "common/cli/command.h"
#include "common/cli/known_options.h"
#include "common/cli/log_options.h"
#include "common/rules/lists.h"
#include "tools/rulecheck/probe/probe.h"
#include "tools/rulecheck/run/init.h"
#include "tools/rulecheck/run/run.h"
#include "tools/rulecheck/run/usage.h"

namespace edgeutils::rulecheck {
namespace {

using Text = std::string_view;

// An option whose value is LEFT=RIGHT. The left side may hold an `=` inside double quotes.
void pair_option(Command& command, Text name, const std::string& form,
                 const std::function<void(Text, Text, const Location&)>& handle, std::string help) {
  const auto split_pair = [form, handle](Text text, const Location& where) {
    bool quoted = false;
    for (std::size_t at = 0; at < text.size(); ++at) {
      quoted = quoted != (text[at] == '"');
      if (text[at] == '=' && !quoted) return handle(text.substr(0, at), text.substr(at + 1), where);
    }
    throw Error(where, fmt::format("{} has no '='", quote(text)), "write " + form);
  };
  command.handler(name, form, split_pair, std::move(help)).repeatable();
}

template <typename T>
void list_option(Command& command, Text name, const char* form, std::vector<T>& list,
                 T (*parse)(Text, const Location&), const char* help) {
  const auto append = [&list, parse](Text text, const Location& where) {
    list.push_back(parse(text, where));
  };
  command.handler(name, form, append, help).repeatable();
}

void ids_option(Command& command, Text name, std::vector<std::string>& ids, const char* help) {
  const auto append = [&ids](Text text, const Location& where) {
    for (const Text id : split(text, ',')) ids.push_back(parse_finding_id(trim(id), where));
  };
  command.handler(name, "ID", append, help).repeatable();
}

void declare_path_checks(Command& command, Checks& checks) {
  const auto limit_into = [](std::vector<ItemLimit>& limits) {
    return [&limits](Text path, Text count, const Location& where) {
      limits.push_back({parse_path(path, where), parse_count(count, where)});
    };
  };
  list_option(command, "--require", "PATH", checks.required, parse_path,
              "PATH must be there, and not null");
  pair_option(command, "--min-items", "PATH=N", limit_into(checks.min_items),
              "PATH must hold at least N items");
  pair_option(command, "--max-items", "PATH=N", limit_into(checks.max_items),
              "PATH may hold at most N items; warns from 80%");
  list_option(command, "--unique", "PATH", checks.unique, parse_path,
              "No two values at PATH may be equal");
  pair_option(
      command, "--references", "FROM=TO",
      [&checks](Text from, Text to, const Location& where) {
        checks.references.push_back({parse_path(from, where), parse_path(to, where)});
      },
      "Each value at FROM must be a name at TO, with no cycle");
  pair_option(
      command, "--value-format", "PATH=FORMAT",
      [&checks](Text path, Text format, const Location& where) {
        checks.formats.push_back({parse_path(path, where), parse_value_format(format, where)});
      },
      "Each value at PATH must be an address, ipv4, ipv6, prefix, port or duration");
}

void declare_schema_options(Command& command, Options& options) {
  command.option("--schema", "FILE", options.checks.schemas, "Check against this JSON Schema");
  pair_option(
      command, "--schema-dir", "URI=DIR",
      [&options](Text uri, Text directory, const Location& /*where*/) {
        options.schema.directories.push_back({std::string(uri), std::string(directory)});
      },
      "Find schemas whose address starts with URI in DIR");
  command.flag("--find-schemas", options.find_schemas,
               "Check each file against the schema that it names, or that its chart has");
  command.option("--catalog", "FILE", options.finder.catalogs,
                 "Also find schemas by file name, in this SchemaStore catalog");
  command.option("--kubernetes-schemas", "DIR", options.finder.kubernetes_directories,
                 "Also find schemas by apiVersion and kind, in this directory");
  command.flag("--missing-schemas", options.missing_schemas,
               "Check nothing, and list the remote schemas that have no local copy");
  command.choice("--draft", "DRAFT", options.schema.draft,
                 {{"2020-12", Draft::draft2020},
                  {"2019-09", Draft::draft2019},
                  {"7", Draft::draft7},
                  {"6", Draft::draft6},
                  {"4", Draft::draft4}},
                 "The draft of a schema without $schema");
  command.flag("--assert-formats", options.assert_formats,
               "Enforce the schema's \"format\" keywords");
}

void declare_probe(Command& command, probe::ProbeOptions& options) {
  command.option("--probe", "CMD", options.command,
                 "Give CMD requests of rare shapes, and report those that overrun or fail");
  list_option(command, "--cookie", "NAME=VALID", options.given, probe::parse_cookie,
              "With --probe: a cookie that the handler accepts");
  list_option(command, "--send-header", "HEADER", options.given, probe::parse_header,
              "With --probe: a header for every request, such as 'Host: staging.example'");
  command.option("--timeout", "DURATION", options.timeout,
                 "With --probe: the time allowed for one request (default 1s)");
  command.bounded("--max-requests", "N", options.bounds.requests, 1, 100'000,
                  "With --probe: send no more than this (default 3000)");
  command.bounded("--max-overruns", "N", options.bounds.overruns, 1, 1000,
                  "With --probe: stop once this many have overrun (default 30)");
}

void declare_files(Command& command, Options& options) {
  command
      .option("--type", "TYPE", options.checks.type, parse_syntax,
              "The type of the files (default by name, then by content)")
      .choices = document::syntax_names();
  command.flag("--allow-empty", options.allow_empty, "Accept an empty document");
  command.inputs(options.operands.paths, "Files or directories to check", "FILE|DIR");
}

void declare_previous(Command& command, Options& options) {
  command.option("--previous", "FILE", options.previous.path,
                 "Compare with this last good version, or a directory of them");
  command.option("--previous-rev", "REV", options.previous.revision,
                 "Compare each file with its version in git");
  command.option("--max-change", "SHARE", options.checks.max_change, parse_share,
                 "How far a collection may grow or shrink (default 50%)");
}

void declare_policy(Command& command, Options& options) {
  command.option("--policy", "FILE", options.policy,
                 "Use this policy, not the nearest rulecheck.toml");
  command.flag("--no-policy", options.no_policy, "Use no policy");
  command.option("--stdin-name", "FILE", options.operands.stdin_name,
                 "Check standard input as if it were this file");
  command.flag("--init", options.init,
               "Print a starting policy for a directory, or for known-good files");
}

void declare_results(Command& command, Options& options) {
  ids_option(command, "--allow-finding", options.checks.allowed,
             "Show findings with these ids, separated by commas, but do not fail");
  ids_option(command, "--silence", options.checks.silenced,
             "Drop findings with these ids, separated by commas");
  declare_known(command, options.report.known);
  command.flag("--strict", options.report.strict, "Fail on warnings too");
  command.flag("--pass", options.pass, "Copy the input to standard output if it is clean");
  command.flag("--each", options.each, "Take each document of a stream by itself, as it arrives");
  command.choice("--format", "FORMAT", options.report.format, finding_formats(), "What to print");
}

void declare_rulesets(Command& command, Options& options) {
  const auto add_list = [&options](Text text, const Location& where) {
    rules::add_list(options.lists, text, where);
  };
  ReplayOptions& replay = options.replay;
  command.option("-e,--expression", "EXPR", options.expressions,
                 "Check this rule expression, and read no file");
  command.handler("--list", "NAME=FILE", add_list, "Read the list that rules call $NAME")
      .repeatable();
  command.option("--traffic", "FILE", replay.traffic,
                 "An access log or a capture of known-good traffic");
  declare_log_options(command, replay.log);
  command.option("--max-blocked", "SHARE", replay.max_blocked, parse_share,
                 "Fail if the rulesets block more of the traffic than this");
  command.option("--samples", "N", replay.samples, "Matching lines to show per rule (default 3)");
  command.option("--tests", "FILE", options.tests,
                 "Requests, each with the verdict that it must get");
}

int run_command(int argc, char** argv) {
  Options options;
  probe::ProbeOptions probing;
  Command command("rulecheck", "Check configuration as if it were untrusted input");
  command.describe(
      "With no options, finds syntax errors, duplicate keys and empty documents in JSON, JSON5, "
      "JSON "
      "Lines, TOML, YAML, CSV, TSV and plain lists, and faults in firewall rulesets. A PATH is "
      "dotted, with * for each element.");
  declare_files(command, options);
  declare_schema_options(command, options);
  declare_path_checks(command, options.checks);
  declare_previous(command, options);
  declare_policy(command, options);
  declare_results(command, options);
  declare_rulesets(command, options);
  declare_probe(command, probing);
  command.example("rulecheck .", "Check a repository, by its rulecheck.toml if it has one")
      .example("rulecheck --schema schema.json config.yaml", "Check against a JSON Schema")
      .example("rulecheck --max-items features=200 --unique 'features.*.name' features.json",
               "Refuse a list that is too long or has repeats")
      .example("rulecheck waf.json --traffic access.log --max-blocked 0.1%",
               "Replay real requests through a ruleset")
      .example("make-config | rulecheck --pass --previous live.json | deploy",
               "Hand on a generated file only if it is clean and close to the last one");
  return command.run(argc, argv, [&] {
    refuse_unused_options(command);
    if (probing.command) {
      if (options.operands.paths != std::vector<std::string>{"-"}) {
        throw Error("--probe", "takes no files to check",
                    "quote the whole command, and give an access log with --traffic");
      }
      return probe::run_probe(probing, options.replay, options.report);
    }
    if (!options.expressions.empty()) return check_expressions(options);
    if (options.missing_schemas) return list_missing_schemas(options);
    return options.init ? print_starting_policy(options) : check_files(options);
  });
}

}  // namespace
}  // namespace edgeutils::rulecheck

int main(int argc, char** argv) { return edgeutils::rulecheck::run_command(argc, argv); }
