#include "tools/qsreplay/fleet/roster.h"

#include <algorithm>

#include "common/io/diagnostics.h"
#include "tools/qsreplay/store/clock.h"

namespace edgeutils::qsreplay {
namespace {

std::string report_subject(const Connection& connection, std::string_view name) {
  return connection.options().subject("status." + hex(hash_of(name)));
}

}  // namespace

const std::string& Reporter::name(const Store& store) {
  return name_ ? *name_ : name_.emplace(default_member_name(store.directory()));
}

void Reporter::send(const Member& member, Store& store) {
  last_sent_ = encode(member);
  sent_at_ = monotonic_clock();
  if (member.role == Role::root) key_ = root_key(View(store));
  const std::string subject = report_subject(*connection_, member.name);
  connection_->publish(subject,
                       key_ ? sign_report(last_sent_, subject, *key_, now_micros()) : last_sent_);
}

void Reporter::tick(Store& store, const std::string& problem) {
  constexpr Duration kShortestGap = std::chrono::milliseconds(250);
  const Duration now = monotonic_clock();
  if (now - looked_at_ < kShortestGap) return;
  try {
    connection_->require_permitted(std::exchange(looked_at_, now));
  } catch (const Denied& denied) {
    if (denials_.insert(denied.cause()).second) warn(denied.where(), denied.cause(), denied.hint());
  }
  Member member = describe_member(View(store), name(store));
  member.problem = problem;
  if (now - sent_at_ >= kReportInterval || encode(member) != last_sent_) send(member, store);
}

void Reporter::say_goodbye(Store& store, const std::string& divergence) {
  Member member = describe_member(View(store), name(store));
  member.stopped = true;
  member.diverged = !divergence.empty() && member.role == Role::replica;
  if (member.diverged) member.problem = divergence;
  send(member, store);
  if (connection_->connected()) natsConnection_FlushTimeout(connection_->raw(), 2000);
}

Roster::Roster(const Connection& connection, std::optional<Keyring> keyring)
    : connection_(&connection), keyring_(std::move(keyring)) {
  load();
}

bool Roster::lacks_a_follower() const {
  return keyring_ && std::ranges::any_of(keyring_->grants, [&](const auto& grant) {
           const auto member = members_.find(grant.first);
           return grant.second.may_report &&
                  (member == members_.end() || !member->second.doubt.empty() ||
                   now_micros() - member->second.heard > 2 * to_micros(kReportInterval));
         });
}

void Roster::load() {
  Tail tail(*connection_, "status", 0);
  // New reports may come as fast as we read, so the wait for the end has a limit.
  const Micros began = now_micros();
  for (bool more = !tail.was_empty(); more;) {
    const auto delivery = tail.next(std::chrono::seconds(1));
    if (delivery) take(*delivery, std::min(delivery->stored_at, now_micros()));
    more = (!delivery || delivery->still_to_come != 0) && now_micros() - began < kSilence;
  }
  // The stream keeps one report for each name, so a forged or replayed one can hide the real one
  // until the next is sent.
  const Micros loaded = now_micros();
  while (lacks_a_follower() && now_micros() - loaded < 2 * to_micros(kReportInterval)) {
    if (const auto delivery = tail.next(std::chrono::milliseconds(100)))
      take(*delivery, now_micros());
  }
  tail_ = std::move(tail);
}

void Roster::take(const Delivery& delivery, Micros arrived) {
  const std::string_view subject = natsMsg_GetSubject(delivery.message.get());
  Member member;
  try {
    member = read_report(payload_of(delivery.message), subject, arrived, keyring_);
  } catch (const Undecodable& error) {
    if (!std::exchange(has_warned_, true)) warn(connection_->name(), error.cause(), error.hint());
    return;
  }
  // NATS's permissions for a subject then also protect the name.
  if (subject != report_subject(*connection_, member.name)) return;
  const auto known = members_.find(member.name);
  const bool is_outranked = keyring_ && known != members_.end() && known->second.doubt.empty() &&
                            (!member.doubt.empty() || member.heard < known->second.heard);
  if (!is_outranked) members_[member.name] = member;
}

void Roster::refresh() {
  try {
    if (!tail_) {
      load();
      return;
    }
    while (const auto delivery = tail_->next({})) take(*delivery, now_micros());
  } catch (const Unavailable&) {
    tail_.reset();
  }
}

std::vector<Member> Roster::members() const {
  std::vector<Member> members;
  members.reserve(members_.size());
  for (const auto& [name, member] : members_) members.push_back(member);
  return members;
}

}  // namespace edgeutils::qsreplay
