#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/units.h"
#include "tools/qsreplay/trust/signers.h"

namespace edgeutils::qsreplay {

// The root hands these out, and accepts a signed request only with a recent one of its own. So a
// request dies with the root's process, and no clocks have to agree.
struct Ticket {
  Hash session{};
  Duration issued{};  // On the root's monotonic clock.
};

// Wraps a request so that it can be signed, and so that the root signs its reply.
struct Envelope {
  Hash nonce{};
  Ticket ticket{};
  std::string_view body;  // An empty one asks for a ticket.
  std::optional<PublicKey> signer{};
};

[[nodiscard]] bool is_envelope(std::string_view bytes);
// The subject is signed but not sent, so that the request is no good in another fleet.
[[nodiscard]] std::string wrap_request(std::string_view subject, std::string_view body,
                                       const SigningKey* key, const Ticket& ticket);
// Throws Refusal if it names a signer and the signature is not theirs.
[[nodiscard]] Envelope unwrap_request(std::string_view subject, std::string_view bytes);

[[nodiscard]] std::string wrap_reply(const View& view, std::string_view request,
                                     std::string_view body);
// With any `trusted` key, throws unless the root signed this as its answer to `request`.
[[nodiscard]] std::string unwrap_reply(std::string_view bytes, std::string_view request,
                                       const std::vector<PublicKey>& trusted);

// Lets each signed request through once.
class ReplayGuard {
 public:
  [[nodiscard]] Ticket issue(Duration now) const { return {session_, now}; }
  void admit(const Envelope& envelope, Duration now);  // Throws Refusal.

 private:
  Hash session_ = random_id();
  std::set<std::pair<Duration, Hash>> seen_;  // By the ticket's time, and the nonce.
};

}  // namespace edgeutils::qsreplay
