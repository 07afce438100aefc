#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <thread>

#include "tools/qsreplay/fleet/connection.h"

namespace edgeutils::qsreplay {

// Answers the requests on a subject, one at a time on a thread of its own, for as long as it lives.
class Responder {
 public:
  using Answer = std::function<std::string(std::string_view)>;  // An Error becomes the answer.

  // Of the responders that name the same `queue`, NATS asks only one.
  Responder(const Connection& connection, const std::string& subject, const char* queue,
            Answer answer);

 private:
  void run(const std::stop_token& stop) const;

  const Connection* connection_;
  Answer answer_;
  NatsHandle<natsSubscription> subscription_;
  std::jthread thread_;
};

}  // namespace edgeutils::qsreplay
