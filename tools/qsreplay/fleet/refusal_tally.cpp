#include "tools/qsreplay/fleet/refusal_tally.h"

#include "common/io/diagnostics.h"
#include "common/time/timestamp.h"
#include "tools/qsreplay/trust/log_check.h"

namespace edgeutils::qsreplay {
namespace {

bool once_a_second(Duration& last) {
  if (monotonic_clock() - last < std::chrono::seconds(1)) return false;
  last = monotonic_clock();
  return true;
}

}  // namespace

void RefusalTally::add(const Error& error) {
  if (cause_ != error.cause() && once_a_second(warned_at_)) {
    warn(error.where(), "refused a message: " + error.cause(), error.hint());
  }
  cause_ = error.cause();
  ++unrecorded_;
}

void RefusalTally::record(Store& store) {
  if (unrecorded_ != 0 && once_a_second(recorded_at_))
    record_refusals(store, std::exchange(unrecorded_, 0), cause_);
}

}  // namespace edgeutils::qsreplay
