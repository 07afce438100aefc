#include "tools/rulecheck/rulesets/prover.h"

#include "common/rules/packet_subject.h"
#include "tests/support/rulegen/generator.h"
#include "tests/support/testing/testing.h"

namespace edgeutils::rulecheck {
namespace {

TEST_CASE("no packet contradicts what the prover proves") {
  testing::RuleGenerator generator(7);
  std::vector<testing::ByteVector> frames(300);
  for (testing::ByteVector& frame : frames) frame = generator.frame();
  rules::PacketSubject packet;
  int proofs = 0;
  for (int round = 0; round < 1500; ++round) {
    const rules::Match match =
        rules::packet_expression(generator.expression(1 + round % 3), "test");
    const bool always = Prover().always_holds(*match.expression);
    if (!always && !Prover().never_holds(*match.expression)) continue;
    ++proofs;
    CAPTURE(match.text);
    CHECK(std::all_of(frames.begin(), frames.end(), [&](const testing::ByteVector& frame) {
      packet.reset({frame, 0, static_cast<std::uint32_t>(frame.size())});
      return packet.always_passes() || packet.matches(match) == always;
    }));
  }
  CHECK(proofs > 100);
}

}  // namespace
}  // namespace edgeutils::rulecheck
