// Writes a capture of UDP packets to the second host of tests/net/lib.bash's first link.
#include <algorithm>
#include <array>
#include <random>

#include "common/cli/command.h"
#include "common/io/output.h"
#include "tests/support/packets/capture.h"

int main(int argc, char** argv) {
  using namespace edgeutils;
  std::uint32_t count = 0;
  std::uint32_t sources = 1U << 17;
  std::size_t length = 1240;
  std::uint16_t port = 9;
  std::uint32_t rate = 10'000;
  Command command("xdpgen-traffic", "Write a capture for xdpgen's tests");
  command.operand("COUNT", count, "Packets");
  command.option("--sources", "N", sources, "Distinct sources, from 198.18.0.0 on");
  command.option("--length", "N", length, "IP length");
  command.option("--port", "N", port, "Destination port");
  command.option("--pps", "N", rate, "Packets a second");
  return command.run(argc, argv, [&] {
    constexpr std::array<std::uint8_t, 12> kHardwareAddresses{2, 0, 0, 0, 0, 2, 2, 0, 0, 0, 0, 1};
    std::mt19937 random(count);
    testing::PcapBuilder capture;
    testing::PacketSpec spec{.destination = testing::address("10.0.1.2"), .destination_port = port};
    testing::set_ip_length(spec, length);
    for (std::uint32_t i = 0; i < count; ++i) {
      spec.source = IpAddress::from_v4(0xc6120000 + i % sources);
      spec.source_port = static_cast<std::uint16_t>(1024 + random() % 60000);
      spec.ttl = static_cast<std::uint8_t>(32 + random() % 200);
      testing::ByteVector frame = testing::build_frame(spec);
      std::copy(kHardwareAddresses.begin(), kHardwareAddresses.end(), frame.begin());
      out::write(capture.add(frame, static_cast<double>(i) / rate).bytes());
      capture.clear();
    }
    return Exit::ok;
  });
}
