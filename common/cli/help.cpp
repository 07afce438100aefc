#include "common/cli/help.h"

#include <algorithm>

#include "common/base/text.h"

namespace edgeutils {
namespace {

constexpr std::size_t kHelpWidth = 80;
constexpr std::size_t kWidestHelpTerm = 26;

struct HelpEntry {
  std::string term;
  std::string text;
};

// `text` as lines that continue at column `indent`, where the caller has left the first.
std::string wrapped(std::string_view text, std::size_t indent) {
  std::string lines;
  std::size_t column = indent;
  for (const std::string_view word : split_words(text)) {
    if (column > indent && column + 1 + word.size() > kHelpWidth) {
      lines += '\n' + std::string(indent, ' ');
      column = indent;
    } else if (column > indent) {
      lines += ' ';
      ++column;
    }
    lines += word;
    column += word.size();
  }
  return lines + '\n';
}

std::string help_section(const std::string& title, const std::vector<HelpEntry>& entries) {
  if (entries.empty()) return "";
  std::size_t width = 0;
  for (const HelpEntry& entry : entries) {
    if (entry.term.size() <= kWidestHelpTerm) width = std::max(width, entry.term.size());
  }
  std::string section = '\n' + title + ":\n";
  for (const auto& [term, text] : entries) {
    section += "  " + term;
    section += term.size() > width ? '\n' + std::string(width + 4, ' ')
                                   : std::string(width + 2 - term.size(), ' ');
    section += wrapped(text, width + 4);
  }
  return section;
}

// A command with no examples of its own borrows the first of each subcommand's, or else those of
// its parent that use it.
std::vector<Example> examples_for(const Command& command) {
  std::vector<Example> examples = command.examples();
  if (!examples.empty()) return examples;
  for (const Command& each : command.subcommands()) {
    if (!each.examples().empty()) examples.push_back(each.examples().front());
  }
  if (!examples.empty() || command.parent() == nullptr) return examples;
  for (const Example& example : command.parent()->examples()) {
    if (example.command_line.find(command.full_name()) != std::string::npos) {
      examples.push_back(example);
    }
  }
  return examples;
}

}  // namespace

std::string usage_line(const Command& command) {
  std::string line = command.full_name();
  if (!command.has_action()) return line + " COMMAND [OPTIONS] ...";
  if (!command.all_options().empty()) line += " [OPTIONS]";
  for (const Operand& operand : command.operands()) {
    const std::string name =
        (operand.ends_options ? "-- " : "") + operand.name + (operand.repeats ? "..." : "");
    line += operand.is_required ? ' ' + name : " [" + name + ']';
  }
  return line;
}

std::string option_synopsis(const Option& option) {
  std::string text = option.letter == 0 ? "" : std::string{'-', option.letter, ',', ' '};
  text += "--" + option.name;
  if (option.value_is_optional) return text + "[=" + option.value_name + ']';
  return option.value_name.empty() ? text : text + ' ' + option.value_name;
}

std::string option_description(const Option& option) {
  std::string text = option.help;
  if (option.repeats && option.choices.empty()) text += "; may be repeated";
  if (!option.choices.empty()) text += ". One of: " + join(option.choices, ", ");
  if (option.is_required) text += " (required)";
  if (!option.variable.empty()) text += " [$" + option.variable + ']';
  return text;
}

std::string help_text(const Command& command) {
  std::string text = wrapped(command.summary(), 0) + "\nUsage: " + usage_line(command) + '\n';
  if (!command.description().empty()) text += '\n' + wrapped(command.description(), 0);

  std::vector<HelpEntry> commands;
  for (const Command& each : command.subcommands())
    commands.push_back({each.name(), each.summary()});
  std::vector<HelpEntry> operands;
  for (const Operand& operand : command.operands())
    operands.push_back({operand.name, operand.help});
  std::vector<HelpEntry> options;
  for (const Option* option : command.all_options()) {
    options.push_back({(option->letter == 0 ? "    " : "") + option_synopsis(*option),
                       option_description(*option)});
  }
  options.push_back({"-h, --help", "Show this help"});
  if (command.parent() == nullptr) options.push_back({"    --version", "Show the version"});
  text += help_section("Commands", commands) + help_section("Operands", operands) +
          help_section("Options", options);

  const std::vector<Example> examples = examples_for(command);
  if (!examples.empty()) text += "\nExamples:\n";
  for (const Example& example : examples) {
    text += "  # " + example.purpose + "\n  " + example.command_line + '\n';
  }
  return text;
}

}  // namespace edgeutils
