#include <fmt/core.h>

#include <map>

#include "common/base/text.h"
#include "common/expr/operators.h"
#include "common/expr/print.h"
#include "common/io/diagnostics.h"
#include "tools/xdpgen/emit/backends.h"
#include "tools/xdpgen/emit/family.h"
#include "tools/xdpgen/emit/nginx_patterns.h"
#include "tools/xdpgen/emit/terms.h"

// Every condition becomes an nginx variable, or a constant, that is 0 or 1.
namespace edgeutils::xdpgen::emit {
namespace {

using expr::Node;
using expr::Op;
using Variables = std::vector<std::string>;

class NginxConfiguration {
 public:
  std::string write(const std::vector<rules::Rule>& allowed,
                    const std::vector<rules::Ruleset>& rulesets) {
    Variables not_allowed;
    add_rules(allowed, not_allowed);
    for (const rules::Ruleset& ruleset : rulesets) {
      Variables not_spared = not_allowed;
      add_rules(ruleset.rules, not_spared);
    }
    const std::string blocked = any(blocking_);
    return "# Written by xdpgen. Include this file in the http block, and add to each server:\n"
           "#   if ($edgeutils_block) { return 403; }\n" +
           text_ + fmt::format("\nmap \"{}\" $edgeutils_block {{ default 0; 1 1; }}\n", blocked);
  }

 private:
  void add_rules(const std::vector<rules::Rule>& list, Variables& unless) {
    for (const rules::Rule& rule : list) {
      if (!rule.enabled || rule.action == rules::Action::log) continue;
      text_ +=
          fmt::format("\n# {}: {}\n", comment_text(rule.id), comment_text(rule.match.text, 400));
      translating(rule, "nginx", [&] { add_rule(rule, unless); });
      if (!expr::regex_literals(*rule.match.expression).empty()) {
        warn(rule.where,
             "rule " + quote(rule.id) + ": nginx runs its regex on PCRE, which backtracks",
             "measure it first: regexcost --engine pcre2 RULESET");
      }
    }
  }

  void add_rule(const rules::Rule& rule, Variables& unless) {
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
    const std::string matched = truth(*rule.match.expression);
    if (rule.action == rules::Action::skip) {
      unless = {all({all(unless), negated(matched)})};
    } else if (rule.ratelimit) {
      add_limit(*rule.ratelimit, all({all(unless), matched}));
    } else {
      blocking_.push_back(all({all(unless), matched}));
    }
  }

  void add_limit(const rules::RateLimit& limit, const std::string& matched) {
    if (limit.counting || limit.requests_per_period == 0) {
      throw Inexpressible("count by a counting_expression or a score");
    }
    std::string key = "-";
    for (const Node& part : limit.characteristics) key += text_of(part) + '|';
    const auto seconds = static_cast<std::uint64_t>(limit.period / std::chrono::seconds(1));
    // nginx does not count a request whose key is empty.
    const std::string counted = map(matched, fmt::format("default \"\"; 1 \"{}\";", key));
    text_ += fmt::format(
        "limit_req_zone {0} zone=edgeutils_{1}:10m rate={2}r/m;\n"
        "limit_req zone=edgeutils_{1} burst={3} nodelay;\n",
        counted, ++zones_, (limit.requests_per_period * 60 + seconds - 1) / seconds,
        std::max<std::uint64_t>(1, limit.requests_per_period - 1));
  }

  std::string truth(const Node& node) {
    if (node.op == Op::literal) return node.number != 0 ? "1" : "0";
    if (node.op == Op::negation) return negated(truth(node.children[0]));
    if (node.op == Op::field && node.text == "ssl") return map("$scheme", "default 0; https 1;");
    if (!expr::is_connective(node.op)) {
      const bool of_client = !node.children.empty() && node.children[0].op == Op::field &&
                             node.children[0].text == "ip.src";
      return of_client ? client_test(node) : text_test(node);
    }
    Variables parts;
    for (const Node& child : node.children) parts.push_back(truth(child));
    if (node.op == Op::all_of) return all(parts);
    return node.op == Op::any_of ? any(parts)
                                 : folded(parts, "0", "default 0; \"~^0*1(?:0*10*1)*0*$\" 1;");
  }

