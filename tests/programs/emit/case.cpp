// Writes one seeded case for a back end of `xdpgen emit`: rules.json, traffic.pcap, and in
// `dropped` and `passed` the reference's verdicts. A frame goes by its source MAC address.
#include <fmt/core.h>

#include "common/cli/command.h"
#include "common/io/atomic_file.h"
#include "common/rules/packet_subject.h"
#include "common/rules/read.h"
#include "tests/support/packets/capture.h"
#include "tests/support/rulegen/from_json.h"
#include "tests/support/rulegen/generator.h"
#include "tools/xdpgen/emit/backends.h"

namespace edgeutils {
namespace {

bool can_express(const std::string& target, const rules::Ruleset& ruleset) {
  const std::vector<rules::Ruleset> rulesets{ruleset};
  const xdpgen::emit::Pipeline pipeline = xdpgen::emit::make_pipeline({}, rulesets);
  try {
    // tcpdump takes many seconds to compile more.
    if (target == "pcap") return xdpgen::emit::as_pcap_filter(pipeline).size() < 10'000;
    if (target == "nft") xdpgen::emit::as_nft_script(pipeline, {});
    if (target == "iptables") xdpgen::emit::as_iptables_script(pipeline, {});
  } catch (const Error&) {
    return false;
  }
  return true;
}

Exit write_case(const std::string& target, std::uint64_t seed) {
  testing::RuleGenerator generator(seed, {.vlans = target == "c",
                                          .extension_headers = target != "pcap",
                                          .damage = target == "c",
                                          .dns_labels = target == "c"      ? 127
                                                        : target == "pcap" ? 4
                                                                           : 0});
  std::vector<rules::Ruleset> rulesets;
  std::string documents;
  for (const char* name : {"a", "b"}) {
    rules::Ruleset& ruleset = rulesets.emplace_back();
    std::string json;
    do {
      json = generator.ruleset(name, 1 + static_cast<int>(seed % 3));
      ruleset = testing::ruleset_from_json(json, name);
    } while (!can_express(target, ruleset));
    documents += json + '\n';
  }

  testing::PcapBuilder capture;
  rules::PacketSubject packet;
  std::string dropped;
  std::string passed;
  for (int number = 0; number < 250; ++number) {
    testing::ByteVector frame = generator.frame();
    const testing::ByteVector addresses =
        testing::hex_bytes(fmt::format("020000000002 0200000001{:02x}", number));
    std::copy(addresses.begin(), addresses.end(), frame.begin());
    packet.reset({frame, 0, static_cast<std::uint32_t>(frame.size())});
    if (!packet.view().is_ip() && (target == "nft" || target == "iptables")) continue;
    capture.add(frame);
    const bool blocked = std::any_of(rulesets.begin(), rulesets.end(), [&](const auto& ruleset) {
      for (const rules::Rule& rule : ruleset.rules) {
        if (rule.enabled && rule.action != rules::Action::log && packet.matches(rule.match)) {
          return rule.action == rules::Action::block;
        }
      }
      return false;
    });
    (blocked ? dropped : passed) += fmt::format("02:00:00:00:01:{:02x}\n", number);
  }
  replace_file("rules.json", documents);
  replace_file("traffic.pcap", capture.bytes());
  replace_file("dropped", dropped);
  replace_file("passed", passed);
  return Exit::ok;
}

}  // namespace
}  // namespace edgeutils

int main(int argc, char** argv) {
  std::string target;
  std::uint64_t seed = 0;
  edgeutils::Command command("xdpgen-emit-case", "Write a test case into the working directory");
  command.operand("TARGET", target, "pcap, c, nft or iptables");
  command.operand("SEED", seed, "Any number");
  return command.run(argc, argv, [&] { return edgeutils::write_case(target, seed); });
}
