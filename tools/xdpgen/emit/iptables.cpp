#include <fmt/core.h>

#include "common/base/text.h"
#include "common/rules/write.h"
#include "tools/xdpgen/emit/backends.h"
#include "tools/xdpgen/emit/iptables_matches.h"

namespace edgeutils::xdpgen::emit {
namespace {

std::string hashlimit_options(const Step& step, int version) {
  const rules::RateLimit& limit = *step.rule->ratelimit;
  constexpr std::uint64_t kLargestBurst = 1'000'000;  // And the highest rate a second.
  if (limit.requests_per_period > kLargestBurst) {
    throw Inexpressible("allow more than 1,000,000 packets in a period");
  }
  const RoundRate rate =
      round_rate(limit.requests_per_period, limit.period / std::chrono::seconds(1));
  // The kernel keeps the settings of a table whose name it knows, so the name must change with
  // them.
  const std::size_t name = std::hash<std::string>()(rules::identity_of(*step.rule)) >> 16;
  std::string text = fmt::format(
      "-m hashlimit --hashlimit-name eu{:x} --hashlimit-above {}/{} --hashlimit-burst {}", name,
      rate.count, rate.unit, limit.requests_per_period);
  std::vector<std::string> modes;
  for (const rules::KeyPart& part : step.key) {
    const std::string_view field = rules::field_of(part.field).name;
    if (field.ends_with("port")) {
      modes.emplace_back(field.substr(4));
    } else if (field == "ip.src" || field == "ip.dst") {
      modes.push_back(fmt::format("{}ip", field.substr(3)));
      text += fmt::format(" --hashlimit-{}mask {}", field.substr(3),
                          version == 4 ? part.v4_bits : part.v6_bits);
    } else {
      throw Inexpressible(fmt::format("count per {}", field));
    }
  }
  return modes.empty() ? text : text + " --hashlimit-mode " + join(modes, ",");
}

// The input of iptables-restore for one IP version.
class IptablesTable {
 public:
  explicit IptablesTable(int version) : version_(version) {}

  std::string write(const Pipeline& pipeline, const Scope& scope) {
    const std::string entry = "EDGEUTILS";
    declarations_ = ':' + entry + " - [0:0]\n";
    append(entry,
           scope.interface.empty() ? "-i lo -j RETURN" : "! -i " + scope.interface + " -j RETURN");
    for (int type = 133; type <= 137 && version_ == 6; ++type) {
      append(entry, fmt::format("-p 58 -m icmp6 --icmpv6-type {} -j RETURN", type));
    }
    for (const Step& step : pipeline.allowed) add_step(step, entry);
    for (const Stage& stage : pipeline.stages) {
      const std::string chain = new_chain();
      append(entry, comment(stage.name) + " -j " + chain);
      for (const Step& step : stage.steps) add_step(step, chain);
    }
    return "*raw\n" + declarations_ + rules_ + "COMMIT\n";
  }

 private:
  void add_step(const Step& step, std::string chain) {
    translating(*step.rule, version_ == 4 ? "iptables" : "ip6tables", [&] {
      require_plain_limit(*step.rule);
      std::string verdict = step.action() == rules::Action::skip ? " -j RETURN" : " -j DROP";
      if (step.action() == rules::Action::log) verdict = "";
      // A packet that goes on must not be counted again by the rule's next line.
      if (step.limited() || verdict.empty()) {
        const std::string matching = new_chain();
        const std::string acting = new_chain();
        append(chain, "-j " + matching);
        append(acting, (step.limited() ? hashlimit_options(step, version_) + ' ' : "") +
                           comment(step.rule->id) + verdict);
        chain = matching;
        verdict = " -g " + acting;
      }
      for (const Term& term : terms_of(condition_of(step), version_)) {
        for (const std::string& match : iptables_matches(term, version_)) {
          append(chain, match + (match.empty() ? "" : " ") + comment(step.rule->id) + verdict);
        }
      }
    });
  }

  static std::string comment(std::string_view text) {
    return fmt::format("-m comment --comment \"{}\"", comment_text(text));
  }

  std::string new_chain() {
    std::string name = fmt::format("EDGEUTILS-{}", ++chains_);
    declarations_ += ':' + name + " - [0:0]\n";
    return name;
  }

  void append(const std::string& chain, const std::string& rule) {
    rules_ += fmt::format("-A {} {}\n", chain, rule);
  }

  int version_;
  int chains_ = 0;
  std::string declarations_;
  std::string rules_;
};

}  // namespace

// A script and not bare iptables-restore input, which could only flush the user's raw table or add
// the jump again on every run.
std::string as_iptables_script(const Pipeline& pipeline, const Scope& scope) {
  std::string script =
      "#!/bin/sh\n# Written by xdpgen. Replaces the EDGEUTILS chains and leaves all others.\nset "
      "-e\n";
  for (const int version : scope.versions) {
    script += fmt::format(
        "\n{0}-restore --wait --noflush <<'END'\n{1}END\n"
        "{0} --wait -t raw -C PREROUTING -j EDGEUTILS 2>/dev/null ||\n"
        "  {0} --wait -t raw -I PREROUTING -j EDGEUTILS\n",
        version == 4 ? "iptables" : "ip6tables", IptablesTable(version).write(pipeline, scope));
  }
  return script;
}

}  // namespace edgeutils::xdpgen::emit
