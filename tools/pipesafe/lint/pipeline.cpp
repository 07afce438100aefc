#include "tools/pipesafe/lint/pipeline.h"

#include <fmt/core.h>

#include <algorithm>

#include "tools/pipesafe/lint/file_names.h"
#include "tools/pipesafe/lint/remedy.h"
#include "tools/pipesafe/lint/words.h"

namespace edgeutils::pipesafe {
namespace {

using shell::Command;
using shell::Pipeline;

struct Source : Producer {
  std::size_t stage = 0;
};

Source riskiest_of(std::span<const Command> stages, const Survey& survey) {
  Source worst;
  for (std::size_t stage = 0; stage < stages.size(); ++stage) {
    const Producer producer = survey.producer_in(stages[stage]);
    if (producer.risk > worst.risk) worst = {producer, stage};
  }
  return worst;
}

bool is_relative(std::string_view path) { return path.find_first_of("/$~") != 0; }

// The first of the next few commands that is given this file.
const Pipeline* next_user_of(std::string_view path, const Situation& situation) {
  const auto nearby =
      situation.following.first(std::min<std::size_t>(situation.following.size(), 8));
  const auto found = std::find_if(nearby.begin(), nearby.end(), [&](const Pipeline& next) {
    return mentions(next.span.of(situation.source), path);
  });
  return found == nearby.end() ? nullptr : &*found;
}

bool holds_state(std::string_view path, const Situation& situation) {
  const Host::Disposable disposable = situation.host.disposable;
  if (disposable == Host::Disposable::all_files) return false;
  if (situation.survey->holds_no_state(path) || situation.survey->is_moved(path) || is_dated(path))
    return false;
  if (!is_relative(path)) return true;
  const bool handed_on =
      situation.status != StatusUse::ignored && next_user_of(path, situation) != nullptr;
  return disposable == Host::Disposable::none && !handed_on;
}

std::optional<Overwrite> find_overwrite(const Pipeline& pipeline, const Situation& situation) {
  for (std::size_t i = 1; i < pipeline.stages.size(); ++i) {
    const Invocation call = situation.survey->call_in(pipeline.stages[i]);
    if (stores_input(call)) return Overwrite{i};
    for (const std::string_view file : files_overwritten(call)) {
      if (holds_state(file, situation)) return Overwrite{i, nullptr, file};
    }
  }
  const shell::Redirect* redirect = output_redirect(pipeline.stages.back());
  // With errors in it, the file is a record of the run and not data.
  const bool is_transcript = mentions(pipeline.stages.back().span.of(situation.source), "2>&1");
  if (redirect != nullptr && listed(redirect->op, "> >|") && !is_transcript &&
      holds_state(redirect->target.text, situation)) {
    return Overwrite{pipeline.stages.size() - 1, redirect, redirect->target.text};
  }
  return std::nullopt;
}

Hazard hazard_at(const Pipeline& pipeline, std::string_view rule, std::string message,
                 std::string hint) {
  return {rule, pipeline.span.begin, pipeline.span.end, std::move(message), std::move(hint)};
}

// The less sure it is that the file held something, the likelier the failure must be.
bool overwrite_matters(const Producer& producer, const Overwrite& overwrite,
                       const Pipeline& pipeline, const Situation& situation) {
  if (producer.risk < Risk::reader) return false;
  if (overwrite.file.empty() || producer.risk == Risk::remote) return true;
  const bool alone = pipeline.stages.size() == 1;
  if (alone && only_copies(producer.name)) return false;  // No worse than cp.
  if (situation.survey->is_absolute(overwrite.file)) return true;
  if (producer.risk == Risk::reader) return false;
  if (!alone) return true;
  const bool handled =
      situation.status == StatusUse::tested || pipeline.next == Pipeline::Next::on_failure;
  if (handled) return false;
  if (is_generator(producer.name)) return true;
  if (situation.survey->may_be_library_function(producer.name)) return false;
  return !overwrite.file.starts_with('$') || names_configuration(overwrite.file);
}

std::optional<Hazard> unsafe_overwrite(const Pipeline& pipeline, const Situation& situation) {
  const std::optional<Overwrite> overwrite = find_overwrite(pipeline, situation);
  if (!overwrite) return std::nullopt;
  const auto feeding =
      std::span(pipeline.stages).first(overwrite->stage + (overwrite->redirect != nullptr ? 1 : 0));
  const Source producer = riskiest_of(feeding, *situation.survey);
  if (!overwrite_matters(producer, *overwrite, pipeline, situation)) return std::nullopt;

  const std::string effect =
      overwrite->file.empty()
          ? fmt::format("'{}' still runs on", invocation_of(pipeline.stages[overwrite->stage]).name)
          : fmt::format("{} is still overwritten with", overwrite->file);
  std::string_view aside;
  if (pipeline.stages.size() > 1) {
    aside = situation.options.pipefail == Pipefail::on ? ", even under pipefail"
                                                       : ", and without pipefail nobody is told";
  }
  return hazard_at(
      pipeline, rule::kUnsafeOverwrite,
      fmt::format("if '{}' fails, {} empty or partial output{}", producer.name, effect, aside),
      remedy_for(pipeline, *overwrite, situation.source, *situation.survey));
}

// producer > tmp; mv tmp FILE
std::optional<Hazard> unchecked_move(const Pipeline& pipeline, const Situation& situation) {
  const shell::Redirect* redirect = output_redirect(pipeline.stages.back());
  if (redirect == nullptr || redirect->op != ">" || situation.status != StatusUse::ignored ||
      situation.following.empty()) {
    return std::nullopt;
  }
  const Command& next = situation.following.front().stages.front();
  const Invocation move = invocation_of(next);
  const std::vector<std::string_view> files = move.operands();
  if (!move.is("mv cp") || files.size() != 2 || files.front() != redirect->target.text ||
      !holds_state(files.back(), situation)) {
    return std::nullopt;
  }
  const Source producer = riskiest_of(pipeline.stages, *situation.survey);
  if (producer.risk < Risk::reader) return std::nullopt;
  const shell::Redirect direct{
      redirect->span, 1, ">", {next.words.back().span, "", false, false, {}}, {}};
  return hazard_at(pipeline, rule::kUnsafeOverwrite,
                   fmt::format("if '{}' fails, the next command still puts its output in {}",
                               producer.name, files.back()),
                   remedy_for(pipeline, {pipeline.stages.size() - 1, &direct}, situation.source,
                              *situation.survey));
}

// etcdctl put KEY "$(producer)", kubectl apply -f <(producer): not even set -e sees these fail.
std::optional<Hazard> stored_substitution(const Pipeline& pipeline, const Situation& situation) {
  const Command& command = pipeline.stages.front();
  const Invocation call = invocation_of(command);
  if (command.words.empty()) return std::nullopt;
  const shell::Word* word = &command.words.back();
  Invocation from_stdin = call;
  if (!from_stdin.arguments.empty()) from_stdin.arguments.back() = "-";
  bool stored = word->text.starts_with("<(") ? stores_input(from_stdin) : stores_argument(call);
  if (!command.redirects.empty() && listed(command.redirects.front().op, "< <<<")) {
    word = &command.redirects.front().target;
    stored = stores_input(call);
  }
  if (!stored || word->substitutions.empty()) return std::nullopt;
  const shell::List& body = word->substitutions.front().body;
  const Producer producer = situation.survey->producer_in(body);
  if (producer.risk < Risk::reader) return std::nullopt;
  const shell::Span inner{body.front().span.begin, body.back().span.end};
  return hazard_at(
      pipeline, rule::kUnsafeOverwrite,
      fmt::format("if '{}' fails, '{}' still stores its empty or partial output, even under set -e",
                  producer.name, call.name),
      remedy_for_substitution(command, *word, inner, situation.source, *situation.survey));
}

bool only_filters(std::span<const Command> stages, const Survey& survey) {
  return std::all_of(stages.begin(), stages.end(), [&](const Command& stage) {
    const shell::Redirect* redirect = output_redirect(stage);
    return is_filter(survey.call_in(stage)) &&
           (redirect == nullptr || redirect->op == ">&" ||
            redirect->target.text.starts_with("/dev/") || redirect->target.text.ends_with("/null"));
  });
}

// A program that will act on whatever it is given. A block or a loop reads what it needs, and can
// test it.
bool feeds_a_program(std::span<const Command> consumers, const Survey& survey) {
  return std::any_of(consumers.begin(), consumers.end(), [&](const Command& stage) {
    const Invocation call = survey.call_in(stage);
    return stage.kind == Command::Kind::simple && (!is_filter(call) || is_compressor(call));
  });
}

// The script has its own way to learn of the failure, or shows it to a person.
bool is_noticed(const Pipeline& pipeline, const Situation& situation) {
  const std::string_view first = pipeline.stages.front().span.of(situation.source);
  const bool passes_status_on = mentions(first, "$?");  // (producer; echo $? >&4) | consumer
  const bool reads_errors = situation.captured && mentions(first, "2>&1");
  const shell::Redirect* redirect = output_redirect(pipeline.stages.back());
  const Pipeline* user = redirect == nullptr || redirect->target.text.starts_with("/dev/")
                             ? nullptr
                             : next_user_of(redirect->target.text, situation);
  const bool tests_result = user != nullptr && starts_with_test(*user, situation.source);
  return passes_status_on || reads_errors || tests_result ||
         is_pager(situation.survey->call_in(pipeline.stages.back()));
}

bool failure_matters(const Source& producer, const Pipeline& pipeline, const Situation& situation) {
  const Survey& survey = *situation.survey;
  const auto consumers = std::span(pipeline.stages).subspan(producer.stage + 1);
  const Invocation last = survey.call_in(pipeline.stages.back());
  const bool acts = !only_filters(consumers, survey);
  if (last.is("true :") || (is_matcher(last) && !acts) || is_noticed(pipeline, situation)) {
    return false;
  }
  const bool relied_on = situation.status == StatusUse::relied_on;
  if (producer.risk == Risk::remote) return relied_on || !situation.captured || !producer.silenced;
  if (producer.silenced || is_matcher(last)) return false;
  if (producer.risk == Risk::unknown) {
    if (relied_on) return true;
    return !situation.captured && feeds_a_program(consumers, survey) &&
           !survey.may_be_library_function(producer.name);
  }
  if (producer.risk != Risk::reader || situation.captured || is_filter(last)) return false;
  return risk_of(last) == Risk::remote || (relied_on && risk_of(last) == Risk::unknown);
}

std::optional<Hazard> hidden_failure(const Pipeline& pipeline, const Situation& situation) {
  const Pipefail pipefail = situation.options.pipefail;
  if (pipefail == Pipefail::on || situation.status == StatusUse::tested) return std::nullopt;
  const Source producer =
      riskiest_of(std::span(pipeline.stages).first(pipeline.stages.size() - 1), *situation.survey);
  if (producer.risk == Risk::none || !failure_matters(producer, pipeline, situation)) {
    return std::nullopt;
  }
  const std::string hidden = fmt::format("a failure of '{}' is hidden", producer.name);
  if (pipefail == Pipefail::turned_off) {
    return hazard_at(pipeline, rule::kTurnedOff, hidden + ": pipefail was turned off above",
                     "turn it on again with `set -o pipefail`");
  }
  if (pipefail == Pipefail::left_in_subshell) {
    return hazard_at(pipeline, rule::kOnlyInSubshell,
                     hidden + ": pipefail was set only in a subshell, which has ended",
                     "put `set -o pipefail` at the top of the script");
  }
  std::string hint(situation.host.how_to_set_pipefail);
  if (hint.empty()) {
    hint = situation.options.has_pipefail ? "put `set -o pipefail` before it"
                                          : "run it with bash and `set -o pipefail`";
  }
  if (situation.status == StatusUse::ignored) hint += "; then test its status, which nothing does";
  return hazard_at(pipeline, rule::kHiddenFailure,
                   hidden + ": without pipefail only the last stage's status counts",
                   std::move(hint));
}

}  // namespace

std::string_view opening_of(const Pipeline& pipeline, std::string_view source) {
  constexpr std::size_t kLongest = 200;
  return pipeline.span.of(source).substr(0, kLongest);
}

bool starts_with_test(const Pipeline& pipeline, std::string_view source) {
  std::string_view text = opening_of(pipeline, source);
  return listed(take_word(text), "if case test [ [[");
}

std::optional<Hazard> judge_pipeline(const Pipeline& pipeline, const Situation& situation) {
  for (const auto judge : {unsafe_overwrite, unchecked_move, stored_substitution, hidden_failure}) {
    if (std::optional<Hazard> hazard = judge(pipeline, situation)) return hazard;
  }
  return std::nullopt;
}

}  // namespace edgeutils::pipesafe
