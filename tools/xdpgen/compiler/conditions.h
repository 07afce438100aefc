// Turns a lowered expression into tests of what the frame parser left on the stack.
#pragma once

#include <map>
#include <utility>

#include "common/rules/condition.h"
#include "tools/xdpgen/compiler/frame.h"
#include "tools/xdpgen/compiler/range_table.h"

namespace edgeutils::xdpgen {

void want_field(rules::PacketField field, SlotSet& wanted);
void want_fields(const rules::Condition& condition, SlotSet& wanted);

class ConditionWriter {
 public:
  explicit ConditionWriter(Assembler& code) : code_(code) {}

  // Always ends with a jump to one of the labels. Uses r0 to r8.
  void write(const rules::Condition& condition, Label yes, Label no);

 private:
  struct PlacedTable {
    RangeTable table;
    std::size_t at;
  };

  void write_join(const rules::Condition& join, Label yes, Label no);
  void write_parity(const rules::Condition& parity, Label yes, Label no);
  void write_number(const rules::Condition& test, Label yes, Label no);
  void write_bytes(const rules::Condition& test, Label yes, Label no);
  void write_name_suffix(const rules::Condition& test, Label yes, Label no);
  void point_past(std::int64_t distance, Label too_short);
  void write_ranges(const rules::Condition& test, Label yes, Label no);
  void write_address(const rules::Condition& test, bool ipv6, Label yes, Label no);
  void write_comparisons(const std::vector<WordRange>& ranges, int words, Label yes, Label no);
  PlacedTable place_table(const std::vector<WordRange>& ranges, int words, int top_bits);

  Assembler& code_;
  int parity_depth_ = 0;
  // By set and family, so that many rules share one copy of a list.
  std::map<std::pair<const expr::ValueSet*, bool>, PlacedTable> address_tables_;
};

}  // namespace edgeutils::xdpgen
