#include "tests/support/testing/testing.h"
#include "tests/unit/tools/fpscan/scanning.h"

// Floods that pass for conversations at first sight, and ordinary traffic that passes for a flood.
namespace edgeutils::fpscan {
namespace {

// The `number`th packet of one sender, which comes with its address and port filled in.
struct Turn {
  std::uint32_t sender;
  std::uint32_t number;
  testing::Dice& dice;
  testing::PacketSpec& spec;

  void put_word(std::size_t at, std::uint32_t word) const {
    for (int i = 0; i < 4; ++i) spec.payload[at + i] = word >> (24 - 8 * i);
  }
  void make_segment(std::uint8_t flags, std::uint32_t sequence, std::size_t size) const {
    spec.protocol = packet::kProtocolTcp;
    spec.tcp_flags = flags;
    spec.tcp_sequence = sequence;
    spec.tcp_acknowledgement = sender * 2654435761U;
    spec.payload = dice.noise(size);
  }
  void make_dns_answer(std::size_t size) const {
    spec.source_port = 53;
    spec.destination_port = dice.between(1024, 65535);
    spec.payload = dice.noise(size);
    put_word(2, 0x81800001);
  }
};

struct Shape {
  std::string why;
  std::uint32_t senders;
  double seconds;
  void (*make)(const Turn& turn);
  std::string rule;  // A part of it.
};

std::string rules_for(const Shape& shape) {
  constexpr std::uint32_t kPackets = 3000;
  Sampler sampler({});
  testing::Dice dice(1);
  for (std::uint32_t i = 0; i < kPackets; ++i) {
    const std::uint32_t sender = 1 + i % shape.senders;
    testing::PacketSpec spec{.source = testing::Dice::host(sender, {}),
                             .source_port = static_cast<std::uint16_t>(20000 + sender),
                             .destination_port = 7777};
    shape.make({sender, i / shape.senders, dice, spec});
    send_to(sampler, i * shape.seconds / kPackets, spec);
  }
  return text_of(findings_in(samples_from(sampler), {}, {}));
}

const Shape kDisguisedFloods[] = {
    {"reflectors whose answers each start with their own length", 700, 1,
     [](const Turn& turn) {
       turn.spec.source_port = 161;
       turn.spec.payload = turn.dice.noise(60 + 2 * turn.sender);
       turn.put_word(0, 0x30820000 + 2 * turn.sender);
     },
     "udp.srcport == 161"},
    {"small DNS answers to one question", 3000, 1,
     [](const Turn& turn) {
       turn.make_dns_answer(400 + turn.sender % 4 * 20);
       for (const std::size_t at : {6, 10, 12}) turn.put_word(at, 0x03697363);
     },
     "udp.srcport == 53"},
    {"bots that send noise of random sizes from one socket", 60, 1,
     [](const Turn& turn) { turn.spec.payload = turn.dice.noise(turn.dice.between(900, 1400)); },
     "udp.dstport == 7777 (challenge)"},
    {"one socket that sends noise of random sizes", 1, 1,
     [](const Turn& turn) { turn.spec.payload = turn.dice.noise(turn.dice.between(1, 1400)); },
     "udp.dstport == 7777"},
    {"queries of one length, to a port whose players send other lengths", 1500, 1,
     [](const Turn& turn) {
       const bool player = turn.dice.between(0, 9) == 0;
       if (player) {
         turn.spec.source = testing::Dice::host(1, {});
         turn.spec.source_port = 4000;
       }
       turn.spec.payload = turn.dice.noise(player ? turn.dice.between(40, 90) : 33);
       turn.put_word(4, player ? 1 : 0x00ffff00);
     },
     "ip.len == 61 and udp.payload[4:4] == 00:ff:ff:00"},
    {"bots that send letters, which have QUIC's fixed bit", 60, 1,
     [](const Turn& turn) {
       turn.spec.payload.resize(700);
       for (int i = 0; i < 20; ++i) turn.spec.payload[i] = turn.dice.between('a', 'z');
     },
     "ip.len == 728"},
    {"ACKs of random numbers and sizes from one port", 60, 1,
     [](const Turn& turn) {
       turn.make_segment(0x10, turn.dice.word(), turn.dice.between(800, 1200));
     },
     "tcp.dstport == 7777 (challenge)"},
    {"segments whose number rises by one, whatever their size", 60, 1,
     [](const Turn& turn) { turn.make_segment(0x18, turn.number, 768); }, "tcp.dstport == 7777"},
    {"empty segments whose number rises by one", 60, 1,
     [](const Turn& turn) { turn.make_segment(0x10, turn.number, 0); }, "tcp.dstport == 7777"},
    {"bots that send zeros of random sizes", 60, 1,
     [](const Turn& turn) { turn.spec.payload.resize(turn.dice.between(500, 1400)); },
     "udp.dstport == 7777"},
    {"segments with timestamps, but a flood tool's TTL", 3000, 1,
     [](const Turn& turn) {
       turn.make_segment(0x10, turn.dice.word(), 0);
       turn.spec.tcp_window = turn.dice.word();
       turn.spec.tcp_options = testing::hex_bytes("0101080a 00000001 00000002");
       turn.spec.ttl = 240;
     },
     "tcp.dstport == 7777"},
    {"fast pings, numbered as ping numbers them", 60, 1,
     [](const Turn& turn) {
       turn.spec.protocol = packet::kProtocolIcmp;
       turn.spec.icmp_rest = turn.number;
     },
     "icmp.type == 8"},
};

const Shape kOrdinaryCrowds[] = {
    {"one fast upload through a tunnel that hides its header", 1, 1,
     [](const Turn& turn) {
       turn.spec.payload =
           turn.dice.noise(turn.number % 4 != 0 ? 1400 : turn.dice.between(1, 1400));
     }},
    {"health checks that end with a reset", 1500, 5,
     [](const Turn& turn) { turn.make_segment(turn.number == 0 ? 0x02 : 0x14, turn.number, 0); }},
    {"idle connections, one segment each", 3000, 5,
     [](const Turn& turn) {
       turn.make_segment(0x10, turn.dice.word(), 0);
       turn.spec.tcp_window = turn.dice.between(500, 4000);
       turn.spec.dont_fragment = true;
       turn.spec.tcp_options = testing::hex_bytes("0101080a 00000001 00000002");
     }},
    {"monitors that ping once a second", 100, 30,
     [](const Turn& turn) {
       turn.spec.protocol = packet::kProtocolIcmp;
       turn.spec.icmp_rest = turn.sender << 16 | turn.number;
     }},
    {"a resolver's answers, some of them large", 900, 2,
     [](const Turn& turn) {
       turn.make_dns_answer(turn.dice.between(50, turn.dice.one_in(3) ? 1200 : 400));
     }},
    {"SRT feeds", 12, 0.5,
     [](const Turn& turn) {
       turn.spec.payload = turn.dice.noise(1332);
       turn.spec.payload[0] = 0;
       turn.put_word(12, turn.sender);
     }},
    {"WireGuard peers, all from its port", 30, 0.5,
     [](const Turn& turn) {
       turn.spec.source_port = 51820;
       turn.spec.payload = turn.dice.noise(1452);
       turn.put_word(4, turn.sender * 2654435761U);
       turn.put_word(8, turn.number << 24);
     }},
    {"voice of one size, with a counter and no name", 50, 1,
     [](const Turn& turn) {
       turn.spec.payload = turn.dice.noise(93);
       turn.spec.payload[8] = turn.sender;
       turn.spec.payload[9] = turn.number;
     }},
    {"tunnels that hide their header", 30, 2,
     [](const Turn& turn) {
       turn.spec.payload = turn.dice.noise(turn.dice.one_in(30) ? 80 : 1400);
     }},
};

TEST_CASE("a flood is found although its flows last, vary or advance") {
  for (const Shape& shape : kDisguisedFloods) {
    const std::string rules = rules_for(shape);
    CAPTURE(shape.why);
    CAPTURE(rules);
    CHECK(rules.find(shape.rule) != std::string::npos);
  }
}

TEST_CASE("a crowd that hardly converses is still no flood") {
  for (const Shape& shape : kOrdinaryCrowds) {
    CAPTURE(shape.why);
    const std::string rules = rules_for(shape);
    CAPTURE(rules);
    CHECK(rules.empty());
  }
}

}  // namespace
}  // namespace edgeutils::fpscan
