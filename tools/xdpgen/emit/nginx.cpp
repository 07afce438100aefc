#include <fmt/core.h>

#include <bit>
#include <map>
#include <set>

#include "common/base/text.h"
#include "common/expr/operators.h"
#include "common/expr/print.h"
#include "common/io/diagnostics.h"
#include "common/rules/write.h"
#include "common/sketch/hash.h"
#include "tools/xdpgen/emit/backends.h"
#include "tools/xdpgen/emit/nginx_patterns.h"
#include "tools/xdpgen/emit/nginx_variables.h"

namespace edgeutils::xdpgen::emit {
namespace {

using expr::Node;
using expr::Op;

void require_nginx_action(const rules::Rule& rule) {
  if (rule.match.filter) throw Inexpressible("take a filter in tcpdump's syntax");
  const document::Value* parameters = rule.source.find("action_parameters");
  if (rule.action == rules::Action::skip && parameters != nullptr && parameters->size() > 0 &&
      parameters->find("ruleset") == nullptr) {
    throw Inexpressible("skip anything but the rest of the ruleset");
  }
  if (rule.action != rules::Action::block && rule.action != rules::Action::skip) {
    throw Inexpressible("take the action " + quote(rule.action_name));
  }
  require_plain_limit(rule);
  if (rule.ratelimit && (rule.ratelimit->counting || rule.ratelimit->requests_per_period == 0)) {
    throw Inexpressible("count by a counting_expression or a score");
  }
}

NginxFormula is_one(std::string variable) {
  if (variable == "0") return {};
  return {.kind = NginxFormula::Kind::variable, .source = std::move(variable)};
}

class NginxConfiguration {
 public:
  std::string write(const std::vector<rules::Rule>& allowed,
                    const std::vector<rules::Ruleset>& rulesets) {
    std::vector<NginxFormula> allows;
    allows.reserve(allowed.size());
    for (const rules::Rule& rule : allowed) allows.push_back(formula_of(rule));
    const NginxFormula is_allowed = NginxFormula::any(std::move(allows));
    std::vector<NginxFormula> blocks;
    blocks.reserve(rulesets.size());
    for (const rules::Ruleset& ruleset : rulesets) {
      blocks.push_back(is_one(add_ruleset(ruleset, is_allowed)));
    }
    const std::string blocked =
        variables_.first_of({{is_allowed, false}, {NginxFormula::any(std::move(blocks)), true}});
    warn_of_many_variables();
    // Reading the path here fixes it for the rate limits, which run after any rewrite.
    return fmt::format(
        "# Written by xdpgen. Include this file in the http block, and add to each server:\n"
        "#   if ($edgeutils_block) {{ return 403; }}\n\n"
        "{}\n{}{}\nmap \"{}{}\" $edgeutils_block {{ default 0; \"~^1\" 1; }}\n",
        comments_, variables_.definitions(), limits_, blocked, limits_.empty() ? "" : path_);
  }

 private:
  // Gives the variable that says whether the ruleset blocks.
  std::string add_ruleset(const rules::Ruleset& ruleset, const NginxFormula& is_allowed) {
    std::vector<std::pair<std::vector<NginxFormula>, bool>> runs;  // Of blocks, or of skips.
    std::vector<NginxFormula> sparing{is_allowed};
    for (const rules::Rule& rule : ruleset.rules) {
      if (!rule.enabled || rule.action == rules::Action::log) continue;
      NginxFormula matched = formula_of(rule);
      if (rule.ratelimit) {
        // nginx evaluates limits in order and keeps each variable, so this chain never runs deep.
        sparing = {is_one(variables_.truth(NginxFormula::any(std::move(sparing))))};
        add_limit(rule, ruleset.name, sparing.front(), matched);
        continue;
      }
      const bool blocks = rule.action == rules::Action::block;
      if (!blocks) sparing.push_back(matched);
      if (runs.empty() || runs.back().second != blocks) runs.push_back({{}, blocks});
      runs.back().first.push_back(std::move(matched));
    }
    std::vector<NginxVariables::Choice> choices;
    choices.reserve(runs.size());
    for (auto& [formulas, blocks] : runs) {
      choices.emplace_back(NginxFormula::any(std::move(formulas)), blocks);
    }
    return variables_.first_of(std::move(choices));
  }

