#include "tools/fpscan/packets/fields.h"

#include "tests/support/packets/builder.h"
#include "tests/support/testing/testing.h"

namespace edgeutils::fpscan::packets {
namespace {

TEST_CASE("a rule leaves out a listed sender that is no member of its vector") {
  const testing::ByteVector frame = testing::build_frame({});
  Sample member;
  member.copy(packet::decode(frame));
  const std::size_t field = mined_fields().size() - 1;
  const Value sender = read_field(mined_fields()[field], member);
  Condition senders{.values = {sender, sender + 1}};
  senders.field = field;
  CHECK(expression_of(Prefix::of(member.view().destination_address(), 32), {senders}, {&member}) ==
        "ip.dst == 203.0.113.7 and ip.src == 198.51.100.1 and not (icmp.type == 3 and icmp.code == "
        "4)");
}

}  // namespace
}  // namespace edgeutils::fpscan::packets
