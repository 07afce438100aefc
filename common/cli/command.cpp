#include "common/cli/command.h"

#include <algorithm>
#include <csignal>
#include <new>

#include "common/base/text.h"
#include "common/cli/arguments.h"
#include "common/cli/completions.h"
#include "common/cli/help.h"
#include "common/cli/manual.h"
#include "common/io/diagnostics.h"
#include "common/io/input.h"
#include "common/io/output.h"

namespace edgeutils {
namespace {

std::size_t index_of_word(const std::vector<std::string>& words, std::string_view word,
                          const Location& where) {
  const auto found = std::find(words.begin(), words.end(), to_lower(word));
  if (found != words.end()) return static_cast<std::size_t>(found - words.begin());
  throw Error(where, quote(word) + " is not one of its values", suggest(word, words));
}

// What scripts/generate-docs asks for.
std::string generated_text(const Command& command, const std::string& kind) {
  if (kind == "bash") return bash_completion(command);
  if (kind == "zsh") return zsh_completion(command);
  if (kind == "fish") return fish_completion(command);
  if (kind == "manual") return with_generated_sections(command, read_text("-"));
  throw Error("--generate", quote(kind) + " cannot be generated", "use bash, zsh, fish or manual");
}

Exit reporting_errors(const Command::Action& action) {
  try {
    return action();
  } catch (const Error& error) {
    return report(error);
  } catch (const std::bad_alloc&) {
    return report(Error({}, "out of memory", "give a smaller input, or more memory"));
  } catch (const std::exception& error) {
    return report(Error({}, error.what(), "this is a bug; please report it with the input"));
  }
}

}  // namespace

Option& Option::required() {
  is_required = true;
  return *this;
}

Option& Option::repeatable() {
  repeats = true;
  return *this;
}

Option& Option::environment(std::string variable_name) {
  variable = std::move(variable_name);
  return *this;
}

Command::Command(std::string name, std::string summary, Action action)
    : name_(std::move(name)), summary_(std::move(summary)), action_(std::move(action)) {}

Command::~Command() = default;

Command& Command::subcommand(std::string name, std::string summary, Action action) {
  Command& added =
      subcommands_.emplace_back(std::move(name), std::move(summary), std::move(action));
  added.parent_ = this;
  return added;
}

Command& Command::describe(std::string text) {
  description_ = std::move(text);
  return *this;
}

Command& Command::example(std::string command_line, std::string purpose) {
  examples_.push_back({std::move(command_line), std::move(purpose)});
  return *this;
}

Option& Command::flag(std::string_view names, bool& target, std::string help) {
  return handler(
      names, "", [&target](std::string_view, const Location&) { target = true; }, std::move(help));
}

Option& Command::handler(std::string_view names, std::string value_name, ValueHandler handle,
                         std::string help) {
  const std::size_t dashes = names.find("--");
  if (dashes == std::string_view::npos) throw std::logic_error("every option needs a long name");
  options_.push_back({.letter = dashes == 0 ? '\0' : names[1],
                      .name = std::string(names.substr(dashes + 2)),
                      .value_name = std::move(value_name),
                      .help = std::move(help),
                      .handle = std::move(handle)});
  return options_.back();
}

Option& Command::indexed_choice(std::string_view names, std::string value_name,
                                std::vector<std::string> words,
                                std::function<void(std::size_t)> pick, std::string help) {
  const auto read = [words, pick = std::move(pick)](std::string_view text, const Location& where) {
    pick(index_of_word(words, text, where));
  };
  Option& added = handler(names, std::move(value_name), read, std::move(help));
  added.choices = std::move(words);
  return added;
}

Option& Command::force(Guards& target, std::vector<std::string> guards) {
  const auto read = [&target, guards](std::string_view text, const Location& where) {
    if (text.empty()) return target.lift_all();
    for (const std::string_view guard : split(text, ',')) {
      target.lift(guards[index_of_word(guards, guard, where)]);
    }
  };
  Option& added = handler("--force", "GUARD", read, "Lift a guard; alone, lift all for one change");
  added.choices = std::move(guards);
  added.value_is_optional = true;
  return added.repeatable();
}

Operand& Command::operand_handler(std::string name, ValueHandler handle, std::string help) {
  operands_.push_back({std::move(name), std::move(help), std::move(handle)});
  return operands_.back();
}

Operand& Command::inputs(std::vector<std::string>& paths, std::string help, std::string name) {
  paths = {"-"};
  auto add = [&paths, first = true](std::string_view path, const Location&) mutable {
    if (std::exchange(first, false)) paths.clear();
    paths.emplace_back(path);
  };
  help += "; none, or -, is standard input";
  Operand& added = operand_handler(std::move(name), add, std::move(help));
  added.is_required = false;
  added.repeats = true;
  return added;
}

Operand& Command::program(std::string name, std::vector<std::string>& words, std::string help) {
  Operand& added = operand(std::move(name), words, std::move(help));
  added.ends_options = true;
  return added;
}

int Command::run(int argc, char** argv, Action action) {
  set_program_name(name_);
  // A parent may have left SIGPIPE ignored, and `| head` must still end us silently.
  std::signal(SIGPIPE, SIG_DFL);
  if (action) action_ = std::move(action);
  const Exit acted = reporting_errors([&] { return dispatch({argv + 1, argv + argc}); });
  const Exit flushed = reporting_errors([] {
    out::flush();
    return Exit::ok;
  });
  return static_cast<int>(std::max(acted, flushed));
}

Exit Command::dispatch(std::vector<std::string> words) {
  if (words.size() == 2 && words[0] == "--generate") {
    out::write(generated_text(*this, words[1]));
    return Exit::ok;
  }
  const Arguments arguments = parse_arguments(*this, std::move(words));
  if (arguments.wants_help) {
    out::write(help_text(*arguments.command));
    return Exit::ok;
  }
  if (arguments.wants_version) {
    out::print("{} (edgeutils) {}\n", name_, EDGEUTILS_VERSION);
    return Exit::ok;
  }
  for (const GivenOption& each : arguments.options) given_.push_back("--" + each.option->name);
  deliver(arguments);
  return arguments.command->action_();
}

bool Command::given(std::string_view option) const {
  if (parent_ != nullptr) return parent_->given(option);
  return std::find(given_.begin(), given_.end(), option) != given_.end();
}

std::string Command::full_name() const {
  return parent_ == nullptr ? name_ : parent_->full_name() + ' ' + name_;
}

std::vector<const Option*> Command::all_options() const {
  std::vector<const Option*> all;
  for (const Command* command = this; command != nullptr; command = command->parent_) {
    for (const Option& option : command->options_) all.push_back(&option);
  }
  return all;
}

const Command* Command::find_subcommand(std::string_view name) const {
  for (const Command& command : subcommands_) {
    if (command.name_ == name) return &command;
  }
  return nullptr;
}

}  // namespace edgeutils
