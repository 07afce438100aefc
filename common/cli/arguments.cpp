#include "common/cli/arguments.h"

#include <fmt/core.h>
#include <getopt.h>

#include <algorithm>
#include <cstdlib>

#include "common/base/text.h"
#include "common/cli/help.h"
#include "common/io/diagnostics.h"

namespace edgeutils {
namespace {

constexpr int kOperandCode = 1;
constexpr int kFirstLongCode = 256;

// The options of one command, as getopt_long takes them.
struct GetoptTables {
  explicit GetoptTables(const Command& command) : options(command.all_options()) {
    for (const Option* declared : options) {
      int argument = declared->value_name.empty() ? no_argument : required_argument;
      if (declared->value_is_optional) argument = optional_argument;
      const int code = kFirstLongCode + static_cast<int>(names.size());
      names.push_back({declared->name.c_str(), argument, nullptr, code});
      if (declared->letter != 0) letters += declared->letter + std::string(argument, ':');
    }
    names.push_back({});
  }

  [[nodiscard]] const Option* find(int code) const {
    if (code >= kFirstLongCode) return options[code - kFirstLongCode];
    const auto found = std::find_if(options.begin(), options.end(), [&](const Option* declared) {
      return code != 0 && declared->letter == code;
    });
    return found == options.end() ? nullptr : *found;
  }

  std::vector<const Option*> options;
  std::vector<option> names;
  std::string letters = "-:";  // Report operands in order, and tell a missing value from a typo.
};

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

// Takes the option that getopt_long reported as `code`, having found it in `word`.
void take_option(Arguments& arguments, const GetoptTables& tables, int code,
                 std::string_view word) {
  const bool faulty = code == '?' || code == ':';
  const Option* declared = tables.find(faulty ? optopt : code);
  const std::string spelled = word.starts_with("--")
                                  ? std::string(word.substr(0, word.find('=')))
                                  : std::string{'-', static_cast<char>(faulty ? optopt : code)};
  if (spelled == "--help" || (spelled == "-h" && declared == nullptr)) {
    arguments.wants_help = true;
  } else if (spelled == "--version") {
    arguments.wants_version = true;
  } else if (declared == nullptr || (word.starts_with("--") && spelled != "--" + declared->name)) {
    refuse_unknown_option(*arguments.command, spelled);
  } else if (code == '?') {
    throw Error(spelled, "this option takes no value", "remove the = and what follows");
  } else if (code == ':' || (declared->value_is_optional && word.ends_with('='))) {
    throw Error(spelled, "the value is missing", "write " + option_synopsis(*declared));
  } else {
    arguments.options.push_back({declared, optarg == nullptr ? "" : optarg});
  }
}

bool next_operand_ends_options(const Arguments& arguments) {
  const std::list<Operand>& declared = arguments.command->operands();
  return !declared.empty() && declared.back().ends_options &&
         arguments.operands.size() + 1 >= declared.size();
}

// Reads the words after argv[0]. Stops at a subcommand and gives its index, or else gives 0.
int scan_words(Arguments& arguments, int argc, char** argv) {
  const Command& command = *arguments.command;
  const GetoptTables tables(command);
  optind = 0;  // Makes glibc start afresh.
  for (int at = 1; at < argc; at = optind) {
    const int code = getopt_long(argc, argv, tables.letters.c_str(), tables.names.data(), nullptr);
    if (code != kOperandCode && code != -1) {
      take_option(arguments, tables, code, argv[at]);
    } else if (code == -1 || next_operand_ends_options(arguments)) {
      arguments.operands.insert(arguments.operands.end(), argv + (code == -1 ? optind : at),
                                argv + argc);
      break;
    } else if (arguments.operands.empty() && command.find_subcommand(optarg) != nullptr) {
      arguments.command = command.find_subcommand(optarg);
      return at;
    } else if (command.has_action()) {
      arguments.operands.emplace_back(optarg);
    } else if (std::string_view(optarg) == "help") {
      arguments.wants_help = true;
    } else {
      throw Error({}, "unknown command " + quote(optarg),
                  suggest(optarg, subcommand_names(command)));
    }
  }
  return 0;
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
  words.insert(words.begin(), root.name());
  std::vector<char*> argv;
  argv.reserve(words.size() + 1);
  for (std::string& word : words) argv.push_back(word.data());
  argv.push_back(nullptr);

  Arguments arguments{&root};
  const int argc = static_cast<int>(words.size());
  int start = 0;
  while (const int next = scan_words(arguments, argc - start, argv.data() + start)) start += next;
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
