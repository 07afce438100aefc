#include "tools/fpscan/input/input_options.h"

#include "common/base/text.h"

namespace edgeutils::fpscan {

void InputOptions::declare(Command& command) {
  command.bounded("--sample-rate", "N", sample_rate, 1, UINT32_MAX,
                  "The capture holds one packet in N, and does not say so itself");
  command.option("-i,--interface", "IFACE", interface,
                 "Watch what this interface receives, through libpcap");
  command.option("--sflow", "ADDR:PORT", sflow,
                 "Watch the sFlow version 5 that arrives on this UDP port");
  const auto add_agents = [this](std::string_view text, const Location& where) {
    const auto prefix = to_prefix(text);
    if (!prefix) {
      throw Error(where, quote(text) + " is not an address or prefix",
                  "write it like 192.0.2.1 or 192.0.2.0/24");
    }
    sflow_from.push_back(*prefix);
  };
  command
      .handler("--sflow-from", "PREFIX", add_agents,
               "Believe sFlow only from these senders, also in a capture")
      .repeatable();
}

void InputOptions::check(const std::vector<std::string>& paths) const {
  if (sflow && sflow_from.empty()) {
    throw Error("--sflow", "anyone could send forged samples, and they would become rules",
                "name your agents with --sflow-from PREFIX");
  }
  if (sflow && interface) {
    throw Error("--sflow", "only one live input can be watched",
                "leave out --sflow or --interface, or run two watchers with different --name");
  }
  if (is_live() && paths != std::vector<std::string>{"-"}) {
    throw Error(sflow ? "--sflow" : "--interface",
                "a live input and a file cannot be watched together", "leave one of them out");
  }
}

std::string InputOptions::arguments() const {
  std::string text;
  for (const Prefix& prefix : sflow_from) text += " --sflow-from " + shell_quote(to_string(prefix));
  if (sample_rate != 1) text += " --sample-rate " + std::to_string(sample_rate);
  return text;
}

}  // namespace edgeutils::fpscan
