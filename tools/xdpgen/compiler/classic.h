// Translates libpcap's classic BPF to eBPF.
#pragma once

#include <span>

#include "common/packet/classic_filter.h"
#include "tools/xdpgen/compiler/assembler.h"

namespace edgeutils::xdpgen {

// Whether every instruction is known, every jump goes forward and inside, and every path returns.
// Of what libpcap compiles, only `protochain` fails this.
bool is_translatable(std::span<const packet::ClassicInstruction> program);

// Goes to `accept` where libpcap's interpreter gives nonzero, and else to `reject`: so also on a
// read past the frame, or a division by zero. Expects the context in r1 and the frame's length in
// r2, and uses r0 to r9 and 64 bytes of the stack below the slots.
// Requires is_translatable().
void write_classic_filter(Assembler& code, std::span<const packet::ClassicInstruction> program,
                          Label accept, Label reject);

}  // namespace edgeutils::xdpgen
