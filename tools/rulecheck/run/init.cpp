#include "tools/rulecheck/run/init.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "common/base/json_writer.h"
#include "common/base/text.h"
#include "common/io/diagnostics.h"
#include "common/io/output.h"
#include "tools/rulecheck/checks/changes.h"
#include "tools/rulecheck/checks/selection.h"
#include "tools/rulecheck/policy/targets.h"

namespace edgeutils::rulecheck {
namespace {

std::string toml_string(std::string_view text) {
  return replace_all(json_string(text), "\x7F", "\\u007F");
}

// The lines of one [[check]] block.
class Suggestions {
 public:
  void look_at(const Source& source) {
    if (source.is_json_lines()) return look_at_array(source.documents, Path());
    if (source.documents.size() != 1) return;
    const Value& root = source.documents.items()[0];
    if (root.size() <= kMostRequired) {
      for (const document::Member& member : root.members()) {
        if (!member.value.is_null())
          required_.push_back(toml_string(below(Path(), member.name()).text()));
      }
    }
    look_inside(root, Path());
  }

  [[nodiscard]] std::string text() const {
    return line("require", "[", required_, "]") + line("min-items", "{ ", least_, " }") +
           line("max-items", "{ ", most_, " }") + line("unique", "[", unique_, "]") +
           line("value-format", "{ ", formats_, " }");
  }

 private:
  static constexpr std::size_t kMostRequired = 20;  // A wider object is data, not structure.
  static constexpr std::size_t kDeepest = 3;

  static Path below(const Path& path, std::string_view key) {
    return joined(path, Path(std::vector<Path::Step>{{std::string(key)}}));
  }
  static std::string entry(const Path& path, const std::string& value) {
    return toml_string(path.text()) + " = " + value;
  }
  static std::string line(const char* key, const char* open, const std::vector<std::string>& parts,
                          const char* close) {
    return parts.empty() ? "" : fmt::format("{} = {}{}{}\n", key, open, join(parts, ", "), close);
  }

  void look_inside(const Value& value, const Path& path) {
    if (value.is_array()) return look_at_array(value, path);
    if (value.size() > kMostRequired) return bound(value.size(), path);
    if (path.steps().size() == kDeepest) return;
    for (const document::Member& member : value.members())
      look_inside(member.value, below(path, member.name()));
  }

  // The most is short of double, and far enough above today's size to give no warning.
  void bound(std::size_t size, const Path& path) {
    const bool small = size < kSmallCollection;
    least_.push_back(entry(path, std::to_string(small ? 1 : size / 2 + 1)));
    most_.push_back(
        entry(path, std::to_string(small ? 2 * kSmallCollection - 1 : size + size / 2)));
  }

  void look_at_array(const Value& array, const Path& path) {
    if (array.size() == 0) return;
    bound(array.size(), path);
    const Path each = joined(path, Path("*"));
    if (const std::string_view key = identifying_key(array); !key.empty()) {
      required_.push_back(toml_string(below(each, key).text()));
      unique_.push_back(required_.back());
    }
    guess_format(Path("*").match(array), each);
    if (array.items()[0].size() > kMostRequired) return;
    for (const document::Member& member : array.items()[0].members()) {
      guess_format(below(Path("*"), member.name()).match(array), below(each, member.name()));
    }
  }

  void guess_format(const Matches& matches, const Path& path) {
    for (const char* name : {"address", "prefix", "duration"}) {
      const ValueFormat format = parse_value_format(name, {});
      const auto fits = [&](const Path::Match& match) {
        return match.value->is_string() && !format_fault(*match.value, format);
      };
      if (!std::all_of(matches.begin(), matches.end(), fits)) continue;
      return formats_.push_back(entry(path, toml_string(name)));
    }
  }

  std::vector<std::string> required_, least_, most_, unique_, formats_;
};

std::string literal_glob(const std::string& path) {
  std::string glob = path.find('/') == std::string::npos || path.starts_with('!') ? "/" : "";
  for (const char c : path) {
    if (c == '*' || c == '?' || c == '[' || c == '\\') glob += '\\';
    glob += c == '{' ? '?' : c;
  }
  return glob;
}

// A file from a directory may have faults; the policy then allows them, so that it can be adopted.
std::string settings_for(const Target& target, const Options& options) {
  Source source{.name = target.name, .syntax = options.checks.type};
  if (!source.syntax) source.syntax = document::syntax_of_path(target.name);
  Input input(target.path, Input::Bytes::exact);
  source.text = text_of(document::read_within_limit(input), source.name);
  Findings faults;
  parse_source(source, faults);
  if (source.is_parsed()) check_not_empty(source, faults);
  if (faults.empty()) {
    Suggestions suggestions;
    suggestions.look_at(source);
    if (!source.syntax || source.syntax == document::syntax_of_path(target.name))
      return suggestions.text();
    const std::string& type = document::syntax_names().at(static_cast<std::size_t>(*source.syntax));
    return fmt::format("type = \"{}\"\n{}", type, suggestions.text());
  }
  if (target.walked_path.empty())
    throw Refusal(faults[0].where, faults[0].message, "--init needs good files");
  warn(faults[0].where, faults[0].message, "the policy allows this until you mend it");
  std::set<std::string> ids;
  for (const Finding& fault : faults) ids.insert(toml_string(fault.id));
  return fmt::format("allow = [{}]\n", join({ids.begin(), ids.end()}, ", "));
}

}  // namespace

Exit print_starting_policy(const Options& options) {
  const Policy here{.file = std::string(kPolicyName), .directory = real_directory(".")};
  std::string policy =
      "# A starting point: set each limit to what the file's readers can take.\n"
      "# See rulecheck.toml(5).\nformat = 1\n";
  for (const Target& target : find_targets(options.operands, here)) {
    if (rules::is_terraform_source(target.name)) continue;
    const bool unnamed = target.name == input_name("-");
    if (!unnamed && target.policy_path.empty()) {
      throw Error(target.name, "is outside the working directory, where the policy would apply",
                  "run --init from a directory above it");
    }
    const std::string settings = settings_for(target, options);
    if (settings.empty()) continue;
    policy += "\n[[check]]\n";
    if (!unnamed)
      policy += fmt::format("files = [{}]\n", toml_string(literal_glob(target.policy_path)));
    policy += settings;
  }
  out::write(policy);
  if (out::is_terminal()) note("to use this, save it as rulecheck.toml");
  return Exit::ok;
}

}  // namespace edgeutils::rulecheck
