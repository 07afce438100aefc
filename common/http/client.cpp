#include "common/http/client.h"

#include <algorithm>
#include <vector>

#include "common/base/text.h"

namespace edgeutils::http {
namespace {

Client client_of_hop(std::string_view text) {
  if (const std::optional<IpAddress> address = to_address(text)) return {text, unmapped(*address)};
  std::string_view bare = without_port(text);
  if (bare.starts_with('[') && bare.ends_with(']')) bare = bare.substr(1, bare.size() - 2);
  const std::optional<IpAddress> address = to_address(bare);
  return address ? Client{bare, unmapped(*address)} : Client{text, std::nullopt};
}

Client take_last_hop(std::string_view& list) {
  const std::size_t comma = list.rfind(',');
  const std::string_view hop = list.substr(comma + 1);
  list = list.substr(0, comma == std::string_view::npos ? 0 : comma);
  return client_of_hop(trim(hop));
}

bool is_within(const Client& hop, std::span<const Prefix> prefixes) {
  if (!hop.address) return hop.text == "unix:";  // How nginx logs a peer on the same host.
  return std::ranges::any_of(prefixes,
                             [&](const Prefix& each) { return each.contains(*hop.address); });
}

std::span<const Prefix> private_networks() {
  static const std::vector<Prefix> networks = [] {
    std::vector<Prefix> all;
    for (const char* text : {"10.0.0.0/8", "100.64.0.0/10", "127.0.0.0/8", "169.254.0.0/16",
                             "172.16.0.0/12", "192.168.0.0/16", "::1", "fc00::/7", "fe80::/10"}) {
      all.push_back(to_prefix(text).value_or(Prefix()));
    }
    return all;
  }();
  return networks;
}

// Takes hops off the right of `list`, up to and with the first that is not trusted.
Client take_untrusted_hop(std::string_view& list, std::span<const Prefix> trusted) {
  Client hop = take_last_hop(list);
  while (!list.empty() && is_within(hop, trusted)) hop = take_last_hop(list);
  hop.proxied = true;
  return hop;
}

Client client_of_list(std::string_view list, std::span<const Prefix> trusted) {
  if (!trusted.empty()) return take_untrusted_hop(list, trusted);
  std::string_view rest = list;
  const Client client = take_untrusted_hop(rest, private_networks());
  while (!rest.empty()) {
    const Client hop = take_last_hop(rest);
    if (hop.address && hop.address != client.address && !is_within(hop, private_networks())) {
      return {list, std::nullopt, true};
    }
  }
  return client;
}

}  // namespace

std::string_view without_port(std::string_view host) {
  const std::size_t colon = host.rfind(':');
  if (colon == std::string_view::npos) return host;
  return host.find(':') == colon || host[colon - 1] == ']' ? host.substr(0, colon) : host;
}

std::optional<IpAddress> client_address(std::string_view text) {
  return client_of_hop(text).address;
}

Client choose_client(std::string_view logged, std::optional<std::string_view> forwarded_for,
                     std::span<const Prefix> trusted) {
  Client peer = client_of_hop(logged);
  if (!peer.address && logged.find(',') != std::string_view::npos) {
    return client_of_list(logged, trusted);
  }
  if (trusted.empty() || !is_within(peer, trusted)) return peer;
  if (!forwarded_for) return {logged, std::nullopt, true};
  if (!forwarded_for->empty()) return client_of_list(*forwarded_for, trusted);
  peer.proxied = true;  // The proxy's own request, such as a health check.
  return peer;
}

}  // namespace edgeutils::http
