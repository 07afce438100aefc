#include "common/packet/view.h"

#include <random>

#include "common/packet/classic_filter.h"
#include "common/packet/ethernet.h"
#include "tests/support/packets/builder.h"
#include "tests/support/testing/testing.h"

namespace edgeutils::packet {
namespace {

using testing::build_frame;
using testing::ByteVector;
using testing::hex_bytes;
using testing::PacketSpec;

PacketSpec over_ipv6(PacketSpec spec) {
  spec.source = testing::address("2001:db8::1");
  spec.destination = testing::address("2001:db8::7");
  return spec;
}

ByteVector cut_to(ByteVector frame, std::size_t size) {
  frame.resize(size);
  return frame;
}

ByteVector patched(ByteVector frame, std::size_t at, std::uint8_t value) {
  frame[at] = value;
  return frame;
}

// `prefix` in place of the frame's EtherType.
ByteVector behind(std::string_view prefix, const ByteVector& frame) {
  ByteVector result = cut_to(frame, 12);
  for (const std::uint8_t byte : hex_bytes(prefix)) result.push_back(byte);
  result.insert(result.end(), frame.begin() + 14, frame.end());
  return result;
}

ByteVector tunnelled(PacketSpec outer, std::string_view header, const ByteVector& inner) {
  outer.payload = hex_bytes(header);
  outer.payload.insert(outer.payload.end(), inner.begin(), inner.end());
  return build_frame(outer);
}

TEST_CASE("decode finds what the header's rules say, and no more") {
  const ByteVector udp = build_frame({.payload = {1, 2, 3}});
  const ByteVector tcp = build_frame({.protocol = 6, .tcp_options = {1}, .payload = {1, 2}});
  struct Row {
    std::string why;
    ByteVector frame;
    int version, protocol;
    Transport transport;
    std::size_t payload;
    bool fragmented = false;
  };
  const Row rows[] = {
      {"plain UDP", udp, 4, 17, Transport::udp, 3},
      {"padding reads as payload", cut_to(udp, 60), 4, 17, Transport::udp, 18},
      {"TCP options are no payload", tcp, 4, 6, Transport::tcp, 2},
      {"cut in the TCP options", cut_to(tcp, 55), 4, 6, Transport::tcp, 0},
      {"cut in the TCP header", cut_to(tcp, 53), 4, 6, Transport::none, 0},
      {"data offset below 20", patched(tcp, 46, 0x40), 4, 6, Transport::tcp, 0},
      {"cut in the IP header", cut_to(udp, 33), 0, 0, Transport::none, 0},
      {"header length below 20", patched(udp, 14, 0x44), 0, 0, Transport::none, 0},
      {"version against EtherType", patched(udp, 14, 0x65), 0, 0, Transport::none, 0},
      {"ARP", patched(udp, 13, 0x06), 0, 0, Transport::none, 0},
      {"IP options", build_frame({.ip_options = {1, 1, 1, 1, 1}}), 4, 17, Transport::udp, 0},
      {"first fragment", build_frame({.more_fragments = true}), 4, 17, Transport::udp, 0, true},
      {"a later fragment has no ports",
       build_frame({.fragment_offset = 1, .payload = ByteVector(30)}), 4, 17, Transport::none, 0,
       true},
      {"four tags", build_frame({.vlans = {1, 2, 3, 4}}), 4, 17, Transport::udp, 0},
      {"five tags", build_frame({.vlans = {1, 2, 3, 4, 5}}), 0, 0, Transport::none, 0},
      {"ICMPv6 in IPv4", build_frame({.protocol = 58}), 4, 58, Transport::none, 0},
      {"ICMP in IPv6", build_frame(over_ipv6({.protocol = 1})), 6, 1, Transport::none, 0},
      {"six extension headers",
       build_frame(over_ipv6({.extension_headers = {0, 60, 43, 60, 60, 60}})), 6, 17,
       Transport::udp, 0},
      {"seven extension headers", build_frame(over_ipv6({.extension_headers = ByteVector(7, 60)})),
       6, 60, Transport::none, 0},
      {"cut extension header", cut_to(build_frame(over_ipv6({.extension_headers = {43}})), 61), 6,
       43, Transport::none, 0},
      {"atomic fragment", build_frame(over_ipv6({.extension_headers = {44}})), 6, 17,
       Transport::udp, 0},
      {"later IPv6 fragment",
       build_frame(over_ipv6({.fragment_offset = 9, .payload = ByteVector(30)})), 6, 17,
       Transport::none, 0, true},
  };
  for (const Row& row : rows) {
    CAPTURE(row.why);
    const View view = decode(row.frame);
    CHECK(view.version == row.version);
    CHECK(view.protocol == row.protocol);
    CHECK(view.transport == row.transport);
    CHECK(view.payload().size() == row.payload);
    CHECK(view.fragmented == row.fragmented);
  }
}

TEST_CASE("a view reads each field") {
  PacketSpec spec{.protocol = 6, .source_port = 80, .destination_port = 999, .ttl = 9};
  spec.tcp_flags = 0x12;
  spec.tcp_sequence = 0x01020304;
  spec.tcp_window = 512;
  for (PacketSpec each : {spec, over_ipv6(spec)}) {
    const ByteVector frame = build_frame(testing::set_ip_length(each, 100));
    const View view = decode(frame);
    CHECK(view.source_address() == each.source);
    CHECK(view.destination_address() == each.destination);
    CHECK(view.ip_length() == 100);
    CHECK(view.ttl() == 9);
    CHECK(view.source_port() == 80);
    CHECK(view.destination_port() == 999);
    CHECK(view.tcp_flags() == 0x12);
    CHECK(view.tcp_sequence() == 0x01020304);
    CHECK(view.tcp_window() == 512);
  }
  CHECK(
      decode(build_frame(over_ipv6({.protocol = 58, .icmp_type = 135}))).is_neighbour_discovery());
}

struct WrappedFrame {
  std::string why;
  ByteVector frame;
  Unwrap needs;
};

std::vector<WrappedFrame> wrapped_frames() {
  const ByteVector inner = build_frame({.destination_port = 1234});
  const ByteVector inner_ip(inner.begin() + 14, inner.end());
  const PacketSpec gre{.protocol = kProtocolGre};
  return {
      {"two MPLS labels", behind("8847 00001040 00002140", inner), Unwrap::link},
      {"PPPoE", behind("8864 1100 0001 001e 0021", inner), Unwrap::link},
      {"SNAP", behind("0024 aaaa03 000000 0800", inner), Unwrap::link},
      {"GRE with a key", tunnelled(gre, "2000 0800 00000001", inner_ip), Unwrap::tunnels},
      {"ERSPAN I", tunnelled(gre, "0000 88be", inner), Unwrap::tunnels},
      {"ERSPAN II", tunnelled(gre, "1000 88be 00000001 10000000 00000000", inner), Unwrap::tunnels},
      {"ERSPAN III", tunnelled(gre, "0000 22eb 20000000 00000000 00000000", inner),
       Unwrap::tunnels},
      {"VXLAN", tunnelled({.destination_port = 4789}, "08000000 00000100", inner), Unwrap::tunnels},
      {"IP in IPv6", tunnelled(over_ipv6({.protocol = 4}), "", inner_ip), Unwrap::tunnels},
  };
}

TEST_CASE("decode digs only as deep as it is asked") {
  for (const WrappedFrame& row : wrapped_frames()) {
    for (const Unwrap unwrap : {Unwrap::vlan, Unwrap::link, Unwrap::tunnels}) {
      CAPTURE(row.why);
      const View view = decode(row.frame, LinkType::ethernet, unwrap);
      const bool found = view.has_ports() && view.destination_port() == 1234;
      CHECK(found == (unwrap >= row.needs));
      if (found) CHECK(view.wrapped);
    }
  }
}

TEST_CASE("decode stays inside cut and damaged frames of any link type") {
  std::mt19937_64 random(1);
  for (const WrappedFrame& row : wrapped_frames()) {
    for (int round = 0; round < 2000; ++round) {
      ByteVector frame(row.frame.begin(), row.frame.begin() + 1 + random() % row.frame.size());
      frame[random() % frame.size()] = random();
      const auto link = static_cast<LinkType>(round % 2 == 0 ? 1 : random() % 280);
      const View view = decode(frame, link, Unwrap::tunnels);
      if (view.is_ip()) REQUIRE(view.ip_offset + (view.version == 4 ? 20 : 40) <= frame.size());
      if (view.has_ports()) REQUIRE(view.transport_offset + 8 <= frame.size());
    }
  }
}

TEST_CASE("a tcpdump filter runs on frames of any link type") {
  const ByteVector frame = build_frame({.destination_port = 53});
  const Frame raw{.bytes = Bytes(frame).subspan(14), .wire_length = 100, .link = LinkType::raw};
  ByteVector storage;
  const Frame ethernet = as_ethernet(raw, storage);
  CHECK(ClassicFilter("udp port 53 and len == 114").matches(ethernet.bytes, ethernet.wire_length));
  CHECK_FALSE(ClassicFilter("udp port 54").matches(frame, 42));
  CHECK_FALSE(ClassicFilter("tcp and udp").matches(frame, 42));
}

TEST_CASE("a bad or blank tcpdump filter is an error") {
  CHECK(testing::error_from([] { ClassicFilter("port 99999", "--allow-filter"); }) ==
        "--allow-filter: error: bad filter 'port 99999': illegal port number 99999 > 65535");
  CHECK(testing::error_from([] { ClassicFilter(" ", "--allow-filter"); }) ==
        "--allow-filter: error: the filter is empty");
}

}  // namespace
}  // namespace edgeutils::packet
