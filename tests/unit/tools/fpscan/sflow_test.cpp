#include "tools/fpscan/input/sflow.h"

#include "common/packet/pcapng_writer.h"
#include "tests/support/packets/capture.h"
#include "tests/support/testing/testing.h"
#include "tests/support/traffic/sflow.h"
#include "tools/fpscan/input/feed.h"

namespace edgeutils::fpscan {
namespace {

using testing::ByteVector;

ByteVector three_samples() {
  const ByteVector frame = testing::build_frame({.payload = ByteVector(501)});
  const ByteVector ip(frame.begin() + 14, frame.begin() + 45);
  return testing::sflow_datagram({{.frame = frame, .rate = 100},
                                  {.frame = ip, .rate = 2048, .header_protocol = 11},
                                  {.frame = frame, .rate = 5, .header_protocol = 2},
                                  {.frame = frame, .rate = 7, .expanded = true}});
}

TEST_CASE("each sFlow sample has its own rate and link type") {
  const ByteVector datagram = three_samples();
  SflowDatagram read;
  REQUIRE(read_sflow(datagram, read));
  CHECK(to_string(read.agent) == "192.0.2.1");
  REQUIRE(read.samples.size() == 3);
  CHECK(read.samples[0].frame.sample_rate == 100);
  CHECK(read.samples[0].frame.bytes.size() == 128);
  CHECK(read.samples[0].frame.wire_length == 543);
  CHECK(read.samples[1].frame.sample_rate == 2048);
  CHECK(read.samples[2].frame.sample_rate == 7);
  for (const auto& [frame, where] : read.samples) {
    CHECK(packet::decode(frame.bytes, frame.link).ip_length() == 529);
  }
  REQUIRE(read_sflow(packet::Bytes(datagram).first(datagram.size() - 9), read));
  CHECK(read.samples.size() == 2);
  CHECK_FALSE(read_sflow(testing::hex_bytes("00000004 00000001"), read));
}

TEST_CASE("the sFlow reader survives mutated datagrams") {
  const ByteVector whole = three_samples();
  SflowDatagram found;
  std::size_t read = 0;
  for (std::uint64_t seed = 0; seed < 3000; ++seed) {
    const std::string text = testing::mutated({whole.begin(), whole.end()}, seed);
    const ByteVector datagram(text.begin(), text.end());
    read_sflow(datagram, found);
    for (const auto& [frame, where] : found.samples) {
      REQUIRE(frame.bytes.data() + frame.bytes.size() <= datagram.data() + datagram.size());
      REQUIRE(frame.sample_rate > 0);
      read += packet::decode(frame.bytes, frame.link).is_ip() ? 1 : 0;
    }
  }
  CHECK(read > 1000);
}

struct RateSum final : Sink {
  void add(std::span<const packet::Frame> frames) override {
    for (const packet::Frame& frame : frames) packets += frame.sample_rate;
  }
  std::uint64_t packets = 0;
};

TEST_CASE("a packet that sFlow samples on its way in and out counts once") {
  const ByteVector frame = testing::build_frame({});
  for (const bool expanded : {false, true}) {
    const ByteVector datagram = testing::sflow_datagram({
        {.frame = frame, .rate = 1, .expanded = expanded, .source = 1, .input = 1, .output = 2},
        {.frame = frame, .rate = 10, .expanded = expanded, .source = 2, .input = 1, .output = 2},
        {.frame = frame, .rate = 100, .expanded = expanded, .source = 2, .input = 3, .output = 2},
    });
    RateSum sum;
    Collector collector({}, false, sum);
    collector.add(datagram, datagram.size(), {}, 0);
    CHECK(sum.packets == 101);
  }
}

TEST_CASE("exports without any packet are an error") {
  const ByteVector datagram = testing::sflow_datagram({{.frame = {1}, .header_protocol = 2}});
  RateSum sum;
  Collector collector({}, false, sum);
  collector.add(datagram, datagram.size(), {}, 0);
  CHECK(testing::error_from([&] { collector.refuse_if_empty("a"); }) ==
        "a: error: the exports in the capture tell of no packet (1 sFlow datagram)");
}

TEST_CASE("lost samples count towards the true number of packets") {
  packet::PcapngWriter writer({});
  const ByteVector bytes = testing::build_frame({});
  for (int i = 0; i < 100; ++i) writer.add({.bytes = bytes, .sample_rate = 10}, i == 5 ? 50 : 0);
  testing::TemporaryDirectory directory;
  Input input(directory.write("lossy.pcapng", writer.pending()));
  RateSum sum;
  Feed feed({}, sum);
  feed.read_capture(input);
  CHECK(feed.counts().lost == 50);
  CHECK(sum.packets == 1500);
}

}  // namespace
}  // namespace edgeutils::fpscan
