#include "tools/bucketctl/table/succession.h"

#include <fmt/core.h>

#include "common/base/text.h"
#include "tools/bucketctl/table/edits.h"
#include "tools/bucketctl/table/impact.h"

namespace edgeutils::bucketctl {
namespace {

Impact impact_of_loading(const Table& loaded, const Table& next, const Clock& clock) {
  const bool missed = next.id == loaded.id && next.generation > loaded.generation + 1;
  return impact_of(loaded, next, clock, missed);
}

}  // namespace

std::optional<Timestamp> succession_safe_at(const Table& loaded, const Table& next,
                                            const Clock& clock) {
  if (next.id != loaded.id || next.generation <= loaded.generation) return std::nullopt;
  return impact_of_loading(loaded, next, clock).safe_at;
}

void check_succession(const Table& loaded, const Table& next, const Clock& clock,
                      const Guards& guards, const Location& where) {
  const std::string edit_instead =
      "an undo is a new edit: make it on the table that 'bucketctl dump IFACE' prints";
  if (next.id != loaded.id) {
    guards.refuse_unless_lifted(
        kIdGuard, where,
        fmt::format("this is table {}, but {} is loaded", quote(next.id), quote(loaded.id)),
        "edit the table that 'bucketctl dump IFACE' prints; a new one moves nearly every "
        "connection");
  } else if (next.generation < loaded.generation) {
    guards.refuse_unless_lifted(kGenerationGuard, where,
                                fmt::format("generation {} is older than the loaded generation {}",
                                            next.generation, loaded.generation),
                                edit_instead);
  } else if (next.generation == loaded.generation && next != loaded) {
    guards.refuse_unless_lifted(
        kGenerationGuard, where,
        fmt::format("generation {} is already loaded, with other contents", next.generation),
        "two edits began from the same table: repeat this one on what 'bucketctl dump IFACE' "
        "prints");
  }
  const Impact impact = impact_of_loading(loaded, next, clock);
  if (impact.broken <= impact.failed) return;
  guards.refuse_unless_lifted(
      kDrainGuard, where,
      fmt::format(
          "going from generation {} to {} would break up to {} of connections{}", loaded.generation,
          next.generation, format_share(impact.broken - impact.failed),
          impact.safe_at ? "; it will be safe " + describe_wait(*impact.safe_at, clock.now) : ""),
      impact.safe_at ? "wait, or give the --drain-time that the edit was made with"
                     : "load each generation in turn; " + edit_instead);
}

}  // namespace edgeutils::bucketctl
