#include "tools/qsreplay/fleet/unavailable.h"

#include "common/io/diagnostics.h"
#include "common/process/stop.h"

namespace edgeutils::qsreplay {

void Outage::endure(const Error& error, Duration pause) {
  if (std::exchange(cause_, error.cause()) != error.cause()) {
    warn(error.where(), error.cause() + "; trying again", error.hint());
  }
  sleep_unless_stopped(pause);
}

void Outage::end() {
  if (!std::exchange(cause_, {}).empty()) note("working again");
}

}  // namespace edgeutils::qsreplay
