#include "common/cli/arguments.h"

#include <fmt/core.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <cstdlib>
#include <map>

#include "common/base/text.h"
#include "common/cli/help.h"
#include "common/io/diagnostics.h"

namespace edgeutils {
namespace {

using Words = std::vector<std::string>;

// CLI11 reads --db= as --db and --quiet=true as --quiet. To tell them apart, each word of the form
// --name=value ends in a NUL while it is parsed; no argument of a program can hold one.
std::string marked(const std::string& word) {
  return word.starts_with("--") && word.find('=') != std::string::npos ? word + '\0' : word;
}

std::string unmarked(const std::string& word) { return word.substr(0, word.find('\0')); }

std::string see_help(const Command& command) {
  return fmt::format("see '{} --help'", command.full_name());
}

[[noreturn]] void refuse_unknown_option(const Command& command, std::string_view word) {
  std::vector<std::string> known{"--help", "--version"};
  for (const Option* declared : command.all_options()) known.push_back("--" + declared->name);
  std::string nearest = word.starts_with("--") ? nearest_name(word, known) : "";
  for (const std::string& name : known) {
    if (nearest.empty() && word.starts_with("--") && name.starts_with(word)) nearest = name;
  }
  throw Error({}, "unknown option " + quote(word),
              nearest.empty() ? see_help(command) + "; an operand that starts with - goes after --"
                              : "did you mean " + quote(nearest) + "?");
}

std::vector<std::string> subcommand_names(const Command& command) {
  std::vector<std::string> names;
  for (const Command& each : command.subcommands()) names.push_back(each.name());
  return names;
}

[[noreturn]] void refuse_missing_value(const Option& declared, const std::string& name) {
  throw Error(name, "the value is missing", "write " + option_synopsis(declared));
}

GivenOption given_option(const Option& declared, const std::string& result) {
  if (!declared.value_name.empty() && !declared.value_is_optional) {
    return {&declared, unmarked(result)};
  }
  if (!result.ends_with('\0')) return {&declared, ""};
  const std::string name = "--" + declared.name;
  if (!declared.value_is_optional) {
    throw Error(name, "this option takes no value", "remove the = and what follows");
  }
  if (unmarked(result).empty()) refuse_missing_value(declared, name);
  return {&declared, unmarked(result)};
}

// A word that starts with a dash, and that the command does not declare.
void take_other_option(Arguments& arguments, const std::string& word) {
  const std::string name = word.substr(0, word.starts_with("--") ? word.find('=') : 2);
  if (name == "--help" || name == "-h") {
    arguments.wants_help = true;
  } else if (name == "--version") {
    arguments.wants_version = true;
  } else {
    refuse_unknown_option(*arguments.command, name);
  }
}

// Takes the command's options out of `words` and gives the rest, in order. With
// `stop_at_operand`, all from the first operand on is left as it is.
Words take_options(Arguments& arguments, const Words& words, bool stop_at_operand) {
  CLI::App app;
  app.set_help_flag();
  app.allow_extras()->prefix_command(stop_at_operand);
  app.option_defaults()->take_all();
  std::map<const CLI::Option*, const Option*> declarations;
  for (const Option* declared : arguments.command->all_options()) {
    std::string names = "--" + declared->name;
    if (app.get_option_no_throw(names) != nullptr) continue;  // A subcommand's own comes first.
    const std::string letter{'-', declared->letter};
    if (declared->letter != 0 && app.get_option_no_throw(letter) == nullptr) names += ',' + letter;
    const bool is_flag = declared->value_name.empty() || declared->value_is_optional;
    declarations[is_flag ? app.add_flag(names) : app.add_option(names)] = declared;
  }
  try {
    app.parse(Words(words.rbegin(), words.rend()));
  } catch (const CLI::ArgumentMismatch&) {  // Only the last word can lack its value.
    const std::string& last = words.back();
    const std::string name = last.starts_with("--") ? last : std::string{'-', last.back()};
    refuse_missing_value(*declarations.at(app.get_option(name)), name);
  }
  std::map<const CLI::Option*, std::size_t> uses;
  for (const CLI::Option* used : app.parse_order()) {
    arguments.options.push_back(
        given_option(*declarations.at(used), used->results().at(uses[used]++)));
  }
  return app.remaining();
}

bool next_operand_ends_options(const Arguments& arguments) {
  const std::list<Operand>& declared = arguments.command->operands();
  return !declared.empty() && declared.back().ends_options &&
         arguments.operands.size() + 1 >= declared.size();
}

// An operand may name a subcommand, or start another program's command line. Either changes the
// meaning of what follows, so where that can happen the options are parsed only up to it.
void take_words(Arguments& arguments, const Words& words) {
  const Command& command = *arguments.command;
  const bool stops = (arguments.operands.empty() && !command.subcommands().empty()) ||
                     (!command.operands().empty() && command.operands().back().ends_options);
  const Words rest = take_options(arguments, words, stops);
  for (auto word = rest.begin(); word != rest.end(); ++word) {
    if (word->size() > 1 && word->starts_with('-') && *word != "--") {
      take_other_option(arguments, *word);
      continue;
    }
    if (*word == "--" || next_operand_ends_options(arguments)) {
      std::transform(word + (*word == "--" ? 1 : 0), rest.end(),
                     std::back_inserter(arguments.operands), unmarked);
      return;
    }
    if (arguments.operands.empty() && command.find_subcommand(*word) != nullptr) {
      arguments.command = command.find_subcommand(*word);
    } else if (command.has_action()) {
      arguments.operands.push_back(*word);
    } else if (*word == "help") {
      arguments.wants_help = true;
    } else {
      throw Error({}, "unknown command " + quote(*word), suggest(*word, subcommand_names(command)));
    }
    if (stops) return take_words(arguments, {word + 1, rest.end()});
  }
}

// A later option may override an alias's, but `--traffic a --traffic b` must not drop a in silence.
void warn_of_overridden(const std::vector<GivenOption>& options) {
  for (auto given = options.begin(); given != options.end(); ++given) {
    if (given->option->repeats) continue;
    const auto next = std::find_if(given + 1, options.end(), [&](const GivenOption& later) {
      return later.option == given->option;
    });
    if (next == options.end() || next->value == given->value) continue;
    warn("--" + given->option->name,
         fmt::format("{} replaces {}", quote(next->value), quote(given->value)),
         "this option takes one value; give it once");
  }
}

void deliver_options(const Arguments& arguments) {
  warn_of_overridden(arguments.options);
  for (const GivenOption& given : arguments.options) {
    given.option->handle(given.value, "--" + given.option->name);
  }
  for (const Option* declared : arguments.command->all_options()) {
    const auto is_it = [&](const GivenOption& given) { return given.option == declared; };
    if (std::any_of(arguments.options.begin(), arguments.options.end(), is_it)) continue;
    const char* inherited = std::getenv(declared->variable.c_str());
    if (inherited != nullptr && *inherited != '\0') {
      declared->handle(inherited, declared->variable);
    } else if (declared->is_required) {
      throw Error({}, fmt::format("--{} is missing", declared->name),
                  fmt::format("give --{} {}{}", declared->name, declared->value_name,
                              declared->variable.empty() ? "" : ", or set " + declared->variable));
    }
  }
}

void deliver_operands(const Arguments& arguments) {
  const std::string usage = "usage: " + usage_line(*arguments.command);
  auto word = arguments.operands.begin();
  const auto end = arguments.operands.end();
  for (const Operand& declared : arguments.command->operands()) {
    if (word == end && declared.is_required) throw Error({}, declared.name + " is missing", usage);
    while (word != end) {
      declared.handle(*word++, declared.name);
      if (!declared.repeats) break;
    }
  }
  if (word != end) throw Error({}, "unexpected operand " + quote(*word), usage);
}

}  // namespace

Arguments parse_arguments(const Command& root, std::vector<std::string> words) {
  std::transform(words.begin(), words.end(), words.begin(), marked);
  Arguments arguments{&root};
  take_words(arguments, words);
  return arguments;
}

void deliver(const Arguments& arguments) {
  const Command& command = *arguments.command;
  if (!command.has_action()) {
    throw Error({}, "no command given",
                suggest("", subcommand_names(command)) + "; " + see_help(command));
  }
  deliver_options(arguments);
  deliver_operands(arguments);
}

}  // namespace edgeutils
