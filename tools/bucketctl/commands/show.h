// The subcommands that read one table: show, check and lookup.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/base/json_writer.h"
#include "tools/bucketctl/commands/common.h"
#include "tools/bucketctl/table/flow.h"

namespace edgeutils::bucketctl {

struct ShowOptions {
  std::optional<std::string> table;
  Format format = Format::text;
  ClockOptions clock;
};

struct FlowOptions {
  std::optional<std::string> path;
  std::vector<Endpoint> vips;
};

std::string render_table(const Table& table, const Clock& clock);
// A line for each loan, and one for a halt. These two give nothing for a table without sites.
std::string render_lending(const Table& table, Timestamp now);
void write_loans(JsonWriter& json, const Table& table, Timestamp now);

Exit run_show(const ShowOptions& options);
Exit run_check(const ShowOptions& options);
// `operands` may start with the table's file; the rest are flows.
Exit run_lookup(std::vector<std::string> operands, const FlowOptions& flows,
                const ShowOptions& options);

}  // namespace edgeutils::bucketctl
