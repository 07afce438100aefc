#include "tools/qsreplay/write/transaction.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/base/text.h"
#include "tools/qsreplay/store/clock.h"
#include "tools/qsreplay/store/names.h"

namespace edgeutils::qsreplay {

std::vector<std::string> protected_prefixes(const View& view) {
  std::vector<std::string> prefixes;
  view.scan(Table::protections, "", [&](const Entry& entry) {
    if (entry.key.starts_with(kTrustRecords)) return;
    prefixes.emplace_back(entry.key.substr(0, entry.key.size() - 1));
  });
  return prefixes;
}

Transaction::Transaction(Store& store, Action action, const Intent& intent)
    : Transaction(store, action, intent, std::nullopt) {}

Transaction::Transaction(Store& store, const Intent& intent, SigningKey key)
    : Transaction(store, Action::sign, intent, std::move(key)) {}

Transaction::Transaction(Store& store, Action action, const Intent& intent,
                         std::optional<SigningKey> key)
    : update_(store),
      intent_(&intent),
      key_(std::move(key)),
      // A clock that steps back must not put the log out of order.
      provenance_{action, false, std::max(now_micros(), update_.head().last.time), intent.author,
                  intent.message},
      protected_(protected_prefixes(update_)),
      has_rollouts_(update_.count(Table::rollouts) != 0) {
  if (key_) {
    local().edit_head().role = Role::root;
    local().edit_head().key_path = key_->path();
  }
  if (update_.head().role != Role::root) {
    throw Refusal(store.directory(), "this is a replica, which takes no writes",
                  "write to the root; if it is unreachable, 'qsreplay override' sets a local "
                  "value, and if it is lost, 'qsreplay promote' makes this copy the root");
  }
  check_size("the author", intent.author.size(), kMaxAuthorSize, "--author");
  check_size("the message", intent.message.size(), kMaxMessageSize, "--message");
  if (!key_) key_ = root_key(update_);
}

void Transaction::pass_guard(const char* name, const std::string& cause, const std::string& hint) {
  intent_->guards.refuse_unless_lifted(name, update_.directory(), cause, hint);
  if (trim(intent_->message).empty()) {
    throw Refusal(update_.directory(), cause + ", and --force needs a reason",
                  "add -m REASON, which the log records");
  }
  provenance_.forced = true;
}

void Transaction::guard(std::string_view key) {
  for (const std::string& prefix : protected_) {
    if (!key.starts_with(prefix)) continue;
    pass_guard(kProtectedGuard,
               fmt::format("{} is protected (prefix {})", quote(key), quote(prefix)),
               "change it with 'qsreplay rollout'; in an emergency give -m REASON");
    require_granted({Table::protections, key});
  }
  if (has_rollouts_ && update_.find(Table::rollouts, key)) {
    pass_guard(kRolloutGuard, quote(key) + " is being rolled out",
               "wait for it, or end it with 'qsreplay rollout --abort'; or give -m REASON");
    overruled_.emplace_back(key);
  }
}

std::vector<Difference> Transaction::guard_directory(const Request& request) {
  auto differences = compare_with_files(update_, request.key, request.value, request.prune);
  SyncReview review(request.value);
  for (const Difference& each : differences) review.add(each);
  for (const auto& [guard, cause] : review.objections()) {
    pass_guard(guard, cause, "nothing was changed; check the directory, or give -m REASON");
  }
  return differences;
}

void Transaction::require_granted(const Change& change) const {
  if (!intent_->grant) return;
  const Grant& grant = *intent_->grant;
  const bool is_protection = change.table == Table::protections;
  if (is_protection ? grant.may_protect
                    : !grant.prefixes.empty() && is_kept(grant.prefixes, change.key))
    return;
  throw Refusal(update_.directory(),
                fmt::format("{} may not {}", quote(grant.name),
                            is_protection ? "change protection, or force a write past it"
                                          : "write " + quote(change.key)),
                "nothing was changed; 'qsreplay grant' on the root shows and sets who may");
}

void Transaction::seal(BlockBuilder& builder, bool closes) {
  const std::string_view bytes = builder.seal(closes);
  update_.append_block(bytes, builder.end());
}

void Transaction::add(const Change& change) {
  require_granted(change);
  const Head& head = update_.head();
  BlockBuilder& builder =
      builder_ ? *builder_
               : builder_.emplace(head.id, head.last, provenance_, key_ ? &*key_ : nullptr);
  if (!builder.has_room_for(change)) seal(builder, false);
  update_.perform({change.table, change.key, change.value, builder.add(change)});
  ++reply_.changes;
}

void Transaction::end_rollout(std::string_view key) {
  add({Table::staged, key, std::nullopt});
  add({Table::rollouts, key, std::nullopt});
}

void Transaction::cancel_rollout(std::string_view key) {
  const auto rollout = find_rollout(update_, key);
  if (!rollout) return;
  for (const RolloutState& record : records_of(update_, *rollout)) end_rollout(record.key);
  warn("the rollout of " + quote(rollout->directory.empty() ? key : rollout->directory) +
       " has been cancelled");
}

Reply Transaction::commit() {
  for (const std::string& key : overruled_) cancel_rollout(key);
  if (builder_) seal(*builder_, true);
  if (builder_ || has_local_writes_) update_.commit();
  reply_.sequence = update_.head().last.sequence;
  reply_.id = update_.head().id;
  reply_.is_signed = update_.head().is_signed;
  return std::move(reply_);
}

}  // namespace edgeutils::qsreplay
