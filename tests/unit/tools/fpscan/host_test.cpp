#include <map>

#include "tests/support/testing/testing.h"
#include "tests/unit/tools/fpscan/scanning.h"

// A watcher that is told what the host knows, as by `xdpgen sample`, against floods that look like
// users and users who look like a flood.
namespace edgeutils::fpscan {
namespace {

using Facts = packet::HostFacts;

// One packet of a client or a forger, and what the host knows when it arrives.
struct Arrival {
  testing::Dice& dice;
  double seconds;
  testing::PacketSpec spec;
  Facts facts{.service = Facts::Service::none};

  void come_from(std::uint32_t host) {
    spec.source = testing::Dice::host(host, {});
    spec.source_port = 32768 + host % 28000;
  }
  void come_from_a_client() {
    come_from(dice.between(1, 100));
    facts.service = Facts::Service::served;
    facts.client_age = seconds;
  }
  void be_segment(std::uint8_t flags, Facts::Connection connection) {
    spec.protocol = packet::kProtocolTcp;
    spec.source_port = dice.between(32768, 60999);
    spec.dont_fragment = true;
    spec.tcp_flags = flags;
    spec.tcp_sequence = dice.word();
    spec.tcp_window = flags == packet::kTcpSyn ? 64240 : 502;
    spec.tcp_options =
        testing::hex_bytes(flags == packet::kTcpSyn ? "020405b4 0402080a 00000001 00000000 01030307"
                                                    : "0101080a 00000001 00000002");
    facts.connection = connection;
  }
  void be_move(std::size_t size, std::uint8_t tag = 0xa7) {
    spec.destination_port = 27015;
    spec.payload = dice.noise(size);
    std::fill_n(spec.payload.begin(), 4, tag);
  }
};
using Behaviour = void (*)(Arrival&);

void browse(Arrival& it) {
  it.come_from_a_client();
  const bool opens = it.dice.one_in(6);
  it.be_segment(opens ? packet::kTcpSyn : packet::kTcpAck,
                opens ? Facts::Connection::none : Facts::Connection::member);
}
void resolve(Arrival& it) {
  it.come_from_a_client();
  testing::ask_for("www" + std::to_string(it.dice.between(1, 40)), it.dice, it.spec);
}
void play(Arrival& it) {
  it.come_from_a_client();
  it.be_move(it.dice.between(34, 124));
}
void forge_move(Arrival& it) { it.be_move(it.dice.between(34, 124)); }
void forge_syn(Arrival& it) { it.be_segment(packet::kTcpSyn, Facts::Connection::none); }
void forge_ack(Arrival& it) { it.be_segment(packet::kTcpAck, Facts::Connection::none); }
void forge_query(Arrival& it) {
  testing::ask_for(std::to_string(it.dice.word()), it.dice, it.spec);
}

struct HostScene {
  std::string why;
  Behaviour users;
  Behaviour surge;  // Its packets come from a new address each, unless it says otherwise.
  std::string rules;
};

struct HostOutcome {
  std::string rules;  // The last, without their victim.
  std::string remarks;
  double first_rule = 0;  // Seconds after the surge began.
};

// Users send 200 packets a second. From `start` on, 20,000 more come for `length` seconds.
HostOutcome play_scene(const HostScene& scene, double start, double length, std::uint32_t rate) {
  HostOutcome outcome;
  packets::PacketWatcher watcher(
      {.thresholds = {.pps = 1000}}, {}, {}, {}, [&](const Announcement& now) {
        if (outcome.rules.empty()) outcome.first_rule = to_seconds(now.elapsed) - start;
        outcome.rules.clear();
        for (const Finding& each : now.findings) {
          outcome.rules +=
              (each.challenges ? "challenge" : "block") + each.expression.substr(25) + ";";
        }
        for (const std::string& remark : now.remarks) outcome.remarks += remark;
      });
  testing::Dice dice(1);
  const auto send = [&](Behaviour behaviour, double seconds, std::uint32_t weight) {
    Arrival it{dice, seconds, {}};
    it.come_from(dice.word());
    behaviour(it);
    const testing::ByteVector bytes = testing::build_frame(it.spec);
    const packet::Frame frame{.bytes = bytes,
                              .time_ns = static_cast<std::int64_t>(seconds * 1e9),
                              .wire_length = static_cast<std::uint32_t>(bytes.size()),
                              .sample_rate = weight,
                              .host = it.facts};
    watcher.add({&frame, 1});
  };
  for (int step = 0; step < (start + length) * 20'000; ++step) {
    const double seconds = step / 20'000.0;
    const std::uint32_t weight = seconds < start ? 1 : rate;
    if (step == 0 || dice.one_in(100 * weight)) send(scene.users, seconds, weight);
    if (seconds >= start && dice.one_in(weight)) send(scene.surge, seconds, weight);
  }
  return outcome;
}

const std::string kChallengeWeb = R"(challenge ip.proto == "tcp" and tcp.dstport == 443;)";
const std::string kChallengeGame = R"(challenge ip.proto == "udp" and udp.dstport == 27015;)";
const std::string kChallengeDns = R"(challenge ip.proto == "udp" and udp.dstport == 53;)";

const HostScene kHostScenes[] = {
    {"SYNs like the clients' own", browse, forge_syn, kChallengeWeb},
    {"ACKs like the clients' own", browse, forge_ack, kChallengeWeb},
    {"SYNs from the clients' addresses", browse,
     [](Arrival& it) {
       it.come_from_a_client();
       forge_syn(it);
     },
     kChallengeWeb},
    {"a flood that changes its shape", browse,
     [](Arrival& it) {
       static_cast<int>(it.seconds * 2) % 2 == 0 ? forge_syn(it) : forge_ack(it);
       it.spec.tcp_window = 1000 + static_cast<int>(it.seconds * 3);
     },
     kChallengeWeb},
    {"random subdomains", resolve, forge_query, kChallengeDns},
    {"random subdomains from a pool that has been served", resolve,
     [](Arrival& it) {
       it.come_from(it.dice.between(1000, 1500));
       it.facts.service = Facts::Service::served;
       forge_query(it);
     },
     kChallengeDns},
    {"moves with the game's own header", play, forge_move, kChallengeGame},
    {"moves from a pool of sources", play,
     [](Arrival& it) {
       it.come_from(it.dice.between(1000, 1050));
       forge_move(it);
     },
     kChallengeGame},
    {"moves sent twice to a server that answers anyone", play,
     [](Arrival& it) {
       if (it.dice.one_in(2)) it.facts.service = Facts::Service::served;
       forge_move(it);
     },
     kChallengeGame},
    {"a crowd of visitors", browse, browse, ""},
    {"a busy hour of resolvers", resolve, resolve, ""},
    {"a match whose packets are all of one size", play,
     [](Arrival& it) {
       it.come_from_a_client();
       it.be_move(96);
     },
     ""},
};

TEST_CASE("what looks like users is challenged within a second, and users get no rule") {
  for (const HostScene& scene : kHostScenes) {
    for (const auto& run : {std::pair(4.0, 40U), {0.0, 40U}, {4.0, 200U}}) {
      CAPTURE(scene.why);
      CAPTURE(run.first);
      CAPTURE(run.second);
      const HostOutcome outcome = play_scene(scene, run.first, 1.3, run.second);
      CHECK(outcome.rules == scene.rules);
      if (!scene.rules.empty()) CHECK(outcome.first_rule <= 1);
    }
  }
}

TEST_CASE("forged queries for real names are challenged") {
  const HostScene scene{"", resolve,
                        [](Arrival& it) {
                          testing::ask_for("www" + std::to_string(it.dice.between(1, 40)), it.dice,
                                           it.spec);
                        },
                        ""};
  CHECK(play_scene(scene, 4, 1, 40).rules == kChallengeDns);
  CHECK(play_scene(scene, 0, 2, 40).rules == kChallengeDns);
}

TEST_CASE("SYNs that no stack sends are blocked, and their service is challenged too") {
  const HostScene scene{"", browse,
                        [](Arrival& it) {
                          forge_syn(it);
                          it.spec.tcp_options.clear();
                        },
                        ""};
  const std::string rules = play_scene(scene, 4, 1, 40).rules;
  CHECK(rules.starts_with("block"));
  CHECK(rules.ends_with(kChallengeWeb));
}

TEST_CASE("a flood is blocked where served clients are seen to differ, and only there") {
  const HostScene scene{"", play, [](Arrival& it) { it.be_move(it.dice.between(34, 124), 0x55); },
                        ""};
  CHECK(play_scene(scene, 4, 0.5, 20).rules.ends_with("udp.payload[0:4] == 55:55:55:55;"));
  CHECK(play_scene(scene, 0, 0.3, 200).rules == kChallengeGame);
}

TEST_CASE("a block that drops served clients becomes a challenge, with a remark") {
  const HostScene scene{"",
                        [](Arrival& it) {
                          play(it);
                          if (it.seconds > 5) it.be_move(it.dice.between(34, 124), 0x55);
                        },
                        [](Arrival& it) { it.be_move(it.dice.between(34, 124), 0x55); }, ""};
  const HostOutcome outcome = play_scene(scene, 4, 2.5, 20);
  CHECK(outcome.rules == kChallengeGame);
  CHECK(outcome.remarks.ends_with("served clients, so it becomes a challenge"));
}

TEST_CASE("a block stays when service fails only because the flood has grown") {
  const HostScene scene{"",
                        [](Arrival& it) {
                          play(it);
                          if (it.seconds > 5) it.facts.service = Facts::Service::none;
                        },
                        [](Arrival& it) { it.be_move(it.dice.between(34, 124), 0x55); }, ""};
  const HostOutcome outcome = play_scene(scene, 4, 2.5, 20);
  CHECK(outcome.rules.starts_with("block"));
  CHECK(outcome.remarks.empty());
}

}  // namespace
}  // namespace edgeutils::fpscan
