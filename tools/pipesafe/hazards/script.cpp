#include "tools/pipesafe/hazards/script.h"

#include <algorithm>
#include <set>

#include "tools/pipesafe/hazards/hidden_failure.h"
#include "tools/pipesafe/hazards/overwrite.h"
#include "tools/pipesafe/hazards/words.h"

namespace edgeutils::pipesafe {
namespace {

using Next = shell::Pipeline::Next;
using CommandKind = shell::Command::Kind;

// What the commands around a list mean for the commands in it.
struct Surroundings {
  StatusUse last_status = StatusUse::ignored;
  bool in_condition = false;
  bool guarded = false;  // Runs only if some test passed.
  bool captured = false;
  std::span<const shell::Pipeline> following{};
};

bool gives_up(const shell::Pipeline& fallback, std::string_view source) {
  const Invocation call = invocation_of(fallback.stages.front());
  if (call.name.empty()) {
    const std::string_view text = fallback.span.of(source);
    return mentions(text, "exit") || mentions(text, "return") || mentions(text, "$?");
  }
  return (call.is("exit return false") && !call.has("0")) || mentions(call.name, "die") ||
         mentions(call.name, "fail") || mentions(call.name, "err") ||
         mentions(call.name, "fatal") || mentions(call.name, "abort");
}

// Follows a script in the order it runs, keeping track of the shell's options.
class ScriptWalk {
 public:
  ScriptWalk(std::string_view source, const shell::Script& script, const ShellOptions& options,
             const Host& host)
      : source_(source), script_(&script), survey_(script), host_(host), options_(options) {}

  Hazards run(bool status_counts) {
    walk_list(script_->list, {status_counts ? StatusUse::relied_on : StatusUse::ignored});
    for (const shell::Word& body : script_->here_documents) walk_word(body, {});
    const ShellOptions at_end = options_;
    while (!defined_.empty()) {
      const shell::Command* function = defined_.back();
      defined_.pop_back();
      options_ = at_end;
      unchecked_.clear();
      walk_function(*function, {});
    }
    return std::move(hazards_);
  }

 private:
  [[nodiscard]] StatusUse status_use(std::span<const shell::Pipeline> rest,
                                     const Surroundings& around) const {
    const shell::Pipeline& pipeline = rest.front();
    if (around.in_condition || pipeline.negated) return StatusUse::tested;
    if (rest.size() > 1) {
      const std::string_view next = opening_of(rest[1], source_);
      if (mentions(next, "PIPESTATUS") || mentions(next, "pipestatus")) return StatusUse::tested;
      if (pipeline.next == Next::on_failure) {
        return gives_up(rest[1], source_) ? StatusUse::relied_on : StatusUse::tested;
      }
      if (pipeline.next == Next::on_success || mentions(next, "$?")) return StatusUse::relied_on;
    } else if (around.last_status != StatusUse::ignored) {
      return around.last_status;
    }
    return options_.errexit ? StatusUse::relied_on : StatusUse::ignored;
  }

  void walk_list(const shell::List& list, const Surroundings& around) {
    // Only a long chain of function calls is this deep.
    if (depth_ > 2 * shell::kMaxNesting) return;
    ++depth_;
    for (std::size_t i = 0; i < list.size(); ++i) {
      const auto rest = std::span(list).subspan(i);
      Surroundings inner = around;
      inner.last_status = status_use(rest, around);
      if (rest.size() > 1) inner.following = rest.subspan(1);
      if (i > 0 && (list[i - 1].next == Next::on_success || list[i - 1].next == Next::on_failure)) {
        const std::string_view test = list[i - 1].span.of(source_);
        inner.guarded = inner.guarded || mentions(test, "pipefail") || mentions(test, "BASH");
      }
      walk_pipeline(list[i], inner);
    }
    --depth_;
  }

