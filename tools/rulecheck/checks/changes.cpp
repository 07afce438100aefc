#include "tools/rulecheck/checks/changes.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <unordered_map>
#include <unordered_set>

#include "common/base/text.h"
#include "common/base/units.h"
#include "common/document/member_index.h"
#include "common/document/path.h"
#include "tools/rulecheck/values/cells.h"
#include "tools/rulecheck/values/wording.h"

namespace edgeutils::rulecheck {
namespace {

using document::Member;
using document::Path;

// Items that cannot be paired with an earlier self are compared as a group: one pool holds all the
// values that stood at a path such as `rules.*.action`, and the other all that stand there now.
using Pool = std::vector<const Value*>;

Pool items_of(const Pool& arrays) {
  Pool items;
  for (const Value* array : arrays) {
    for (const Value& item : array->items()) items.push_back(&item);
  }
  return items;
}

Pool objects_of(const Pool& pool) {
  Pool objects;
  std::copy_if(pool.begin(), pool.end(), std::back_inserter(objects),
               [](const Value* value) { return value->is_object(); });
  return objects;
}

class ChangeFinder {
 public:
  ChangeFinder(const Source& previous, const Source& source, double max_change)
      : previous_(previous), source_(source), max_change_(max_change) {}

  Findings run() {
    const auto several = [](const Source& one) { return one.documents.size() != 1; };
    if (several(previous_) || several(source_)) {
      compare(previous_.documents, source_.documents);
    } else {
      compare(previous_.documents.items()[0], source_.documents.items()[0]);
    }
    for (const auto& [kind, tally] : tallies_) {
      if (tally.more == 0) continue;
      findings_[tally.finding].details.push_back(
          fmt::format("and so in {}", plural(tally.more, "more place")));
    }
    return std::move(findings_);
  }

 private:
  struct KeyPools {
    const Value* key;
    Pool before;
    Pool now;
  };
  struct Tally {
    std::size_t finding;
    std::size_t more = 0;
  };

  void compare(const Value& before, const Value& now) {
    if (before.type() != now.type()) return report_type(before, now);
    if (!now.is_container()) return;
    compare_sizes(before, now);
    if (now.is_array()) return compare_items(before, now);
    const document::MemberIndex index(now);
    for (const Member& member : before.members()) {
      const Value* value = index.find(member.name());
      if (value == nullptr) {
        report_vanished(member.key, now);
      } else {
        inside({std::string(member.name())}, [&] { compare(member.value, *value); });
      }
    }
  }

  void compare_items(const Value& before, const Value& now) {
    const std::string_view key = source_.is_table() ? "" : identifying_key(before);
    std::unordered_map<std::string_view, const Value*> earlier;
    for (const Value& item : before.items()) {
      if (!key.empty()) earlier.emplace(item.find(key)->text(), &item);
    }
    inside({.each = true}, [&] {
      Pool unpaired;
      for (const Value& item : now.items()) {
        const Value* name = key.empty() ? nullptr : item.find(key);
        const auto self = name != nullptr ? earlier.find(name->text()) : earlier.end();
        self != earlier.end() ? compare(*self->second, item) : unpaired.push_back(&item);
      }
      compare_pools(items_of({&before}), unpaired, unpaired.size() == now.size());
    });
  }

  // `whole` says that `now` holds every value at this path, and not only those of new items.
  void compare_pools(const Pool& before, const Pool& now, bool whole) {
    if (before.empty() || now.empty()) return;
    if (whole && before.size() == 1 && now.size() == 1) return compare(*before[0], *now[0]);
    unsigned types = 0;
    for (const Value* value : before) types |= 1U << static_cast<unsigned>(value->type());
    for (const Value* value : now) {
      if ((types >> static_cast<unsigned>(value->type()) & 1U) == 0)
        report_type(*before[0], *value);
    }
    compare_keys(objects_of(before), objects_of(now), whole);
    inside({.each = true}, [&] { compare_pools(items_of(before), items_of(now), whole); });
  }

