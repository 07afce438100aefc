// Servers as people list them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tools/bucketctl/table/table.h"

namespace edgeutils::bucketctl {

double parse_weight(std::string_view text, const Location& where);

// Appends NAME=ADDR[,weight=W][,site=S], or the same as columns: NAME ADDR [W].
void add_listed_server(std::vector<Server>& servers, std::string_view text, const Location& where);

// One server a line, in either form or under a header. Inventories often have a column "site" that
// is not meant for us, so it counts only `with_sites`.
void add_inventory(std::vector<Server>& servers, std::string_view text, const std::string& file,
                   bool with_sites = false);

}  // namespace edgeutils::bucketctl
