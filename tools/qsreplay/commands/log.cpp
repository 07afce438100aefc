#include "common/base/text.h"
#include "common/io/output.h"
#include "common/report/style.h"
#include "tools/qsreplay/commands/commands.h"
#include "tools/qsreplay/commands/output.h"
#include "tools/qsreplay/commands/root.h"
#include "tools/qsreplay/store/clock.h"
#include "tools/qsreplay/write/json.h"

namespace edgeutils::qsreplay {
namespace {

// What a change to a record of trust says.
struct TrustChange {
  const char* verb;
  std::string name{};
  std::string public_key{};
  std::string rights{};
};

std::optional<TrustChange> trust_change(const Change& change) {
  if (change.table != Table::protections || !change.key.starts_with(kTrustRecords))
    return std::nullopt;
  if (change.key == kSignersRecord) {
    return TrustChange{"signer", "", key_text(Signers(change.value.value_or("")).current())};
  }
  if (!change.key.starts_with(kGrantRecords)) return TrustChange{"sealed"};
  if (!change.value)
    return TrustChange{"revoked", std::string(change.key.substr(kGrantRecords.size()))};
  const Grant grant = decode_grant(change.key, *change.value);
  return TrustChange{"granted", grant.name, key_text(grant.key), describe_rights(grant)};
}

const char* verb_of(const Change& change) {
  if (const auto trust = trust_change(change)) return trust->verb;
  constexpr std::array<std::array<const char*, 2>, kReplicatedTables.size()> kVerbs{
      {{"set", "deleted"},
       {"staged", "unstaged"},
       {"shown", "ended"},
       {"protected", "unprotected"},
       {"failed", "cleared"}}};
  Decoder({}, "a change").require(static_cast<std::size_t>(change.table) < kVerbs.size());
  return kVerbs.at(static_cast<std::size_t>(change.table)).at(change.value ? 0 : 1);
}

std::vector<std::string> cohorts_shown(std::string_view record) {
  RolloutState state = decode_rollout("", record);
  state.plan.stages.resize(state.reached);
  return state.plan.stages;
}

bool carries_value(const Change& change) {
  return change.table == Table::data || change.table == Table::staged;
}

void print_log_text(const Row& line) {
  const auto& [change, provenance, flips] = line;
  std::string what = verb_of(change);
  if (change.value && carries_value(change)) what += " " + preview(*change.value);
  if (change.value && change.table == Table::rollouts) {
    const auto cohorts = cohorts_shown(*change.value);
    what += " to " + (cohorts.empty() ? "nobody yet" : printable(join(cohorts, ",")));
    if (decode_rollout("", *change.value).deletes) what += " as a deletion";
  }
  std::string subject(user_key(change));
  if (const auto trust = trust_change(change)) {
    subject = trust->name.empty() ? "-" : trust->name;
    if (!trust->public_key.empty()) what += " " + trust->public_key;
    if (!trust->rights.empty()) what += ": " + printable(trust->rights);
  }
  if (provenance.forced) what += "  " + styled("[forced]", Style::red);
  if (flips) what += "  " + styled("[flip-flop]", Style::yellow);
  if (!provenance.message.empty()) what += "  # " + printable(provenance.message);
  out::print("{:<5} {}  {}  {:<8}  {}  {}\n", change.sequence, format_micros(provenance.time),
             printable(provenance.author), name_of(provenance.action),
             styled(printable(subject), Style::bold), what);
}

void print_log_json(const Row& line, bool with_value) {
  const auto& [change, provenance, flips] = line;
  JsonWriter json;
  json.begin_object().member("seq", change.sequence).member("time", format_micros(provenance.time));
  json.member("author", provenance.author).member("message", provenance.message);
  json.member("command", name_of(provenance.action)).member("key", user_key(change));
  json.member("change", verb_of(change));
  if (change.value && carries_value(change)) {
    json.member("bytes", change.value->size()).member("digest", hex(hash_of(*change.value)));
    if (with_value) write_value(json, change.value);
  }
  if (change.value && change.table == Table::rollouts) {
    json.key("cohorts").begin_array();
    for (const std::string& cohort : cohorts_shown(*change.value)) json.value(cohort);
    json.end_array();
  }
  if (const auto trust = trust_change(change)) {
    json.member("name", trust->name)
        .member("public_key", trust->public_key)
        .member("rights", trust->rights);
  }
  out::line(
      json.member("forced", provenance.forced).member("flip_flop", flips).end_object().text());
}

}  // namespace

Exit run_log(const Options& options) {
  forbid(options.values && options.format != Format::json, "--values", "it needs --format json",
         "add that, or use 'qsreplay diff'");
  Root root(options, Access::read);
  root.query({Query::Kind::log, options.checked_prefix(), options.since, options.until,
              options.last_count},
             [&](const Row& row) {
               options.format == Format::json ? print_log_json(row, options.values)
                                              : print_log_text(row);
             });
  return Exit::ok;
}

}  // namespace edgeutils::qsreplay
