#include "tools/xdpgen/emit/command.h"

#include <algorithm>
#include <memory>

#include "common/base/text.h"
#include "common/io/diagnostics.h"
#include "common/io/output.h"
#include "common/rules/embedded_lists.h"
#include "common/rules/lists.h"
#include "common/rules/read.h"
#include "tools/xdpgen/emit/backends.h"
#include "tools/xdpgen/input.h"

namespace edgeutils::xdpgen {
namespace {

struct EmitOptions {
  std::vector<std::string> paths;
  std::vector<TypedRule> allows;
  expr::Lists lists;
  emit::Scope scope;
  emit::Router router = emit::Router::bird;
};

struct EmitInput {
  std::vector<rules::Rule> allowed;
  std::vector<rules::Ruleset> rulesets;  // By name, the order in which they run.

  [[nodiscard]] emit::Pipeline pipeline() const { return emit::make_pipeline(allowed, rulesets); }
};

// No target can challenge, and a block or a limit in its place would drop the users that it spares.
void leave_out_challenges(rules::Ruleset& ruleset) {
  for (rules::Rule& rule : ruleset.rules) {
    if (!rule.enabled || rule.action_name != "challenge") continue;
    warn(rule.where, "rule " + quote(rule.id) + " is left out: this target cannot challenge",
         "its traffic passes here; 'xdpgen load' can challenge packets");
    rule.enabled = false;
  }
}

EmitInput read_emit_input(const EmitOptions& options) {
  EmitInput input;
  for (const TypedRule& typed : options.allows) {
    input.allowed.push_back({.id = "allow",
                             .action = rules::Action::skip,
                             .match = parse_typed(typed, options.lists, Fields::any),
                             .where = typed.option});
  }
  for (const document::Document& document : read_files(options.paths)) {
    expr::Lists lists = options.lists;
    lists.merge(rules::embedded_lists(document));
    input.rulesets.push_back(rules::read_ruleset(document, lists));
    leave_out_challenges(input.rulesets.back());
  }
  std::sort(input.rulesets.begin(), input.rulesets.end(),
            [](const auto& a, const auto& b) { return a.name < b.name; });
  return input;
}

std::string parse_firewall_interface(std::string_view name, const Location& where) {
  const auto plain = [](char c) { return is_alnum(c) || c == '-' || c == '_' || c == '.'; };
  if (name.empty() || name.size() > 15 || !std::all_of(name.begin(), name.end(), plain)) {
    throw Error(where, quote(name) + " is not the name of an interface",
                "name one that 'ip link' lists");
  }
  return std::string(name);
}

using SharedOptions = std::shared_ptr<EmitOptions>;
using Backend = std::string (*)(const EmitInput&, const EmitOptions&);

Command& declare_target(Command& emit, const SharedOptions& options, const char* name,
                        const char* summary, Backend backend) {
  Command& command = emit.subcommand(name, summary, [options, backend] {
    out::write(backend(read_emit_input(*options), *options));
    return Exit::ok;
  });
  command.inputs(options->paths, "Rulesets");
  return command;
}

void declare_family(Command& command, emit::Scope& scope) {
  command.choice("--family", "VERSION", scope.versions, {{"4", {4}}, {"6", {6}}},
                 "Write rules for one IP version only");
}

void declare_programs(Command& emit, const SharedOptions& options) {
  const auto pcap = [](const EmitInput& input, const EmitOptions&) {
    return emit::as_pcap_filter(input.pipeline());
  };
  const auto c = [](const EmitInput& input, const EmitOptions&) {
    return emit::as_c_program(input.pipeline());
  };
  declare_target(emit, options, "pcap",
                 "A tcpdump filter that shows what the rules block or rate-limit", pcap)
      .example("tcpdump -nr flood.pcap \"$(xdpgen emit pcap rules.json)\"",
               "See what would be dropped");
  declare_target(emit, options, "c", "A self-contained XDP program in C", c)
      .example("xdpgen emit c rules.json | clang -O2 -target bpf -x c -c - -o rules.o",
               "Compile the rules");
}

void declare_firewalls(Command& emit, const SharedOptions& options) {
  const auto firewall = [&](const char* name, const char* summary, Backend backend) -> Command& {
    Command& command = declare_target(emit, options, name, summary, backend);
    command.option("-i,--interface", "IFACE", options->scope.interface, parse_firewall_interface,
                   "Filter only this interface (default all but the loopback)");
    declare_family(command, options->scope);
    return command;
  };
  const auto nft = [](const EmitInput& input, const EmitOptions& with) {
    return emit::as_nft_script(input.pipeline(), with.scope);
  };
  const auto iptables = [](const EmitInput& input, const EmitOptions& with) {
    return emit::as_iptables_script(input.pipeline(), with.scope);
  };
  firewall("nft", "An nftables table", nft)
      .example("xdpgen emit nft rules.json | nft -f -", "Enforce the rules on a host without XDP");
  firewall("iptables", "A shell script for iptables and ip6tables", iptables)
      .example("xdpgen emit iptables rules.json | sh", "Enforce the rules with iptables");
}

void declare_flowspec(Command& emit, const SharedOptions& options) {
  const auto routes = [](const EmitInput& input, const EmitOptions& with) {
    return emit::as_flowspec(input.pipeline(), with.scope, with.router);
  };
  Command& command = declare_target(emit, options, "flowspec",
                                    "BGP flowspec routes, for routers upstream", routes);
  command.choice("--syntax", "SYNTAX", options->router,
                 {{"bird", emit::Router::bird}, {"exabgp", emit::Router::exabgp}},
                 "Whose configuration to write (default bird)");
  declare_family(command, options->scope);
  command.example("xdpgen emit flowspec rules.json > flowspec.conf", "Routes for BIRD to include");
}

void declare_nginx(Command& emit, const SharedOptions& options) {
  const auto configuration = [](const EmitInput& input, const EmitOptions&) {
    return emit::as_nginx_configuration(input.allowed, input.rulesets);
  };
  declare_target(emit, options, "nginx", "nginx configuration that enforces HTTP rules",
                 configuration)
      .example("fpscan access.log | xdpgen emit nginx > flood.conf",
               "Block a request flood, once the http block includes this");
}

}  // namespace

void declare_emit(Command& tool) {
  const auto options = std::make_shared<EmitOptions>();
  Command& emit = tool.subcommand("emit", "Translate rulesets for another filter");
  emit.describe("A rule that the target cannot express is refused by name, and never widened.");
  const auto add_list = [options](std::string_view text, const Location& where) {
    rules::add_list(options->lists, text, where);
  };
  emit.handler("--list", "NAME=FILE", add_list, "Read the list $NAME").repeatable();
  declare_typed_rules(emit, "--allow", options->allows, "Traffic that no ruleset may drop");
  declare_programs(emit, options);
  declare_firewalls(emit, options);
  declare_flowspec(emit, options);
  declare_nginx(emit, options);
}

}  // namespace edgeutils::xdpgen
