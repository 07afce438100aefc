#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/units.h"
#include "tools/qsreplay/store/store.h"

namespace edgeutils::qsreplay {

inline constexpr std::string_view kEveryCohort = "all";

// A stage is a cohort's name, or a share of the fleet such as "10%".
[[nodiscard]] inline bool is_share(std::string_view stage) { return stage.ends_with('%'); }

struct Plan {
  std::vector<std::string> stages;
  std::string health;
  std::string ready;
  Duration soak{};
  Duration interval{};
  Duration timeout{};
  std::uint32_t tolerate = 0;  // How many hosts may fail.
};

// A record of the rollouts table. The value itself is in the staged table, under the same key.
// The rollout of a directory has a record for each key that it changes.
struct RolloutState {
  std::string key;
  std::uint32_t reached = 0;  // How many of the stages read the staged value.
  Plan plan;
  Hash digest{};            // Of the staged value.
  Hash conductor{};         // Whoever resumes changes it, which shuts out the one before.
  std::string directory{};  // The prefix that is being rolled out; empty for a single key.
  // The key is to be deleted. Its old value is staged, for readers that do not know this flag.
  bool deletes = false;
  std::vector<std::string> hosts{};  // The replicas that the shares have reached.
  Signature approval{};              // By the writer who gave the plan's commands.

  [[nodiscard]] bool shows_to(std::string_view cohort, std::string_view host) const;
};

[[nodiscard]] std::string encode(const RolloutState& state);  // Without the key.
[[nodiscard]] RolloutState decode_rollout(std::string_view key, std::string_view bytes);

[[nodiscard]] std::optional<RolloutState> find_rollout(const View& view, std::string_view key);
[[nodiscard]] std::vector<RolloutState> rollout_records(const View& view, std::string_view prefix);
// The records of the key or the directory that `state` is about, whoever conducts them now.
[[nodiscard]] std::vector<RolloutState> records_of(const View& view, const RolloutState& state);
// One state for each rollout. That of a directory has its prefix as the key.
[[nodiscard]] std::vector<RolloutState> list_rollouts(const View& view);

// The name under which this replica reports to its fleet, by which shares choose it; or "".
[[nodiscard]] std::string host_name(const View& view);
void set_host_name(Store& store, std::string_view name);

// Where the failures table remembers that a rollout of this value failed.
[[nodiscard]] std::string failure_key(std::string_view key, const Hash& digest);

}  // namespace edgeutils::qsreplay
