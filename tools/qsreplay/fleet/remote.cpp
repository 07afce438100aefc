#include "tools/qsreplay/fleet/remote.h"

#include "tools/qsreplay/fleet/envelope.h"
#include "tools/qsreplay/fleet/parts.h"

namespace edgeutils::qsreplay {
namespace {

// Signed, and so able to change something, only if it has a ticket.
std::string exchange_wrapped(const Connection& connection, const Credentials& credentials,
                             std::string_view topic, std::string_view body,
                             const std::optional<Ticket>& ticket = std::nullopt) {
  const SigningKey* key = ticket && credentials.key ? &*credentials.key : nullptr;
  const std::string request =
      wrap_request(connection.options().subject(topic), body, key, ticket.value_or(Ticket{}));
  return unwrap_reply(exchange_with_root(connection, topic, request, ticket.has_value()), request,
                      credentials.trusted);
}

}  // namespace

Reply ask_root(const Connection& connection, const Credentials& credentials,
               const Request& request) {
  if (!credentials.key && credentials.trusted.empty()) {
    return decode_reply(exchange_with_root(connection, "write", encode(request), true));
  }
  const std::string greeting = exchange_wrapped(connection, credentials, "write", "");
  const auto ticket = open_reply(greeting).fixed<Ticket>();
  return decode_reply(exchange_wrapped(connection, credentials, "write", encode(request), ticket));
}

void query_root(const Connection& connection, const Credentials& credentials, const Query& query,
                const RowVisitor& visit) {
  const std::string reply = exchange_wrapped(connection, credentials, "read", encode(query));
  for (Decoder in = open_reply(reply); !in.rest().empty();) visit(decode_row(in));
}

}  // namespace edgeutils::qsreplay
