#include "common/cli/manual.h"

#include "common/base/text.h"
#include "common/cli/help.h"

namespace edgeutils {
namespace {

std::string scdoc_escaped(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (c == '\\' || c == '*' || c == '_') escaped += '\\';
    escaped += c;
  }
  return escaped;
}

void collect_synopses(const Command& command, std::vector<std::string>& lines) {
  if (command.has_action()) {
    const std::string name = command.full_name();
    lines.push_back('*' + name + '*' + scdoc_escaped(usage_line(command).substr(name.size())));
  }
  for (const Command& each : command.subcommands()) collect_synopses(each, lines);
}

std::string manual_synopsis(const Command& command) {
  std::vector<std::string> lines;
  collect_synopses(command, lines);
  return join(lines, "++\n") + '\n';
}

std::string manual_entry(const Option& option) {
  const std::string text = scdoc_escaped(option_description(option));
  // scdoc reads a leading dash or dot as a list item.
  return '*' + scdoc_escaped(option_synopsis(option)) + "*\n\t" +
         (text.starts_with('-') || text.starts_with('.') ? "\\" : "") + text + ".\n";
}

// Options that `above`, the page so far, describes in the same words are only named.
std::string manual_options(const Command& command, std::string_view above) {
  constexpr std::size_t kFewestWorthAReference = 3;
  std::vector<std::string> entries;
  std::vector<std::string> new_entries;
  std::vector<std::string> known_names;
  for (const Option& option : command.options()) {
    entries.push_back(manual_entry(option));
    if (above.find(entries.back()) == std::string_view::npos) {
      new_entries.push_back(entries.back());
    } else {
      known_names.push_back("*--" + option.name + '*');
    }
  }
  if (known_names.size() < kFewestWorthAReference) return join(entries, "\n");
  new_entries.push_back(join(known_names, ", ") + "\n\tAs above.\n");
  return join(new_entries, "\n");
}

std::string generated_section(const Command& root, std::string_view request, std::string_view above,
                              const Location& where) {
  const std::vector<std::string_view> words = split_words(request);
  const Command* command = &root;
  for (std::size_t i = 1; i < words.size() && command != nullptr; ++i) {
    command = command->find_subcommand(words[i]);
  }
  if (command != nullptr && !words.empty()) {
    if (words[0] == "synopsis") return manual_synopsis(*command);
    if (words[0] == "options") return manual_options(*command, above);
  }
  throw Error(where, "cannot generate " + quote(request),
              "write 'synopsis' or 'options', then the name of a subcommand if any");
}

}  // namespace

std::string with_generated_sections(const Command& root, std::string_view page) {
  constexpr std::string_view kOpening = "; generated: ";
  std::string result;
  Location where("<stdin>");
  bool inside = false;
  for (const std::string_view line : split_lines(page)) {
    ++where.line;
    if (inside && line.starts_with(kOpening)) break;
    inside = inside && line != "; end generated";
    if (!inside) result.append(line).append("\n");
    if (line.starts_with(kOpening)) {
      result += generated_section(root, line.substr(kOpening.size()), result, where);
      inside = true;
    }
  }
  if (inside) throw Error(where, "a generated section has no end", "add '; end generated'");
  return result;
}

}  // namespace edgeutils
