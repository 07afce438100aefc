// Writes a capture of forged packets to the second host of tests/net/lib.bash's first link.
#include <algorithm>
#include <array>
#include <random>

#include "common/cli/command.h"
#include "common/io/output.h"
#include "tests/support/packets/capture.h"

namespace edgeutils {
namespace {

enum class Kind : std::uint8_t { udp, dns, syn, ack, syn_ack };

struct Forgery {
  std::uint32_t count = 0;
  std::uint32_t sources = 1U << 17;
  std::uint32_t copies = 1;
  std::size_t length = 1240;
  std::uint16_t port = 9;
  std::uint32_t rate = 10'000;
  Kind kind = Kind::udp;
  bool ipv6 = false;
  bool scattered = false;
};

IpAddress forged_source(const Forgery& forgery, std::uint32_t number) {
  const std::uint32_t host = (forgery.scattered ? number * 40'503 : number) % forgery.sources;
  if (!forgery.ipv6) return IpAddress::from_v4(0xc6120000 + host);
  IpAddress source = testing::address("2001:db8::");
  source.bytes[4] = static_cast<std::uint8_t>(host >> 16);
  source.bytes[5] = static_cast<std::uint8_t>(host >> 8);
  source.bytes[15] = static_cast<std::uint8_t>(host);
  return source;
}

// Each kind copies what Linux and a resolver send.
void fill_in(testing::PacketSpec& spec, const Forgery& forgery, std::mt19937& random) {
  if (forgery.kind == Kind::udp) {
    testing::set_ip_length(spec, forgery.length);
    spec.ttl = static_cast<std::uint8_t>(32 + random() % 200);
    return;
  }
  spec.dont_fragment = true;
  spec.ip_id = static_cast<std::uint16_t>(random());
  if (forgery.kind == Kind::dns) {
    spec.payload = testing::hex_bytes(
        "0000 0100 0001 0000 0000 0000 06 000000000000 04 74657374 00 0001 0001");
    std::generate_n(spec.payload.begin(), 2, [&] { return random(); });
    std::generate_n(spec.payload.begin() + 13, 6, [&] { return 'a' + random() % 26; });
    return;
  }
  spec.protocol = packet::kProtocolTcp;
  spec.tcp_window = 64240;
  spec.tcp_flags = (forgery.kind == Kind::ack ? 0 : packet::kTcpSyn) |
                   (forgery.kind == Kind::syn ? 0 : packet::kTcpAck);
  spec.tcp_sequence = random();
  spec.tcp_acknowledgement = forgery.kind == Kind::syn ? 0 : random();
  spec.tcp_options = testing::hex_bytes(forgery.kind == Kind::ack
                                            ? "0101 080a 00000000 00000001"
                                            : "020405b4 0402 080a 00000000 00000000 01 030307");
  std::generate_n(spec.tcp_options.begin() + (forgery.kind == Kind::ack ? 4 : 8), 4,
                  [&] { return random(); });
}

Exit write_capture(const Forgery& forgery) {
  constexpr std::array<std::uint8_t, 12> kHardwareAddresses{2, 0, 0, 0, 0, 2, 2, 0, 0, 0, 0, 1};
  std::mt19937 random(forgery.count);
  testing::PcapBuilder capture;
  testing::PacketSpec spec{.destination = testing::address(forgery.ipv6 ? "fd00:1::2" : "10.0.1.2"),
                           .destination_port = forgery.port};
  for (std::uint32_t i = 0; i < forgery.count; ++i) {
    if (i % forgery.copies == 0) {
      spec.source = forged_source(forgery, i / forgery.copies);
      spec.source_port = static_cast<std::uint16_t>(1024 + random() % 60000);
      fill_in(spec, forgery, random);
    }
    testing::ByteVector frame = testing::build_frame(spec);
    std::copy(kHardwareAddresses.begin(), kHardwareAddresses.end(), frame.begin());
    out::write(capture.add(frame, static_cast<double>(i) / forgery.rate).bytes());
    capture.clear();
  }
  return Exit::ok;
}

}  // namespace
}  // namespace edgeutils

int main(int argc, char** argv) {
  using namespace edgeutils;
  Forgery forgery;
  Command command("xdpgen-traffic", "Write a capture for xdpgen's tests");
  command.operand("COUNT", forgery.count, "Packets");
  command.choice("--kind", "KIND", forgery.kind,
                 {{"udp", Kind::udp},
                  {"dns", Kind::dns},
                  {"syn", Kind::syn},
                  {"ack", Kind::ack},
                  {"syn-ack", Kind::syn_ack}},
                 "What to forge");
  command.flag("--ipv6", forgery.ipv6, "Use IPv6, from 2001:db8::/32");
  command.option("--sources", "N", forgery.sources, "Distinct sources, from 198.18.0.0 on");
  command.flag("--scattered", forgery.scattered, "Do not take the sources in order");
  command.option("--copies", "N", forgery.copies, "Send each packet this often");
  command.option("--length", "N", forgery.length, "IP length of the kind udp");
  command.option("--port", "N", forgery.port, "Destination port");
  command.option("--pps", "N", forgery.rate, "Packets a second");
  return command.run(argc, argv, [&] { return write_capture(forgery); });
}
