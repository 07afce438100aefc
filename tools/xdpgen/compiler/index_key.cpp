#include "tools/xdpgen/compiler/index_key.h"

#include <linux/if_ether.h>

#include <array>

#include "tools/xdpgen/compiler/frame.h"

namespace edgeutils::xdpgen {
namespace {

// Moves r2 from the frame's start to IndexKey::Base::filter_transport. r3 is the frame's end.
void skip_to_filter_transport(Assembler& code, Label too_short) {
  const Label found = code.label();
  code.add(r2, ETH_HLEN + 1);
  code.jump_if(r2, BPF_JGT, r3, too_short);
  code.load_big_endian(r0, {r2, -3, 2});
  code.move(r1, 40);
  code.jump_if(r0, BPF_JEQ, ETH_P_IPV6, found);
  code.load(r1, {r2, -1, 1});
  code.alu(BPF_AND, r1, 0xf);
  code.alu(BPF_LSH, r1, 2);
  code.bind(found);
  code.add(r2, r1);
  code.add(r2, -1);
}

}  // namespace

int write_key_fetch(Assembler& code, const IndexKey& key, std::size_t number) {
  // These slots leave their first four bytes unused.
  constexpr std::array<Slot, kMostFetchedKeys> kHosts{
      Slot::version, Slot::protocol, Slot::ip_length, Slot::source_port, Slot::destination_port};
  const Memory kept{Register::stack, offset_of(kHosts.at(number)) + 2, 2};
  const Label done = code.label();
  code.store(kept, UINT16_MAX);
  code.load(r0, memory_of(Slot::context));
  code.load(r2, {r0, offsetof(xdp_md, data), 4});
  code.load(r3, {r0, offsetof(xdp_md, data_end), 4});
  if (key.base == IndexKey::Base::filter_transport) skip_to_filter_transport(code, done);
  if (key.base == IndexKey::Base::field) {
    // Another transport's bytes, or none, do no harm either.
    code.load(r1, memory_of(place_of(key.field).slot));
    code.alu(BPF_AND, r1, kHeaderOffsetBits);
    code.add(r2, r1);
  }
  code.add(r2, key.offset + key.size);
  code.jump_if(r2, BPF_JGT, r3, done);
  code.load_big_endian(r0, {r2, -key.size, key.size});
  code.store(kept, r0);
  code.bind(done);
  return kept.offset;
}

}  // namespace edgeutils::xdpgen
