#include "tools/bucketctl/table/inventory.h"

#include <fmt/core.h>

#include "common/base/text.h"
#include "tools/bucketctl/rows.h"

namespace edgeutils::bucketctl {

double parse_weight(std::string_view text, const Location& where) {
  const auto weight = to_double(text);
  if (weight && (*weight == 0 || (*weight >= 1 / kMaxWeight && *weight <= kMaxWeight))) {
    return *weight + 0.0;  // Not -0.
  }
  throw Error(where, fmt::format("{} is not a weight", quote(text)),
              "use 0, or a number from 0.000001 to 1000000");
}

namespace {

struct ServerFields {
  std::string_view name, address, weight, site;
};

void add_server_of(std::vector<Server>& servers, const ServerFields& fields,
                   const Location& where) {
  const auto address = to_address(fields.address);
  if (!address) {
    throw Error(where, fmt::format("{} is not an IP address", quote(fields.address)),
                "give the server's own address, without a port, as in s1=10.0.0.1");
  }
  Server server{std::string(fields.name), *address};
  if (!fields.weight.empty()) server.weight = parse_weight(fields.weight, where);
  server.site = fields.site;
  check_new_server(servers, server, where);
  servers.push_back(std::move(server));
}

ServerFields fields_of_words(std::vector<std::string_view> words, std::string_view text,
                             const Location& where) {
  ServerFields fields;
  while (words.size() >= 4) {
    const std::string key = to_lower(words[words.size() - 2]);
    std::string_view& value = key == "site" ? fields.site : fields.weight;
    if ((key != "site" && key != "weight") || !value.empty()) break;
    value = words.back();
    words.resize(words.size() - 2);
  }
  if (words.size() < 2 || words.size() > (fields.weight.empty() ? 3U : 2U)) {
    throw Error(where, fmt::format("{} is not a server", quote(trim(text))),
                "write NAME=ADDR[,weight=W][,site=S], or put a header above the columns");
  }
  return {words[0], words[1], words.size() == 3 ? words[2] : fields.weight, fields.site};
}

}  // namespace

void add_listed_server(std::vector<Server>& servers, std::string_view text, const Location& where) {
  add_server_of(servers, fields_of_words(split_fields(text, "="), text, where), where);
}

void add_inventory(std::vector<Server>& servers, std::string_view text, const std::string& file,
                   bool with_sites) {
  const std::size_t before = servers.size();
  Rows::Layout layout{{{"name", "server", "host", "hostname", "server name", "node"},
                       {"address", "addr", "ip", "ip address", "ipv4", "ipv6"},
                       {"weight", "weights"}},
                      2,
                      "="};
  if (with_sites) layout.columns.push_back({"site", "pop", "colo", "datacenter", "location"});
  Rows rows(file, layout, [&](const Row& row) {
    const auto& cells = row.fields;
    add_server_of(servers,
                  row.has_header()
                      ? ServerFields{cells[0], cells[1], cells[2], with_sites ? cells[3] : ""}
                      : fields_of_words(cells, row.text, row.where),
                  row.where);
  });
  for (const std::string_view line : split_lines(text)) rows.read(line);
  rows.finish();
  if (servers.size() == before) {
    throw Error(file, "no servers are listed", "give one NAME=ADDR[,weight=W] a line");
  }
  rows.warn_if_missed(2);
}

}  // namespace edgeutils::bucketctl