  std::string client_test(const Node& node) {
    const bool single =
        (node.op == Op::equal || node.op == Op::not_equal) && node.children[1].op == Op::literal;
    if (!single && node.op != Op::in) throw Inexpressible("evaluate " + quote(expr::print(node)));
    const IpAddress& host = node.children.back().address;
    std::string entries;
    for (const Prefix& prefix :
         single ? std::vector{Prefix{host, host.bits()}} : prefixes_of(*node.set)) {
      entries += "  " + to_string(prefix) + " 1;\n";
    }
    // nginx takes 0.0.0.0/0 and ::/0 for the default, which is "" unless it is given.
    const std::string name = next_name();
    text_ += fmt::format("geo {} {{\n{}}}\n", name, entries);
    return map(name, node.op == Op::not_equal ? "default 1; 1 0;" : "default 0; 1 1;");
  }

  std::string text_test(const Node& node) {
    constexpr std::size_t kLongestToken = 4000;
    const TextTest test = as_text_test(node);
    const int yes = test.inverted ? 0 : 1;
    const bool is_header = test.subject->op == Op::index;
    if (is_header && test.matches_empty != test.inverted) {
      throw Inexpressible("tell an empty header from a missing one");
    }
    std::string entries = fmt::format("default {};", 1 - yes);
    if (test.matches_empty) entries += fmt::format(" \"\" {};", yes);
    for (const std::string& pattern : test.patterns) {
      if (pattern.size() > kLongestToken)
        throw Inexpressible("read a pattern of more than 4,000 bytes");
      entries +=
          fmt::format("{}\"~{}\" {};", test.patterns.size() > 1 ? "\n  " : " ", pattern, yes);
    }
    return map(test.in_query ? query() : text_of(*test.subject), entries);
  }

  // Not $args, which changes with a rewrite.
  std::string query() {
    return map("$request_uri", R"-(default ""; "~[?](?<edgeutils_query>.*)" $edgeutils_query;)-");
  }

  std::string text_of(const Node& node) {
    if (const auto header = header_name(node))
      return "${http_" + replace_all(*header, "-", "_") + '}';
    std::string_view name = node.op == Op::field ? std::string_view(node.text) : "";
    if (name.starts_with("raw.")) name.remove_prefix(4);
    if (name == "http.request.uri.path") {
      return map("$request_uri", R"-(default ""; "~^(?<edgeutils_path>[^?]*)" $edgeutils_path;)-");
    }
    if (name == "http.request.uri.query") return query();
    if (name == "http.request.version") {
      return map("$server_protocol", "default $server_protocol; HTTP/2.0 HTTP/2; HTTP/3.0 HTTP/3;");
    }
    static const std::map<std::string_view, std::string> kVariables{
        {"http.cookie", "${http_cookie}"},
        {"http.host", "${host}"},
        {"http.referer", "${http_referer}"},
        {"http.request.full_uri", "${scheme}://${host}${request_uri}"},
        {"http.request.method", "${request_method}"},
        {"http.request.uri", "${request_uri}"},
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

  std::string negated(const std::string& part) { return map(part, "default 1; 1 0;"); }
  std::string all(Variables parts) { return folded(std::move(parts), "1", "default 1; \"~0\" 0;"); }
  std::string any(Variables parts) { return folded(std::move(parts), "0", "default 0; \"~1\" 1;"); }

  // A map of the parts written end to end, in groups that fit in one token of nginx's.
  std::string folded(Variables parts, const std::string& neutral, const std::string& entries) {
    constexpr std::size_t kGroup = 100;
    std::erase(parts, neutral);
    while (parts.size() > 1) {
      const auto group =
          parts.begin() + static_cast<std::ptrdiff_t>(std::min(parts.size(), kGroup));
      std::string source;
      for (auto part = parts.begin(); part != group; ++part) {
        source += part->starts_with('$') ? "${" + part->substr(1) + '}' : *part;
      }
      parts.erase(parts.begin(), group);
      parts.push_back(map(source, entries));
    }
    return parts.empty() ? neutral : parts.front();
  }

  std::string map(const std::string& source, const std::string& entries) {
    std::string& name = maps_[source + ' ' + entries];
    if (name.empty()) {
      name = next_name();
      text_ += fmt::format("map \"{}\" {} {{ {} }}\n", source, name, entries);
    }
    return name;
  }

  std::string next_name() { return fmt::format("$edgeutils_{}", ++names_); }

  std::string text_;
  std::map<std::string, std::string> maps_;
  Variables blocking_;
  int names_ = 0;
  int zones_ = 0;
};

}  // namespace

std::string as_nginx_configuration(const std::vector<rules::Rule>& allowed,
                                   const std::vector<rules::Ruleset>& rulesets) {
  return NginxConfiguration().write(allowed, rulesets);
}

}  // namespace edgeutils::xdpgen::emit
