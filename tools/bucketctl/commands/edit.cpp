#include "tools/bucketctl/commands/edit.h"

#include <fmt/core.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include <cerrno>

#include "common/base/text.h"
#include "common/io/atomic_file.h"
#include "common/io/diagnostics.h"
#include "common/io/file_lock.h"
#include "common/io/input.h"
#include "tools/bucketctl/rows.h"
#include "tools/bucketctl/table/edits.h"
#include "tools/bucketctl/table/inventory.h"
#include "tools/bucketctl/table/table_json.h"

namespace edgeutils::bucketctl {
namespace {

std::vector<Server> servers_of(const std::vector<std::string>& operands, bool with_sites) {
  std::vector<Server> servers;
  for (const std::string& operand : operands) {
    const bool is_file = operand.find('=') == std::string::npos;
    if (is_file && (operand == "-" || access(operand.c_str(), F_OK) == 0)) {
      add_inventory(servers, read_text(operand), input_name(operand), with_sites);
    } else if (is_file) {
      throw Error({}, fmt::format("{} is neither a server nor a file", quote(operand)),
                  "write NAME=ADDR[,weight=W], or name an inventory file with one a line");
    } else {
      add_listed_server(servers, operand, {});
    }
  }
  return servers;
}

void give_identity(Table& table, const std::optional<std::string>& seed) {
  std::array<std::uint64_t, 3> words{};
  if (seed) {
    for (std::size_t i = 0; i < words.size(); ++i)
      words.at(i) = XXH64(seed->data(), seed->size(), i);
  } else if (getrandom(words.data(), sizeof(words), 0) != static_cast<ssize_t>(sizeof(words))) {
    throw Error({}, "no random key could be made: " + errno_text(errno), "give a --seed");
  }
  table.id = fmt::format("{:016x}", words[0]);
  table.key = {words[1], words[2]};
}

void create_table_file(const std::string& path, const Table& table, const Guards& guards) {
  const FileLock lock = FileLock::acquire(path);
  struct stat status {};
  if (fstat(lock.fd(), &status) == 0 && status.st_size > 0) {
    guards.refuse_unless_lifted(kOverwriteGuard, path, "the file exists",
                                "edit it: a new table moves nearly every connection");
  }
  replace_file(path, table_to_json(table) + "\n");
}

void require_operands(const std::vector<std::string>& operands) {
  if (operands.empty()) throw Error({}, "no server was named", "see --help for examples");
  // The commands that only read a table take it as an operand, so this slip is an easy one.
  for (const std::string& operand : operands) {
    if (!operand.ends_with(".json") || access(operand.c_str(), F_OK) != 0) continue;
    throw Error(operand, "an edit does not take its table as an operand",
                fmt::format("change it with --in-place {0}, or try the edit with < {0}",
                            shell_quote(operand)));
  }
}

}  // namespace

Exit run_init(const std::vector<std::string>& operands, const InitOptions& init,
              const EditOptions& options) {
  if (isatty(STDIN_FILENO) != 0) require_operands(operands);
  const std::vector<Server> servers =
      servers_of(operands.empty() ? std::vector<std::string>{"-"} : operands, !init.site.empty());
  const std::size_t buckets =
      init.buckets > 0 ? init.buckets : default_bucket_count(servers.size());
  const Clock clock = options.clock.for_table({});
  Table table =
      make_table(servers, buckets, clock, init.site.empty() ? servers.front().site : init.site);
  give_identity(table, init.seed);
  if (options.in_place) {
    create_table_file(*options.in_place, table, options.guards);
  } else {
    print_unsaved_table(table, options.format, clock);
  }
  return Exit::ok;
}

Exit run_add(const std::vector<std::string>& operands, const std::string& site,
             const EditOptions& options) {
  require_operands(operands);
  std::vector<std::string> inputs = operands;
  inputs.push_back(options.in_place.value_or("-"));
  require_one_standard_input(inputs);
  return edit_table(options, [&](Table& table, const Clock& clock) {
    if (!site.empty()) set_home(table, site);
    add_servers(table, servers_of(operands, !table.home.empty()), clock, options.guards);
  });
}

Exit run_weight(const std::vector<std::string>& operands, const EditOptions& options) {
  require_operands(operands);
  const std::string text = join(operands, " ");
  const std::vector<std::string_view> fields = split_fields(text, "=");
  if (fields.empty() || fields.size() % 2 != 0) {
    throw Error({}, "each server needs a weight", "write NAME=WEIGHT, as in s3=2");
  }
  std::vector<Weighting> weights;
  for (std::size_t i = 0; i < fields.size(); i += 2) {
    weights.push_back({std::string(fields[i]), parse_weight(fields[i + 1], {})});
  }
  return edit_table(options, [&](Table& table, const Clock& clock) {
    set_weights(table, weights, clock, options.guards);
  });
}

Exit run_named_edit(NamedEdit edit, const std::vector<std::string>& names,
                    const EditOptions& options) {
  require_operands(names);
  return edit_table(options, [&](Table& table, const Clock& clock) {
    edit(table, names, clock, options.guards);
  });
}

Exit run_fail(const std::vector<std::string>& names, const EditOptions& options) {
  require_operands(names);
  return edit_table(options, [&](Table& table, const Clock& clock) {
    const std::vector<std::string> reserves = fail_servers(table, names, clock);
    if (reserves.empty()) return;
    warn({}, "no other server was taking traffic, so it goes to " + join(reserves, ", "),
         "'bucketctl show' lists their shares; add or undrain servers before you drain them again");
  });
}

Exit run_settle(bool save_drain_time, const EditOptions& options) {
  return edit_table(options, [&](Table& table, const Clock& clock) {
    settle(table, clock);
    if (save_drain_time) table.drain_time = clock.drain_time;
  });
}

}  // namespace edgeutils::bucketctl
