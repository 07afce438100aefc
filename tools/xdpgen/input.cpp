#include "tools/xdpgen/input.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <list>
#include <map>

#include "common/base/text.h"
#include "common/cli/command.h"
#include "common/expr/parse.h"
#include "common/io/diagnostics.h"
#include "common/packet/capture_reader.h"
#include "common/rules/fields.h"

namespace edgeutils::xdpgen {
namespace {

rules::Match parse_as(bool filter, const TypedRule& typed, const expr::Lists& lists,
                      Fields fields) {
  if (filter) return rules::packet_filter(typed.text, typed.option);
  if (fields == Fields::of_packets)
    return rules::packet_expression(typed.text, typed.option, lists);
  return {typed.text, std::make_shared<const expr::Node>(
                          expr::parse(typed.text, rules::scheme(), {typed.option, &lists}))};
}

// For a text that did not parse.
std::optional<std::string> hint_at_intent(const TypedRule& typed, const expr::Lists& lists) {
  const std::string plain = replace_all(typed.option, "-filter", "");
  if (const std::optional<Prefix> prefix = to_prefix(trim(typed.text))) {
    return fmt::format("for packets from there, write {} 'ip.src in {{{}}}'", plain,
                       to_string(*prefix));
  }
  try {
    parse_as(!typed.is_filter(), typed, lists, Fields::of_packets);
  } catch (const Error&) {
    return std::nullopt;
  }
  return typed.is_filter() ? "that is the rule language: give it to " + plain
                           : "that is tcpdump's syntax: give it to " + plain + "-filter";
}

void refuse_capture(const std::string& path) {
  if (is_piped(path) || !packet::looks_like_capture(Input(path).peek(4))) return;
  throw Error(path, "this is a capture, where a ruleset belongs",
              fmt::format("make one from it: fpscan {} > rules.json", shell_quote(path)));
}

}  // namespace

void declare_typed_rules(Command& command, const std::string& option,
                         std::vector<TypedRule>& target, const char* help) {
  const auto adding = [&target](const std::string& name) {
    return [&target, name](std::string_view text, const Location& /*where*/) {
      target.push_back({std::string(text), name});
    };
  };
  const std::string filter = option + "-filter";
  command.handler(option, "EXPR", adding(option), help).repeatable();
  command.handler(filter, "FILTER", adding(filter), "As " + option + ", in tcpdump's syntax")
      .repeatable();
}

rules::Match parse_typed(const TypedRule& typed, const expr::Lists& lists, Fields fields) {
  try {
    return parse_as(typed.is_filter(), typed, lists, fields);
  } catch (const Error& error) {
    throw Error(error.where(), error.cause(), hint_at_intent(typed, lists).value_or(error.hint()),
                error.excerpt());
  }
}

bool is_piped(const std::string& path) {
  struct stat facts {};
  return path == "-" ||
         (stat(path.c_str(), &facts) == 0 && !S_ISREG(facts.st_mode) && !S_ISDIR(facts.st_mode));
}

std::vector<document::Document> read_files(const std::vector<std::string>& paths,
                                           const std::optional<std::string>& rename) {
  std::list<document::Document> latest;
  std::map<std::string, std::list<document::Document>::iterator> by_name;
  for (const std::string& path : paths) {
    refuse_capture(path);
    for (document::Document& next : document::read_latest_documents(path)) {
      const std::string name = rename.value_or(next.name());
      if (const auto same = by_name.find(name); same != by_name.end()) {
        warn(next.where(next.root),
             fmt::format("this replaces the ruleset {} of {}", quote(name), same->second->file),
             "to keep both, give each its own \"name\"");
        latest.erase(same->second);
      }
      by_name[name] = latest.insert(latest.end(), std::move(next));
    }
  }
  return {std::make_move_iterator(latest.begin()), std::make_move_iterator(latest.end())};
}

}  // namespace edgeutils::xdpgen
