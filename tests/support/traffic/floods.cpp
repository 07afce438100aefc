#include <algorithm>
#include <stdexcept>
#include <utility>

#include "tests/support/traffic/traffic.h"

namespace edgeutils::testing {
namespace {

void spoof(Dice& dice, PacketSpec& spec) {
  spec.source = Dice::host(dice.word(), spec.destination);
  spec.source_port = dice.between(1024, 65535);
  spec.ttl = dice.between(30, 250);
  spec.ip_id = dice.word();
}

// One of `count` real hosts, each with its own distance and port.
void send_from_one_of(std::uint32_t count, Dice& dice, PacketSpec& spec) {
  const std::uint32_t number = dice.between(1000, 999 + count);
  spec.source = Dice::host(number, spec.destination);
  spec.source_port = 1024 + number * 7919 % 60000;
  spec.ttl = 45 + number % 15;
  spec.ip_id = dice.word();
}

void fill(Dice& dice, PacketSpec& spec, std::size_t size, std::string_view start = "") {
  spec.payload = dice.noise(size);
  const ByteVector bytes = hex_bytes(start);
  std::copy(bytes.begin(), bytes.end(), spec.payload.begin());
}

void reflect(std::uint16_t port, std::uint32_t reflectors, Dice& dice, PacketSpec& spec) {
  send_from_one_of(reflectors, dice, spec);
  spec.destination_port = std::exchange(spec.source_port, port);
}

void make_tcp(std::uint8_t flags, Dice& dice, PacketSpec& spec) {
  spoof(dice, spec);
  spec.protocol = packet::kProtocolTcp;
  spec.tcp_flags = flags;
  spec.tcp_sequence = dice.word();
  if ((flags & packet::kTcpAck) != 0) spec.tcp_acknowledgement = dice.word();
  spec.tcp_window = 512;
}

void make_icmp(int v4_type, int v6_type, Dice& dice, PacketSpec& spec) {
  spoof(dice, spec);
  spec.protocol = spec.destination.is_v6 ? packet::kProtocolIcmpv6 : packet::kProtocolIcmp;
  spec.icmp_type = spec.destination.is_v6 ? v6_type : v4_type;
  fill(dice, spec, 56);
}

std::string random_label(Dice& dice) {
  std::string label(dice.between(6, 16), ' ');
  for (char& c : label) c = dice.between('a', 'z');
  return label;
}

void write_text(const std::string& text, PacketSpec& spec) {
  spec.payload.assign(text.begin(), text.end());
}

struct FloodKind {
  std::string_view name;
  void (*make)(Dice& dice, PacketSpec& spec);
};

const FloodKind kFloodKinds[] = {
    {"udp-1240",
     [](Dice& dice, PacketSpec& spec) {
       spoof(dice, spec);
       spec.destination_port = dice.between(1, 65535);
       fill(dice, spec, spec.destination.is_v6 ? 1192 : 1212);
     }},
    {"udp-range",
     [](Dice& dice, PacketSpec& spec) {
       spoof(dice, spec);
       fill(dice, spec, dice.between(1300, 1400));
     }},
    {"udp-payload",
     [](Dice& dice, PacketSpec& spec) {
       spoof(dice, spec);
       fill(dice, spec, dice.between(30, 1250), "deadbeef");
     }},
    {"udp-noise",
     [](Dice& dice, PacketSpec& spec) {
       spoof(dice, spec);
       spec.dont_fragment = true;
       fill(dice, spec, dice.between(20, 1400));
     }},
    {"udp-few-sources",
     [](Dice& dice, PacketSpec& spec) {
       send_from_one_of(5, dice, spec);
       spec.dont_fragment = true;
       fill(dice, spec, dice.between(20, 1400));
     }},
    {"ntp",
     [](Dice& dice, PacketSpec& spec) {
       reflect(123, 300, dice, spec);
       fill(dice, spec, 440, "d700032a 00060048");
       spec.payload[1] = dice.between(0, 99);
     }},
    {"memcached",
     [](Dice& dice, PacketSpec& spec) {
       reflect(11211, 40, dice, spec);
       fill(dice, spec, dice.one_in(50) ? dice.between(100, 1399) : 1400, "00010000 02ee0000");
       spec.payload[3] = dice.word();
     }},
    {"dns",
     [](Dice& dice, PacketSpec& spec) {
       reflect(53, 2000, dice, spec);
       fill(dice, spec, dice.between(900, 1400), "00008180 0001");
       spec.payload[0] = dice.word();
     }},
    {"dns-queries",
     [](Dice& dice, PacketSpec& spec) {
       spoof(dice, spec);
       spec.destination_port = 53;
       fill(dice, spec, 42, "00000100 00010000 00000000 0c");
       spec.payload[0] = dice.word();
     }},
    {"fragments",
     [](Dice& dice, PacketSpec& spec) {
       reflect(161, 200, dice, spec);
       spec.fragment_offset = 181 * dice.between(0, 2);
       spec.more_fragments = spec.fragment_offset < 362;
       fill(dice, spec, spec.more_fragments ? 1440 : dice.between(10, 1400));
     }},
    {"syn", [](Dice& dice, PacketSpec& spec) { make_tcp(0x02, dice, spec); }},
    {"syn-lookalike",
     [](Dice& dice, PacketSpec& spec) {
       make_tcp(0x02, dice, spec);
       spec.ttl = dice.between(40, 58);
       spec.tcp_window = 64240;
       spec.dont_fragment = true;
       spec.tcp_options = hex_bytes("020405b4 01030308 01010402 01010101 01010101");
     }},
    {"ack", [](Dice& dice, PacketSpec& spec) { make_tcp(0x10, dice, spec); }},
    {"rst", [](Dice& dice, PacketSpec& spec) { make_tcp(0x04, dice, spec); }},
    {"icmp", [](Dice& dice, PacketSpec& spec) { make_icmp(8, 128, dice, spec); }},
    {"icmp-unreachable",
     [](Dice& dice, PacketSpec& spec) {
       make_icmp(3, 1, dice, spec);
       spec.icmp_code = dice.between(0, 5);
     }},
    {"path-mtu",
     [](Dice& dice, PacketSpec& spec) {
       make_icmp(3, 2, dice, spec);
       spec.icmp_code = spec.destination.is_v6 ? 0 : 4;
     }},
    {"gre",
     [](Dice& dice, PacketSpec& spec) {
       spoof(dice, spec);
       spec.protocol = packet::kProtocolGre;
       fill(dice, spec, dice.between(500, 560), "00000800");
     }},
    {"subdomains",
     [](Dice& dice, PacketSpec& spec) {
       spoof(dice, spec);
       ask_for(random_label(dice), dice, spec);
     }},
    {"dns-one-name",
     [](Dice& dice, PacketSpec& spec) {
       spoof(dice, spec);
       ask_for("big", dice, spec);
     }},
    {"sip-invites",
     [](Dice& dice, PacketSpec& spec) {
       spoof(dice, spec);
       spec.destination_port = 5060;
       write_text("INVITE sip:100@pbx.example SIP/2.0\r\nVia: " + random_label(dice), spec);
     }},
    {"http-without-handshake",
     [](Dice& dice, PacketSpec& spec) {
       make_tcp(0x18, dice, spec);
       spec.tcp_window = dice.word();
       spec.dont_fragment = true;
       write_text("GET /?" + random_label(dice) + " HTTP/1.1\r\nHost: a.example\r\n\r\n", spec);
     }},
    {"bots-numbered",
     [](Dice& dice, PacketSpec& spec) {
       static std::uint16_t number = 0;
       send_from_one_of(80, dice, spec);
       fill(dice, spec, dice.between(100, 600), "0000 5a17c3e9 4b2d8f61 77");
       spec.payload[0] = ++number >> 8;
       spec.payload[1] = number;
     }},
    {"udp-empty", [](Dice& dice, PacketSpec& spec) { spoof(dice, spec); }},
    {"openvpn-resets",
     [](Dice& dice, PacketSpec& spec) {
       reflect(1194, 400, dice, spec);
       fill(dice, spec, dice.one_in(5) ? 26 : 14, "40");
     }},
    {"coap-any-port",
     [](Dice& dice, PacketSpec& spec) {
       send_from_one_of(150, dice, spec);
       spec.destination_port = dice.between(1024, 65535);
       fill(dice, spec, 300 + spec.source_port % 700, "6045 0000 c128 ff3c2f");
       spec.payload[3] = dice.word();
     }},
    {"esp",
     [](Dice& dice, PacketSpec& spec) {
       send_from_one_of(200, dice, spec);
       spec.protocol = 50;
       fill(dice, spec, dice.between(200, 1400));
     }},
    {"tcp-fragments",
     [](Dice& dice, PacketSpec& spec) {
       make_tcp(0x10, dice, spec);
       spec.fragment_offset = dice.between(1, 8000);
       fill(dice, spec, 8 * dice.between(1, 150));
     }},
    {"fin",
     [](Dice& dice, PacketSpec& spec) {
       make_tcp(dice.one_in(2) ? 0x01 : 0x29, dice, spec);
       spec.tcp_window = dice.word();
     }},
    {"icmp-large",
     [](Dice& dice, PacketSpec& spec) {
       make_icmp(0, 129, dice, spec);
       fill(dice, spec, dice.between(900, 1400));
     }},
    {"any-protocol",
     [](Dice& dice, PacketSpec& spec) {
       spoof(dice, spec);
       spec.protocol = dice.between(143, 252);
       fill(dice, spec, dice.between(20, 1400));
     }},
};

}  // namespace

void ask_for(const std::string& label, Dice& dice, PacketSpec& spec) {
  spec.destination_port = 53;
  fill(dice, spec, 12, "0000 0100 0001 0000 0000 0000");
  spec.payload[0] = dice.word();
  const std::string name = static_cast<char>(label.size()) + label + "\4shop\7example";
  spec.payload.insert(spec.payload.end(), name.begin(), name.end());
  spec.payload.insert(spec.payload.end(), {0, 0, 1, 0, 1});
}

std::vector<std::string_view> flood_kinds() {
  std::vector<std::string_view> names;
  for (const FloodKind& flood : kFloodKinds) names.push_back(flood.name);
  return names;
}

PacketMaker make_flood(const std::string& kind) {
  for (const FloodKind& flood : kFloodKinds) {
    if (flood.name == kind) return flood.make;
  }
  throw std::invalid_argument("no flood is called " + kind);
}

}  // namespace edgeutils::testing
