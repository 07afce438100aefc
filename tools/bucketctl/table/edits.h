// The changes that an operator makes to a table. Each throws before or instead of producing a table
// that breaks its guard; after a throw the table is unspecified. commit() ends every edit.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/guards.h"
#include "tools/bucketctl/table/table.h"

namespace edgeutils::bucketctl {

inline constexpr std::string_view kDrainGuard = "drain-time";

struct Weighting {
  std::string name;
  double weight = 1;
};

// The smallest power of two that gives each server 100 buckets, and 1,024 at least.
std::size_t default_bucket_count(std::size_t servers);

// Without an id or a key. The servers must have passed check_new_server().
Table make_table(const std::vector<Server>& servers, std::size_t buckets, const Clock& clock,
                 const std::string& home = {});

// Makes it a table with sites. Its present servers belong to `home`.
void set_home(Table& table, const std::string& home);

void add_servers(Table& table, const std::vector<Server>& servers, const Clock& clock,
                 const Guards& guards);
void drain_servers(Table& table, const std::vector<std::string>& names, const Clock& clock,
                   const Guards& guards);
// Also brings back a server that had failed.
void undrain_servers(Table& table, const std::vector<std::string>& names, const Clock& clock,
                     const Guards& guards);
void remove_servers(Table& table, const std::vector<std::string>& names, const Clock& clock,
                    const Guards& guards);
// Forgets the corrections of `balance` for these servers.
void set_weights(Table& table, const std::vector<Weighting>& weights, const Clock& clock,
                 const Guards& guards);

// Breaks no other server's connections, so it needs no guard. If no active server is left, those
// that were draining or weightless take over, and their names are returned.
std::vector<std::string> fail_servers(Table& table, const std::vector<std::string>& names,
                                      const Clock& clock);

// Gives a server `share` of its weight, as far as that breaks no connection. Its recovery ends once
// it has all of its buckets.
void restore_server(Table& table, const std::string& name, double share, const Clock& clock);

// Clears the second slots that are no longer in use.
void settle(Table& table, const Clock& clock);

// Gives `table` the next generation if it differs from `before`, and says whether it did.
bool commit(Table& table, const Table& before, const Clock& clock);

}  // namespace edgeutils::bucketctl
