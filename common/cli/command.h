#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <limits>
#include <list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "common/base/error.h"
#include "common/base/guards.h"
#include "common/base/units.h"

namespace edgeutils {

// Takes one value from the command line; `where` names the option, for an Error.
using ValueHandler = std::function<void(std::string_view value, const Location& where)>;

// How text becomes each kind of target. A vector gains an element each time.
inline void read_value(std::string_view text, const Location& /*where*/, std::string& target) {
  target = text;
}
inline void read_value(std::string_view text, const Location& where, Duration& target) {
  target = parse_duration(text, where);
}
template <std::integral Integer>
void read_value(std::string_view text, const Location& where, Integer& target) {
  target =
      static_cast<Integer>(parse_unsigned(text, where, 0, std::numeric_limits<Integer>::max()));
}
template <typename T>
void read_value(std::string_view text, const Location& where, std::optional<T>& target) {
  read_value(text, where, target.emplace());
}
template <typename T>
void read_value(std::string_view text, const Location& where, std::vector<T>& target) {
  read_value(text, where, target.emplace_back());
}

struct Option {
  Option& required();
  // Each use adds to the others. Without this the last one counts, with a warning.
  Option& repeatable();
  // Supplies the value when the option is not given.
  Option& environment(std::string variable);

  char letter = 0;
  std::string name;        // Without the dashes.
  std::string value_name;  // Empty for a flag. Completions offer paths for FILE and DIR, and
                           // interfaces for IFACE.
  std::string help;
  ValueHandler handle;
  std::vector<std::string> choices;
  bool value_is_optional = false;
  bool is_required = false;
  bool repeats = false;
  std::string variable;
};

struct Operand {
  std::string name;
  std::string help;
  ValueHandler handle;
  bool is_required = true;
  bool repeats = false;
  bool ends_options = false;
  std::vector<std::string> choices;
};

struct Example {
  std::string command_line;
  std::string purpose;
};

// One set of declarations for parsing, --help, the manual's options and the shell completions.
// Targets must outlive run(). State a default in the help text: "(default 10s)".
class Command {
 public:
  using Action = std::function<Exit()>;

  Command(std::string name, std::string summary, Action action = {});
  Command(const Command&) = delete;
  Command& operator=(const Command&) = delete;
  ~Command();

  // The options of a command also apply to its subcommands, before or after the subcommand's name.
  Command& subcommand(std::string name, std::string summary, Action action = {});
  // A paragraph for --help, under the summary.
  Command& describe(std::string text);
  Command& example(std::string command_line, std::string purpose);

  // NOLINTBEGIN(performance-unnecessary-value-param): clang-tidy 14 misses a move in a template.
  // `names` is "--long" or "-s,--long".
  Option& flag(std::string_view names, bool& target, std::string help);
  Option& handler(std::string_view names, std::string value_name, ValueHandler handle,
                  std::string help);
  // A string, integer or Duration, or an optional or a vector of one.
  template <typename T>
  Option& option(std::string_view names, std::string value_name, T& target, std::string help) {
    Option& added = handler(names, std::move(value_name), reader(target), std::move(help));
    added.repeats = requires { target.emplace_back(); };
    return added;
  }
  // The same through parse_size, parse_count, parse_share or another function of their shape.
  template <typename T, typename Parsed>
  Option& option(std::string_view names, std::string value_name, T& target,
                 Parsed (*parse)(std::string_view, const Location&), std::string help) {
    const auto read = [&target, parse](std::string_view text, const Location& where) {
      target = parse(text, where);
    };
    return handler(names, std::move(value_name), read, std::move(help));
  }
  // A whole number from `min` to `max`.
  template <std::integral Integer>
  Option& bounded(std::string_view names, std::string value_name, Integer& target,
                  std::uint64_t min, std::uint64_t max, std::string help) {
    const auto read = [&target, min, max](std::string_view text, const Location& where) {
      target = static_cast<Integer>(parse_unsigned(text, where, min, max));
    };
    return handler(names, std::move(value_name), read, std::move(help));
  }
  // One of a list of words; the help gains the list. The target may be an optional.
  template <typename T>
  Option& choice(std::string_view names, std::string value_name, T& target,
                 std::vector<std::pair<std::string, std::type_identity_t<T>>> values,
                 std::string help) {
    std::vector<std::string> words;
    words.reserve(values.size());
    for (const auto& value : values) words.push_back(value.first);
    const auto pick = [&target, values](std::size_t index) { target = values[index].second; };
    return indexed_choice(names, std::move(value_name), std::move(words), pick, std::move(help));
  }
  // --force[=GUARD[,GUARD...]]
  Option& force(Guards& target, std::vector<std::string> guards);

  // Required, unless the target is an optional. A vector takes all that remain, which may be none.
  template <typename T>
  Operand& operand(std::string name, T& target, std::string help) {
    Operand& added = operand_handler(std::move(name), reader(target), std::move(help));
    added.repeats = requires { target.emplace_back(); };
    added.is_required = !added.repeats && !requires { target.has_value(); };
    return added;
  }
  // NOLINTEND(performance-unnecessary-value-param)
  Operand& operand_handler(std::string name, ValueHandler handle, std::string help);
  // [FILE...], which is {"-"} when there are none.
  Operand& inputs(std::vector<std::string>& paths, std::string help = "Files to read",
                  std::string name = "FILE");
  // Another program and its arguments: no word from the first of them on is an option of ours.
  Operand& program(std::string name, std::vector<std::string>& words, std::string help);

  // Parses, acts, prints any Error, flushes standard output, and gives the exit status.
  int run(int argc, char** argv, Action action = {});
  // Whether the option, such as "--hold", was on the command line.
  [[nodiscard]] bool given(std::string_view option) const;

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::string full_name() const;  // "xdpgen emit pcap"
  [[nodiscard]] const std::string& summary() const { return summary_; }
  [[nodiscard]] const std::string& description() const { return description_; }
  [[nodiscard]] const Command* parent() const { return parent_; }
  [[nodiscard]] const std::list<Option>& options() const { return options_; }
  // Its own, and then those of the commands above it.
  [[nodiscard]] std::vector<const Option*> all_options() const;
  [[nodiscard]] const std::list<Operand>& operands() const { return operands_; }
  [[nodiscard]] const std::list<Command>& subcommands() const { return subcommands_; }
  [[nodiscard]] const Command* find_subcommand(std::string_view name) const;
  [[nodiscard]] const std::vector<Example>& examples() const { return examples_; }
  [[nodiscard]] bool has_action() const { return static_cast<bool>(action_); }

 private:
  template <typename T>
  static ValueHandler reader(T& target) {
    return [&target](std::string_view text, const Location& where) {
      read_value(text, where, target);
    };
  }
  Option& indexed_choice(std::string_view names, std::string value_name,
                         std::vector<std::string> words, std::function<void(std::size_t)> pick,
                         std::string help);
  Exit dispatch(std::vector<std::string> words);

  std::string name_;
  std::string summary_;
  std::string description_;
  Action action_;
  const Command* parent_ = nullptr;
  std::list<Option> options_;
  std::list<Operand> operands_;
  std::list<Command> subcommands_;
  std::vector<Example> examples_;
  std::vector<std::string> given_;
};

}  // namespace edgeutils
