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
  std::vector<packet::Frame> frames;
  REQUIRE(read_sflow(datagram, 42, frames));
  REQUIRE(frames.size() == 3);
  CHECK(frames[0].sample_rate == 100);
  CHECK(frames[0].bytes.size() == 128);
  CHECK(frames[0].wire_length == 543);
  CHECK(frames[1].sample_rate == 2048);
  CHECK(frames[2].sample_rate == 7);
  for (const packet::Frame& frame : frames) {
    CHECK(frame.time_ns == 42);
    CHECK(packet::decode(frame.bytes, frame.link).ip_length() == 529);
  }
  REQUIRE(read_sflow(packet::Bytes(datagram).first(datagram.size() - 9), 0, frames));
  CHECK(frames.size() == 2);
  CHECK_FALSE(read_sflow(testing::hex_bytes("00000004 00000001"), 0, frames));
}

TEST_CASE("the sFlow reader survives mutated datagrams") {
  const ByteVector whole = three_samples();
  std::vector<packet::Frame> frames;
  std::size_t read = 0;
  for (std::uint64_t seed = 0; seed < 3000; ++seed) {
    const std::string text = testing::mutated({whole.begin(), whole.end()}, seed);
    const ByteVector datagram(text.begin(), text.end());
    read_sflow(datagram, 0, frames);
    for (const packet::Frame& frame : frames) {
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
