#include "tools/xdpgen/emit/command.h"

#include <map>
#include <memory>

#include "common/base/text.h"
#include "common/expr/parse.h"
#include "common/io/output.h"
#include "common/rules/embedded_lists.h"
#include "common/rules/fields.h"
#include "common/rules/lists.h"
#include "common/rules/read.h"
#include "tools/xdpgen/emit/backends.h"

namespace edgeutils::xdpgen {
namespace {

struct EmitOptions {
  std::vector<std::string> paths;
  std::vector<std::string> allow;
  std::vector<std::string> allow_filters;
  expr::Lists lists;
  emit::Scope scope;
  emit::Router router = emit::Router::bird;
};

struct EmitInput {
  std::vector<rules::Rule> allowed;
  std::vector<rules::Ruleset> rulesets;  // By name, the order in which they run.

  [[nodiscard]] emit::Plan plan() const { return emit::make_plan(allowed, rulesets); }
};

EmitInput read_emit_input(const EmitOptions& options) {
  EmitInput input;
  const auto allow = [&](const std::string& option, rules::Match match) {
    input.allowed.push_back(
        {.id = "allow", .action = rules::Action::skip, .match = std::move(match), .where = option});
  };
  for (const std::string& text : options.allow) {
    expr::Node tree = expr::parse(text, rules::scheme(), {"--allow", &options.lists});
    allow("--allow", {text, std::make_shared<const expr::Node>(std::move(tree))});
  }
  for (const std::string& text : options.allow_filters) {
    allow("--allow-filter", rules::packet_filter(text, "--allow-filter"));
  }
  std::map<std::string, rules::Ruleset> latest;
  for (const std::string& path : options.paths) {
    for (const document::Document& document : document::read_latest_documents(path)) {
      expr::Lists lists = options.lists;
      lists.merge(rules::embedded_lists(document));
      rules::Ruleset ruleset = rules::read_ruleset(document, lists);
      const std::string name = ruleset.name;
      latest[name] = std::move(ruleset);
    }
  }
  for (auto& named : latest) input.rulesets.push_back(std::move(named.second));
  return input;
}

std::string parse_firewall_interface(std::string_view name, const Location& where) {
  const auto plain = [](char c) { return is_alnum(c) || c == '-' || c == '_' || c == '.'; };
  if (name.empty() || name.size() > 15 || !std::all_of(name.begin(), name.end(), plain)) {
    throw Error(where, quote(name) + " is not the name of an interface", "`ip link` lists them");
  }
  return std::string(name);
}

}  // namespace

void declare_emit(Command& tool) {
  const auto options = std::make_shared<EmitOptions>();
  Command& emit = tool.subcommand("emit", "Translate rulesets for another filter");
  emit.describe("A rule that the target cannot express is refused by name, and never widened.");
  emit.handler(
          "--list", "NAME=FILE",
          [options](std::string_view text, const Location& where) {
            rules::add_list(options->lists, text, where);
          },
          "Read the list that rules call $NAME")
      .repeatable();
  emit.option("--allow", "EXPR", options->allow, "Traffic that no rule may drop");
  emit.option("--allow-filter", "FILTER", options->allow_filters, "The same, in tcpdump's syntax");

  using Backend = std::string (*)(const EmitInput&, const EmitOptions&);
  const auto target = [&](const char* name, const char* summary, Backend backend) -> Command& {
    Command& command = emit.subcommand(name, summary, [options, backend] {
      out::write(backend(read_emit_input(*options), *options));
      return Exit::ok;
    });
    command.inputs(options->paths, "Rulesets");
    return command;
  };

  target("pcap", "A tcpdump filter that shows what the rules block or rate-limit",
         [](const EmitInput& in, const EmitOptions&) { return emit::as_pcap_filter(in.plan()); })
      .example("tcpdump -nr flood.pcap \"$(xdpgen emit pcap rules.json)\"",
               "See what would be dropped");
  target("c", "A self-contained XDP program in C",
         [](const EmitInput& in, const EmitOptions&) { return emit::as_c_program(in.plan()); })
      .example("xdpgen emit c rules.json | clang -O2 -target bpf -x c -c - -o rules.o",
               "Compile the rules");
  Command& nft =
      target("nft", "An nftables table", [](const EmitInput& in, const EmitOptions& with) {
        return emit::as_nft_script(in.plan(), with.scope);
      });
  nft.example("xdpgen emit nft rules.json | nft -f -", "Enforce the rules on a host without XDP");
  Command& iptables = target("iptables", "A shell script for iptables and ip6tables",
                             [](const EmitInput& in, const EmitOptions& with) {
                               return emit::as_iptables_script(in.plan(), with.scope);
                             });
  iptables.example("xdpgen emit iptables rules.json | sh", "Enforce the rules with iptables");
  Command& flowspec = target("flowspec", "BGP flowspec routes, for routers upstream",
                             [](const EmitInput& in, const EmitOptions& with) {
                               return emit::as_flowspec(in.plan(), with.scope, with.router);
                             });
  flowspec.choice("--syntax", "SYNTAX", options->router,
                  {{"bird", emit::Router::bird}, {"exabgp", emit::Router::exabgp}},
                  "Whose configuration to write (default bird)");
  flowspec.example("xdpgen emit flowspec rules.json > /etc/bird/flowspec.conf", "Routes for BIRD");
  target("nginx", "nginx configuration that enforces HTTP rules",
         [](const EmitInput& in, const EmitOptions&) {
           return emit::as_nginx_configuration(in.allowed, in.rulesets);
         })
      .example("fpscan access.log | xdpgen emit nginx > /etc/nginx/conf.d/flood.conf",
               "Block a request flood");

  for (Command* command : {&nft, &iptables}) {
    command->option("-i,--interface", "IFACE", options->scope.interface, parse_firewall_interface,
                    "Filter only this interface (default all but the loopback)");
  }
  for (Command* command : {&nft, &iptables, &flowspec}) {
    command->choice("--family", "VERSION", options->scope.versions, {{"4", {4}}, {"6", {6}}},
                    "Write rules for one IP version only");
  }
}

}  // namespace edgeutils::xdpgen
