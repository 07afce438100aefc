#include "common/http/client.h"

#include <algorithm>

namespace edgeutils::http {

std::string_view without_port(std::string_view host) {
  const std::size_t colon = host.rfind(':');
  if (colon == std::string_view::npos) return host;
  return host.find(':') == colon || host[colon - 1] == ']' ? host.substr(0, colon) : host;
}

std::optional<IpAddress> client_address(std::string_view text) {
  std::optional<IpAddress> address = to_address(text);
  if (!address) {
    text = without_port(text);
    if (text.starts_with('[') && text.ends_with(']')) text = text.substr(1, text.size() - 2);
    address = to_address(text);
  }
  return address ? std::optional(unmapped(*address)) : std::nullopt;
}

}  // namespace edgeutils::http
