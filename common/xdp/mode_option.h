#pragma once

#include "common/cli/command.h"
#include "common/xdp/interface.h"

namespace edgeutils::xdp {

// --mode, for every command that attaches the chain.
inline void declare_mode(Command& command, Mode& mode) {
  command.choice("--mode", "MODE", mode,
                 {{"auto", Mode::automatic}, {"native", Mode::native}, {"generic", Mode::generic}},
                 "How to attach (default auto, which is native if the driver has it)");
}

}  // namespace edgeutils::xdp
