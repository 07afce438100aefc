// Whether one table may follow another in the forwarder.
#pragma once

#include <optional>
#include <string_view>

#include "common/base/guards.h"
#include "tools/bucketctl/table/table.h"

namespace edgeutils::bucketctl {

inline constexpr std::string_view kIdGuard = "table-id";
inline constexpr std::string_view kGenerationGuard = "generation";

// Throws a Refusal for another id, an older or forked generation, or a step that cuts off a server
// that has not failed and may hold connections.
void check_succession(const Table& loaded, const Table& next, const Clock& clock,
                      const Guards& guards, const Location& where);
// When waiting will end a refusal of the last kind, if it will.
std::optional<Timestamp> succession_safe_at(const Table& loaded, const Table& next,
                                            const Clock& clock);

}  // namespace edgeutils::bucketctl
