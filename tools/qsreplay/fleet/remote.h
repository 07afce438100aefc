#pragma once

#include <optional>
#include <vector>

#include "tools/qsreplay/fleet/connection.h"
#include "tools/qsreplay/read/query.h"
#include "tools/qsreplay/write/request.h"

namespace edgeutils::qsreplay {

struct Credentials {
  std::optional<SigningKey> key;   // Signs each write.
  std::vector<PublicKey> trusted;  // If there are any, only a reply that the root signed is taken.
};

// These reach the root over NATS. If the answer to a write is lost, it may still have been made.
Reply ask_root(const Connection& connection, const Credentials& credentials,
               const Request& request);
void query_root(const Connection& connection, const Credentials& credentials, const Query& query,
                const RowVisitor& visit);

}  // namespace edgeutils::qsreplay
