#include "tools/qsreplay/read/reader.h"

#include <fmt/core.h>

#include "common/base/text.h"
#include "tools/qsreplay/store/names.h"
#include "tools/qsreplay/store/rollout_state.h"

namespace edgeutils::qsreplay {

Reader::Reader(const View& view, const std::optional<std::string>& cohort)
    : view_(&view),
      has_overlays_(view.raw(Table::overrides).last() || view.raw(Table::rollouts).last()),
      cohort_(cohort.value_or(view.head().cohort)),
      host_(has_overlays_ && !cohort ? host_name(view) : "") {}

std::optional<Reading> Reader::overlay(std::string_view key) const {
  if (const auto entry = view_->find(Table::overrides, key)) {
    return Reading{*entry, Table::overrides};
  }
  const auto rollout = find_rollout(*view_, key);
  if (!rollout || !rollout->shows_to(cohort_, host_)) return std::nullopt;
  const auto entry = view_->find(Table::staged, key);
  if (!entry) throw Damage(view_->directory(), "the staged value of " + quote(key) + " is missing");
  return Reading{*entry, Table::staged, rollout->deletes};
}

Reading Reader::from_data(const Entry& entry) const {
  return {entry, Table::data, false, view_->head().cache_size != 0};
}

std::optional<Reading> Reader::locate(std::string_view key) const {
  if (has_overlays_) {
    if (const auto reading = overlay(key)) return reading->is_deletion ? std::nullopt : reading;
  }
  const auto entry = view_->find(Table::data, key);
  if (!entry) return std::nullopt;
  return from_data(*entry);
}

Reading Reader::fetch(Reading reading) const {
  if (!reading.is_digest) return reading;
  CacheClient& cache = cache_ ? *cache_ : cache_.emplace(view_->directory());
  cache.fetch(value_ref(reading), fetched_);
  reading.value = fetched_;
  reading.is_digest = false;
  return reading;
}

void Reader::throw_not_kept(std::string_view key) const {
  throw Error(view_->directory(),
              fmt::format("{} is outside this replica, which keeps only {}*", quote(key),
                          join(view_->head().only, "* ")),
              "ask a full copy, or the root with --nats");
}

void Reader::require_kept(std::string_view key) const {
  if (!is_kept(view_->head().only, key)) throw_not_kept(key);
}

void Reader::require_any_kept(std::string_view prefix) const {
  if (!keeps_any(view_->head().only, prefix)) throw_not_kept(prefix);
}

std::optional<Reading> Reader::get(std::string_view key) const {
  if (const auto reading = locate(key)) return fetch(*reading);
  require_kept(key);
  return std::nullopt;
}

std::map<std::string_view, Reading> Reader::overlays(std::string_view prefix) const {
  std::map<std::string_view, Reading> readings;
  if (!has_overlays_) return readings;
  for (const Table table : {Table::overrides, Table::rollouts}) {
    view_->scan(table, prefix, [&](const Entry& entry) {
      if (const auto reading = overlay(entry.key)) readings.emplace(entry.key, *reading);
    });
  }
  return readings;
}

void Reader::locate_all(std::string_view prefix, const Visit& visit) const {
  const auto above = overlays(prefix);
  auto next = above.begin();
  const auto visit_next = [&] {
    if (!next->second.is_deletion) visit(next->second);
  };
  view_->scan(Table::data, prefix, [&](const Entry& entry) {
    bool covered = false;
    for (; next != above.end() && next->first <= entry.key; ++next) {
      visit_next();
      covered = next->first == entry.key;
    }
    if (!covered) visit(from_data(entry));
  });
  for (; next != above.end(); ++next) visit_next();
}

void Reader::scan(std::string_view prefix, const Visit& visit) const {
  require_any_kept(prefix);
  locate_all(prefix, [&](const Reading& reading) { visit(fetch(reading)); });
}

Hash Reader::fingerprint(const Reading& reading) const {
  return reading.is_digest ? value_ref(reading).digest
                           : fingerprint_of(view_->head(), reading.value);
}

Hash fingerprint_of(const Head& head, std::string_view value) {
  return head.cache_size != 0 ? short_digest_of(value) : hash_of(value);
}

}  // namespace edgeutils::qsreplay
