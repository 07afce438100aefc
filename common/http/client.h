#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "common/base/address.h"

namespace edgeutils::http {

std::string_view without_port(std::string_view host);

// The address that a client's packets carry, from a log's spelling of it: a port and brackets go,
// and ::ffff:192.0.2.1, as a dual-stack socket reports IPv4, is 192.0.2.1.
std::optional<IpAddress> client_address(std::string_view text);

struct Client {
  std::string_view text;  // Without a port, if it is an address.
  std::optional<IpAddress> address;
  bool proxied = false;  // The client is a proxy, or was named by one.
};

// The client of a request. `logged` is the peer's address, or a list as in X-Forwarded-For that the
// log has in its place. `forwarded_for` is that header, if the log records it.
//
// Anyone can write the left of such a list, so it is read from the right, up to the first hop that
// is not `trusted`. With nothing trusted, the peer is the client; of a list, the one public address
// is, and a list with several has no address, since any of them could be a proxy or a forgery.
Client choose_client(std::string_view logged, std::optional<std::string_view> forwarded_for,
                     std::span<const Prefix> trusted);

}  // namespace edgeutils::http
