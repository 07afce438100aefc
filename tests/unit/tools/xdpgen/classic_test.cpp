#include "tools/xdpgen/compiler/classic.h"

#include <linux/filter.h>

#include <random>

#include "common/xdp/program.h"
#include "tests/support/rulegen/generator.h"
#include "tests/unit/tools/xdpgen/kernel_support.h"

// libpcap's interpreter. Its header cannot be included beside the kernel's.
extern "C" unsigned bpf_filter(const void* program, const std::uint8_t* frame, unsigned wire_length,
                               unsigned length);

namespace edgeutils::xdpgen {
namespace {

const std::vector<std::string>& sample_filters() {
  static const std::vector<std::string> filters{
      "udp port 53",
      "tcp[tcpflags] & (tcp-syn|tcp-ack) == tcp-syn",
      "ip6 and dst portrange 400-500",
      "vlan and udp",
      "greater 70 and not net 198.51.100.0/24",
      "ip[6:2] & 0x1fff != 0",
      "(ip[2:2] - ((ip[0] & 0xf) << 2)) - ((tcp[12] & 0xf0) >> 2) != 0",
      "udp[8:4] % 7 < 3 or udp[9] ^ udp[10] > 99",
      "1000 / (udp[8] & 3) > 400",
      "(1 << udp[8]) != 0 or 0x80000000 >> udp[9] > 0",
      "udp[udp[8] & 31] * 3 > -udp[9] & 0xff",
      "ether[60000] == 1 or udp",
      "ether[len - 1] & 1 == 1",
  };
  return filters;
}

std::vector<testing::ByteVector> assorted_frames(int count) {
  std::mt19937 random(count);
  std::vector<testing::ByteVector> frames;
  for (int i = 0; i < count; ++i) {
    testing::PacketSpec spec{.protocol = static_cast<std::uint8_t>(i % 3 == 0 ? 6 : 17),
                             .destination_port = static_cast<std::uint16_t>(i % 4 == 0 ? 53 : 443),
                             .tcp_flags = static_cast<std::uint8_t>(random()),
                             .fragment_offset = static_cast<std::uint16_t>(i % 17 == 0 ? 9 : 0),
                             .ip_options = testing::ByteVector(random() % 3 * 4, 1),
                             .payload = testing::ByteVector(random() % 40)};
    for (std::uint8_t& byte : spec.payload) byte = random() % (i % 2 == 0 ? 256 : 40);
    if (i % 5 == 0) spec.source = spec.destination = testing::address("2001:db8::1");
    if (i % 7 == 0) spec.vlans = {7};
    testing::ByteVector& frame = frames.emplace_back(testing::build_frame(spec));
    if (i % 11 == 0) frame.resize(14 + random() % (frame.size() - 14));
  }
  return frames;
}

TEST_CASE("a tcpdump filter means in the kernel what it means to libpcap") {
  if (!can_load_programs()) return;
  for (const std::string& filter : sample_filters()) {
    CAPTURE(filter);
    const auto hits =
        check_agreement({ruleset_of({rule_json("block", filter, "filter")})}, assorted_frames(300));
    CHECK((hits > 0) == !filter.starts_with("ether[60000]"));
  }
}

TEST_CASE("a long filter, which is compiled in parts, means what it means whole") {
  testing::RuleGenerator generator(7, {.damage = false});
  std::string unused;
  for (int host = 1; host < 90; ++host)
    unused += fmt::format("src or dst host 10.0.0.{} or ", host);
  for (const char* end :
       {"udp port 53", "tcp and dst port 443", "(tcp)and(dst port 443)", "port 53 or 443"}) {
    CAPTURE(end);
    const std::string text = "src host 192.0.2.1 or " + unused + end;
    const packet::ClassicFilter in_parts(text);
    const packet::ClassicFilter whole('(' + text + ')');
    int matches = 0;
    for (int i = 0; i < 500; ++i) {
      const testing::ByteVector frame = generator.frame();
      REQUIRE(in_parts.matches(frame, 100) == whole.matches(frame, 100));
      matches += whole.matches(frame, 100) ? 1 : 0;
    }
    CHECK(matches > 10);
  }
}

TEST_CASE("a filter with a loop is refused by name") {
  ListStore lists;
  const std::string error = testing::error_from(
      [&] { to_loaded(ruleset_of({rule_json("block", "ip6 protochain 6", "filter")}), lists); });
  CHECK(error.find("the filter 'ip6 protochain 6' has a loop") != std::string::npos);
}

Fd load_alone(std::span<const packet::ClassicInstruction> program) {
  Assembler code;
  const Label accept = code.label();
  const Label reject = code.label();
  code.move(r2, 77);
  write_classic_filter(code, program, accept, reject);
  code.bind(accept);
  code.exit_with(XDP_DROP);
  code.bind(reject);
  code.exit_with(XDP_PASS);
  return xdp::load_program("mutant", code.finish(0));
}

// libpcap leaves its memory uninitialised, and C leaves a shift by 32 undefined.
bool libpcap_defines(std::span<const packet::ClassicInstruction> program) {
  return std::none_of(program.begin(), program.end(), [](const auto& instruction) {
    const bool shifts =
        instruction.code == (BPF_ALU | BPF_LSH) || instruction.code == (BPF_ALU | BPF_RSH);
    const bool divides =
        instruction.code == (BPF_ALU | BPF_DIV) || instruction.code == (BPF_ALU | BPF_MOD);
    return (BPF_CLASS(instruction.code) <= BPF_LDX && BPF_MODE(instruction.code) == BPF_MEM) ||
           (shifts && instruction.k > 31) || (divides && instruction.k == 0);
  });
}

TEST_CASE("a mutated classic program is refused, or loads and agrees with libpcap") {
  if (!can_load_programs()) return;
  const std::vector<testing::ByteVector> frames = assorted_frames(25);
  int refused = 0;
  int compared = 0;
  for (unsigned seed = 0; seed < 1500; ++seed) {
    CAPTURE(seed);
    std::mt19937 random(seed);
    const packet::ClassicFilter filter(sample_filters()[seed % sample_filters().size()]);
    std::vector program(filter.program().begin(), filter.program().end());
    const auto bytes = std::as_writable_bytes(std::span(program));
    for (int flip = 0; flip < 2; ++flip)
      bytes[random() % bytes.size()] ^= std::byte{1} << random() % 8;
    if (!is_translatable(program)) {
      ++refused;
      continue;
    }
    const Fd loaded = load_alone(program);
    if (!libpcap_defines(program)) continue;
    ++compared;
    for (const testing::ByteVector& frame : frames) {
      const bool accepts = bpf_filter(program.data(), frame.data(), 77, frame.size()) != 0;
      REQUIRE((xdp::test_run(loaded, frame).action == XDP_DROP) == accepts);
    }
  }
  CHECK(refused > 100);
  CHECK(compared > 100);
}

}  // namespace
}  // namespace edgeutils::xdpgen
