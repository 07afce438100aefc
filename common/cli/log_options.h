#pragma once

#include <string>
#include <vector>

#include "common/base/address.h"
#include "common/base/text.h"
#include "common/cli/command.h"
#include "common/http/line_parser.h"

namespace edgeutils {

// An option that may be repeated, and takes addresses or prefixes with commas between them.
inline Option& declare_prefixes(Command& command, std::string_view names,
                                std::vector<Prefix>& target, std::string help) {
  const auto add = [&target](std::string_view list, const Location& where) {
    for (const std::string_view text : split(list, ',')) {
      const std::optional<Prefix> prefix = to_prefix(trim(text));
      if (!prefix) {
        throw Error(where, quote(text) + " is not an address or prefix",
                    "write it like 192.0.2.1 or 192.0.2.0/24");
      }
      target.push_back(*prefix);
    }
  };
  return command.handler(names, "PREFIX", add, std::move(help)).repeatable();
}

// --log-format and --trusted-proxy, for every command that takes clients from access logs.
inline void declare_log_options(Command& command, http::LogOptions& options) {
  command.option("--log-format", "FORMAT", options.format,
                 "The nginx log_format of an access log that is not recognised");
  declare_prefixes(command, "--trusted-proxy", options.trusted_proxies,
                   "Take the client from X-Forwarded-For where a request came through these");
}

}  // namespace edgeutils
