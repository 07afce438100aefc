#include "tools/fpscan/packets/sample.h"

#include <algorithm>

#include "common/sketch/hash.h"

namespace edgeutils::fpscan::packets {
namespace {

using rules::PacketField;

std::uint64_t hash_address(packet::Bytes address) {
  using packet::load_native;
  if (address.size() == 4) return hash_word(load_native<std::uint32_t>(address.data()));
  return hash_word(hash_word(load_native<std::uint64_t>(address.data())) ^
                   load_native<std::uint64_t>(address.data() + 8));
}

void store_be16(std::uint8_t* at, std::uint32_t value) {
  at[0] = value >> 8;
  at[1] = value;
}

// A record has the flags of all its packets together. With these, the packets were all alike.
bool are_flags_of_one_packet(std::uint8_t flags) {
  const int rest = flags & ~packet::kTcpAck;
  return rest == packet::kTcpSyn || rest == packet::kTcpRst || flags == packet::kTcpAck;
}

std::uint64_t fields_of(const Record& record, std::uint64_t length, bool fragmented) {
  std::uint64_t fields = 0;
  const auto add_if = [&](bool known, auto... each) {
    if (known) fields |= ((std::uint64_t{1} << static_cast<int>(each)) | ...);
  };
  add_if(true, PacketField::ip_src, PacketField::ip_dst, PacketField::ip_proto);
  add_if(length > kPaddedLength && length * record.packets == record.bytes, PacketField::ip_len);
  add_if(record.ttl.has_value(), PacketField::ip_ttl);
  add_if(record.fragmented || fragmented, PacketField::ip_fragmented);
  add_if(record.source_port.has_value(), PacketField::tcp_srcport, PacketField::udp_srcport);
  add_if(record.destination_port.has_value(), PacketField::tcp_dstport, PacketField::udp_dstport);
  const std::uint8_t flags = record.tcp_flags.value_or(0);
  add_if(flags != 0 && (record.packets == 1 || are_flags_of_one_packet(flags)),
         PacketField::tcp_flags);
  add_if(record.icmp_type.has_value(), PacketField::icmp_type, PacketField::icmpv6_type);
  add_if(record.icmp_code.has_value(), PacketField::icmp_code, PacketField::icmpv6_code);
  return fields;
}

}  // namespace

void Sample::copy(const packet::View& view) {
  packet::Bytes ip = view.ip_bytes();
  layout = view;
  layout.data = nullptr;
  layout.ip_offset = 0;
  layout.transport_offset -= view.ip_offset;
  const std::size_t header = view.transport == packet::Transport::tcp    ? 20
                             : view.transport == packet::Transport::udp  ? 8
                             : view.transport == packet::Transport::none ? 0
                                                                         : 4;
  const std::size_t headers = layout.transport_offset + header;
  if (view.ip_length() >= headers)
    ip = ip.first(std::min<std::size_t>(ip.size(), view.ip_length()));
  layout.size = std::min(ip.size(), kKeptBytes);
  std::copy_n(ip.begin(), layout.size, bytes.begin());
  if (headers > layout.size) layout.transport = packet::Transport::none;
  const std::size_t options = is_tcp() ? std::max(view.tcp_header_length(), 20U) - 20 : 0;
  payload_offset = std::min<std::size_t>(headers + options, layout.size);
  source = view.source_address();
  sender = hash_address(view.source());
  receiver = hash_address(view.destination());
}

bool Sample::copy(const Record& record) {
  if (!record.source || !record.destination || !record.protocol || record.packets == 0 ||
      record.source->is_v6 != record.destination->is_v6) {
    return false;
  }
  const bool v6 = record.source->is_v6;
  const std::size_t ip_size = v6 ? 40 : 20;
  const std::uint64_t length =
      std::clamp<std::uint64_t>(record.bytes / record.packets, ip_size, 65535);
  std::array<std::uint8_t, 60> made{};
  made[0] = v6 ? 0x60 : 0x45;
  store_be16(&made[v6 ? 4 : 2], v6 ? length - ip_size : length);
  made[v6 ? 6 : 9] = *record.protocol;
  made[v6 ? 7 : 8] = record.ttl.value_or(0);
  std::copy_n(record.source->bytes.begin(), v6 ? 16 : 4, &made[v6 ? 8 : 12]);
  std::copy_n(record.destination->bytes.begin(), v6 ? 16 : 4, &made[v6 ? 24 : 16]);

  packet::View view =
      packet::decode(packet::Bytes(made).first(ip_size + 20), packet::LinkType::raw);
  std::uint8_t* header = &made[ip_size];
  if (view.has_ports()) {
    store_be16(header, record.source_port.value_or(0));
    store_be16(header + 2, record.destination_port.value_or(0));
    header[12] = 0x50;
    header[13] = record.tcp_flags.value_or(0);
  } else {
    header[0] = record.icmp_type.value_or(0);
    header[1] = record.icmp_code.value_or(0);
  }
  const bool later_fragment =
      view.has_ports() && record.source_port == 0 && record.destination_port == 0;
  if (later_fragment) view.transport = packet::Transport::none;
  view.fragmented = record.fragmented.value_or(later_fragment);
  copy(view);
  layout.size = payload_offset;
  fields = fields_of(record, length, later_fragment);
  size = length;
  return true;
}

bool Sample::is_path_mtu_message() const {
  const packet::View icmp = view();
  return (icmp.transport == packet::Transport::icmp && icmp.icmp_type() == 3 &&
          icmp.icmp_code() == 4) ||
         (icmp.transport == packet::Transport::icmpv6 && icmp.icmp_type() == 2);
}

}  // namespace edgeutils::fpscan::packets
