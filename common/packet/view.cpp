#include "common/packet/view.h"

#include <initializer_list>

namespace edgeutils::packet {
namespace {

constexpr std::uint16_t kEtherIpv4 = 0x0800;
constexpr std::uint16_t kEtherIpv6 = 0x86dd;
constexpr std::uint16_t kEtherBridged = 0x6558;
constexpr std::uint16_t kEtherMpls = 0x8847;
constexpr std::uint16_t kEtherMplsMulticast = 0x8848;
constexpr std::uint16_t kEtherPppoe = 0x8864;
constexpr std::uint16_t kEtherPpp = 0x880b;
constexpr std::uint16_t kEtherErspan2 = 0x88be;
constexpr std::uint16_t kEtherErspan3 = 0x22eb;
constexpr std::uint16_t kEtherUnknown = 0xffff;
constexpr std::uint16_t kLongestEthernetLength = 1500;
constexpr int kMaxLinkLayers = 16;
constexpr int kMaxTunnels = 4;

// What starts at an offset of the frame, named by its EtherType.
struct Layer {
  std::uint16_t type = kEtherUnknown;
  std::uint32_t offset = 0;
};

bool holds(Bytes bytes, std::uint32_t offset, std::uint32_t length) {
  return std::size_t{offset} + length <= bytes.size();
}

bool is_vlan(std::uint16_t type) { return type == 0x8100 || type == 0x88a8 || type == 0x9100; }

// The layer at `next`, whose EtherType is stored at `type_at`, before it.
Layer typed_at(Bytes bytes, std::uint32_t type_at, std::uint32_t next) {
  return holds(bytes, next, 0) ? Layer{load_be16(&bytes[type_at]), next} : Layer{};
}

Layer after_ethernet(Bytes bytes, std::uint32_t at) { return typed_at(bytes, at + 12, at + 14); }

Layer by_ip_version(Bytes bytes, std::uint32_t at) {
  if (!holds(bytes, at, 1)) return {};
  return {bytes[at] >> 4 == 6 ? kEtherIpv6 : kEtherIpv4, at};
}

Layer after_ppp(Bytes bytes, std::uint32_t at) {
  if (holds(bytes, at, 2) && load_be16(&bytes[at]) == 0xff03) at += 2;
  if (holds(bytes, at, 1) && bytes[at] == 0) ++at;  // Absent when the protocol is compressed.
  if (!holds(bytes, at, 1)) return {};
  if (bytes[at] == 0x21) return {kEtherIpv4, at + 1};
  return bytes[at] == 0x57 ? Layer{kEtherIpv6, at + 1} : Layer{};
}

// NFLOG attributes are in the byte order of the capturing host; a type's high byte is zero.
Layer after_nflog(Bytes bytes) {
  constexpr unsigned kPayloadAttribute = 9;
  for (std::uint32_t at = 4; holds(bytes, at, 4);) {
    const bool big_endian = bytes[at + 2] == 0;
    const unsigned length = big_endian ? load_be16(&bytes[at]) : bytes[at] | bytes[at + 1] << 8U;
    if (bytes[at + (big_endian ? 3 : 2)] == kPayloadAttribute) return by_ip_version(bytes, at + 4);
    if (length < 4) break;
    at += (length + 3) & ~3U;
  }
  return {};
}

Layer after_link_header(Bytes bytes, LinkType link) {
  switch (link) {
    case LinkType::ethernet: return after_ethernet(bytes, 0);
    case LinkType::linux_sll: return typed_at(bytes, 14, 16);
    case LinkType::linux_sll2: return typed_at(bytes, 0, 20);
    case LinkType::cisco_hdlc: return typed_at(bytes, 2, 4);
    case LinkType::null:
    case LinkType::loop: return by_ip_version(bytes, 4);
    case LinkType::raw:
    case LinkType::raw_bsd:
    case LinkType::raw_openbsd:
    case LinkType::ipv4:
    case LinkType::ipv6: return by_ip_version(bytes, 0);
    case LinkType::ppp:
    case LinkType::ppp_hdlc: return after_ppp(bytes, 0);
    case LinkType::nflog: return after_nflog(bytes);
  }
  return {};
}

Layer after_mpls_label(Bytes bytes, std::uint32_t at) {
  if (!holds(bytes, at, 5)) return {};
  const bool bottom = (bytes[at + 2] & 1) != 0;
  if (!bottom) return {kEtherMpls, at + 4};
  const bool pseudowire = bytes[at + 4] >> 4 == 0;
  return pseudowire ? after_ethernet(bytes, at + 8) : by_ip_version(bytes, at + 4);
}

Layer after_link_layer(Bytes bytes, Layer layer) {
  const std::uint32_t at = layer.offset;
  if (is_vlan(layer.type)) return typed_at(bytes, at + 2, at + 4);
  if (layer.type == kEtherMpls || layer.type == kEtherMplsMulticast) {
    return after_mpls_label(bytes, at);
  }
  if (layer.type == kEtherPppoe) return after_ppp(bytes, at + 6);
  const bool snap = layer.type <= kLongestEthernetLength && holds(bytes, at, 8) &&
                    load_be32(&bytes[at]) == 0xaaaa0300;
  return snap ? typed_at(bytes, at + 6, at + 8) : Layer{};
}

bool is_ip_layer(Layer layer) { return layer.type == kEtherIpv4 || layer.type == kEtherIpv6; }

Layer skip_link_layers(Bytes bytes, Layer layer) {
  for (int i = 0; i < kMaxLinkLayers && !is_ip_layer(layer) && layer.type != kEtherUnknown; ++i) {
    layer = after_link_layer(bytes, layer);
  }
  return layer;
}

[[gnu::always_inline]] inline void read_ipv4(View& view) {
  const std::uint8_t* ip = view.ip();
  if (ip[0] < 0x45 || ip[0] > 0x4f) return;
  const std::uint16_t fragment = load_be16(ip + 6);
  view.version = 4;
  view.protocol = ip[9];
  view.fragment_offset = fragment & 0x1fff;
  view.fragmented = (fragment & 0x3fff) != 0;
  view.transport_offset = view.ip_offset + (ip[0] & 0x0fU) * 4;
}

[[gnu::always_inline]] inline void read_ipv6(View& view) {
  constexpr std::uint8_t kFragmentHeader = 44;
  if (view.ip()[0] >> 4 != 6) return;
  view.version = 6;
  view.protocol = view.ip()[6];
  view.transport_offset = view.ip_offset + 40;
  for (int i = 0; i < kMaxExtensionHeaders && view.fragment_offset == 0; ++i) {
    const std::uint8_t kind = view.protocol;
    if (kind != 0 && kind != 43 && kind != kFragmentHeader && kind != 60) return;
    if (view.transport_offset + 8 > view.size) return;
    const std::uint8_t* header = view.header();
    view.protocol = header[0];
    view.transport_offset += kind == kFragmentHeader ? 8 : (header[1] + 1U) * 8;
    if (kind == kFragmentHeader) {
      view.fragment_offset = load_be16(header + 2) >> 3;
      view.fragmented = view.fragmented || (load_be16(header + 2) & 0xfff9) != 0;
    }
  }
}

[[gnu::always_inline]] inline Transport find_transport(const View& view) {
  if (!view.is_ip() || view.fragment_offset != 0) return Transport::none;
  const auto if_present = [&](std::uint32_t length, Transport transport) {
    return view.transport_offset + length <= view.size ? transport : Transport::none;
  };
  if (view.protocol == kProtocolUdp) return if_present(8, Transport::udp);
  if (view.protocol == kProtocolTcp) return if_present(20, Transport::tcp);
  if (view.protocol == kProtocolIcmp && view.version == 4) return if_present(4, Transport::icmp);
  if (view.protocol == kProtocolIcmpv6 && view.version == 6) {
    return if_present(4, Transport::icmpv6);
  }
  return Transport::none;
}

[[gnu::always_inline]] inline View read_ip(Bytes bytes, Layer layer, bool wrapped) {
  View view{.data = bytes.data(),
            .size = static_cast<std::uint32_t>(bytes.size()),
            .ip_offset = layer.offset,
            .wrapped = wrapped};
  if (layer.type == kEtherIpv4 && holds(bytes, layer.offset, 20)) {
    read_ipv4(view);
  } else if (layer.type == kEtherIpv6 && holds(bytes, layer.offset, 40)) {
    read_ipv6(view);
  }
  view.transport = find_transport(view);
  return view;
}

Layer inside_gre(Bytes bytes, std::uint32_t at) {
  if (!holds(bytes, at, 4)) return {};
  const std::uint16_t flags = load_be16(&bytes[at]);
  const std::uint16_t type = load_be16(&bytes[at + 2]);
  const bool sequenced = (flags & 0x1000) != 0;
  const bool acknowledged = (flags & 0x0087) == 0x0081;  // PPTP's version 1.
  at += 4;
  for (const bool word : {(flags & 0x8000) != 0, (flags & 0x2000) != 0, sequenced, acknowledged}) {
    if (word) at += 4;
  }
  switch (type) {
    case kEtherBridged: return after_ethernet(bytes, at);
    case kEtherPpp: return after_ppp(bytes, at);
    // Type I shares type II's number, but has neither a sequence number nor a header.
    case kEtherErspan2: return after_ethernet(bytes, sequenced ? at + 8 : at);
    case kEtherErspan3:
      if (!holds(bytes, at, 12)) return {};
      return after_ethernet(bytes, at + ((bytes[at + 11] & 1) != 0 ? 20 : 12));
    default: return {type, at};
  }
}

Layer inside_tunnel(Bytes bytes, const View& outer) {
  if (!outer.is_ip() || outer.fragment_offset != 0) return {};
  const std::uint32_t at = outer.transport_offset;
  if (outer.protocol == kProtocolGre) return inside_gre(bytes, at);
  if (outer.protocol == 4) return {kEtherIpv4, at};
  if (outer.protocol == 41) return {kEtherIpv6, at};
  const bool vxlan = outer.transport == Transport::udp && holds(bytes, at, 16) &&
                     (outer.destination_port() == 4789 || outer.destination_port() == 8472) &&
                     (bytes[at + 8] & 0x08) != 0;
  return vxlan ? after_ethernet(bytes, at + 16) : Layer{};
}

[[gnu::noinline]] View decode_deep(Bytes bytes, Layer layer, Unwrap unwrap) {
  View view = read_ip(bytes, skip_link_layers(bytes, layer), !is_ip_layer(layer));
  for (int i = 0; unwrap == Unwrap::tunnels && i < kMaxTunnels; ++i) {
    const View inner = read_ip(bytes, skip_link_layers(bytes, inside_tunnel(bytes, view)), true);
    if (!inner.is_ip()) break;
    view = inner;
  }
  return view;
}

}  // namespace

View decode(Bytes bytes, LinkType link, Unwrap unwrap) {
  Layer layer =
      link == LinkType::ethernet ? after_ethernet(bytes, 0) : after_link_header(bytes, link);
  for (int i = 0; !is_ip_layer(layer) && i < kMaxVlanTags && is_vlan(layer.type); ++i) {
    layer = typed_at(bytes, layer.offset + 2, layer.offset + 4);
  }
  if (unwrap == Unwrap::tunnels || (unwrap == Unwrap::link && !is_ip_layer(layer))) {
    return decode_deep(bytes, layer, unwrap);
  }
  return read_ip(bytes, layer, false);
}

bool is_supported(LinkType link) {
  switch (link) {
    case LinkType::null:
    case LinkType::ethernet:
    case LinkType::ppp:
    case LinkType::raw_bsd:
    case LinkType::raw_openbsd:
    case LinkType::ppp_hdlc:
    case LinkType::raw:
    case LinkType::cisco_hdlc:
    case LinkType::loop:
    case LinkType::linux_sll:
    case LinkType::ipv4:
    case LinkType::ipv6:
    case LinkType::nflog:
    case LinkType::linux_sll2: return true;
  }
  return false;
}

}  // namespace edgeutils::packet
