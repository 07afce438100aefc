#include <algorithm>

#include "common/base/json_writer.h"
#include "common/base/text.h"
#include "common/io/diagnostics.h"
#include "common/io/output.h"
#include "common/report/prometheus.h"
#include "common/report/table.h"
#include "tools/qsreplay/commands/commands.h"
#include "tools/qsreplay/commands/root.h"
#include "tools/qsreplay/fleet/log_mark.h"
#include "tools/qsreplay/fleet/member_status.h"
#include "tools/qsreplay/fleet/roster.h"
#include "tools/qsreplay/store/clock.h"

namespace edgeutils::qsreplay {
namespace {

// From the root, or while that is down from the local copy.
std::optional<Keyring> find_keyring(Root& root, const Options& options) {
  try {
    return root.keyring();
  } catch (const Unavailable& error) {
    if (!options.db.empty() && Store::exists(options.db)) {
      Store store(options.db, Access::read);
      if (View(store).head().is_signed) return read_keyring(View(store));
    }
    warn(error.where(), "no report can be checked: " + error.cause(),
         "give --db with a replica of this fleet");
    return std::nullopt;
  }
}

// This is read after the reports, so that no honest replica can be ahead of it.
RootPosition read_root_position(const Connection& connection, const std::vector<Member>& members,
                                const std::optional<Keyring>& keyring) {
  const auto is_roots = [&](const std::optional<LogMark>& mark, std::uint64_t index) {
    return mark && (!keyring || mark->is_signed_by(keyring->root, index));
  };
  const auto stream = connection.stream_info("log");
  const auto mark = stream ? last_log_mark(connection, *stream, 0, is_roots) : std::nullopt;
  RootPosition root;
  if (mark) root = {mark->id, mark->sequence, mark->hash};
  for (const Member& member : members) {
    const bool unpublished = hex(member.id) == root.id && member.last.sequence > root.sequence;
    if (member.role == Role::root && member.doubt.empty() && !member.stopped &&
        (!mark || unpublished)) {
      root = {hex(member.id), member.last.sequence, hex(member.last.hash)};
    }
  }
  return root;
}

std::vector<std::string> remarks_on(const Member& member) {
  std::vector<std::string> remarks;
  if (!member.doubt.empty()) remarks.push_back("unproven: " + member.doubt);
  if (!member.problem.empty()) remarks.push_back(member.problem);
  if (!member.refusal.empty()) remarks.push_back(member.refusal);
  for (const Uptake& uptake : member.uptakes) remarks.push_back(uptake.key + ": " + uptake.detail);
  return remarks;
}

void print_member_json(const Member& member, const MemberStatus& status) {
  JsonWriter json;
  json.begin_object().member("name", member.name).member("role", name_of(member.role));
  json.member("cohort", member.cohort).member("id", hex(member.id));
  json.member("seq", member.last.sequence).member("lag", status.lag);
  json.member("hash", hex(member.last.hash)).member("state", name_of(status.state));
  json.member("heard", format_micros(member.heard)).key("remarks").begin_array();
  for (const std::string& remark : remarks_on(member)) json.value(remark);
  out::line(json.end_array().end_object().text());
}

void add_member_row(edgeutils::Table& table, const Member& member, const MemberStatus& status) {
  Style style = status.state == MemberStatus::State::current ? Style::plain : Style::yellow;
  if (status.state == MemberStatus::State::diverged) style = Style::red;
  const std::chrono::seconds age((now_micros() - member.heard) / 1'000'000);
  table.add_row({member.name, name_of(member.role), member.cohort.empty() ? "-" : member.cohort,
                 std::to_string(member.last.sequence), std::to_string(status.lag),
                 hex(member.last.hash), format_duration(age) + " ago", name_of(status.state)},
                style);
  for (const std::string& remark : remarks_on(member)) table.add_detail(remark, Style::yellow);
}

void print_member_metrics(const std::vector<Member>& members, const RootPosition& root) {
  const Micros now = now_micros();
  const auto gauge = [&](const char* name, const char* help, const auto& value_of) {
    out::write(metric_header(name, "gauge", help));
    for (const Member& member : members) {
      out::write(
          metric_sample(name, {{"name", member.name}}, static_cast<double>(value_of(member))));
    }
  };
  out::write(metric_header("qsreplay_member_info", "gauge", "A member of the fleet; always 1."));
  for (const Member& member : members) {
    out::write(metric_sample("qsreplay_member_info",
                             {{"name", member.name},
                              {"role", name_of(member.role)},
                              {"cohort", member.cohort},
                              {"state", name_of(status_of(member, root, now).state)}},
                             1));
  }
  gauge("qsreplay_member_sequence", "The last change that it has.",
        [](const Member& member) { return member.last.sequence; });
  gauge("qsreplay_member_lag", "Changes that it lacks.",
        [&](const Member& member) { return status_of(member, root, now).lag; });
  gauge("qsreplay_member_heard_timestamp_seconds", "When it last reported.",
        [](const Member& member) { return member.heard / 1'000'000; });
  gauge("qsreplay_member_remarks", "Problems that status --fleet lists for it.",
        [](const Member& member) { return remarks_on(member).size(); });
}

}  // namespace

Exit run_fleet_status(const Options& options) {
  std::ignore = options.required_nats();
  Root remote(options);
  const Connection& connection = *remote.connection();
  std::vector<Member> members = Roster(connection, std::nullopt).members();
  std::optional<Keyring> keyring;
  if (!options.trust.empty() || std::ranges::any_of(members, &Member::has_signed_log)) {
    keyring = find_keyring(remote, options);
    members = Roster(connection, keyring).members();
  }
  const RootPosition root = read_root_position(connection, members, keyring);

  edgeutils::Table table({{"NAME"},
                          {"ROLE"},
                          {"COHORT"},
                          {"SEQ", Align::right},
                          {"LAG", Align::right},
                          {"HASH"},
                          {"HEARD", Align::right},
                          {"STATE"}});
  bool diverged = false;
  for (const Member& member : members) {
    const MemberStatus status = status_of(member, root, now_micros());
    diverged |= status.state == MemberStatus::State::diverged;
    if (options.format == Format::json) print_member_json(member, status);
    add_member_row(table, member, status);
  }
  if (options.format == Format::text) out::write(table.render());
  if (options.format == Format::prometheus) print_member_metrics(members, root);
  return diverged ? Exit::finding : Exit::ok;
}

}  // namespace edgeutils::qsreplay