  void walk_pipeline(const shell::Pipeline& pipeline, Surroundings around) {
    if (!unchecked_.empty() &&
        (starts_with_test(pipeline, source_) || mentions(opening_of(pipeline, source_), ":?"))) {
      forget_variables_in(pipeline);
    }
    const Situation situation{source_,         script_,  &survey_,           &unchecked_,
                              host_,           options_, around.last_status, around.captured,
                              around.following};
    std::optional<Hazard> hazard = unsafe_overwrite(pipeline, situation);
    if (!hazard) hazard = hidden_failure(pipeline, situation);
    if (hazard) hazards_.push_back(std::move(*hazard));
    // A command whose status is looked at may be what validates the variable.
    const bool is_chained = pipeline.next == Next::on_success || pipeline.next == Next::on_failure;
    if (!unchecked_.empty() &&
        (is_chained || is_matcher(survey_.call_in(pipeline.stages.back())))) {
      forget_variables_in(pipeline);
    }
    walk_shell_inputs(pipeline);
    if (pipeline.stages.size() == 1 && pipeline.next != Next::background) {
      walk_command(pipeline.stages.front(), around);
      return;
    }
    const ShellOptions before = options_;
    around.last_status = StatusUse::ignored;
    for (const shell::Command& stage : pipeline.stages) {
      walk_command(stage, around);
      leave_subshell(before);
    }
  }

  void forget_variables_in(const shell::Pipeline& pipeline) {
    const std::string_view text = opening_of(pipeline, source_);
    for (const std::string_view name : variables_in(text.substr(0, text.find('\n'))))
      unchecked_.erase(name);
  }

  // `status` is what becomes of the status of the assignment's substitution.
  void note_assignment(const shell::Word& word, StatusUse status) {
    const std::size_t equals = word.text.find('=');
    if (equals == std::string::npos) return;
    const std::string_view name = std::string_view(word.text).substr(0, equals);
    unchecked_.erase(name);
    const bool is_whole_value =
        word.substitutions.size() == 1 && word.text.find_first_of("$`") == equals + 1;
    if (!is_whole_value || status == StatusUse::tested || word.substitutions.front().body.empty())
      return;
    const shell::List& body = word.substitutions.front().body;
    const std::span<const shell::Command> stages = body.back().stages;
    if (status == StatusUse::ignored) {
      unchecked_[name] = survey_.producer_in(body);
    } else if (options_.pipefail != Pipefail::on) {
      unchecked_[name] = survey_.riskiest_stage(stages.first(stages.size() - 1));
    }
  }

  void leave_subshell(const ShellOptions& before) {
    const bool lost =
        before.pipefail == Pipefail::never_set &&
        (options_.pipefail == Pipefail::on || options_.pipefail == Pipefail::left_in_subshell);
    options_ = before;
    if (lost) options_.pipefail = Pipefail::left_in_subshell;
  }

  void walk_word(const shell::Word& word, StatusUse status) {
    for (const shell::Substitution& substitution : word.substitutions) {
      const ShellOptions before = options_;
      options_.errexit = false;
      walk_list(substitution.body, {status, status == StatusUse::tested, false, true});
      leave_subshell(before);
    }
  }

  // Whether one of the next commands tests the variable, as in `if [ -z "$value" ]`. The script
  // then relies on the value, and not on the status.
  [[nodiscard]] bool is_tested_soon(const shell::Word& assignment,
                                    const Surroundings& around) const {
    constexpr std::size_t kNearby = 4;
    const std::string_view name =
        std::string_view(assignment.text).substr(0, assignment.text.find('='));
    const auto nearby = around.following.first(std::min(around.following.size(), kNearby));
    return std::any_of(nearby.begin(), nearby.end(), [&](const shell::Pipeline& next) {
      const std::string_view text = opening_of(next, source_);
      return starts_with_test(next, source_) &&
             any_listed(variables_in(text.substr(0, text.find('\n'))), name);
    });
  }

