#include "tests/support/traffic/netflow.h"

#include <fmt/core.h>

#include "common/base/text.h"
#include "tests/support/packets/capture.h"
#include "tests/support/testing/testing.h"
#include "tools/fpscan/input/feed.h"

namespace edgeutils::fpscan {
namespace {

using testing::FlowExport;
using testing::FlowFields;

constexpr std::uint32_t kArrival = 1'700'000'000;

struct FlowSink final : Sink {
  void add(std::span<const packet::Frame> added) override {
    for (const packet::Frame& frame : added) frames.push_back(testing::stored(frame));
  }
  void add_records(std::span<const Record> added) override {
    records.insert(records.end(), added.begin(), added.end());
  }

  // The packets and the bytes that all records stand for.
  [[nodiscard]] std::pair<std::uint64_t, std::uint64_t> totals() const {
    std::pair<std::uint64_t, std::uint64_t> sums;
    for (const Record& record : records) {
      sums.first += record.packets * record.sample_rate;
      sums.second += record.bytes * record.sample_rate;
    }
    return sums;
  }

  std::vector<Record> records;
  std::vector<testing::StoredFrame> frames;
};

struct FlowCollector {
  explicit FlowCollector(bool is_watching = false) : reader({.is_watching = is_watching}, sink) {}

