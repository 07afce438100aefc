#include "tools/bucketctl/table/flow.h"

#include <arpa/inet.h>
#include <fmt/core.h>
#include <xxhash.h>

#include <bit>
#include <cstring>

#include "common/base/text.h"

namespace edgeutils::bucketctl {

static_assert(std::endian::native == std::endian::little, "hash.h reads words in host order");

std::optional<Endpoint> to_endpoint(std::string_view text) {
  const std::size_t colon = text.rfind(':');
  if (colon == std::string_view::npos) return std::nullopt;
  const auto port = to_unsigned(text.substr(colon + 1));
  std::string_view host = text.substr(0, colon);
  const bool bracketed = host.starts_with('[');
  if (bracketed && host.find(']') == std::string_view::npos) return std::nullopt;
  if (bracketed) host.remove_prefix(1);
  const auto address = to_address(host.substr(0, host.find_first_of(bracketed ? "%]" : "%")));
  if (!port || *port > UINT16_MAX || !address || address->is_v6 != bracketed) return std::nullopt;
  return Endpoint{unmapped(*address), static_cast<std::uint16_t>(*port)};
}

Endpoint parse_vip(std::string_view text, const Location& where) {
  const bool bracketed = text.starts_with('[') && text.ends_with(']');
  if (const auto address = to_address(bracketed ? text.substr(1, text.size() - 2) : text)) {
    return {unmapped(*address), 0};
  }
  if (const auto endpoint = to_endpoint(text); endpoint && endpoint->port != 0) return *endpoint;
  throw Error(where, fmt::format("{} is not a VIP", quote(text)),
              "write 203.0.113.1, 203.0.113.1:443, 2001:db8::1 or [2001:db8::1]:443");
}

std::string to_string(const Endpoint& endpoint) {
  const std::string address = to_string(endpoint.address);
  return fmt::format("{}:{}", endpoint.address.is_v6 ? "[" + address + "]" : address,
                     endpoint.port);
}

std::string describe_vip(const Endpoint& vip) {
  return vip.port == 0 ? to_string(vip.address) : to_string(vip);
}

bool covers(const Endpoint& vip, const Endpoint& destination) {
  return vip.address == destination.address && (vip.port == 0 || vip.port == destination.port);
}

HashKey expand_key(const Table& table) {
  std::uint64_t seed = 0;
  const auto next = [&] { return XXH64(table.key.data(), sizeof(table.key), seed++); };
  HashKey key{next(), {}};
  for (__u64& multiplier : key.multipliers) multiplier = next();
  return key;
}

std::uint32_t bucket_of(const Table& table, const Flow& flow) {
  const std::size_t width = flow.vip.address.is_v6 ? 4 : 1;
  const std::array<std::uint16_t, 2> ports{htons(flow.client.port), htons(flow.vip.port)};
  std::array<__u32, kMaxTupleWords> words{};
  std::memcpy(words.data(), flow.client.address.bytes.data(), width * 4);
  std::memcpy(&words.at(width), flow.vip.address.bytes.data(), width * 4);
  std::memcpy(&words.at(width * 2), ports.data(), 4);
  const HashKey key = expand_key(table);
  const __u64 hash = flow_hash(&key, words.data(), static_cast<int>(width * 2 + 1));
  return static_cast<std::uint32_t>(bucket_of_hash(hash, static_cast<__u32>(table.buckets.size())));
}

}  // namespace edgeutils::bucketctl
