#pragma once

#include <optional>
#include <string>

#include "tools/qsreplay/cache/value_cache.h"
#include "tools/qsreplay/fleet/responder.h"

// How a caching replica gets one value over NATS.
namespace edgeutils::qsreplay {

struct Fetched {
  std::string value;
  ValueSource source = ValueSource::full_replica;
};

// Asks whoever answers on `subject`, and checks the value against its digest. None if nobody
// listens. Throws Error if the answer is late, a refusal, or wrong.
[[nodiscard]] std::optional<Fetched> fetch_value(const Connection& connection,
                                                 const std::string& subject, const ValueRef& ref,
                                                 Duration timeout);

// The other end. A large value goes in pieces, each asked for by itself, so any copy can send any.
struct FetchRequest {
  ValueRef ref;
  std::uint32_t offset = 0;
};
[[nodiscard]] FetchRequest decode_fetch(std::string_view bytes);
[[nodiscard]] std::string fetch_reply(const Connection& connection, const FetchRequest& request,
                                      std::string_view value, ValueSource source);

// Answers from a full copy, for as long as it lives.
class ValueServer : Responder {
 public:
  ValueServer(const Connection& connection, Store& store);
};

}  // namespace edgeutils::qsreplay
