#include <map>

#include "tests/support/testing/testing.h"
#include "tests/unit/tools/fpscan/scanning.h"

namespace edgeutils::fpscan {
namespace {

TEST_CASE("a bounded sample keeps short flows whole, and weighs a huge one truly") {
  Sampler sampler({.capacity = 4000});
  for (int i = 0; i < 30'000; ++i) {
    const bool huge = i % 2 == 0;
    send_to(sampler, 0, {.source_port = static_cast<std::uint16_t>(huge ? 1 : 2 + i / 10)});
  }
  const std::vector<Sample> samples = sampler.take();
  CHECK(samples.size() <= 4000);
  CHECK(sampler.totals().packets == 30'000);
  std::map<int, int> sizes;
  for (const Sample& sample : samples) ++sizes[sample.view().source_port()];
  CHECK(sizes[1] * samples[0].weight == doctest::Approx(15'000).epsilon(0.25));
  sizes.erase(1);
  CHECK(sizes.size() > 200);
  for (const auto& flow : sizes) REQUIRE(flow.second == 5);
}

TEST_CASE("the sample is the same however the frames are batched") {
  std::vector<testing::ByteVector> packets;
  std::vector<packet::Frame> frames;
  packets.reserve(500);
  for (std::uint16_t port = 0; port < 500; ++port)
    packets.push_back(testing::build_frame({.source_port = port}));
  frames.reserve(110'000);
  for (std::int64_t i = 0; i < 110'000; ++i)
    frames.push_back({.bytes = packets[i % 500], .time_ns = i});
  const auto times_kept = [&](std::size_t batch) {
    Sampler sampler({.capacity = 2000});
    for (std::size_t at = 0; at < frames.size(); at += batch)
      sampler.add(std::span(frames).subspan(at, batch));
    std::vector<std::int64_t> times;
    for (const Sample& sample : sampler.take()) times.push_back(sample.time_ns);
    return times;
  };
  CHECK((times_kept(11) == times_kept(1000)));
}

TEST_CASE("evidence from a sample estimates the whole") {
  Sampler sampler({.capacity = 3000});
  send_to(sampler, {{{"syn", 20'000}, {"icmp", 5000}}});
  const std::vector<Sample> samples = samples_from(sampler);
  Detection detection = packets::detect_floods(samples, {}, {});
  const Report report = measure(detection, rows_of(samples), 1e-6);
  REQUIRE(report.findings.size() == 2);
  const Evidence& evidence = report.findings[0].evidence;
  CHECK(evidence.estimated);
  CHECK(evidence.count / evidence.seconds == doctest::Approx(20'000).epsilon(0.1));
  CHECK(evidence.bytes == doctest::Approx(54 * evidence.count));
  CHECK(evidence.sources == doctest::Approx(20'000).epsilon(0.3));
  CHECK(evidence.share == doctest::Approx(0.8).epsilon(0.05));
}

}  // namespace
}  // namespace edgeutils::fpscan
