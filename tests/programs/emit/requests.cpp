// Writes one seeded case for `xdpgen emit nginx`: rules.json, and in `requests` a method, a target
// and a user agent on each line. Paths are spelt in many ways, but none that xdpgen-emit(1) lists
// as a difference between nginx and the evaluator.
#include <fmt/core.h>

#include <random>

#include "common/base/text.h"
#include "common/cli/command.h"
#include "common/document/json.h"
#include "common/io/atomic_file.h"
#include "common/rules/write.h"

namespace edgeutils {
namespace {

class RequestCase {
 public:
  // Names come from a pool that grows with the rules, so that late rules still decide some
  // requests.
  RequestCase(std::uint64_t seed, unsigned rules) : random_(seed), names_(2 + rules) {}

  std::string expression(int depth) {
    if (depth == 0) return narrow_test();
    switch (random_() % 6) {
      case 0: return joined(depth, " or ");
      case 1: return joined(depth, " xor ");
      case 2: return '(' + expression(depth - 1) + pick({" and ", " and not "}) + wide_test() + ')';
      case 3: return fmt::format("not (not {} or {})", expression(depth - 1), wide_test());
      default: return narrow_test();
    }
  }

  const char* action() { return pick({"block", "block", "block", "skip", "log"}); }

  std::string request() {
    std::string target;
    for (auto segments = 1 + random_() % 2; segments > 0; --segments) {
      target += pick({"/", "/", "/", "//", "/./", "/x/../", "/x/%2e%2E/", "/x//../"});
      target += spelt(name());
    }
    target += pick(
        {"", "", "", "/", "/.", ".php", "%2ePHP", "/a%20b", "/caf%c3%a9", "/%0a.php", "/100%25"});
    if (random_() % 3 == 0) target += pick({"?", "?id=%2F&", "?q=/../"}) + name();
    const std::string agent = pick({"curl ", "Bad-Bot.", "a:b_", "[x] ", "{,2}"}) + name();
    return fmt::format("{}\t{}\t{}\n", pick({"GET", "POST"}), target,
                       random_() % 20 == 0 ? "" : agent);
  }

 private:
  const char* pick(std::initializer_list<const char*> choices) {
    return *(choices.begin() + random_() % choices.size());
  }

  std::string name() {
    const char* initial = pick({"n", "n", "N"});
    return fmt::format("{}{}x", initial, random_() % names_);
  }

  std::string spelt(std::string_view text) {
    std::string spelling;
    for (const char c : text)
      spelling += random_() % 6 == 0 ? fmt::format("%{:02x}", +c) : std::string{c};
    return spelling;
  }

  std::string joined(int depth, const char* connective) {
    const std::string left = expression(depth - 1);
    return '(' + left + connective + expression(depth - 1) + ')';
  }

  std::string narrow_test() {
    const char* test = pick({
        R"(http.request.uri.path == "/@")",
        R"(http.request.uri.path in {"/@/" "/@/a%20b" "/@/caf%C3%A9" "//@" "/@/100%25"})",
        R"(starts_with(http.request.uri.path, "/@/"))",
        R"(ends_with(lower(http.request.uri.path), "/@.php"))",
        R"(http.request.uri.path wildcard "*/@*.p*p")",
        R"(http.request.uri.path strict wildcard "/*/@*")",
        R"(http.request.uri.path matches "^/@/.*[.]php$")",
        R"(raw.http.request.uri.path contains "//@")",
        R"(http.request.uri wildcard "/@*?id=%2F*")",
        R"(http.request.uri contains "/@?")",
        R"(has_key(http.request.uri.args, "@"))",
        R"(upper(http.user_agent) contains "@" or http.user_agent == "curl @")",
        R"(http.user_agent matches "[\w-.]+@$")",
        R"(http.user_agent matches "(?i)^(?P<word>[[:alpha:]]+)\s\Q@\E")",
        R"(http.user_agent matches "^*[]{:]\S{1,3}[^\d\pL]?(?i:@)|\056@\b")",
        R"(http.user_agent matches "{,2}@")",
        R"(lower(http.user_agent) matches "(B|b)ot\x{2e}@|[A-Z]")",
    });
    return '(' + replace_all(test, "@", name()) + ')';
  }

  std::string wide_test() {
    return pick({R"(http.request.method == "GET")", R"(http.user_agent != "")",
                 R"(http.request.version == "HTTP/2")", "ip.src in {0.0.0.0/0}",
                 "ip.src != 127.0.0.1", "len(http.request.uri.query) > 0",
                 R"(http.request.uri.path contains ".php")"});
  }

  std::mt19937_64 random_;
  unsigned names_;
};

Exit write_requests(std::uint64_t seed, unsigned count) {
  RequestCase generator(seed, count);
  std::vector<document::Value> rules;
  for (unsigned i = 0; i < count; ++i) {
    const char* action = i == 0 ? "block" : generator.action();
    rules.push_back(rules::rule_document(fmt::format("r{}", i), action, generator.expression(2)));
  }
  replace_file("rules.json", document::to_json(rules::ruleset_document("case", std::move(rules))));
  std::string requests;
  for (int i = 0; i < 300; ++i) requests += generator.request();
  replace_file("requests", requests);
  return Exit::ok;
}

}  // namespace
}  // namespace edgeutils

int main(int argc, char** argv) {
  std::uint64_t seed = 0;
  std::uint32_t rules = 0;
  edgeutils::Command command("xdpgen-emit-requests",
                             "Write a test case into the working directory");
  command.operand("SEED", seed, "Any number");
  command.operand("RULES", rules, "How many");
  return command.run(argc, argv, [&] { return edgeutils::write_requests(seed, rules); });
}
