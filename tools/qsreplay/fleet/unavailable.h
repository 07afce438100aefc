#pragma once

#include <string>

#include "common/base/error.h"
#include "common/base/units.h"

namespace edgeutils::qsreplay {

// NATS or the root does not answer now; trying again may work.
class Unavailable : public Error {
 public:
  using Error::Error;
};

// Paces a daemon's retries, and warns only when the cause changes.
class Outage {
 public:
  // Warns, and sleeps.
  void endure(const Error& error, Duration pause = std::chrono::milliseconds(250));
  void end();

 private:
  std::string cause_;
};

}  // namespace edgeutils::qsreplay