  void receive(const testing::ByteVector& bytes, std::uint32_t seconds = kArrival,
               std::uint32_t sender = 1) {
    std::optional<NetflowMessage> message = NetflowMessage::parse(bytes, bytes.size());
    if (!message) return;
    message->times.received = std::chrono::seconds(seconds);
    reader.read(*message, IpAddress::from_v4(sender));
  }
  // One record, with its template.
  void receive(FlowExport message, const FlowFields& fields, std::uint32_t seconds = kArrival) {
    receive(message.add_template(256, fields).add_records(256, {fields}).bytes(), seconds);
  }
  const std::vector<Record>& records() {
    reader.finish();
    return sink.records;
  }
  // Each record's start and end, in seconds from kArrival.
  std::string times() {
    std::vector<std::string> spans;
    for (const Record& record : records()) {
      spans.push_back(fmt::format("{}..{}", record.start_ns / 1'000'000'000 - kArrival,
                                  record.end_ns / 1'000'000'000 - kArrival));
    }
    return join(spans, " ");
  }

  FlowSink sink;
  NetflowReader reader;
};

FlowFields udp_flow(const FlowFields& more = {}) {
  FlowFields fields = {{8, testing::address("198.51.100.1")},
                       {12, testing::address("203.0.113.7")},
                       {4, 1, 17},
                       {7, 2, 123},
                       {11, 2, 443},
                       {2, 4, 10},
                       {1, 8, 4680}};
  fields.insert(fields.end(), more.begin(), more.end());
  return fields;
}

std::string describe_record(const Record& record) {
  const auto number = [](auto value) { return value ? std::to_string(*value) : "-"; };
  const auto address = [](auto value) { return value ? to_string(*value) : "-"; };
  return fmt::format("{} {}:{} {}:{} flags={} icmp={}/{} ttl={} fragment={} {}x{} {}",
                     number(record.protocol), address(record.source), number(record.source_port),
                     address(record.destination), number(record.destination_port),
                     number(record.tcp_flags), number(record.icmp_type), number(record.icmp_code),
                     number(record.ttl), number(record.fragmented), record.sample_rate,
                     record.packets, record.bytes);
}

struct FlowRow {
  std::string why;
  FlowFields fields;
  std::string expected;
};

std::vector<FlowRow> flow_rows() {
  const IpAddress zero;
  const IpAddress v6 = testing::address("2001:db8::7");
  const std::string udp = "17 198.51.100.1:123 203.0.113.7:443 flags=- icmp=-/- ";
  return {
      {"the usual", udp_flow(), udp + "ttl=- fragment=- 1x10 4680"},
      {"one TTL, a fragment and its own rate",
       udp_flow({{52, 1, 60}, {53, 1, 60}, {88, 2, 185}, {34, 4, 100}}),
       udp + "ttl=60 fragment=1 100x10 4680"},
      {"several TTLs, and values that are unknown, private or long",
       udp_flow({{52, 1, 50}, {53, 1, 60}, {2, 4, 99, 9}, {82, testing::ByteVector(300)}}),
       udp + "ttl=- fragment=- 1x10 4680"},
      {"room for both families",
       {{8, zero}, {12, zero}, {27, v6}, {28, v6}, {4, 1, 58}, {139, 2, 0x8001}, {86, 8, 1}},
       "58 2001:db8::7:- 2001:db8::7:- flags=- icmp=128/1 ttl=- fragment=- 1x1 0"},
      {"ICMP in the place of the port",
       {{12, zero}, {4, 1, 1}, {11, 2, 0x0303}, {2, 1, 1}},
       "1 -:- 0.0.0.0:- flags=- icmp=3/3 ttl=- fragment=- 1x1 0"},
      {"flags that the exporter never fills in",
       {{12, zero}, {4, 1, 6}, {6, 1, 0}, {2, 1, 1}},
       "6 -:- 0.0.0.0:- flags=- icmp=-/- ttl=- fragment=- 1x1 0"},
      {"both directions",
       {{12, zero},
        {4, 1, 6},
        {11, 2, 80},
        {6, 2, 2},
        {2, 1, 1},
        {2, 1, 3, 29305},
        {6, 1, 18, 29305}},
       "6 -:- 0.0.0.0:80 flags=2 icmp=-/- ttl=- fragment=- 1x1 0, "
       "6 0.0.0.0:80 -:- flags=18 icmp=-/- ttl=- fragment=- 1x3 0"},
      {"an event without packets", {{12, zero}, {85, 4, 56}}, ""},
  };
}

TEST_CASE("a flow record gives the fields that it has") {
  for (const FlowRow& row : flow_rows()) {
    CAPTURE(row.why);
    FlowCollector collector;
    collector.receive({10, kArrival}, row.fields);
    std::vector<std::string> found;
    for (const Record& record : collector.records()) found.push_back(describe_record(record));
    CHECK(join(found, ", ") == row.expected);
  }
}

TEST_CASE("NetFlow 5 has its layout and its sampling rate in the header") {
  FlowCollector collector;
  collector.receive(
      testing::hex_bytes("0005 0001 00010000 00000064 00000000 00000000 0000 4064"
                         "c6336401 cb007107 00000000 0001 0002 0000000a 00000190 0000b1e0 0000d8f0"
                         "9c40 0050 00 02 06 00 0000 0000 00 00 0000"));
  CHECK(collector.times() == "-20..-10");
  CHECK(describe_record(collector.records().at(0)) ==
        "6 198.51.100.1:40000 203.0.113.7:80 flags=2 icmp=-/- ttl=- fragment=- 100x10 400");
}

TEST_CASE("templates belong to one exporter and domain, and data waits for them") {
  for (const int version : {9, 10}) {
    FlowCollector collector(true);
    const FlowFields other = {{12, IpAddress()}, {2, 4, 7}};
    collector.receive(FlowExport(version, kArrival, 1).add_records(256, {udp_flow()}).bytes());
    collector.receive(FlowExport(version, kArrival, 2).add_template(256, other).bytes());
    collector.receive(FlowExport(version, kArrival, 1).add_template(256, other).bytes(), kArrival,
                      2);
    CHECK(collector.sink.records.empty());
    collector.receive(FlowExport(version, kArrival, 1).add_template(256, udp_flow()).bytes());
    CHECK(collector.sink.totals().first == 10);
    collector.receive({version, kArrival, 1}, other);  // The id is used anew.
    CHECK(collector.sink.totals().first == 17);
    collector.receive(FlowExport(version, kArrival, 1).add_records(300, {other}).bytes());
    collector.reader.finish();
    CHECK(collector.reader.counts().sets_without_template == 1);
  }
}

TEST_CASE("a sampling rate comes from an options record, even a later one") {
  struct Row {
    std::string why;
    int version;
    std::uint32_t domain;
    std::vector<FlowFields> options;
    std::uint32_t rate;
  };
  const std::vector<Row> rows = {
      {"for the system", 9, 1, {{{1, 4, 77}, {34, 4, 1000}}}, 1000},
      {"by interface", 9, 1, {{{2, 4, 4}, {34, 4, 10}}, {{2, 4, 5}, {34, 4, 20}}}, 20},
      {"by sampler, from another domain",
       9,
       0,
       {{{1, 4, 0}, {48, 1, 1}, {50, 4, 10}}, {{1, 4, 0}, {48, 1, 2}, {50, 4, 30}}},
       30},
      {"taken and skipped", 10, 1, {{{302, 4, 2}, {305, 4, 2}, {306, 4, 198}}}, 100},
      {"out of a population", 10, 1, {{{302, 4, 2}, {305, 4, 1}, {309, 4, 1}, {310, 4, 256}}}, 256},
      {"a probability", 10, 1, {{{302, 4, 2}, {311, 8, 0x3f90000000000000}}}, 64},
      {"none", 10, 1, {{{302, 4, 2}, {36, 2, 60}}}, 1},
  };
  for (const Row& row : rows) {
    CAPTURE(row.why);
    FlowCollector collector;
    collector.receive({row.version, kArrival, 1}, udp_flow({{48, 1, 2}, {10, 2, 5}}));
    collector.receive(FlowExport(row.version, kArrival, row.domain)
                          .add_template(300, row.options[0], 1)
                          .add_records(300, row.options)
                          .bytes());
    CHECK(collector.records().at(0).sample_rate == row.rate);
    CHECK(collector.reader.counts().without_rate == (row.rate == 1 ? 1 : 0));
  }
}

TEST_CASE("a flow's times are put on the receiver's clock, however wrong the exporter's is") {
  const auto between = [](std::uint64_t start, std::uint64_t end) {
    return udp_flow({{152, 8, start * 1000}, {153, 8, end * 1000}});
  };
  const auto by_uptime = [](std::uint32_t start, std::uint32_t end) {
    return udp_flow({{22, 4, start}, {21, 4, end}});
  };
  FlowCollector collector;
  SUBCASE("a long flow, by a clock that was never set") {
    collector.receive({10, 5000}, between(3200, 4990));
    CHECK(collector.times() == "-1800..-10");
  }
  SUBCASE("an uptime that wraps round") {
    collector.receive({9, 77, 0, 5000}, by_uptime(UINT32_MAX - 54'999, 1000));
    CHECK(collector.times() == "-60..-4");
  }
  SUBCASE("an uptime without a time of boot") {
    collector.receive({10, 77}, by_uptime(900'000, 960'000));
    collector.receive({10, 87}, by_uptime(900'000, 965'000), kArrival + 10);
    CHECK(collector.times() == "-60..0 -60..5");
  }
  SUBCASE("flows on another clock than the header, as from a file") {
    collector.receive({10, kArrival}, between(1000, 1001));
    collector.receive({10, kArrival}, between(1500, 1600));
    CHECK(collector.times() == "-1..0 499..599");
  }
  SUBCASE("one wild time among others") {
    const FlowFields sane = between(4990, 4995);
    collector.receive(FlowExport(10, 5000)
                          .add_template(256, sane)
                          .add_records(256, {sane, between(9000, 9001), sane})
                          .bytes());
    CHECK(collector.times() == "-10..-5 -6..-5 -10..-5");
  }
  SUBCASE("a clock that steps ahead and back, while watching") {
    FlowCollector watcher(true);
    watcher.receive({10, 5000}, between(4990, 5000));
    watcher.receive({10, 5601}, between(5591, 5601), kArrival + 1);
    watcher.receive({10, 4002}, between(3992, 4002), kArrival + 2);
    CHECK(watcher.times() == "-10..0 -9..1 -8..2");
  }
}

TEST_CASE("a record that holds a frame gives the frame") {
  testing::ByteVector frame = testing::build_frame({.payload = testing::ByteVector(500)});
  frame.resize(128);
  FlowCollector collector;
  collector.receive({10, 5}, {{315, frame}, {312, 2, 542}, {34, 4, 4096}});
  collector.receive({10, 5}, {{313, testing::ByteVector(frame.begin() + 14, frame.end())}});
  CHECK(collector.records().empty());
  REQUIRE(collector.sink.frames.size() == 2);
  CHECK((collector.sink.frames[0] ==
         testing::StoredFrame{frame, testing::kCaptureStartNs, 542, 4096}));
  CHECK(collector.sink.frames[1].wire_length == 528);
}

TEST_CASE("packets that are sampled on their way in and out count once") {
  const auto seen = [](int direction, int input, int output) {
    return udp_flow({{61, 1, static_cast<std::uint64_t>(direction)},
                     {10, 2, static_cast<std::uint64_t>(input)},
                     {14, 2, static_cast<std::uint64_t>(output)}});
  };
  struct Row {
    std::string why;
    std::vector<FlowFields> flows;
    std::size_t counted;
  };
  const std::vector<Row> rows = {
      {"in first", {seen(0, 1, 2), seen(1, 1, 2), seen(0, 1, 2), seen(1, 1, 2)}, 2},
      {"out first", {seen(1, 1, 2), seen(0, 1, 2), seen(1, 1, 2), seen(0, 1, 2)}, 2},
      {"only on the way out", {seen(1, 1, 2), seen(1, 1, 2)}, 2},
      {"from a port that does not sample", {seen(0, 1, 2), seen(1, 3, 2)}, 2},
      {"to a port that does not sample", {seen(1, 1, 2), seen(0, 1, 3), seen(1, 1, 2)}, 3},
      {"a host, whose ports say nothing", {seen(0, 4, 4), seen(1, 4, 4), seen(1, 0, 0)}, 3},
  };
  for (const Row& row : rows) {
    CAPTURE(row.why);
    FlowCollector collector;
    for (const FlowFields& flow : row.flows) collector.receive({9, kArrival}, flow);
    CHECK(collector.records().size() == row.counted);
  }
}

TEST_CASE("endless templates and orphans take bounded memory, and spare a busy exporter") {
  FlowCollector collector(true);
  const FlowFields wide(300, {2, 4, 1});
  const testing::ByteVector noise =
      FlowExport(9, 0).add_template(256, wide).add_records(257, {wide, wide}).bytes();
  const testing::ByteVector flow = FlowExport(9, 0).add_records(256, {udp_flow()}).bytes();
  collector.receive({9, 0}, udp_flow());
  for (std::uint32_t sender = 2; sender < 2002; ++sender) {
    collector.receive(noise, kArrival, sender);
    if (sender % 100 == 0) collector.receive(flow);
    REQUIRE(collector.reader.memory() <=
            NetflowReader::kMaxExporterBytes + NetflowReader::kMaxWaitingBytes);
  }
  CHECK(collector.sink.records.size() == 21);
}

TEST_CASE("the NetFlow reader survives mutated datagrams") {
  std::size_t records = 0;
  for (const int version : {9, 10}) {
    FlowExport message(version, kArrival, 1, 5000);
    const FlowFields options = {{302, 4, 2}, {305, 4, 1}, {306, 4, 9}, {311, 8, 0}, {160, 8, 1}};
    message.add_template(300, options, 1).add_records(300, {options});
    std::uint16_t id = 256;
    for (const FlowFields& fields :
         {udp_flow({{22, 4, 1}, {21, 4, 2}, {61, 1, 1}, {10, 2, 1}, {14, 2, 2}}),
          udp_flow({{152, 8, 1}, {157, 8, 2}, {161, 4, 3}, {299, 4, 1}}),
          FlowFields{{315, testing::build_frame({})}, {312, 2, 60}, {410, 2, 42}}}) {
      message.add_template(id, fields).add_records(id, {fields, fields});
      ++id;
    }
    const testing::ByteVector whole = message.bytes();
    FlowCollector collector(version == 9);
    for (std::uint64_t seed = 0; seed < 4000; ++seed) {
      std::string text = testing::mutated({whole.begin(), whole.end()}, seed);
      text.resize(whole.size());  // Most other sizes are refused at once.
      collector.receive({text.begin(), text.end()});
    }
    for (const Record& record : collector.records()) {
      REQUIRE((0 <= record.start_ns && record.start_ns <= record.end_ns && record.packets > 0 &&
               record.sample_rate > 0));
    }
    for (const testing::StoredFrame& frame : collector.sink.frames) {
      REQUIRE((frame.time_ns >= 0 && frame.wire_length >= frame.bytes.size()));
    }
    records += collector.sink.records.size();
  }
  CHECK(records > 5000);
}

TEST_CASE("routers' exports give the totals of nfdump 1.7.1 and of pmacct") {
  const auto flows = testing::corpus_path("flows");
  if (!flows) return;
  struct Row {
    std::string file;
    std::uint64_t records, packets, bytes;
  };
  const std::vector<Row> rows = {
      {"vendors/ipfix_juniper_mx240", 0, 0, 0},
      {"vendors/ipfix_mikrotik", 46, 253, 103235},
      {"vendors/ipfix_nokia", 1, 0, 0},
      {"vendors/ipfix_openbsd", 26, 209, 99323},
      {"vendors/ipfix_vmware", 5, 8, 806},
      {"vendors/netflow5_juniper_mx80", 29, 31000, 3989000},
      {"vendors/netflow5_microtik", 30, 160, 40812},
      {"vendors/netflow9_cisco_asa_1", 14, 0, 0},  // nfdump adds up 888 bytes in no packet.
      {"vendors/netflow9_cisco_asr9k", 21, 531, 208031},
      {"vendors/netflow9_fortigate_fortios_521", 1, 3, 152},
      {"vendors/netflow9_h3c", 16, 6113, 8729687},
      {"vendors/netflow9_huawei", 1, 4, 200},
      {"vendors/netflow9_iptnetflow", 12, 74, 7598},
      {"vendors/netflow9_paloalto_panos", 8, 8, 617},
      {"vendors/netflow9_softflowd", 7, 13, 1128},
      {"vendors/netflow9_ubnt", 16, 114, 20418},
      {"pmacct/100-IPFIXv10-CISCO/traffic-00", 12, 34, 34172},
      {"pmacct/101-NFv9-CISCO-cust_primitives/traffic-00", 51, 56, 4500},
      {"pmacct/102-NFv9-CISCO-f2rd-pretag-sampling-reload/traffic-00", 35, 107, 7594},
      {"pmacct/104-IPFIXv10-IPv6-CISCO-sampling_option/traffic-00", 3, 30976, 2721792},
      {"pmacct/106-IPFIXv10-HUAWEI-vrf_name/traffic-00", 3, 1227, 284557},
      {"pmacct/111-IPFIXv10-NFv9-IPv6-IPv4-mix_sources/traffic-00", 11, 11, 955},
      {"pmacct/111-IPFIXv10-NFv9-IPv6-IPv4-mix_sources/traffic-01", 13, 16, 9820},
      {"pmacct/112-IPFIXv10-CISCO-options-map-reassignment/traffic-00", 9, 19, 1197},
  };
  for (const Row& row : rows) {
    CAPTURE(row.file);
    FlowSink sink;
    Collector collector({}, false, sink);
    for (const testing::StoredFrame& frame :
         testing::read_frames(*flows + '/' + row.file + ".pcap")) {
      collector.add({.bytes = frame.bytes, .time_ns = frame.time_ns, .link = frame.link});
    }
    collector.finish();
    CHECK(collector.counts().netflow.records == row.records);
    CHECK(sink.totals().first == row.packets);
    CHECK(sink.totals().second == row.bytes);
  }
}

}  // namespace
}  // namespace edgeutils::fpscan
