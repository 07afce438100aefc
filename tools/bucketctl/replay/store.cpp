#include "tools/bucketctl/replay/store.h"

namespace edgeutils::bucketctl {

void Store::unlink(std::uint32_t place) {
  const Entry& entry = entries_[place];
  entries_[entry.older].newer = entry.newer;
  entries_[entry.newer].older = entry.older;
}

void Store::link_as_newest(std::uint32_t place) {
  const std::uint32_t newest = entries_[0].older;
  entries_[place].older = newest;
  entries_[place].newer = 0;
  entries_[newest].newer = place;
  entries_[0].older = place;
}

void Store::erase(std::uint32_t place) {
  unlink(place);
  used_ -= entries_[place].size;
  places_.erase(entries_[place].key);
  free_places_.push_back(place);
}

std::optional<Duration> Store::find(std::uint64_t key, Duration now) {
  const auto found = places_.find(key);
  if (found == places_.end()) return std::nullopt;
  const std::uint32_t place = found->second;
  Entry& entry = entries_[place];
  if (now >= entry.expires || now - entry.last_used >= inactive_) {
    erase(place);
    return std::nullopt;
  }
  entry.last_used = now;
  if (capacity_ != kUnbounded) {  // Otherwise the order of use never matters.
    unlink(place);
    link_as_newest(place);
  }
  return entry.expires;
}

void Store::put(std::uint64_t key, std::uint64_t size, Duration expires, Duration now) {
  if (size > capacity_) return;
  while (size > room()) erase(entries_[0].newer);
  auto place = static_cast<std::uint32_t>(entries_.size());
  if (free_places_.empty()) {
    entries_.emplace_back();
  } else {
    place = free_places_.back();
    free_places_.pop_back();
  }
  entries_[place] = {key, size, expires, now};
  link_as_newest(place);
  places_.emplace(key, place);
  used_ += size;
}

}  // namespace edgeutils::bucketctl
