// Runs rules in the kernel and in the reference evaluator, side by side.
#pragma once

#include <fmt/core.h>
#include <unistd.h>

#include <string>
#include <vector>

#include "common/base/json_writer.h"
#include "common/rules/packet_subject.h"
#include "common/rules/read.h"
#include "tests/support/packets/builder.h"
#include "tests/support/rulegen/from_json.h"
#include "tests/support/testing/testing.h"
#include "tools/xdpgen/compiler/test_bed.h"
#include "tools/xdpgen/state/counters.h"

namespace edgeutils::xdpgen {

inline bool can_load_programs() {
  if (geteuid() != 0) testing::skip("needs root, to load XDP programs");
  return geteuid() == 0;
}

inline std::string rule_json(std::string_view action, std::string_view match,
                             std::string_view key = "expression") {
  return JsonWriter()
      .begin_object()
      .member("action", action)
      .member(key, match)
      .end_object()
      .text();
}

inline rules::Ruleset ruleset_of(const std::vector<std::string>& rule_texts,
                                 const expr::Lists& lists = {}, std::string_view name = "test") {
  std::string all;
  for (const std::string& text : rule_texts) all += (all.empty() ? "" : ",") + text;
  return testing::ruleset_from_json(fmt::format(R"({{"name":"{}","rules":[{}]}})", name, all),
                                    "test", lists);
}

inline packet::Frame frame_of(const testing::ByteVector& bytes, Duration time = {}) {
  return {bytes, time.count(), static_cast<std::uint32_t>(bytes.size())};
}

inline TestBed bed_of(const std::vector<rules::Ruleset>& rulesets) {
  ListStore lists;
  State state;
  for (const rules::Ruleset& ruleset : rulesets) state.put(to_loaded(ruleset, lists));
  return {std::move(state), lists};
}

// Adds the packet to each rule that the reference says acts on it. True if it is dropped.
inline bool reference_drops(const std::vector<rules::Ruleset>& rulesets,
                            rules::PacketSubject& packet,
                            std::map<const rules::Rule*, std::uint64_t>& hits) {
  for (const rules::Ruleset& ruleset : rulesets) {
    for (const rules::Rule& rule : ruleset.rules) {
      if (!packet.matches(rule.match)) continue;
      ++hits[&rule];
      if (rule.action == rules::Action::block) return true;
      if (rule.action == rules::Action::skip) break;
    }
  }
  return false;
}

// Requires equal verdicts and equal counts. `rulesets` are in order of name. Gives the hits.
inline std::uint64_t check_agreement(const std::vector<rules::Ruleset>& rulesets,
                                     const std::vector<testing::ByteVector>& frames) {
  TestBed bed = bed_of(rulesets);
  rules::PacketSubject packet;
  std::map<const rules::Rule*, std::uint64_t> hits;
  std::size_t wrong_verdicts = 0;
  for (const testing::ByteVector& bytes : frames) {
    packet.reset(frame_of(bytes));
    if (bed.drops(frame_of(bytes)) != reference_drops(rulesets, packet, hits)) ++wrong_verdicts;
  }
  CHECK(wrong_verdicts == 0);
  CounterReading reading(bed.counters());
  std::uint64_t total = 0;
  for (std::size_t set = 0; set < rulesets.size(); ++set) {
    for (std::size_t i = 0; i < rulesets[set].rules.size(); ++i) {
      const rules::Rule& rule = rulesets[set].rules[i];
      CAPTURE(rule.match.text);
      REQUIRE(reading.of(bed.state().rulesets[set].rules[i].acted).packets == hits[&rule]);
      total += hits[&rule];
    }
  }
  return total;
}

}  // namespace edgeutils::xdpgen
