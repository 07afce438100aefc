#include <fmt/core.h>

#include <set>
#include <span>

#include "common/base/text.h"
#include "common/io/diagnostics.h"
#include "common/rules/targets.h"
#include "tools/xdpgen/emit/backends.h"
#include "tools/xdpgen/emit/family.h"
#include "tools/xdpgen/emit/terms.h"

// BGP flow specification routes (RFC 8955 and 8956) that discard what the rules block.
namespace edgeutils::xdpgen::emit {
namespace {

using rules::Condition;
using rules::PacketField;
using Components = std::vector<std::string>;

struct ComponentName {
  std::string_view bird;
  std::string_view exabgp;
};

ComponentName component_name(PacketField field, int version) {
  switch (field) {
    case PacketField::ip_src: return {"src", "source"};
    case PacketField::ip_dst: return {"dst", "destination"};
    case PacketField::ip_proto:
      return version == 4 ? ComponentName{"proto", "protocol"}
                          : ComponentName{"next header", "next-header"};
    case PacketField::ip_len: return {"length", "packet-length"};
    case PacketField::tcp_srcport:
    case PacketField::udp_srcport: return {"sport", "source-port"};
    case PacketField::tcp_dstport:
    case PacketField::udp_dstport: return {"dport", "destination-port"};
    case PacketField::icmp_type:
    case PacketField::icmpv6_type: return {"icmp type", "icmp-type"};
    case PacketField::icmp_code:
    case PacketField::icmpv6_code: return {"icmp code", "icmp-code"};
    case PacketField::tcp_flags: return {"tcp flags", "tcp-flags"};
    default: throw Inexpressible(fmt::format("match on {}", rules::field_of(field).name));
  }
}

// The routes for one IP version, in one router's syntax.
class FlowspecRoutes {
 public:
  FlowspecRoutes(int version, Router router) : version_(version), bird_(router == Router::bird) {}

  // Routers order routes by their own rule, so `condition` must hold all that spares a packet.
  void add(const rules::Rule& rule, const Condition& condition) {
    for (const Term& term : terms_of(condition, version_)) {
      if (std::none_of(term.begin(), term.end(), is_of(PacketField::ip_dst))) {
        without_destination_.insert(rule.id);
      }
      for (const std::string& match : combinations(components(term))) {
        if (match.empty()) throw Inexpressible("match every packet");
        // ExaBGP takes the IP version from the addresses, so a route may need one that says
        // nothing.
        const bool addressed = term.front().kind == Condition::Kind::address;
        const std::string_view anywhere =
            version_ == 4 ? "destination 0.0.0.0/0; " : "destination ::/0/0; ";
        add_route(rule, addressed || bird_ ? match : std::string(anywhere) + match);
      }
    }
  }

  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] const std::set<std::string>& without_destination() const {
    return without_destination_;
  }

 private:
  static std::function<bool(const Condition&)> is_of(PacketField field) {
    return [field](const Condition& test) { return test.field == field; };
  }

  [[nodiscard]] std::vector<Components> components(const Term& term) const {
    std::vector<Components> all;
    Term flags;
    Term fragments;
    for (const Condition& test : term) {
      if (test.field == PacketField::tcp_flags) {
        flags.push_back(test);
      } else if (test.field == PacketField::ip_fragmented ||
                 test.field == PacketField::ip_frag_offset) {
        fragments.push_back(test);
      } else {
        all.push_back(named(test.field, test.set ? prefixes(test) : number_lists(test)));
      }
    }
    if (!flags.empty()) all.push_back(named(PacketField::tcp_flags, tcp_flags(flags)));
    if (!fragments.empty()) all.push_back(fragment_kinds(fragments));
    return all;
  }

  [[nodiscard]] Components named(PacketField field, Components values) const {
    const ComponentName name = component_name(field, version_);
    for (std::string& value : values)
      value = fmt::format("{} {};", bird_ ? name.bird : name.exabgp, value);
    return values;
  }

  [[nodiscard]] Components prefixes(const Condition& test) const {
    Components values;
    for (const Prefix& prefix : prefixes_of(*test.set)) {
      values.push_back(fmt::format("{}/{}{}", to_string(prefix.address), prefix.length,
                                   bird_ || version_ == 4 ? "" : "/0"));
    }
    return values;
  }

  // A route must fit in a BGP message of 4,096 bytes. A range takes up to 6, and a route may list
  // them for both ports and the length.
  [[nodiscard]] Components number_lists(const Condition& test) const {
    constexpr std::size_t kMostRanges = 200;
    Components lists;
    Condition part = test;
    for (std::span rest(test.ranges); !rest.empty(); rest = rest.subspan(part.ranges.size())) {
      const auto some = rest.first(std::min(rest.size(), kMostRanges));
      part.ranges.assign(some.begin(), some.end());
      lists.push_back(numbers(part));
    }
    return lists;
  }

  [[nodiscard]] std::string numbers(Condition test) const {
    if (test.mask != Condition::kNoMask) {
      const bool known = can_express(rules::Target::flowspec, test.field, version_);
      throw Inexpressible(
          fmt::format("{} {}", known ? "mask" : "match on", rules::field_of(test.field).name));
    }
    for (auto& range : test.ranges)
      range = {std::min(range.first, 65535U), std::min(range.last, 65535U)};
    if (bird_) return join(range_texts(test, ".."), ", ");
    Components values;
    for (const auto& [first, last] : test.ranges) {
      values.push_back(first == last ? fmt::format("={}", first)
                                     : fmt::format(">={}&<={}", first, last));
    }
    return "[ " + join(values, " ") + " ]";
  }

