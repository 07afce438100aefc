#pragma once

#include <string>
#include <string_view>

#include "tools/qsreplay/fleet/envelope.h"
#include "tools/qsreplay/fleet/responder.h"
#include "tools/qsreplay/write/request.h"

namespace edgeutils::qsreplay {

// The root's end of remote.h. It answers reads and writes for as long as it lives.
class RootService {
 public:
  RootService(const Connection& connection, Store& store, bool accepts_writes);

 private:
  using Handler = std::string (RootService::*)(const Envelope&);
  [[nodiscard]] Responder respond(const char* topic, Handler handle);
  [[nodiscard]] std::string answer_read(const Envelope& envelope);
  [[nodiscard]] std::string answer_write(const Envelope& envelope);
  void identify_writer(const Envelope& envelope, Intent& intent);

  const Connection* connection_;
  Store* store_;
  bool accepts_writes_;
  ReplayGuard replays_;
  Responder reads_;
  Responder writes_;
};

}  // namespace edgeutils::qsreplay
