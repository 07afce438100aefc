#include "tools/qsreplay/fleet/envelope.h"

#include "tools/qsreplay/write/request.h"

namespace edgeutils::qsreplay {
namespace {

constexpr char kEnvelopeMark = 'S';  // A bare request or reply starts with a small format number.
constexpr Duration kTicketLife = std::chrono::minutes(1);

Digest request_digest(std::string_view subject, std::string_view signed_part) {
  return digest_of({"qsreplay request", subject, signed_part});
}

Digest reply_digest(std::string_view request, std::string_view signed_part) {
  return digest_of({"qsreplay reply", request, signed_part});
}

std::string_view consumed(std::string_view bytes, const Decoder& in) {
  return bytes.substr(0, bytes.size() - in.rest().size());
}

[[noreturn]] void throw_unproven_reply(const std::string& cause) {
  throw Error("--trust", cause,
              "it may be forged; compare the key with 'qsreplay status' on the root");
}

}  // namespace

bool is_envelope(std::string_view bytes) { return bytes.starts_with(kEnvelopeMark); }

std::string wrap_request(std::string_view subject, std::string_view body, const SigningKey* key,
                         const Ticket& ticket) {
  std::string bytes =
      Encoder().fixed(kEnvelopeMark).fixed(random_id()).fixed(ticket).string(body).take();
  if (key == nullptr) return bytes;
  const Signature signature = key->sign(request_digest(subject, bytes));
  return bytes.append(bytes_of(key->public_key())).append(bytes_of(signature));
}

Envelope unwrap_request(std::string_view subject, std::string_view bytes) {
  Decoder in(bytes, "a request");
  in.require(in.fixed<char>() == kEnvelopeMark);
  Envelope envelope{in.fixed<Hash>(), in.fixed<Ticket>(), in.string()};
  if (in.rest().empty()) return envelope;
  const Digest digest = request_digest(subject, consumed(bytes, in));
  const auto signer = in.fixed<PublicKey>();
  if (!is_signed_by(signer, digest, in.fixed<Signature>())) {
    throw Refusal({}, "the request does not match its signature", "nothing was changed");
  }
  envelope.signer = signer;
  return envelope;
}

std::string wrap_reply(const View& view, std::string_view request, std::string_view body) {
  Encoder out;
  std::string bytes = out.fixed(kEnvelopeMark)
                          .fixed(view.head().id)
                          .string(Signers(view).bytes())
                          .string(body)
                          .take();
  if (const auto key = root_key(view)) bytes += bytes_of(key->sign(reply_digest(request, bytes)));
  return bytes;
}

std::string unwrap_reply(std::string_view bytes, std::string_view request,
                         const std::vector<PublicKey>& trusted) {
  if (!is_envelope(bytes)) {
    try {
      std::ignore = open_reply(bytes);
    } catch (const Error& error) {
      if (trusted.empty()) throw;
      throw_unproven_reply("an answer without a signature says: " + error.cause());
    }
    throw_unproven_reply("the answer is not signed");
  }
  Decoder in(bytes.substr(1), "the root's reply");
  const auto database = in.fixed<Hash>();
  const Signers signers(in.string());
  const std::string_view body = in.string();
  if (trusted.empty()) return std::string(body);
  const Digest digest = reply_digest(request, consumed(bytes, in));
  if (!signers.follows_from(trusted, database) ||
      !is_signed_by(signers.current(), digest, in.fixed<Signature>())) {
    throw_unproven_reply("the answer is not signed by a trusted key");
  }
  return std::string(body);
}

void ReplayGuard::admit(const Envelope& envelope, Duration now) {
  const Duration oldest = now - kTicketLife;
  seen_.erase(seen_.begin(), seen_.lower_bound({oldest, Hash{}}));
  const auto [session, issued] = envelope.ticket;
  if (session != session_ || issued < oldest || issued > now ||
      !seen_.emplace(issued, envelope.nonce).second) {
    throw Refusal({}, "the request has been seen before, or is too old",
                  "nothing was changed; try again");
  }
}

}  // namespace edgeutils::qsreplay