  [[nodiscard]] Components tcp_flags(const Term& tests) const {
    std::uint32_t mask = 0;
    for (const Condition& test : tests) mask |= test.mask & 0xff;
    Components values;
    for (std::uint32_t flags = 0; flags < 256; ++flags) {
      const auto holds = [&](const Condition& test) { return accepts(test, flags); };
      if ((flags & ~mask) != 0 || !std::all_of(tests.begin(), tests.end(), holds)) continue;
      Components bits;
      std::uint32_t bit = 1;
      for (const char* name : {"fin", "syn", "rst", "push", "ack", "urgent", "ece", "cwr"}) {
        if ((mask & bit) != 0) bits.push_back(((flags & bit) == 0 ? "!" : "=") + std::string(name));
        bit *= 2;
      }
      values.push_back(bird_ ? fmt::format("{:#x}/{:#x}", flags, mask)
                             : "[ " + join(bits, "&") + " ]");
    }
    return values;
  }

  // Flowspec's "is a fragment" means "is a fragment other than the first".
  [[nodiscard]] Components fragment_kinds(const Term& tests) const {
    const auto admits = [&](std::uint32_t fragmented, std::uint32_t offset) {
      return std::all_of(tests.begin(), tests.end(), [&](const Condition& test) {
        return accepts(test, test.field == PacketField::ip_fragmented ? fragmented : offset);
      });
    };
    for (std::uint32_t offset = 2; offset < 8192; ++offset) {
      if (admits(1, offset) != admits(1, 1)) throw Inexpressible("match on a fragment's offset");
    }
    Components kinds;
    if (admits(0, 0)) {
      kinds.emplace_back(bird_ ? "fragment !is_fragment && !first_fragment;"
                               : "fragment [ !is-fragment&!first-fragment ];");
    }
    if (admits(1, 0))
      kinds.emplace_back(bird_ ? "fragment first_fragment;" : "fragment [ =first-fragment ];");
    if (admits(1, 1))
      kinds.emplace_back(bird_ ? "fragment is_fragment;" : "fragment [ =is-fragment ];");
    return kinds;
  }

  void add_route(const rules::Rule& rule, const std::string& match) {
    if (!seen_.insert(match).second) return;
    text_ += "  # " + comment_text(rule.id) + '\n';
    if (bird_) {
      // The community is a traffic rate of 0.
      text_ += fmt::format(
          "  route flow{} {{ {} }} {{\n    bgp_ext_community.add((generic, 0x80060000, 0));\n  "
          "}};\n",
          version_, match);
    } else {
      text_ += fmt::format(
          "  route edgeutils-{}-{} {{\n    match {{\n      {}\n    }}\n    then {{\n      "
          "discard;\n"
          "    }}\n  }}\n",
          version_, seen_.size(), replace_all(match, "; ", ";\n      "));
    }
  }

  int version_;
  bool bird_;
  std::string text_;
  std::set<std::string> seen_;
  std::set<std::string> without_destination_;
};

void add_flowspec_steps(const std::vector<Step>& steps, std::vector<Condition>& unless,
                        FlowspecRoutes& routes) {
  for (const Step& step : steps) {
    if (step.action() == rules::Action::log) continue;
    translating(*step.rule, "flowspec", [&] {
      if (step.limited())
        throw Inexpressible("limit a rate in packets on the routers in common use");
      if (step.action() == rules::Action::skip) {
        unless.push_back(rules::negation(condition_of(step)));
      } else {
        routes.add(*step.rule, rules::all_of({condition_of(step), rules::all_of(unless)}));
      }
    });
  }
}

}  // namespace

std::string as_flowspec(const Pipeline& pipeline, const Scope& scope, Router router) {
  std::string text;
  std::set<std::string> without_destination;
  for (const int version : scope.versions) {
    FlowspecRoutes routes(version, router);
    std::vector<Condition> not_allowed;
    add_flowspec_steps(pipeline.allowed, not_allowed, routes);
    for (const Stage& stage : pipeline.stages) {
      std::vector<Condition> not_spared = not_allowed;
      add_flowspec_steps(stage.steps, not_spared, routes);
    }
    without_destination.insert(routes.without_destination().begin(),
                               routes.without_destination().end());
    text += router == Router::exabgp
                ? routes.text()
                : fmt::format(
                      "flow{0} table edgeutils_flow{0};\nprotocol static edgeutils_routes{0} {{\n"
                      "  flow{0} {{ table edgeutils_flow{0}; }};\n{1}}}\n",
                      version, routes.text());
  }
  for (const std::string& id : without_destination) {
    warn({},
         fmt::format("rule {} names no destination, so it applies to all that a router carries",
                     quote(id)),
         "add ip.dst in {YOUR_PREFIX}; most upstreams reject a route without one");
  }
  return router == Router::bird ? text : "flow {\n" + text + "}\n";
}

}  // namespace edgeutils::xdpgen::emit
