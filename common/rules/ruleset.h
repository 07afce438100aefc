#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "common/base/error.h"
#include "common/base/units.h"
#include "common/document/value.h"
#include "common/expr/tree.h"
#include "common/packet/classic_filter.h"

// A ruleset as read from a document: see edgeutils-ruleset(5).
namespace edgeutils::rules {

// Which traffic. Exactly one of the two pointers is set, except in a checker's faulty rule.
struct Match {
  std::string text;  // As written.
  std::shared_ptr<const expr::Node> expression;
  std::shared_ptr<const packet::ClassicFilter> filter;
};

enum class Action : std::uint8_t {
  block,
  skip,
  log,
  challenge,  // Of any kind.
  execute,
  respond,  // Ends the request in another way, as a redirect does.
  modify,   // Changes the request or a setting, and goes on.
  unknown,
};

struct RateLimit {
  // One count per distinct tuple of these values; none means one count overall. cf.colo.id is
  // left out, since we are one location.
  std::vector<expr::Node> characteristics;
  Duration period{};
  std::uint64_t requests_per_period = 0;  // 0 for a limit on a score, which only Cloudflare has.
  Duration mitigation_timeout{};
  std::optional<Match> counting;  // Counts other traffic than the rule's own.
};

struct Rule {
  std::string id;  // Its "id", or else its "ref", or else "rule-N" by its place.
  std::string description;
  Action action = Action::unknown;
  std::string action_name;
  bool enabled = true;
  Match match;
  std::optional<RateLimit> ratelimit;
  // An option that narrows the rule in a way that only Cloudflare can follow, or "".
  std::string edge_only_option;
  Location where;
  document::Value source;  // The object as it was given, with its positions.
};

struct Ruleset {
  std::string name;  // "default" if it has none.
  std::string id;
  std::string phase;
  std::vector<Rule> rules;
  Location where;
};

// An expression from the command line, such as --allow's, that names only fields of packets.
Match packet_expression(const std::string& text, const std::string& origin,
                        const expr::Lists& lists = {});
// The same for a filter in tcpdump's syntax.
Match packet_filter(const std::string& text, const Location& where);

// The part of `root` that a packet does not hold, or null.
const expr::Node* first_unreadable_in_packets(const expr::Node& root);

}  // namespace edgeutils::rules
