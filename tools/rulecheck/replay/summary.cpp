#include <fmt/core.h>

#include "common/base/json_writer.h"
#include "common/base/text.h"
#include "common/io/output.h"
#include "common/report/table.h"
#include "tools/rulecheck/replay/replay.h"
#include "tools/rulecheck/rulesets/terraform.h"

namespace edgeutils::rulecheck {
namespace {

// The median, since one timing that the scheduler interrupted would swamp a mean.
std::int64_t cost_in_nanoseconds(const RuleTally& tally) {
  std::vector<Duration> timings = tally.timings;
  if (timings.empty()) return 0;
  const auto middle = timings.begin() + std::ssize(timings) / 2;
  std::nth_element(timings.begin(), middle, timings.end());
  return std::max<std::int64_t>(1, middle->count());
}

std::string sample_line(const TrafficSample& sample) {
  constexpr std::size_t kShown = 160;
  return fmt::format("{}: {}{}", to_string(sample.where), sample.text.substr(0, kShown),
                     sample.text.size() > kShown ? "..." : "");
}

std::string outcome_text(const Outcome& outcome) {
  const std::string verdict(to_string(outcome.verdict));
  return outcome.rule == nullptr ? verdict : verdict + " (" + outcome.rule->id + ')';
}

void print_rule_table(const ReplayResult& result) {
  Table table({{"RULE"},
               {"ACTION"},
               {"MATCHES", Align::right},
               {"SHARE", Align::right},
               {"ACTED", Align::right},
               {"COST", Align::right}});
  for (std::size_t i = 0; i < result.rules.size(); ++i) {
    const RuleTally& tally = result.rules[i];
    const rules::Rule& rule = *tally.rule;
    const std::string action = rule.action_name + (rule.ratelimit ? " over a rate" : "");
    if (!tally.untested.empty()) {
      table.add_row({rule.id, action, "untested"}, Style::yellow);
      table.add_detail("needs " + tally.untested, Style::dim);
      continue;
    }
    table.add_row({rule.id, action, format_integer(tally.matches),
                   format_share(result.share(tally.matches)), format_integer(tally.acted),
                   format_duration(Duration(cost_in_nanoseconds(tally)))});
    for (const TrafficSample& sample : result.samples[i])
      table.add_detail(sample_line(sample), Style::dim);
  }
  out::write(table.render());
}

void print_verdict_counts(const ReplayResult& result) {
  std::string summary = plural(result.total, result.unit) + ": ";
  for (const auto& [verdict, word] :
       {std::pair(Verdict::block, "blocked"), std::pair(Verdict::challenge, "challenged"),
        std::pair(Verdict::respond, "answered by a rule")}) {
    const std::uint64_t count = result.count(verdict);
    if (count == 0 && verdict != Verdict::block) continue;
    summary +=
        fmt::format("{} {} ({}), ", format_integer(count), word, format_share(result.share(count)));
  }
  out::print("\n{}{} passed\n", summary, format_integer(result.count(Verdict::pass)));
}

void print_verdict_changes(const ReplayResult& result) {
  if (!result.changed) return;
  constexpr std::size_t kShownChanges = 20;
  out::print("\nAnother verdict than before: {}\n", plural(*result.changed, result.unit));
  for (const VerdictChange& change :
       std::span(result.changes).first(std::min(kShownChanges, result.changes.size()))) {
    out::line(printable(fmt::format("  {} -> {}  {}", outcome_text(change.before),
                                    outcome_text(change.after), sample_line(change.sample))));
  }
  if (*result.changed > kShownChanges) out::line("  --format json lists more");
}

void write_sample(JsonWriter& json, const TrafficSample& sample) {
  json.member("file", sample.where.file)
      .member("line", sample.where.line)
      .member("text", sample.text);
}

void print_replay_json(const ReplayResult& result) {
  for (std::size_t i = 0; i < result.rules.size(); ++i) {
    const RuleTally& tally = result.rules[i];
    JsonWriter json;
    json.begin_object().member("type", "rule").member("ruleset", tally.ruleset->name);
    json.member("id", tally.rule->id).member("action", tally.rule->action_name);
    if (tally.untested.empty()) {
      json.member("matches", tally.matches).member("share", result.share(tally.matches));
      json.member("acted", tally.acted).member("cost_ns", cost_in_nanoseconds(tally));
      json.key("samples").begin_array();
      for (const TrafficSample& sample : result.samples[i]) {
        write_sample(json.begin_object(), sample);
        json.end_object();
      }
      json.end_array();
    } else {
      json.member("untested", tally.untested);
    }
    out::line(json.end_object().text());
  }
  for (const VerdictChange& change : result.changes) {
    JsonWriter json;
    write_sample(json.begin_object().member("type", "change"), change.sample);
    json.member("before", to_string(change.before.verdict))
        .member("after", to_string(change.after.verdict));
    const Outcome& decided = change.after.rule != nullptr ? change.after : change.before;
    json.member("ruleset", decided.ruleset->name).member("id", decided.rule->id);
    out::line(json.end_object().text());
  }
  JsonWriter json;
  json.begin_object()
      .member("type", "summary")
      .member("unit", result.unit)
      .member("total", result.total);
  json.member("passed", result.count(Verdict::pass))
      .member("blocked", result.count(Verdict::block));
  json.member("challenged", result.count(Verdict::challenge))
      .member("responded", result.count(Verdict::respond));
  json.member("malformed", result.malformed);
  if (result.changed) json.member("changed", *result.changed);
  out::line(json.end_object().text());
}

}  // namespace

void add_replay_findings(const ReplayResult& result, const ReplayOptions& options,
                         const rules::FindingSink& sink) {
  const RuleTally* worst = nullptr;
  for (const RuleTally& tally : result.rules) {
    const rules::Rule& rule = *tally.rule;
    if (rule.action == rules::Action::block && (worst == nullptr || tally.acted > worst->acted))
      worst = &tally;
    if (rule.action == rules::Action::challenge && result.unit == "packet" && tally.acted > 0) {
      sink(rules::finding_at(
          {.where = rule.where}, Severity::note, "challenge-unknown",
          fmt::format("rule {} challenges {}, and a replay cannot know which senders would prove "
                      "themselves",
                      quote(rule.id), plural(tally.acted, "packet")),
          "they count as neither passed nor blocked, so --max-blocked leaves them out"));
    }
    if (tally.untested.empty()) continue;
    sink(rules::finding_at(
        {.where = rule.where}, Severity::warning, "untested-rule",
        fmt::format("rule {} is untested: it needs {}, which the traffic lacks", quote(rule.id),
                    tally.untested),
        tally.untested == kComputedPart
            ? "replay the output of `terraform show -json`"
            : "log that field, give the list with --list, or cover the rule with --tests"));
  }
  const std::uint64_t blocked = result.count(Verdict::block);
  if (!options.max_blocked || worst == nullptr || result.share(blocked) <= *options.max_blocked)
    return;
  sink(rules::finding_at(
      {.where = worst->rule->where}, Severity::error, "max-blocked",
      fmt::format("the rules block {} of known-good traffic ({} of {}), and {} is allowed; rule {} "
                  "blocks {}",
                  format_share(result.share(blocked)), format_integer(blocked),
                  format_integer(result.total), format_share(*options.max_blocked),
                  quote(worst->rule->id), format_integer(worst->acted)),
      "narrow that rule, or give it the action log first"));
}

void print_replay(const ReplayResult& result, FindingFormat format) {
  if (format == FindingFormat::json) print_replay_json(result);
  if (format != FindingFormat::text) return;
  print_rule_table(result);
  print_verdict_counts(result);
  print_verdict_changes(result);
}

}  // namespace edgeutils::rulecheck
