#include "tools/qsreplay/fleet/fetch.h"

#include "common/base/text.h"
#include "tools/qsreplay/write/request.h"

namespace edgeutils::qsreplay {
namespace {

// The asker may be a little behind, so a value that has just been replaced is taken from the log.
std::optional<std::string_view> value_written_at(const View& view, const ValueRef& ref) {
  const auto entry = view.find(Table::data, ref.key);
  if (entry && entry->sequence == ref.sequence) return entry->value;
  std::optional<std::string_view> value;
  if (ref.sequence > view.head().base.sequence && ref.sequence <= view.head().last.sequence) {
    view.block_at(ref.sequence).for_each([&](const Change& change) {
      if (change.sequence == ref.sequence) value = change.value;
    });
  }
  return value;
}

}  // namespace

std::optional<Fetched> fetch_value(const Connection& connection, const std::string& subject,
                                   const ValueRef& ref, Duration timeout) {
  Fetched fetched;
  for (bool more = true; more;) {
    const auto offset = static_cast<std::uint32_t>(fetched.value.size());
    const Message answer =
        connection.request(subject, encode(ref).append(bytes_of(offset)), timeout);
    if (!answer) return std::nullopt;
    Decoder in = open_reply(payload_of(answer));
    fetched.source = in.choice(ValueSource::full_replica);
    fetched.value += in.rest();
    more = !in.rest().empty() && fetched.value.size() < ref.size;
  }
  if (!ref.matches(fetched.value))
    throw Error({}, "the value that came does not match its digest", "");
  return fetched;
}

FetchRequest decode_fetch(std::string_view bytes) {
  Decoder in(bytes, "a request for a value");
  return {decode_value_ref(in), in.fixed<std::uint32_t>()};
}

std::string fetch_reply(const Connection& connection, const FetchRequest& request,
                        std::string_view value, ValueSource source) {
  value.remove_prefix(std::min<std::size_t>(request.offset, value.size()));
  return success_header()
      .append(bytes_of(source))
      .append(value.substr(0, connection.largest_payload()));
}

ValueServer::ValueServer(const Connection& connection, Store& store)
    : Responder(connection, connection.options().fetch_subject(), "full",
                [&connection, &store](std::string_view bytes) {
                  const FetchRequest request = decode_fetch(bytes);
                  const View view(store);
                  const auto value = value_written_at(view, request.ref);
                  if (!value)
                    throw Error({}, "the copy that answered does not have that value", "");
                  return fetch_reply(connection, request, *value, ValueSource::full_replica);
                }) {}

}  // namespace edgeutils::qsreplay
