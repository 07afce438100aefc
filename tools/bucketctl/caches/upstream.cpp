#include "tools/bucketctl/caches/upstream.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "common/base/text.h"
#include "common/base/units.h"
#include "common/document/nginx.h"
#include "common/io/diagnostics.h"
#include "common/io/input.h"
#include "tools/bucketctl/rows.h"

namespace edgeutils::bucketctl {
namespace {

// nginx's own parameters that have no bearing on the ring.
bool is_other_parameter(std::string_view word) {
  const std::string_view name = word.substr(0, word.find('='));
  return name == "max_fails" || name == "fail_timeout" || name == "max_conns" ||
         name == "resolve" || name == "slow_start" || name == "route" || name == "service";
}

void add_ring_server(Upstream& upstream, const std::vector<std::string>& words,
                     const Location& where) {
  const std::size_t first = equal_ignoring_case(words.front(), "server") ? 1 : 0;
  if (first == words.size() || words[first].empty()) {
    throw Error(where, "a server has no address", "write ADDRESS[:PORT]");
  }
  RingServer server{words[first]};
  bool backup = false;
  bool weighted = false;
  for (std::size_t i = first + 1; i < words.size(); ++i) {
    const std::string word = to_lower(words[i]);
    if (word.starts_with("weight=") || to_unsigned(word)) {
      if (std::exchange(weighted, true)) {
        throw Error(where, fmt::format("{} has two weights", quote(server.address)),
                    "give one whole number, and write a port as ADDRESS:PORT");
      }
      server.weight = static_cast<std::uint32_t>(
          parse_unsigned(word.substr(word.find('=') + 1), where, 1, kMaxRingWeight));
    } else if (word == "down") {
      server.down = true;
    } else if (word == "backup") {
      backup = true;
    } else if (!is_other_parameter(word)) {
      throw Error(where, fmt::format("{} is not a server's parameter", quote(words[i])),
                  "give one server a line or directive: ADDRESS [weight=N] [down]");
    }
  }
  if (!backup) upstream.servers.push_back(std::move(server));
}

void read_member(Upstream& upstream, const document::NginxDirective& directive,
                 const Location& where) {
  std::vector<std::string> words;
  for (const document::NginxWord& word : directive.words) words.push_back(word.text);
  if (words[0] == "server") add_ring_server(upstream, words, where);
  if (words[0] == "hash" && words.size() > 1) {
    upstream.key = words[1];
    upstream.consistent = words.size() > 2 && words[2] == "consistent";
    upstream.other_method.clear();
  }
  // Of several balancing methods, nginx uses the last.
  for (const char* method : {"least_conn", "least_time", "ip_hash", "random"}) {
    if (words[0] == method) upstream.other_method = method;
  }
  if (words[0] == "include") {
    throw Error(where, "an include inside an upstream is not followed",
                "put the included servers in its place, or give the included file itself");
  }
}

void require_one_block(const std::vector<std::string>& names, const std::string& wanted,
                       const std::string& file) {
  if (names.empty()) {
    throw Error(file, "there is no upstream block",
                "give the file that holds it, or the output of 'nginx -T'");
  }
  if (wanted.empty() && names.size() > 1) {
    throw Error(file, fmt::format("there are {} upstream blocks", names.size()),
                "choose with --upstream: " + join(names, ", "));
  }
  if (!wanted.empty() && std::find(names.begin(), names.end(), wanted) == names.end()) {
    throw Error(file, fmt::format("there is no upstream {}", quote(wanted)),
                suggest(wanted, names));
  }
}

Upstream read_configuration(std::string_view text, const std::string& file,
                            const std::string& wanted) {
  document::NginxReader reader(text, file);
  std::vector<std::string> names;
  Upstream upstream;
  bool in_ours = false;
  Location where(file, 1);
  std::size_t counted = 0;  // where.line is that of this offset.
  while (const std::optional<document::NginxDirective> directive = reader.next()) {
    const std::string_view passed = text.substr(counted, directive->words[0].start - counted);
    where.line += static_cast<std::size_t>(std::count(passed.begin(), passed.end(), '\n'));
    counted += passed.size();
    if (directive->opens_block && directive->name() == "upstream" && directive->words.size() == 2) {
      const std::string& name = names.emplace_back(directive->words[1].text);
      in_ours = upstream.name.empty() && (wanted.empty() || wanted == name);
      if (in_ours) upstream.name = name;
    } else if (in_ours && directive->parent == "upstream") {
      read_member(upstream, *directive, where);
    }
  }
  require_one_block(names, wanted, file);
  return upstream;
}

bool has_block(std::string_view text) {
  const std::vector<std::string_view> lines = split_lines(text);
  return std::any_of(lines.begin(), lines.end(),
                     [](std::string_view line) { return line.find('{') < line.find('#'); });
}

// The words that nginx would have for a row under a header.
std::vector<std::string> words_of_columns(const Row& row) {
  std::vector<std::string> words{"server", std::string(row.fields[0])};
  if (!row.fields[1].empty()) words.push_back(fmt::format("weight={}", row.fields[1]));
  if (!row.fields[2].empty()) words[1] += fmt::format(":{}", row.fields[2]);
  const std::string state = to_lower(row.fields[3]);
  if (!state.empty() && state != "up" && state != "active") words.push_back(state);
  return words;
}

Upstream read_plain_list(std::string_view text, const std::string& file) {
  Upstream upstream;
  const Rows::Layout layout{
      {{"address", "addr", "ip", "ip address", "server", "host", "hostname", "backend", "name"},
       {"weight", "weights"},
       {"port"},
       {"state", "status", "down"}},
      1};
  Rows rows(file, layout, [&](const Row& row) {
    const std::vector<std::string> words(row.fields.begin(), row.fields.end());
    if (std::ranges::none_of(words[0], is_alnum) || equal_ignoring_case(words[0], "total")) {
      throw Error(row.where, fmt::format("{} is not a server's address", quote(words[0])),
                  "leave only the servers, one a line");
    }
    add_ring_server(upstream, row.has_header() ? words_of_columns(row) : words, row.where);
  });
  for (const std::string_view line : split_lines(text)) rows.read(line);
  rows.finish();
  rows.warn_if_missed(1);
  return upstream;
}

}  // namespace

Upstream read_upstream(std::string_view text, const std::string& file, const std::string& wanted) {
  Upstream upstream =
      has_block(text) ? read_configuration(text, file, wanted) : read_plain_list(text, file);
  const auto& servers = upstream.servers;
  if (std::all_of(servers.begin(), servers.end(), [](const auto& server) { return server.down; })) {
    throw Error(file, servers.empty() ? "no servers are listed" : "every server is down",
                "give an nginx upstream block, or one ADDRESS [weight=N] [down] a line");
  }
  std::uint64_t weight = 0;
  for (const RingServer& server : servers) weight += server.weight;
  if (weight > kMaxRingWeight) {
    throw Error(file, fmt::format("the weights add up to {}", weight),
                fmt::format("keep their sum to {} at most", kMaxRingWeight));
  }
  return upstream;
}

Upstream open_upstream(const std::string& path, const std::string& wanted) {
  Upstream upstream = read_upstream(read_text(path), input_name(path), wanted);
  if (!upstream.name.empty() && !upstream.consistent) {
    warn(input_name(path),
         fmt::format("upstream {} has no 'hash KEY consistent'", quote(upstream.name)),
         "these are the answers that nginx would give if it had");
  } else if (!upstream.other_method.empty()) {
    warn(input_name(path),
         fmt::format("in upstream {}, {} follows 'hash' and replaces it", quote(upstream.name),
                     upstream.other_method),
         "these are the answers that nginx would give without that line");
  }
  return upstream;
}

}  // namespace edgeutils::bucketctl
