#include "tests/support/rulegen/from_json.h"
#include "tests/support/rulegen/generator.h"
#include "tests/unit/tools/xdpgen/kernel_support.h"

namespace edgeutils::xdpgen {
namespace {

std::vector<testing::ByteVector> generated_frames(testing::RuleGenerator& generator, int count) {
  std::vector<testing::ByteVector> frames(count);
  for (testing::ByteVector& frame : frames) frame = generator.frame();
  return frames;
}

TEST_CASE("the kernel counts what the evaluator matches, with and without the index") {
  if (!can_load_programs()) return;
  std::uint64_t hits = 0;
  for (unsigned seed = 0; seed < 90; ++seed) {
    CAPTURE(seed);
    testing::RuleGenerator generator(seed);
    std::vector<std::string> texts(seed % 3 == 0 ? 70 : 1 + seed % 12);
    for (std::string& text : texts) {
      text = rule_json("log", generator.expression(static_cast<int>(seed % 4)));
    }
    hits += check_agreement({ruleset_of(texts)}, generated_frames(generator, 150));
  }
  CHECK(hits > 20'000);
}

TEST_CASE("the kernel and the evaluator agree on several rulesets side by side") {
  if (!can_load_programs()) return;
  std::uint64_t hits = 0;
  for (unsigned seed = 0; seed < 40; ++seed) {
    CAPTURE(seed);
    testing::RuleGenerator generator(1000 + seed);
    std::vector<rules::Ruleset> rulesets;
    for (const char* name : {"a", "b", "c"}) {
      rulesets.push_back(
          testing::ruleset_from_json(generator.ruleset(name, seed % 8 == 0 ? 30 : 3, 1), name));
    }
    hits += check_agreement(rulesets, generated_frames(generator, 150));
  }
  CHECK(hits > 2000);
}

TEST_CASE("a later fragment's payload is never read as ports") {
  if (!can_load_programs()) return;
  TestBed bed = bed_of({ruleset_of({rule_json("block", "udp.dstport == 53")})});
  for (const char* host : {"192.0.2.1", "2001:db8::1"}) {
    testing::PacketSpec spec{.source = testing::address(host),
                             .destination = testing::address(host),
                             .destination_port = 53,
                             .more_fragments = true,
                             .payload = testing::hex_bytes("0035 0035 0010 0000")};
    CHECK(bed.drops(frame_of(testing::build_frame(spec))));
    spec.fragment_offset = 1;
    CHECK_FALSE(bed.drops(frame_of(testing::build_frame(spec))));
  }
}

}  // namespace
}  // namespace edgeutils::xdpgen
