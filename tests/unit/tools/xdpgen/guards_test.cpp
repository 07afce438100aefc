#include "tests/unit/tools/xdpgen/kernel_support.h"
#include "tools/xdpgen/guards/everything.h"
#include "tools/xdpgen/guards/ssh.h"

namespace edgeutils::xdpgen {
namespace {

struct Planned {
  explicit Planned(const std::vector<std::string>& texts) {
    state.put(to_loaded(ruleset_of(texts), lists));
    plan = make_plan(state, lists);
  }
  ListStore lists;
  State state;
  Plan plan;
};

TEST_CASE("a rule that matches everything is recognised, however it is spelled") {
  struct Row {
    const char* why;
    const char* match;
    const char* versions;
    const char* key = "expression";
  };
  const Row rows[] = {
      {"a constant", "true", "46"},
      {"no real packet is shorter", "ip.len >= 20", "46"},
      {"one family's whole space", "ip.src in {0.0.0.0/1 128.0.0.0/1}", "4"},
      {"by version", "ip.version == 6", "6"},
      {"a slip of or for and", "tcp.dstport != 80 or not tcp.dstport == 443", "46"},
      {"a test and its opposite", "tcp.flags.syn xor not tcp.flags.syn", "46"},
      {"no packet has both", "not (tcp.dstport == 1 and udp.dstport == 1)", "46"},
      {"an allow-list spares someone", "not (ip.src == 192.0.2.1 and tcp.dstport == 22)", "6"},
      {"only TCP has the field", "tcp.dstport >= 0", ""},
      {"one value is left", "ip.ttl != 255", ""},
      {"a mask", "ip.id & 0xf000 <= 0x7000", ""},
      {"a short packet lacks the byte", "bit_slice(ip, 800, 808) >= 0", ""},
      {"tcpdump's ip", "ip", "4", "filter"},
      {"any length", "greater 14", "46", "filter"},
      {"all that rules see", "not arp", "46", "filter"},
      {"all but one port", "not port 22", "", "filter"},
  };
  for (const Row& row : rows) {
    CAPTURE(std::string(row.why));
    const Planned planned({rule_json("block", row.match, row.key)});
    std::string versions;
    for (const int version : {4, 6}) {
      if (matches_everything(planned.plan[0].rules[0], version))
        versions += std::to_string(version);
    }
    CHECK(versions == row.versions);
  }
}

Connection session_from(const char* client, std::uint16_t port = 50000) {
  const IpAddress address = testing::address(client);
  return {address, port, testing::address(address.is_v6 ? "2001:db8::7" : "203.0.113.7"), 22};
}

TEST_CASE("only rules that stop an established session cut it") {
  const auto limited = [](const char* key) {
    return fmt::format(R"({{"action":"block","expression":"tcp","ratelimit":
        {{"characteristics":["{}"],"period":1,"requests_per_period":1000}}}})",
                       key);
  };
  struct Row {
    const char* why;
    std::vector<std::string> rules;
    std::size_t cuts;
  };
  const Row rows[] = {
      {"its port", {rule_json("block", "tcp.dstport == 22")}, 2},
      {"one client", {rule_json("block", "ip.src in {2001:db8::/32}")}, 1},
      {"an ACK flood's rule", {rule_json("block", "tcp.flags == 0x10 and ip.len < 80")}, 2},
      {"a filter", {rule_json("block", "tcp dst port 22", "filter")}, 2},
      {"a SYN flood's rule", {rule_json("block", "tcp.flags == 0x02")}, 0},
      {"a count", {rule_json("log", "tcp")}, 0},
      {"skipped first", {rule_json("skip", "ip.version == 4"), rule_json("block", "tcp")}, 1},
      {"a limit that a flood uses up", {limited("ip.dst")}, 2},
      {"a limit of its own", {limited("ip.src")}, 0},
  };
  for (const Row& row : rows) {
    CAPTURE(std::string(row.why));
    const Planned planned(row.rules);
    CHECK(
        find_cuts(planned.plan, {session_from("192.0.2.1"), session_from("2001:db8::1")}).size() ==
        row.cuts);
  }
}

TEST_CASE("the sparing rule spares few connections or many, and not a stranger") {
  for (const int count : {2, 100}) {
    std::vector<Connection> sessions;
    sessions.reserve(count + 1);
    for (int i = 0; i < count; ++i) sessions.push_back(session_from("192.0.2.1", 50000 + i));
    Planned planned({rule_json("block", "tcp")});
    spare_in(planned.state.rulesets[0], sessions);
    sessions.push_back(session_from("192.0.2.2"));
    const std::vector<Cut> cuts = find_cuts(make_plan(planned.state, planned.lists), sessions);
    REQUIRE(cuts.size() == 1);
    CHECK(cuts[0].connection == sessions.back());
  }
}

TEST_CASE("sparing again keeps those spared before, until the last rule expires") {
  Planned planned({rule_json("block", "tcp"), rule_json("block", "udp")});
  LoadedRuleset& ruleset = planned.state.rulesets[0];
  ruleset.rules.back().expires = std::chrono::seconds(1);
  const std::vector<Connection> sessions{session_from("192.0.2.1"), session_from("192.0.2.2")};
  spare_in(ruleset, {sessions[0]});
  CHECK(spare_in(ruleset, {sessions[1]}).expires == kNever);
  CHECK(find_cuts(make_plan(planned.state, planned.lists), sessions).empty());
}

TEST_CASE("sshd's ports are read from its configuration") {
  CHECK(configured_ssh_ports("#Port 1\nport 2222\r\nPort=23\nListenAddress 10.0.0.1:24\n"
                             "ListenAddress [::1]:25\nListenAddress fe80::26\nPort x\n") ==
        std::vector<std::uint16_t>{2222, 23, 24, 25});
}

}  // namespace
}  // namespace edgeutils::xdpgen