  void walk_command(const shell::Command& command, const Surroundings& around) {
    // Only a bare assignment takes the status of its substitution.
    const Invocation call = invocation_of(command);
    const bool tested =
        command.kind == CommandKind::test || around.in_condition || call.is("[ test");
    const StatusUse lost = tested ? StatusUse::tested : StatusUse::ignored;
    const auto walk_assignment = [&](const shell::Word& word, StatusUse status) {
      if (!word.substitutions.empty())
        walk_word(word, is_tested_soon(word, around) ? StatusUse::tested : status);
      note_assignment(word, status);
    };
    for (const shell::Word& word : command.assignments) {
      walk_assignment(word, command.words.empty() ? around.last_status : lost);
    }
    for (const shell::Word& word : command.words) {
      call.is(kDeclarations) ? walk_assignment(word, lost) : walk_word(word, lost);
    }
    for (const shell::Redirect& redirect : command.redirects) walk_word(redirect.target, lost);

    if (command.kind == CommandKind::simple) {
      walk_call(command, call, around);
    } else if (command.kind == CommandKind::function) {
      defined_.push_back(&command);
    } else {
      walk_blocks(command, around);
    }
  }

  void walk_blocks(const shell::Command& command, const Surroundings& around) {
    const ShellOptions before = options_;
    for (const shell::Block& block : command.blocks) {
      Surroundings inner = around;
      inner.in_condition = around.in_condition || block.is_condition;
      if (command.kind == CommandKind::branch) {
        const std::string_view head = command.span.of(source_).substr(0, 200);
        const std::string_view test = head.substr(0, head.find_first_of(";\n"));
        inner.guarded = around.guarded || mentions(test, "pipefail") || mentions(test, "SH");
      }
      if (command.kind == CommandKind::subshell && around.last_status != StatusUse::ignored) {
        inner.guarded = around.guarded || is_lone_set(block.list);
      }
      walk_list(block.list, inner);
    }
    if (command.kind != CommandKind::subshell) return;
    const bool useless = is_lone_set(command.blocks.front().list) && command.redirects.empty() &&
                         before.pipefail != Pipefail::on && options_.pipefail == Pipefail::on &&
                         !around.in_condition && !tests_next(around);
    leave_subshell(before);
    if (useless) {
      hazards_.push_back({rule::kOnlyInSubshell, command.span.begin, command.span.end,
                          "pipefail ends with the subshell that sets it",
                          "remove the parentheses"});
    }
  }

  static bool is_lone_set(const shell::List& list) {
    return list.size() == 1 && invocation_of(list.front().stages.front()).is("set");
  }

  // Whether the subshell only tries the option, as in `(set -o pipefail) && set -o pipefail`.
  [[nodiscard]] bool tests_next(const Surroundings& around) const {
    return !around.following.empty() &&
           mentions(around.following.front().span.of(source_), "pipefail");
  }

  void walk_call(const shell::Command& command, const Invocation& call,
                 const Surroundings& around) {
    if (const shell::Command* function = survey_.function(call.name)) {
      walk_function(*function, around.last_status);
    } else if (call.is("set")) {
      walk_set(command, call, around);
    } else if ((call.is("setopt") || (call.is("shopt") && call.has("-s -so -os"))) &&
               call.has("pipefail pipe_fail PIPE_FAIL")) {
      options_.pipefail = Pipefail::on;
    } else if (shell_named(call.name, true) &&
               !(around.in_condition && only_tries_pipefail(call))) {
      walk_inner_shell(command);
    }
  }

  // A script may test for the option with `if sh -c "set -o pipefail"`.
  static bool only_tries_pipefail(const Invocation& call) {
    return !call.arguments.empty() && call.arguments.back() == "set -o pipefail";
  }

  // A function is judged once, under the options of its first call.
  void walk_function(const shell::Command& function, StatusUse status) {
    if (!walked_.insert(&function).second) return;
    walk_list(function.blocks.front().list, {status});
  }

  void walk_set(const shell::Command& command, const Invocation& call, const Surroundings& around) {
    const OptionsRead read = apply_options(call.arguments, options_);
    if (read.stray_pipefail) {
      hazards_.push_back({rule::kMissingO, command.span.begin, command.span.end,
                          "without -o, 'pipefail' is an argument of the script and sets nothing",
                          "write `set -o pipefail`, or end the flags with o: `set -euo pipefail`"});
    }
    const bool asks_first = around.guarded || around.in_condition || call.first_word > 0;
    if (read.sets_pipefail && !options_.has_pipefail && !asks_first) {
      hazards_.push_back(unsupported_pipefail(command.span.begin, command.span.end));
    }
  }

