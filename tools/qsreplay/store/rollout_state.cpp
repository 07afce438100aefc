#include "tools/qsreplay/store/rollout_state.h"

#include <algorithm>
#include <set>

namespace edgeutils::qsreplay {
namespace {

constexpr std::string_view kHostNameKey = "name";

}  // namespace

bool RolloutState::shows_to(std::string_view cohort, std::string_view host) const {
  if (!host.empty() && std::find(hosts.begin(), hosts.end(), host) != hosts.end()) return true;
  return std::any_of(plan.stages.begin(), plan.stages.begin() + reached,
                     [&](const auto& stage) { return stage == cohort || stage == kEveryCohort; });
}

std::string encode(const RolloutState& state) {
  Encoder out;
  out.fixed(state.reached).strings(state.plan.stages);
  out.string(state.plan.health).string(state.plan.ready);
  out.fixed(state.plan.soak).fixed(state.plan.interval).fixed(state.plan.timeout);
  out.fixed(state.digest).fixed(state.conductor);
  out.string(state.directory).fixed(state.deletes).strings(state.hosts);
  return out.fixed(state.plan.tolerate).fixed(state.approval).take();
}

RolloutState decode_rollout(std::string_view key, std::string_view bytes) {
  Decoder in(bytes, "the state of a rollout");
  RolloutState state;
  state.key = key;
  state.reached = in.fixed<std::uint32_t>();
  state.plan.stages = in.strings();
  in.require(state.reached <= state.plan.stages.size());
  state.plan.health = in.string();
  state.plan.ready = in.string();
  state.plan.soak = in.fixed<Duration>();
  state.plan.interval = in.fixed<Duration>();
  state.plan.timeout = in.fixed<Duration>();
  state.digest = in.fixed<Hash>();
  state.conductor = in.fixed<Hash>();
  if (in.rest().empty()) return state;  // The first release wrote no more.
  state.directory = in.string();
  state.deletes = in.flag();
  state.hosts = in.strings();
  state.plan.tolerate = in.fixed<std::uint32_t>();
  state.approval = in.fixed<Signature>();
  return state;
}

std::optional<RolloutState> find_rollout(const View& view, std::string_view key) {
  const auto entry = view.find(Table::rollouts, key);
  if (!entry) return std::nullopt;
  return decode_rollout(key, entry->value);
}

std::vector<RolloutState> rollout_records(const View& view, std::string_view prefix) {
  std::vector<RolloutState> states;
  view.scan(Table::rollouts, prefix,
            [&](const Entry& entry) { states.push_back(decode_rollout(entry.key, entry.value)); });
  return states;
}

std::vector<RolloutState> records_of(const View& view, const RolloutState& state) {
  std::vector<RolloutState> records;
  if (!state.directory.empty()) {
    records = rollout_records(view, state.directory);
    std::erase_if(records, [&](const auto& record) { return record.directory != state.directory; });
  } else if (auto record = find_rollout(view, state.key)) {
    records.push_back(std::move(*record));
  }
  return records;
}

std::vector<RolloutState> list_rollouts(const View& view) {
  std::vector<RolloutState> states;
  std::set<std::string> directories;
  for (RolloutState& record : rollout_records(view, "")) {
    if (!record.directory.empty()) {
      if (!directories.insert(record.directory).second) continue;
      record.key = record.directory;
    }
    states.push_back(std::move(record));
  }
  return states;
}

std::string host_name(const View& view) {
  const auto entry = view.find(Table::meta, kHostNameKey);
  return std::string(entry ? entry->value : "");
}

void set_host_name(Store& store, std::string_view name) {
  if (host_name(View(store)) == name) return;
  Update update(store);
  update.set(Table::meta, {kHostNameKey, name});
  update.commit();
}

std::string failure_key(std::string_view key, const Hash& digest) {
  return std::string(key).append(1, '\0').append(bytes_of(digest));
}

}  // namespace edgeutils::qsreplay