  NginxFormula formula_of(const rules::Rule& rule) {
    comments_ +=
        fmt::format("# {}: {}\n", comment_text(rule.id), comment_text(rule.match.text, 400));
    rule_ = &rule;
    NginxFormula whole = translating(rule, "nginx", [&] {
      require_nginx_action(rule);
      return formula(*rule.match.expression, 0);
    });
    if (!expr::regex_literals(*rule.match.expression).empty()) {
      warn_of_rule("nginx runs its regex on PCRE, which backtracks",
                   "measure it first: regexcost --engine pcre2 RULESET");
    }
    return whole;
  }

  // nginx refuses a reload in which a zone's key is another variable than before, so the rule
  // itself names both. An unchanged rule then also keeps its counts.
  void add_limit(const rules::Rule& rule, const std::string& ruleset, const NginxFormula& spared,
                 const NginxFormula& matched) {
    const rules::RateLimit limit = rule.ratelimit.value_or(rules::RateLimit{});
    std::string key = "-";
    for (const Node& part : limit.characteristics) {
      key += translating(rule, "nginx", [&] { return text_of(part, false); }) + '|';
    }
    auto number = static_cast<std::uint32_t>(hash_key(ruleset + rules::identity_of(rule)));
    while (!zones_.insert(number).second) ++number;
    const auto seconds = static_cast<std::uint64_t>(limit.period / std::chrono::seconds(1));
    const std::string spared_digit = variables_.truth(spared);
    // nginx does not count a request whose key is empty.
    limits_ += fmt::format(
        "\n# {0}\nmap \"{1}{2}\" $edgeutils_key_{3:08x} {{ default \"\"; 01 \"{4}\"; }}\n"
        "limit_req_zone $edgeutils_key_{3:08x} zone=edgeutils_{3:08x}:10m rate={5}r/m;\n"
        "limit_req zone=edgeutils_{3:08x} burst={6} nodelay;\n",
        comment_text(rule.id), spared_digit, variables_.truth(matched), number, key,
        (limit.requests_per_period * 60 + seconds - 1) / seconds,
        std::max<std::uint64_t>(1, limit.requests_per_period - 1));
  }

  NginxFormula formula(const Node& node, int depth) {
    // Each level may need two variables, one inside the other.
    constexpr int kDeepest = 40;
    if (node.op == Op::literal) return node.number != 0 ? NginxFormula::all({}) : NginxFormula{};
    if (node.op == Op::negation) return NginxFormula::negation(formula(node.children[0], depth));
    if (node.op == Op::field && node.text == "ssl") {
      return {.kind = NginxFormula::Kind::text, .source = "${scheme}", .patterns = {"^https"}};
    }
    if (!expr::is_connective(node.op)) {
      const bool of_client = !node.children.empty() && node.children[0].op == Op::field &&
                             node.children[0].text == "ip.src";
      return of_client ? client_test(node) : text_test(node);
    }
    if (depth == kDeepest)
      throw Inexpressible(fmt::format("nest and, or and xor more than {} deep", kDeepest));
    std::vector<NginxFormula> parts;
    parts.reserve(node.children.size());
    for (const Node& child : node.children) parts.push_back(formula(child, depth + 1));
    if (node.op == Op::odd_of) return {NginxFormula::Kind::odd_of, std::move(parts)};
    return node.op == Op::all_of ? NginxFormula::all(std::move(parts))
                                 : NginxFormula::any(std::move(parts));
  }

  static NginxFormula client_test(const Node& node) {
    const bool single =
        (node.op == Op::equal || node.op == Op::not_equal) && node.children[1].op == Op::literal;
    if (!single && node.op != Op::in) throw Inexpressible("evaluate " + quote(expr::print(node)));
    const IpAddress& host = node.children.back().address;
    NginxFormula test{
        .kind = NginxFormula::Kind::client,
        .addresses = single ? std::vector{expr::AddressRange{host, host}} : node.set->addresses};
    return node.op == Op::not_equal ? NginxFormula::negation(std::move(test)) : test;
  }

  NginxFormula text_test(const Node& node) {
    constexpr std::size_t kLongestPattern = 4000;
    TextTest test = as_text_test(node);
    const bool is_header = test.subject->op == Op::index;
    if (is_header && test.matches_empty != test.inverted) {
      throw Inexpressible("tell an empty header from a missing one");
    }
    if (std::ranges::any_of(test.patterns,
                            [](const auto& text) { return text.size() > kLongestPattern; })) {
      throw Inexpressible("read a pattern of more than 4,000 bytes");
    }
    for (const std::string& text : test.unreachable) {
      warn_of_rule(fmt::format("{} never matches, since the path is normalised first", quote(text)),
                   fmt::format("write it normalised, or test raw.{}", test.subject->text));
    }
    if (test.as_sent) {
      warn_of_rule(
          "nginx has no normalised path with escapes, so this tests the path as it was sent",
          fmt::format("other spellings get past it; if that is meant, test raw.{}",
                      test.subject->text));
    }
    NginxFormula matches{.kind = NginxFormula::Kind::text,
                         .source = test.in_query ? query() : text_of(*test.subject, test.as_sent),
                         .patterns = std::move(test.patterns),
                         .matches_empty = test.matches_empty};
    return test.inverted ? NginxFormula::negation(std::move(matches)) : matches;
  }

