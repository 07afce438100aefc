// Rules as every subcommand takes them: typed on the command line, or in files.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "common/document/stream.h"
#include "common/rules/ruleset.h"

namespace edgeutils {
class Command;
}

namespace edgeutils::xdpgen {

struct TypedRule {
  [[nodiscard]] bool is_filter() const { return option.ends_with("-filter"); }

  std::string text;
  std::string option;  // Such as "--drop", or "--allow-filter" for tcpdump's syntax.
};

// Declares `option`, which takes an expression, and OPTION-filter.
void declare_typed_rules(Command& command, const std::string& option,
                         std::vector<TypedRule>& target, const char* help);

enum class Fields : std::uint8_t { of_packets, any };

// If the text is good in the other syntax, or is a bare address, the Error's hint says so.
rules::Match parse_typed(const TypedRule& typed, const expr::Lists& lists, Fields fields);

// Whether documents may go on arriving there. A path that cannot be read counts as a file, and so
// fails before anything changes.
bool is_piped(const std::string& path);

// The last document of each name, with a warning if one file's replaces another's. `rename` stands
// for the name of all. Throws at the first bad one.
std::vector<document::Document> read_files(const std::vector<std::string>& paths,
                                           const std::optional<std::string>& rename = {});

}  // namespace edgeutils::xdpgen
