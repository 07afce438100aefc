#include "tools/rulecheck/run/usage.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "common/base/text.h"

namespace edgeutils::rulecheck {
namespace {

// An option, and others separated by spaces.
struct OptionGroup {
  std::string_view leader;
  std::string_view others;
};

// Each of these options starts another kind of run, which takes only the options listed with it.
constexpr std::array<OptionGroup, 4> kModes{{
    {"--probe",
     "--cookie --send-header --timeout --max-requests --max-overruns --traffic --log-format "
     "--strict --format --no-policy"},
    {"--expression",
     "--list --traffic --log-format --trusted-proxy --max-blocked --samples --tests "
     "--allow-finding --silence "
     "--known --update-known --strict --format --no-policy"},
    {"--missing-schemas",
     "--type --schema --schema-dir --draft --find-schemas --catalog --kubernetes-schemas --policy "
     "--no-policy --stdin-name"},
    {"--init", "--type --stdin-name --no-policy"},
}};

constexpr std::array<OptionGroup, 2> kNeededBy{{
    {"--probe", "--cookie --send-header --timeout --max-requests --max-overruns"},
    {"--traffic", "--log-format --trusted-proxy --max-blocked --samples"},
}};

constexpr std::array<OptionGroup, 3> kRivals{
    {{"--previous", "--previous-rev"}, {"--policy", "--no-policy"}, {"--pass", "--update-known"}}};

void refuse_all_but(const OptionGroup& mode, const Command& command) {
  const std::vector<std::string_view> taken = split_words(mode.others);
  for (const Option& option : command.options()) {
    const std::string name = "--" + option.name;
    if (!command.given(name) || name == mode.leader) continue;
    if (std::find(taken.begin(), taken.end(), name) != taken.end()) continue;
    throw Error(name, fmt::format("has no effect with {}", mode.leader),
                "leave it out, or give it in a run of its own");
  }
}

}  // namespace

void refuse_unused_options(const Command& command) {
  for (const OptionGroup& mode : kModes) {
    if (command.given(mode.leader)) refuse_all_but(mode, command);
  }
  for (const auto& [needed, others] : kNeededBy) {
    for (const std::string_view name : split_words(others)) {
      if (!command.given(name) || command.given(needed)) continue;
      throw Error(std::string(name), fmt::format("needs {}", needed),
                  fmt::format("give {} too, or leave this out", needed));
    }
  }
  for (const auto& [one, other] : kRivals) {
    if (!command.given(one) || !command.given(other)) continue;
    throw Error(std::string(other), fmt::format("cannot be used with {}", one), "give one of them");
  }
}

}  // namespace edgeutils::rulecheck
