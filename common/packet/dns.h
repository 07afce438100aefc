#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "common/packet/view.h"

// What a rule sees of DNS (RFC 1035). The XDP program follows these same rules.
namespace edgeutils::packet {

inline constexpr std::uint16_t kDnsPort = 53;
inline constexpr std::uint32_t kDnsHeaderSize = 12;
inline constexpr std::uint32_t kLongestDnsLabel = 63;
inline constexpr std::uint32_t kLongestDnsName = 255;       // As it is sent, with its final zero.
inline constexpr std::string_view kDnsRootName = "<Root>";  // As Wireshark shows it.

// The payload of a UDP packet from or to port 53, if it holds a whole DNS header; otherwise empty.
inline Bytes dns_message(const View& view) {
  if (view.transport != Transport::udp) return {};
  if (view.source_port() != kDnsPort && view.destination_port() != kDnsPort) return {};
  return view.payload().size() < kDnsHeaderSize ? Bytes{} : view.payload();
}

// The first question of a message.
struct DnsQuestion {
  Bytes name;  // As it is sent: each label after its length, and then a zero.
  Bytes rest;  // From the type to the end of the bytes; either may be cut short.
  std::uint32_t labels = 0;

  // "www.example.com", in the letter case that was sent. A dot inside a label becomes a zero byte,
  // so that no label can pose as two.
  [[nodiscard]] std::string text() const;
  // The length of text(), but 0 for the root.
  [[nodiscard]] std::uint32_t text_length() const {
    return labels == 0 ? 0 : static_cast<std::uint32_t>(name.size()) - 2;
  }
};

// Nothing if the message has no question, or if its name is cut, compressed or too long.
std::optional<DnsQuestion> dns_question(Bytes message);

}  // namespace edgeutils::packet
