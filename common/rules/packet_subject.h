#pragma once

#include <optional>
#include <vector>

#include "common/expr/value.h"
#include "common/packet/frame.h"
#include "common/packet/view.h"
#include "common/rules/fields.h"
#include "common/rules/ruleset.h"

namespace edgeutils::rules {

// The reference meaning of packet rules. Keep one, and reset() it for each packet.
class PacketSubject final : public expr::Subject {
 public:
  PacketSubject() : Subject(scheme()) {}

  // The frame's bytes must stay valid until the next reset.
  void reset(const packet::Frame& frame, packet::Unwrap unwrap = packet::Unwrap::vlan);
  void reset(const packet::Frame& frame, const packet::View& decoded);

  // Not IP, or IPv6 neighbour discovery: no rule applies to such a frame.
  [[nodiscard]] bool always_passes() const {
    return !view_.is_ip() || view_.is_neighbour_discovery();
  }
  // False if always_passes().
  bool matches(const Match& match);
  [[nodiscard]] const packet::View& view() const { return view_; }

 private:
  expr::Value fetch(const expr::Field& field) override;

  packet::Frame frame_;
  packet::View view_;
  std::vector<std::uint8_t> ethernet_;
};

// An integer or a flag; nothing if the packet lacks it.
std::optional<std::uint32_t> packet_number(const packet::View& view, PacketField field);

}  // namespace edgeutils::rules
