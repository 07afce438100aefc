#include "tools/qsreplay/write/request.h"

#include <algorithm>
#include <array>

namespace edgeutils::qsreplay {
namespace {

constexpr std::uint8_t kRequestFormat = 1;
constexpr std::array kSentGuards{kProtectedGuard, kRolloutGuard, kFailedValueGuard};
// Format 2 adds these at the end. It is sent only where a root must not overlook what is new.
constexpr std::uint8_t kNewerRequestFormat = 2;
constexpr std::array kDirectoryGuards{kEmptyGuard, kPruneGuard};

bool needs_newer_format(const Request& request) {
  return request.kind > Request::Kind::fail ||
         std::ranges::any_of(request.rollout.plan.stages, is_share);
}

}  // namespace

std::string encode(const Request& request) {
  Encoder out;
  const bool is_newer = needs_newer_format(request);
  out.fixed(is_newer ? kNewerRequestFormat : kRequestFormat)
      .fixed(request.kind)
      .string(request.key)
      .string(request.value);
  out.string(request.intent.author).string(request.intent.message);
  for (const char* guard : kSentGuards) out.fixed(request.intent.guards.lifted(guard));
  out.fixed(request.if_sequence.has_value()).fixed(request.if_sequence.value_or(0));
  out.fixed(request.only_if_changed).fixed(request.to.is_time).fixed(request.to.number);
  out.string(encode(request.rollout));
  if (!is_newer) return out.take();
  for (const char* guard : kDirectoryGuards) out.fixed(request.intent.guards.lifted(guard));
  return out.fixed(request.prune).take();
}

Request decode_request(std::string_view bytes) {
  Decoder in(bytes, "a request");
  const auto format = in.fixed<std::uint8_t>();
  in.require(format == kRequestFormat || format == kNewerRequestFormat);
  Request request;
  request.kind = in.choice(Request::Kind::stage_directory);
  request.key = in.string();
  request.value = in.string();
  request.intent.author = in.string();
  request.intent.message = in.string();
  for (const char* guard : kSentGuards) {
    if (in.flag()) request.intent.guards.lift(guard);
  }
  const bool conditional = in.flag();
  if (const auto sequence = in.fixed<Sequence>(); conditional) request.if_sequence = sequence;
  request.only_if_changed = in.flag();
  request.to = {in.flag(), in.fixed<std::int64_t>()};
  request.rollout = decode_rollout(request.key, in.string());
  if (format == kRequestFormat) return request;
  for (const char* guard : kDirectoryGuards) {
    if (in.flag()) request.intent.guards.lift(guard);
  }
  request.prune = in.flag();
  return request;
}

std::string success_header() { return Encoder().fixed(kRequestFormat).fixed(Exit::ok).take(); }

std::string encode(const Reply& reply) {
  Encoder out;
  out.fixed(reply.sequence).fixed(reply.changes).fixed(reply.id).strings(reply.warnings);
  out.fixed(static_cast<std::uint32_t>(reply.rollouts.size()));
  for (const RolloutState& state : reply.rollouts) out.string(state.key).string(encode(state));
  return success_header() + out.string(reply.summary).fixed(reply.is_signed).take();
}

std::string encode(const Error& error) {
  Encoder out;
  out.fixed(kRequestFormat).fixed(error.status());
  return out.string(error.cause()).string(error.hint()).take();
}

Decoder open_reply(std::string_view bytes) {
  Decoder in(bytes, "the root's reply");
  in.require(in.fixed<std::uint8_t>() == kRequestFormat);
  if (const Exit status = in.choice(Exit::failure); status != Exit::ok) {
    const std::string cause(in.string());
    const std::string hint(in.string());
    if (status == Exit::finding) throw Refusal("the root", cause, hint);
    throw Error("the root", cause, hint);
  }
  return in;
}

Reply decode_reply(std::string_view bytes) {
  Decoder in = open_reply(bytes);
  Reply reply{in.fixed<Sequence>(), in.fixed<std::uint64_t>(), in.fixed<Hash>(), in.strings()};
  for (auto left = in.fixed<std::uint32_t>(); left > 0; --left) {
    const std::string_view key = in.string();
    reply.rollouts.push_back(decode_rollout(key, in.string()));
  }
  reply.summary = in.string();
  reply.is_signed = !in.rest().empty() && in.flag();
  return reply;
}

}  // namespace edgeutils::qsreplay
