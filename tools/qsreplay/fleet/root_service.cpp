#include "tools/qsreplay/fleet/root_service.h"

#include <fmt/core.h>

#include "common/time/timestamp.h"
#include "tools/qsreplay/fleet/parts.h"
#include "tools/qsreplay/read/query.h"
#include "tools/qsreplay/write/execute.h"

namespace edgeutils::qsreplay {

RootService::RootService(const Connection& connection, Store& store, bool accepts_writes)
    : connection_(&connection),
      store_(&store),
      accepts_writes_(accepts_writes),
      reads_(respond("read", &RootService::answer_read)),
      writes_(respond("write", &RootService::answer_write)) {}

Responder RootService::respond(const char* topic, Handler handle) {
  const std::string subject = connection_->options().subject(topic);
  const auto answer = [this, subject, handle](std::string_view request) {
    if (!is_envelope(request)) return (this->*handle)({.body = request});
    std::string reply;
    try {
      reply = (this->*handle)(unwrap_request(subject, request));
    } catch (const Error& error) {
      reply = encode(error);
    }
    return wrap_reply(View(*store_), request, reply);
  };
  return {*connection_, subject, "root", PartAssembler(*connection_, answer)};
}

std::string RootService::answer_read(const Envelope& envelope) {
  std::string reply = success_header();
  run_query(View(*store_), decode_query(envelope.body), [&](const Row& row) {
    reply += encode(row);
    if (reply.size() <= kLargestReply) return;
    throw Error({}, "the answer is larger than " + format_size(kLargestReply),
                "ask for fewer keys or less history, or read a replica");
  });
  return reply;
}

void RootService::identify_writer(const Envelope& envelope, Intent& intent) {
  if (!envelope.signer) {
    throw Refusal(
        {}, "this fleet is signed, and the request is not",
        "give --signing-key FILE, with a key that 'qsreplay grant' has named on the root");
  }
  const Keyring keyring = read_keyring(View(*store_));
  const Grant* grant = keyring.holder_of(*envelope.signer);
  if (grant == nullptr && envelope.signer != keyring.root) {
    throw Refusal({}, fmt::format("the key {} has no grant", key_text(*envelope.signer)),
                  "run 'qsreplay grant' on the root");
  }
  replays_.admit(envelope, monotonic_clock());
  intent.author = grant != nullptr ? grant->name : "root key";
  if (grant != nullptr) intent.grant = *grant;
}

std::string RootService::answer_write(const Envelope& envelope) {
  if (!accepts_writes_) {
    throw Refusal({}, "it takes no writes over NATS",
                  "write on the root with --db, or run 'qsreplay serve --accept-writes' there");
  }
  if (envelope.body.empty())
    return success_header().append(bytes_of(replays_.issue(monotonic_clock())));
  Request request = decode_request(envelope.body);
  if (View(*store_).head().is_signed) identify_writer(envelope, request.intent);
  return encode(execute(*store_, request));
}

}  // namespace edgeutils::qsreplay
