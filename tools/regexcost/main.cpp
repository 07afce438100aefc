#include "common/base/text.h"
#include "common/cli/command.h"
#include "common/cli/known_options.h"
#include "tools/regexcost/check.h"

namespace edgeutils::regexcost {
namespace {

Flags flags_value(std::string_view text, const Location& where) {
  if (const std::optional<Flags> flags = parse_flags(text)) return *flags;
  throw Error(where, quote(text) + " is not a set of flags",
              "use the letters " + std::string(kFlagLetters));
}

Degree growth_value(std::string_view text, const Location& where) {
  const std::optional<Degree> degree = parse_growth(text);
  if (degree && degree != kUnknown) return *degree;
  throw Error(where, quote(text) + " is not a growth", "use linear, n^2, n^3 and so on, or exp");
}

void declare_sources(Command& command, Sources& sources) {
  command.option("-e,--pattern", "PATTERN", sources.patterns, "Check this pattern");
  command.option("--flags", "LETTERS", sources.flags, flags_value,
                 "Flags for patterns that have none of their own, from imsxnuDUJA");
  command.option("--path", "PATH", sources.paths, "Where the patterns are in JSON, YAML or TOML");
  command.choice("--type", "TYPE", sources.type,
                 {{"lines", FileType::lines},
                  {"jsonl", FileType::json_lines},
                  {"modsecurity", FileType::modsecurity},
                  {"nginx", FileType::nginx},
                  {"fail2ban", FileType::fail2ban},
                  {"terraform", FileType::terraform},
                  {"json", FileType::json},
                  {"yaml", FileType::yaml},
                  {"toml", FileType::toml}},
                 "What the files hold, if their names and content do not show it");
  command.choice("--modsecurity", "VERSION", sources.modsecurity_version, {{"2", 2}, {"3", 3}},
                 "What runs the ModSecurity rules (default 3 if nginx loads them, else 2)");
  command.operand("FILE|DIR", sources.files,
                  "Files or directories with patterns (default standard input)");
}

void declare_gate(Command& command, CheckOptions& options) {
  command.option("--max", "GROWTH", options.policy.max, growth_value,
                 "The worst growth that passes: linear, n^2 (default), n^3 and so on, or exp");
  command.option("--max-steps", "N", options.policy.max_steps, parse_count,
                 "Also fail a pattern that costs more steps than this at --length");
  command.flag("--require-re2", options.policy.require_re2,
               "Fail what RE2 refuses; growth then only warns, unless --max is given");
  declare_known(command, options.known);
}

int run(int argc, char** argv) {
  CheckOptions options;
  Command command("regexcost", "Prove what a regular expression costs on PCRE2");
  command.describe(
      "Says how each pattern's cost grows with the input, and proves it with an input that it ran. "
      "Reads lists, JSON Lines, ModSecurity rules, nginx configuration, ingress snippets, fail2ban "
      "filters, rulesets and Terraform. Growth of n^3 "
      "or worse, or unknown, fails; n^2 warns.");
  declare_sources(command, options.sources);
  declare_gate(command, options);
  command.option("--length", "SIZE", options.length, parse_size,
                 "The input length at which to give the cost (default 8K)");
  command.choice("--engine", "ENGINE", options.engine,
                 {{"pcre2", Engine::pcre2}, {"re2", Engine::re2}},
                 "Judge every pattern on this engine (default re2 for rulesets, else pcre2)");
  command.flag("--no-optimize", options.no_optimize,
               "Measure plain backtracking, without PCRE2's optimisations");
  command.option("--corpus", "FILE", options.corpus,
                 "Rank the patterns by their cost on these lines");
  command.choice("--format", "FORMAT", options.format, finding_formats(), "What to print");
  command.bounded("-j,--jobs", "N", options.jobs, 1, 1024,
                  "Patterns to check at once (default one for each core)");
  command.example("regexcost -e '^(\\w+\\s?)+$'", "Check one pattern");
  command.example("regexcost /etc/nginx", "Check every pattern in a directory");
  command.example("regexcost --path 'parsers.*.regex' parsers.yaml",
                  "Check patterns in any document");
  command.example("regexcost --known known.json --update-known rules/", "Accept today's findings");
  return command.run(argc, argv, [&] { return check(options); });
}

}  // namespace
}  // namespace edgeutils::regexcost

int main(int argc, char** argv) { return edgeutils::regexcost::run(argc, argv); }
