#include "tools/pipesafe/hazards/hidden_failure.h"

#include <fmt/core.h>

#include <algorithm>

#include "tools/pipesafe/hazards/durability.h"
#include "tools/pipesafe/hazards/words.h"

namespace edgeutils::pipesafe {
namespace {

using shell::Command;
using shell::Pipeline;

bool only_filters(std::span<const Command> stages, const Survey& survey) {
  return std::all_of(stages.begin(), stages.end(), [&](const Command& stage) {
    const shell::Redirect* redirect = output_redirect(stage);
    return is_filter(survey.call_in(stage)) &&
           (redirect == nullptr || redirect->op == ">&" ||
            redirect->target.text.starts_with("/dev/") || redirect->target.text.ends_with("/null"));
  });
}

// Whether a consumer is a program that acts on whatever it is given. A block or a loop does not
// count, since it can test what it reads.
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
                             : situation.next_user_of(redirect->target.text);
  const bool tests_result = user != nullptr && starts_with_test(*user, situation.source);
  return passes_status_on || reads_errors || tests_result ||
         is_pager(situation.survey->call_in(pipeline.stages.back()));
}

bool failure_matters(const Producer& producer, const Pipeline& pipeline,
                     const Situation& situation) {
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

std::optional<Hazard> hidden_by_pipe(const Pipeline& pipeline, const Situation& situation) {
  const Pipefail pipefail = situation.options.pipefail;
  if (pipeline.stages.size() == 1 || pipefail == Pipefail::on ||
      situation.status == StatusUse::tested)
    return std::nullopt;
  const Producer producer = situation.survey->riskiest_stage(
      std::span(pipeline.stages).first(pipeline.stages.size() - 1));
  if (producer.risk == Risk::none || !failure_matters(producer, pipeline, situation)) {
    return std::nullopt;
  }
  const auto hazard = [&](std::string_view rule, std::string_view reason, std::string hint) {
    return Hazard{rule,
                  pipeline.span.begin,
                  pipeline.span.end,
                  fmt::format("a failure of '{}' is hidden: {}", producer.name, reason),
                  std::move(hint),
                  hidden_failure_is_durable(producer, pipeline, situation)};
  };
  if (pipefail == Pipefail::turned_off) {
    return hazard(rule::kTurnedOff, "pipefail was turned off above",
                  "turn it on again with `set -o pipefail`");
  }
  if (pipefail == Pipefail::left_in_subshell) {
    return hazard(rule::kOnlyInSubshell, "pipefail was set only in a subshell, which has ended",
                  "put `set -o pipefail` at the top of the script");
  }
  std::string hint(situation.host.how_to_set_pipefail);
  if (hint.empty()) {
    hint = situation.options.has_pipefail ? "put `set -o pipefail` before it"
                                          : "run it with bash and `set -o pipefail`";
  }
  if (situation.status == StatusUse::ignored) hint += "; then test its status, which nothing does";
  return hazard(rule::kHiddenFailure, "without pipefail only the last stage's status counts",
                std::move(hint));
}

// consumer < <(producer)
std::optional<Hazard> hidden_by_substitution(const Pipeline& pipeline, const Situation& situation) {
  const Command& first = pipeline.stages.front();
  for (const shell::Redirect& redirect : first.redirects) {
    const shell::Word& input = redirect.target;
    if (redirect.op != "<" || !input.text.starts_with("<(") || input.substitutions.empty())
      continue;
    const Producer producer = situation.survey->producer_in(input.substitutions.front().body);
    const bool durable = hidden_failure_is_durable(producer, pipeline, situation);
    if (!durable && (producer.risk < Risk::remote || producer.silenced ||
                     is_matcher(situation.survey->call_in(first))))
      continue;
    return Hazard{
        rule::kHiddenFailure,
        redirect.span.begin,
        redirect.span.end,
        fmt::format("a failure of '{}' is hidden: not even pipefail sees the status of <(...)",
                    producer.name),
        "keep its output in a variable or a file first, and test its status",
        durable};
  }
  return std::nullopt;
}

}  // namespace

std::optional<Hazard> hidden_failure(const Pipeline& pipeline, const Situation& situation) {
  std::optional<Hazard> hazard = hidden_by_pipe(pipeline, situation);
  return hazard ? hazard : hidden_by_substitution(pipeline, situation);
}

}  // namespace edgeutils::pipesafe
