// The subcommands that make or change a table.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tools/bucketctl/commands/common.h"

namespace edgeutils::bucketctl {

inline constexpr std::string_view kOverwriteGuard = "overwrite";

struct InitOptions {
  std::size_t buckets = 0;  // Zero picks the default.
  std::optional<std::string> seed;
  std::string site;
};

// `operands` are servers as NAME=ADDR[,weight=W][,site=S], or inventory files.
Exit run_init(const std::vector<std::string>& operands, const InitOptions& init,
              const EditOptions& options);
Exit run_add(const std::vector<std::string>& operands, const std::string& site,
             const EditOptions& options);
Exit run_weight(const std::vector<std::string>& operands, const EditOptions& options);
Exit run_fail(const std::vector<std::string>& names, const EditOptions& options);
Exit run_settle(bool save_drain_time, const EditOptions& options);

using NamedEdit = void (*)(Table&, const std::vector<std::string>&, const Clock&, const Guards&);
Exit run_named_edit(NamedEdit edit, const std::vector<std::string>& names,
                    const EditOptions& options);

}  // namespace edgeutils::bucketctl
