// Prints "LABEL<tab>NANOSECONDS<tab>EMPTY_NANOSECONDS" for a packet's way through the whole XDP
// chain, with 500 servers and 65,536 buckets, as medians of interleaved runs. What the harness
// costs round an empty program is taken off.
#include <arpa/inet.h>
#include <fmt/core.h>
#include <linux/bpf.h>

#include <algorithm>

#include "common/io/diagnostics.h"
#include "common/io/output.h"
#include "common/xdp/chain.h"
#include "common/xdp/program.h"
#include "harness.bpf.embed.h"
#include "tests/support/packets/builder.h"
#include "tools/bucketctl/forwarder/abi.h"
#include "tools/bucketctl/forwarder/program.h"
#include "tools/bucketctl/table/edits.h"

namespace edgeutils::bucketctl {
namespace {

constexpr int kRepeat = 200'000;
constexpr int kRuns = 15;

Table big_table() {
  std::vector<Server> servers;
  std::vector<std::string> drained;
  for (std::uint32_t i = 0; i < 500; ++i) {
    servers.push_back({fmt::format("s{}", i), IpAddress::from_v4(0x0a000001 + i)});
    if (i % 10 == 1) drained.push_back(servers.back().name);
  }
  Table table = make_table(servers, 65536, {});
  drain_servers(table, drained, {}, {});
  return table;
}

void fill_slot(const xdp::Map& slots, xdp::Stage stage, const Fd& program) {
  const auto key = static_cast<std::uint32_t>(stage);
  const int fd = program.get();
  slots.update(&key, &fd);
}

double median_of(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

void measure(const char* label, const Table& table, const char* client, const char* vip) {
  const testing::PacketSpec spec{.source = testing::address(client),
                                 .destination = testing::address(vip),
                                 .protocol = packet::kProtocolTcp,
                                 .payload = testing::ByteVector(64)};
  const testing::ByteVector frame = testing::build_frame(spec);
  const xdp::Map chain = xdp::make_slots();
  const Forwarder forwarder =
      build_forwarder(table, {"s0", {{spec.destination, 443}}}, 1600, chain, nullptr);
  fill_slot(chain, xdp::Stage::balance, forwarder.program);
  fill_slot(chain, xdp::Stage::bypass, build_bypass(chain));
  const Fd root = xdp::make_root(chain);

  const bool v6 = spec.destination.is_v6;
  const std::array<std::uint32_t, 3> constants{static_cast<std::uint32_t>(frame.size()),
                                               v6 ? 54U : 34U, htons(v6 ? 0x86dd : 0x0800)};
  const xdp::Map subject = xdp::make_slots();
  xdp::Object object(harness_bpf());
  object.set_constants(constants.data(), sizeof(constants));
  object.load(subject);
  const Fd harness = object.program("harness");
  const Fd empty = object.program("empty");
  const auto in_harness = [&](const Fd& program) -> double {
    fill_slot(subject, xdp::Stage::bypass, program);
    return xdp::test_run(harness, frame, kRepeat).nanoseconds;
  };

  std::vector<double> ours;
  std::vector<double> peer;
  for (int run = 0; run < kRuns; ++run) {
    peer.push_back(xdp::test_run(empty, frame, kRepeat).nanoseconds);
    ours.push_back(in_harness(root) - in_harness(empty) + peer.back());
  }
  if (forwarder.counters.outcomes.sum_per_cpu(0)[kOutcomeForwarded] < kRepeat * kRuns / 100 * 99) {
    throw Error(label, "the packets were not forwarded", "");
  }
  out::print("{}\t{}\t{}\n", label, median_of(ours), median_of(peer));
}

}  // namespace
}  // namespace edgeutils::bucketctl

int main() {
  using namespace edgeutils;
  try {
    const bucketctl::Table table = bucketctl::big_table();
    bucketctl::measure("IPv4", table, "198.51.100.7", "203.0.113.1");
    bucketctl::measure("IPv6", table, "2001:db8:1::7", "2001:db8::1");
    out::flush();
  } catch (const Error& error) {
    return static_cast<int>(report(error));
  }
}
