// What Cloudflare's API refuses, or reads in another way, in a ruleset that we can run.
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "common/base/text.h"
#include "common/expr/rust_regex.h"
#include "tools/rulecheck/rulesets/rule_checks.h"
#include "tools/rulecheck/rulesets/terraform.h"

namespace edgeutils::rulecheck {
namespace {

const std::vector<std::string>& cloudflare_phases() {
  static const std::vector<std::string> phases = [] {
    const std::vector<std::string_view> names = split_words(
        "ddos_l4 ddos_l7 http_config_settings http_custom_errors http_log_custom_fields "
        "http_ratelimit http_request_cache_settings http_request_dynamic_redirect "
        "http_request_firewall_custom http_request_firewall_managed http_request_late_transform "
        "http_request_origin http_request_redirect http_request_sanitize http_request_sbfm "
        "http_request_select_configuration http_request_transform http_response_cache_settings "
        "http_response_compression http_response_firewall_managed http_response_headers_transform "
        "magic_transit magic_transit_ids_managed magic_transit_managed magic_transit_ratelimit");
    return std::vector<std::string>(names.begin(), names.end());
  }();
  return phases;
}

void check_phase(const document::Value& phase, const RuleContext& context) {
  const std::vector<std::string>& known = cloudflare_phases();
  if (phase.text().empty() || std::count(known.begin(), known.end(), phase.text()) > 0) return;
  context.report(phase, Severity::warning, "cloudflare-api",
                 "Cloudflare has no phase " + quote(phase.text()), suggest(phase.text(), known));
}

void check_rate_limit(const rules::Rule& rule, const std::string& phase,
                      const RuleContext& context) {
  // Each plan takes these up to a maximum of its own.
  constexpr std::array<std::uint64_t, 21> kPeriods = {10,  15,   20,   30,   40,   45,    60,
                                                      90,  120,  180,  240,  300,  480,   600,
                                                      900, 1200, 1800, 2400, 3600, 65535, 86400};
  const document::Member* limit = rule.source.find_member("ratelimit");
  if (!rule.ratelimit || limit == nullptr) return;
  const auto refused = [&](const document::Value& at, std::string message, std::string hint) {
    context.report(at, Severity::warning, "cloudflare-api", std::move(message), std::move(hint));
  };
  const document::Value* keys = limit->value.find("characteristics");
  const auto counts_by = [&](std::string_view name) {
    return keys != nullptr && std::any_of(keys->items().begin(), keys->items().end(),
                                          [&](const auto& key) { return key.text() == name; });
  };
  // Without a phase, only this characteristic shows that the rule is not meant for xdpgen.
  if (phase.empty() ? !counts_by("cf.colo.id") : !phase.starts_with("http_")) return;
  const std::vector<std::string>& phases = cloudflare_phases();
  if (phase != "http_ratelimit" && std::count(phases.begin(), phases.end(), phase) > 0) {
    refused(limit->key, "Cloudflare takes no rate limit in the phase " + quote(phase),
            "move the rule to a ruleset of the phase http_ratelimit");
  }
  if (!counts_by("cf.colo.id") && (keys == nullptr || !holds_computed(*keys))) {
    refused(keys != nullptr ? *keys : limit->value,
            "Cloudflare refuses a rate limit without the characteristic cf.colo.id",
            "add it: each data centre counts by itself");
  }
  if (counts_by("ip.src") && counts_by("cf.unique_visitor_id")) {
    refused(*keys, "Cloudflare refuses ip.src beside cf.unique_visitor_id", "keep one of them");
  }
  const auto seconds = [&](std::string_view key) {
    const document::Value* value = limit->value.find(key);
    return value != nullptr ? value->as_unsigned().value_or(0) : 0;
  };
  if (seconds("period") != 0 &&
      std::count(kPeriods.begin(), kPeriods.end(), seconds("period")) == 0) {
    refused(*limit->value.find("period"),
            fmt::format("Cloudflare refuses a period of {}", plural(seconds("period"), "second")),
            "use 10, 60, 120, 300, 600 or 3600, and scale requests_per_period");
  }
  if (seconds("mitigation_timeout") > kPeriods.back()) {
    refused(*limit->value.find("mitigation_timeout"),
            "Cloudflare refuses a mitigation_timeout of more than a day", "use 86400 at most");
  }
}

void check_response_fields(const rules::Rule& rule, const std::string& phase,
                           const RuleContext& context) {
  const bool before_response = phase.starts_with("http_request_") || phase == "http_ratelimit";
  if (!rule.match.expression || !before_response) return;
  expr::visit(*rule.match.expression, [&](const expr::Node& node) {
    if (node.op != expr::Op::field || node.text.find("http.response.") == std::string::npos) return;
    context.report(*rule.source.find("expression"), node.span, Severity::warning, "cloudflare-api",
                   fmt::format("Cloudflare refuses {} here, as the phase {} has no response yet",
                               node.text, quote(phase)),
                   "a rate limit may read the response in its counting_expression");
  });
}

}  // namespace

void check_cloudflare_regexes(const expr::Node& root, const document::Value& string,
                              const RuleContext& context) {
  for (const expr::Node* literal : expr::regex_literals(root)) {
    const expr::RustRegex rust = expr::read_rust_regex(literal->text);
    if (rust.fault.empty() && rust.difference.empty()) continue;
    context.report(string, literal->span, Severity::warning, "cloudflare-regex",
                   rust.fault.empty()
                       ? "Cloudflare reads this regex in another way: " + rust.difference
                       : "Cloudflare refuses this regex: " + rust.fault,
                   "it runs Rust's regex crate; put a backslash before a literal {, [, & or -");
  }
}

void check_cloudflare_limits(const expr::Node& root, const document::Value& string,
                             const RuleContext& context) {
  constexpr std::size_t kLongestExpression = 4096;
  constexpr std::size_t kMostRegexes = 64;
  if (const std::size_t length = count_characters(string.text()); length > kLongestExpression) {
    context.report(string, root.span, Severity::error, "rule-limit",
                   fmt::format("the expression has {} characters, and Cloudflare takes 4,096",
                               format_integer(length)),
                   "move its sets into lists, or split the rule");
  }
  if (const std::size_t regexes = expr::regex_literals(root).size(); regexes > kMostRegexes) {
    context.report(string, root.span, Severity::error, "rule-limit",
                   fmt::format("the expression has {} regexes, and Cloudflare takes 64", regexes),
                   "join some with |, or split the rule");
  }
  check_cloudflare_regexes(root, string, context);
}

void check_cloudflare_api(const rules::Ruleset& ruleset, const document::Value& object,
                          const RuleContext& context) {
  if (const document::Value* phase = object.find("phase")) check_phase(*phase, context);
  for (const rules::Rule& rule : ruleset.rules) {
    check_rate_limit(rule, ruleset.phase, context);
    check_response_fields(rule, ruleset.phase, context);
    const document::Value* parameters = rule.source.find("action_parameters");
    const document::Value* skipped = parameters != nullptr ? parameters->find("phases") : nullptr;
    if (skipped == nullptr) continue;
    for (const document::Value& phase : skipped->items()) check_phase(phase, context);
  }
}

}  // namespace edgeutils::rulecheck
