// The checks between a change and the kernel. Each throws a Refusal unless it is lifted.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "common/base/guards.h"
#include "tools/xdpgen/stage/store.h"

namespace edgeutils::xdpgen {

inline constexpr std::string_view kEverythingGuard = "everything";
inline constexpr std::string_view kSshGuard = "ssh";
inline constexpr std::string_view kEmptyGuard = "empty";

struct GuardOptions {
  Guards lifted;
  std::vector<std::uint16_t> ssh_ports;
  // Asked only if an SSH connection would be cut. If it says yes, that one is spared instead.
  std::function<bool()> is_stream;
};

// The first two judge only what the change adds: a rule that was forced in vetoes no later one.
// `plan` is that of change.next().
void guard_everything(const Transaction& change, const Plan& plan, const GuardOptions& options);
// True if it added rules to spare connections, which ends the life of `plan`.
bool guard_ssh(Transaction& change, const Plan& plan, const ListStore& lists,
               const GuardOptions& options);
// Before the ruleset of that name is replaced by an empty one.
void guard_empty(const Transaction& change, std::string_view name, const GuardOptions& options);

}  // namespace edgeutils::xdpgen
