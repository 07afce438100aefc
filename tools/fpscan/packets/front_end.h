#pragma once

#include <bitset>

#include "tools/fpscan/packets/fields.h"

namespace edgeutils::fpscan::packets {

// What makes a block less worth its risk, for one victim.
struct Caution {
  // The kinds whose senders the host can put to the test, so that a challenge will stop them.
  std::bitset<kKindCount> provable;
  bool unattended = false;  // No one reads the rule before it is loaded.
  bool has_seen_calm = true;
};

// What the engine must know of packets, and above all what users' packets are like.
class PacketFrontEnd final : public FrontEnd {
 public:
  PacketFrontEnd(const Parameters& given, rules::Target target, int ip_version,
                 const Caution& caution);

  [[nodiscard]] std::span<const Field> fields() const override { return fields_; }
  [[nodiscard]] Value value(const Observation& row, std::size_t field) const override {
    return read_field(mined_[field], sample_of(row));
  }
  [[nodiscard]] double usual_share(std::uint8_t kind, const Pattern& pattern) const override;
  [[nodiscard]] Pattern service_of(std::uint8_t kind, const Pattern& description) const override;
  [[nodiscard]] bool is_needed(std::uint8_t kind) const override;
  [[nodiscard]] bool compares(std::uint8_t kind, std::uint8_t other) const override;
  [[nodiscard]] double chance(std::uint8_t kind, const Pattern& service, const Pattern& pattern,
                              ClientsSeen seen) const override;

  [[nodiscard]] bool can_test(std::uint8_t kind) const { return caution_.provable[kind]; }

 private:
  const std::vector<MinedField>& mined_ = mined_fields();
  std::vector<Field> fields_;
  int ip_version_;
  Caution caution_;
};

}  // namespace edgeutils::fpscan::packets
