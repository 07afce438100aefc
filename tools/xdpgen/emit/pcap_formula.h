#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace edgeutils::xdpgen::emit {

// A filter in tcpdump's syntax under construction. Joining folds constants and drops repeats.
// Copies share their parts, so a filter that is too long is refused before its text exists.
class PcapFormula {
 public:
  PcapFormula(const char* primitive) : PcapFormula(std::string(primitive)) {}
  PcapFormula(std::string primitive) : PcapFormula(std::move(primitive), false) {}

  // With no parts, these are true and false.
  static PcapFormula all(const std::vector<PcapFormula>& parts) { return joined(Kind::all, parts); }
  static PcapFormula any(std::vector<PcapFormula> parts);
  // A primitive that may read past the end of a capture's snap length. That makes libpcap reject
  // the packet outright, so any() tries such parts last.
  static PcapFormula deep(std::string primitive) { return {std::move(primitive), true}; }
  [[nodiscard]] PcapFormula operator!() const;

  // Throws Inexpressible for a text of this size, as joining does.
  static void check_size(std::size_t size);

  bool operator==(const PcapFormula& other) const;
  [[nodiscard]] bool is_false() const { return node_->kind == Kind::any && node_->parts.empty(); }
  [[nodiscard]] bool is_true() const { return node_->kind == Kind::all && node_->parts.empty(); }
  // Whether it holds only if one of its primitives does.
  [[nodiscard]] bool is_positive() const;
  [[nodiscard]] std::size_t size() const { return node_->size; }
  [[nodiscard]] std::string text() const;

 private:
  enum class Kind : std::uint8_t { primitive, all, any, negation };
  struct Node {
    Kind kind;
    std::vector<PcapFormula> parts;
    std::string primitive;
    std::size_t size = 0;
    std::size_t hash = 0;
    bool deep = false;
  };

  PcapFormula(std::string primitive, bool deep);
  PcapFormula(Kind kind, std::vector<PcapFormula> parts);
  static PcapFormula joined(Kind kind, const std::vector<PcapFormula>& parts);
  // To libpcap, `and` binds no tighter than `or`.
  [[nodiscard]] bool needs_brackets() const {
    return node_->kind == Kind::all || node_->kind == Kind::any;
  }

  std::shared_ptr<const Node> node_;
};

}  // namespace edgeutils::xdpgen::emit