  // A map keeps its first value, where $uri changes with each rewrite.
  std::string path() { return path_ = variables_.map("${uri}", "default $uri;"); }

  // The part of the request's target that `pattern` puts in its group.
  std::string part_as_sent(std::string_view name, std::string_view pattern) {
    const std::string group = fmt::format("(?<edgeutils_{}>", name);
    return variables_.map("${request_uri}", fmt::format("default \"\"; \"~{}\" $edgeutils_{};",
                                                        replace_all(pattern, "(", group), name));
  }

  std::string query() { return part_as_sent("query", "[?](.*)"); }

  std::string text_of(const Node& node, bool as_sent) {
    if (const auto header = header_name(node))
      return "${http_" + replace_all(*header, "-", "_") + '}';
    std::string_view name = node.op == Op::field ? std::string_view(node.text) : "";
    if (name.starts_with("raw.")) {
      name.remove_prefix(4);
      as_sent = true;
    }
    const auto target = [&] {
      return as_sent ? "${request_uri}" : path() + part_as_sent("suffix", "([?].*)");
    };
    if (name == "http.request.uri.path") return as_sent ? part_as_sent("path", "^([^?]*)") : path();
    if (name == "http.request.uri") return target();
    if (name == "http.request.full_uri") return "${scheme}://${host}" + target();
    if (name == "http.request.uri.query") return query();
    if (name == "http.request.version") {
      return variables_.map("${server_protocol}",
                            "default $server_protocol; HTTP/2.0 HTTP/2; HTTP/3.0 HTTP/3;");
    }
    static const std::map<std::string_view, std::string> kVariables{
        {"http.cookie", "${http_cookie}"},
        {"http.host", "${host}"},
        {"http.referer", "${http_referer}"},
        {"http.request.method", "${request_method}"},
        {"http.user_agent", "${http_user_agent}"},
        {"http.x_forwarded_for", "${http_x_forwarded_for}"},
        {"ip.src", "${binary_remote_addr}"}};
    const auto found = kVariables.find(name);
    if (found == kVariables.end()) throw Inexpressible("read " + quote(expr::print(node)));
    return found->second;
  }

  // Of http.request.headers["name"][0].
  static std::optional<std::string> header_name(const Node& node) {
    if (node.op != Op::index || node.children[1].number != 0) return std::nullopt;
    const Node& values = node.children[0];
    if (values.op != Op::index || values.children[0].text != "http.request.headers")
      return std::nullopt;
    const std::string& name = values.children[1].text;
    const auto plain = [](char c) { return c == to_lower(c) && (is_alnum(c) || c == '-'); };
    if (name.empty() || !std::all_of(name.begin(), name.end(), plain)) return std::nullopt;
    return name;
  }

  void warn_of_rule(const std::string& cause, const std::string& hint) const {
    warn(rule_->where, fmt::format("rule {}: {}", quote(rule_->id), cause), hint);
  }

  // The file cannot set the sizes itself: nginx refuses a directive that the user has given too.
  void warn_of_many_variables() const {
    constexpr std::size_t kFitByDefault = 120;
    const std::size_t count = variables_.count() + zones_.size();
    if (count <= kFitByDefault) return;
    warn({},
         fmt::format("these rules need {} variables, so nginx may warn of its variables_hash",
                     count),
         fmt::format("they work all the same; to silence it, put 'variables_hash_max_size {}; "
                     "variables_hash_bucket_size 256;' in the http block",
                     std::bit_ceil(2 * count + 1024)));
  }

  NginxVariables variables_;
  std::string comments_;
  std::string limits_;
  std::string path_;  // The variable of the normalised path, if a rule reads it.
  std::set<std::uint32_t> zones_;
  const rules::Rule* rule_ = nullptr;  // The one being translated.
};

}  // namespace

std::string as_nginx_configuration(const std::vector<rules::Rule>& allowed,
                                   const std::vector<rules::Ruleset>& rulesets) {
  return NginxConfiguration().write(allowed, rulesets);
}

}  // namespace edgeutils::xdpgen::emit
