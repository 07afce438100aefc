#include "tools/qsreplay/fleet/parts.h"

#include <algorithm>

#include "common/time/timestamp.h"
#include "tools/qsreplay/write/request.h"

namespace edgeutils::qsreplay {
namespace {

constexpr std::size_t kPartHeaderSize = sizeof(Hash) + 2 * sizeof(std::uint64_t);
constexpr std::size_t kLargestRequest = kMaxValueSize + (std::size_t{1} << 20U);
constexpr std::size_t kMostUnfinished = 16;
constexpr Duration kAnswerWait = std::chrono::seconds(30);
constexpr Duration kWaitForRoot = std::chrono::seconds(3);
// A reply that starts with this gives only the size of the real one, which the asker then pulls.
constexpr char kLongReply = 'L';

// A `size` of 0 asks for the reply from `offset` on.
std::string part_header(const Hash& id, std::uint64_t offset, std::uint64_t size) {
  return Encoder().fixed(id).fixed(offset).fixed(size).take();
}

std::string send_part(const Connection& connection, std::string_view topic, const std::string& part,
                      bool may_change) {
  for (const Duration start = monotonic_clock();; nats_Sleep(100)) {
    try {
      const Message answer =
          connection.request(connection.options().subject(topic), part, kAnswerWait);
      if (answer) return std::string(payload_of(answer));
    } catch (const Denied&) {
      throw;
    } catch (const Unavailable& error) {
      throw Unavailable(connection.name(), "the root did not answer: " + error.cause(),
                        may_change ? "the change may or may not have been made; see 'qsreplay log'"
                                   : "nothing was changed; try again");
    }
    if (monotonic_clock() - start > kWaitForRoot) {
      throw Unavailable(connection.name(), "no root is listening",
                        std::string("nothing was changed; run 'qsreplay serve") +
                            (topic == "write" ? " --accept-writes" : "") +
                            "' on the root, with the same --fleet-name");
    }
  }
}

}  // namespace

std::string exchange_with_root(const Connection& connection, std::string_view topic,
                               std::string_view request, bool changes_something) {
  const Hash id = random_id();
  const std::size_t step = connection.largest_payload() - kPartHeaderSize;
  std::string reply;
  for (std::uint64_t offset = 0; offset < request.size() && reply.empty(); offset += step) {
    reply = send_part(connection, topic,
                      part_header(id, offset, request.size()).append(request.substr(offset, step)),
                      changes_something && offset + step >= request.size());
  }
  if (!reply.starts_with(kLongReply)) return reply;
  Decoder in(std::string_view(reply).substr(1), "the root's reply");
  const auto size = in.fixed<std::uint64_t>();
  in.require(size <= kLargestReply + kLargestRequest);
  for (reply.clear(); reply.size() < size;) {
    const std::string part =
        send_part(connection, topic, part_header(id, reply.size(), 0), changes_something);
    const std::string_view bytes = open_reply(part).rest();
    in.require(!bytes.empty());
    reply += bytes;
  }
  return reply;
}

void PartAssembler::keep(const Hash& id, std::string bytes) {
  if (unfinished_.size() >= kMostUnfinished) {
    throw Error({}, "too many large requests at once", "try again");
  }
  unfinished_[id] = {std::move(bytes), monotonic_clock()};
}

// The answer is empty while more parts of the request are to come.
std::string PartAssembler::operator()(std::string_view part) {
  std::erase_if(unfinished_, [](const auto& each) {
    return monotonic_clock() - each.second.touched > kAnswerWait;
  });
  Decoder in(part, "a request");
  const auto id = in.fixed<Hash>();
  const auto offset = in.fixed<std::uint64_t>();
  const auto size = in.fixed<std::uint64_t>();
  auto earlier = unfinished_.extract(id);
  std::string bytes = earlier ? std::move(earlier.mapped().bytes) : std::string();
  if (size == 0 ? offset >= bytes.size() : offset != bytes.size()) {
    throw Error({}, "it lost the start of the request", "try again");
  }
  const std::size_t step = connection_->largest_payload();
  if (size == 0) {
    std::string piece = success_header().append(bytes, offset, step);
    if (offset + step < bytes.size()) keep(id, std::move(bytes));
    return piece;
  }
  in.require(size <= kLargestRequest && offset + in.rest().size() <= size);
  bytes += in.rest();
  if (bytes.size() < size) {
    keep(id, std::move(bytes));
    return {};
  }
  std::string reply = answer_(bytes);
  if (reply.size() <= step) return reply;
  const std::uint64_t reply_size = reply.size();
  keep(id, std::move(reply));
  return Encoder().fixed(kLongReply).fixed(reply_size).take();
}

}  // namespace edgeutils::qsreplay