  void compare_keys(const Pool& before, const Pool& now, bool whole) {
    if (now.empty()) return;
    std::map<std::string_view, KeyPools> keys;
    for (const Value* object : before) {
      for (const Member& member : object->members()) {
        keys.try_emplace(member.name(), KeyPools{&member.key})
            .first->second.before.push_back(&member.value);
      }
    }
    for (const Value* object : now) {
      for (const Member& member : object->members()) {
        const auto known = keys.find(member.name());
        if (known != keys.end()) known->second.now.push_back(&member.value);
      }
    }
    // If every item had a key, each new item needs it too. That is assumed only if there were many
    // items, or at least as many as there are now.
    const bool enough_items =
        before.size() >= kSmallCollection || (whole && before.size() >= now.size());
    for (const auto& entry : keys) {
      const KeyPools& pools = entry.second;
      const bool gone = whole && pools.now.empty() &&
                        (2 * pools.before.size() > before.size() || now.size() >= before.size());
      if (gone || (enough_items && pools.before.size() == before.size())) {
        for (const Value* object : now) {
          if (object->find(entry.first) == nullptr) report_vanished(*pools.key, *object);
          if (gone) break;
        }
      }
      inside({std::string(entry.first)}, [&] { compare_pools(pools.before, pools.now, whole); });
    }
  }

  void compare_sizes(const Value& before, const Value& now) {
    if (std::max(before.size(), now.size()) < kSmallCollection) return;
    const auto old_size = static_cast<double>(before.size());
    const double change = std::abs(static_cast<double>(now.size()) - old_size);
    if (change <= max_change_ * old_size * (1 + 1e-12) || !is_first("size-changed")) return;
    const bool grew = now.size() > before.size();
    const std::string share =
        old_size > 0 ? fmt::format(" by {:g}%,", std::round(1000 * change / old_size) / 10) : "";
    add("size-changed", before, now,
        fmt::format("{} {}{} from {} to {}{}", subject(), grew ? "grew" : "shrank", share,
                    format_integer(before.size()), count_of(now), grew ? repetition_in(now) : ""),
        fmt::format("the limit is {:g}%; if this is meant, raise it with --max-change",
                    100 * max_change_));
  }

  void report_type(const Value& before, const Value& now) {
    // In a table or a list, text that happens to look like a number is still text.
    const bool same_cell = now.is_cell() && (before.is_string() ||
                                             (before.is_number() && localised_number(now.text())));
    if (same_cell || !is_first("type-changed")) return;
    add("type-changed", before, now,
        fmt::format("{} was {}, and is now {}", subject(), describe(before.type()),
                    shown_with_type(now)),
        "if whatever reads the file expects this, give --allow-finding type-changed");
  }

  void report_vanished(const Value& key, const Value& object) {
    inside({std::string(key.text())}, [&] {
      if (!is_first("key-vanished")) return;
      add("key-vanished", key, object, fmt::format("the key {} has vanished", subject()),
          "if whatever reads the file expects this, give --allow-finding key-vanished");
    });
  }

  // The same change in many items is one finding.
  bool is_first(const char* id) {
    if (findings_.size() >= kMaxFindings) return false;
    const auto [entry, is_new] =
        tallies_.try_emplace(id + Path(steps_).text(), Tally{findings_.size()});
    if (!is_new) ++entry->second.more;
    return is_new;
  }

  void add(const char* id, const Value& before, const Value& now, std::string message,
           std::string hint) {
    findings_.push_back(
        {.id = id,
         .where = source_.where(now),
         .message = std::move(message),
         .hint = std::move(hint),
         .details = {"the previous version is at " + to_string(previous_.where(before))}});
  }

  template <typename Action>
  void inside(Path::Step step, const Action& action) {
    steps_.push_back(std::move(step));
    action();
    steps_.pop_back();
  }

  [[nodiscard]] std::string subject() const { return subject_at(Path(steps_)); }

  const Source& previous_;
  const Source& source_;
  double max_change_;
  std::vector<Path::Step> steps_;
  Findings findings_;
  std::unordered_map<std::string, Tally> tallies_;
};

}  // namespace

std::string_view identifying_key(const Value& array) {
  for (const std::string_view key : {"id", "name", "key", "ref"}) {
    std::unordered_set<std::string_view> seen;
    const auto identifies = [&](const Value& item) {
      const Value* name = item.find(key);
      return name != nullptr && !name->text().empty() && seen.insert(name->text()).second;
    };
    if (!array.items().empty() &&
        std::all_of(array.items().begin(), array.items().end(), identifies)) {
      return key;
    }
  }
  return {};
}

void check_changes(const Source& previous, const Source& source, double max_change,
                   Findings& findings) {
  for (Finding& finding : ChangeFinder(previous, source, max_change).run()) {
    findings.push_back(std::move(finding));
  }
}

}  // namespace edgeutils::rulecheck
