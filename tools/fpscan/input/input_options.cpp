#include "tools/fpscan/input/input_options.h"

#include "common/base/text.h"
#include "common/cli/log_options.h"

namespace edgeutils::fpscan {

void InputOptions::declare(Command& command) {
  command.bounded("--sample-rate", "N", sample_rate, 1, UINT32_MAX,
                  "The capture holds one packet in N, and does not say so itself");
  command.option("-i,--interface", "IFACE", interface,
                 "Watch what this interface receives, through libpcap");
  command.option("--sflow", "ADDR:PORT", sflow,
                 "Watch the sFlow version 5 that arrives on this UDP port");
  declare_prefixes(command, "--sflow-from", sflow_from,
                   "Believe sFlow only from these senders, also in a capture");
  command.option("--netflow", "ADDR:PORT", netflow,
                 "Watch the NetFlow 5, NetFlow 9 and IPFIX that arrive on this UDP port");
  declare_prefixes(command, "--netflow-from", netflow_from,
                   "Believe NetFlow and IPFIX only from these senders, also in a capture");
}

void InputOptions::check(const std::vector<std::string>& paths) const {
  if (sflow && sflow_from.empty()) {
    throw Error("--sflow", "anyone could send forged samples, and they would become rules",
                "name your agents with --sflow-from PREFIX");
  }
  if (netflow && netflow_from.empty()) {
    throw Error("--netflow", "anyone could send forged records, and they would become rules",
                "name your routers with --netflow-from PREFIX");
  }
  const std::string live = sflow ? "--sflow" : netflow ? "--netflow" : "--interface";
  if ((sflow || netflow) && interface) {
    throw Error(live, "only one live input can be watched",
                "leave out " + live + " or --interface, or run two watchers with different --name");
  }
  if (is_live() && paths != std::vector<std::string>{"-"}) {
    throw Error(live, "a live input and a file cannot be watched together",
                "leave one of them out");
  }
}

std::string InputOptions::arguments() const {
  std::string text;
  for (const Prefix& prefix : sflow_from) text += " --sflow-from " + shell_quote(to_string(prefix));
  for (const Prefix& prefix : netflow_from) {
    text += " --netflow-from " + shell_quote(to_string(prefix));
  }
  if (sample_rate != 1) text += " --sample-rate " + std::to_string(sample_rate);
  return text;
}

}  // namespace edgeutils::fpscan