  [[nodiscard]] Snippet snippet_of(const shell::Word& word) const {
    Snippet snippet{word.text,
                    shell::trace_origins(word.text, word.span.of(source_), word.span.begin)};
    snippet.origins.pop_back();
    return snippet;
  }

  void walk_inner_shell(const shell::Command& command) {
    std::vector<Snippet> words;
    words.reserve(command.words.size());
    for (const shell::Word& word : command.words) words.push_back(snippet_of(word));
    in_inner_shell(
        "start the inner shell as `bash -o pipefail -c`",
        [&](const Host& host, Hazards& found) { check_command_line(words, host, found); });
  }

  // bash <<EOF, ssh HOST <<EOF, cat <<EOF | sh
  void walk_shell_inputs(const shell::Pipeline& pipeline) {
    for (std::size_t i = 0; i < pipeline.stages.size(); ++i) {
      for (const shell::Redirect& redirect : pipeline.stages[i].redirects) {
        if (!redirect.op.starts_with("<<")) continue;
        const bool passed_on =
            i + 1 < pipeline.stages.size() && invocation_of(pipeline.stages[i]).is("cat");
        const Invocation reader = survey_.call_in(pipeline.stages[passed_on ? i + 1 : i]);
        const std::optional<ShellOptions> options =
            shell_reading_stdin(reader, host_.sh_has_pipefail);
        if (!options) continue;
        const Snippet body =
            snippet_of(redirect.here_document ? script_->here_documents[*redirect.here_document]
                                              : redirect.target);
        in_inner_shell("put `set -o pipefail` at its top, and run it with bash",
                       [&](Host host, Hazards& found) {
                         if (reader.is("ssh"))
                           host = {.how_to_set_pipefail = host.how_to_set_pipefail,
                                   .shells_deep = host.shells_deep};
                         check_snippet(body, *options, host, found);
                       });
      }
    }
  }

  void in_inner_shell(std::string_view how_to_set_pipefail,
                      const std::function<void(const Host&, Hazards&)>& check) {
    constexpr int kDeepestShell = 4;
    Host host = host_;
    host.how_to_set_pipefail = how_to_set_pipefail;
    if (++host.shells_deep > kDeepestShell) return;
    Hazards inner;
    check(host, inner);
    // The outer shell's expansions stand unexpanded in the text, which may then not parse.
    std::erase_if(inner, [](const Hazard& hazard) { return hazard.rule == rule::kUnreadable; });
    hazards_.insert(hazards_.end(), inner.begin(), inner.end());
  }

  std::string_view source_;
  const shell::Script* script_;
  Survey survey_;
  Host host_;
  ShellOptions options_;
  UncheckedVariables unchecked_;
  int depth_ = 0;
  std::vector<const shell::Command*> defined_;
  std::set<const shell::Command*> walked_;
  Hazards hazards_;
};

}  // namespace

Hazard unsupported_pipefail(std::size_t begin, std::size_t end) {
  return {rule::kUnsupported, begin, end,
          "this runs under sh, and dash (sh on Debian 12 and Ubuntu 24.04) stops at pipefail",
          "run it with bash"};
}

Hazards check_shell(std::string_view text, const ShellOptions& options, const Host& host,
                    bool status_counts) {
  const shell::Script script = shell::parse(text);
  Hazards hazards = ScriptWalk(text, script, options, host).run(status_counts);
  // Text after an exit or an exec may be another language or an archive, so it need not parse.
  const bool never_reached =
      std::any_of(script.list.begin(), script.list.end(), [](const shell::Pipeline& pipeline) {
        const std::vector<shell::Word>& words = pipeline.stages.front().words;
        return !words.empty() &&
               (words.front().text == "exit" || (words.front().text == "exec" && words.size() > 1));
      });
  if (script.error && !never_reached) {
    hazards.push_back({rule::kUnreadable, script.error->offset, script.error->offset,
                       "cannot read this shell code: " + script.error->cause,
                       "what follows was not checked; `bash -n` may say more"});
  }
  return hazards;
}

}  // namespace edgeutils::pipesafe
