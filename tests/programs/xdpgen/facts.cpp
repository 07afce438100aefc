// Prints a line for each TCP or UDP packet of a capture: its source, its destination port, and the
// host's facts about it.
#include <array>

#include "common/cli/command.h"
#include "common/io/input.h"
#include "common/io/output.h"
#include "common/packet/capture_reader.h"
#include "common/packet/view.h"

int main(int argc, char** argv) {
  using namespace edgeutils;
  constexpr std::array kConnections{"unknown", "none", "member"};
  constexpr std::array kServices{"unknown", "none", "error", "served"};
  std::string path;
  Command command("xdpgen-facts", "Print the facts that xdpgen sample wrote");
  command.operand("CAPTURE", path, "A pcapng file");
  return command.run(argc, argv, [&] {
    Input input(path);
    packet::CaptureReader reader(input);
    for (packet::Frame frame; reader.next(frame);) {
      const packet::View view = packet::decode(frame.bytes);
      if (!view.has_ports()) continue;
      const packet::HostFacts& facts = frame.host;
      out::print("{} {} connection={} service={} handshakes={} answered={} unanswered={}\n",
                 to_string(view.source_address()), view.destination_port(),
                 kConnections.at(static_cast<std::size_t>(facts.connection)),
                 kServices.at(static_cast<std::size_t>(facts.service)), facts.handshakes,
                 facts.answered, facts.unanswered);
    }
    return Exit::ok;
  });
}
