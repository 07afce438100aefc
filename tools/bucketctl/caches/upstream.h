// Reading the servers of a ring from nginx's configuration or from a plain list.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tools/bucketctl/caches/ring.h"

namespace edgeutils::bucketctl {

struct Upstream {
  std::string name;                 // Empty for a plain list.
  std::vector<RingServer> servers;  // Backup servers are left out: they have no points.
  std::string key;                  // Of the `hash` directive, if there is one.
  bool consistent = false;
  std::string other_method;  // Such as least_conn, if it is in force.
};

// `wanted` chooses among several upstream blocks. Text without a block is a list with one server a
// line: [server] ADDRESS [weight=N | N] [down]. Throws unless some server is up.
Upstream read_upstream(std::string_view text, const std::string& file, const std::string& wanted);
// The same from a file, with a warning if nginx would not use the ring.
Upstream open_upstream(const std::string& path, const std::string& wanted);

}  // namespace edgeutils::bucketctl
