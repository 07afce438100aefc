#include "tools/qsreplay/write/execute.h"

#include <fmt/core.h>

#include "common/base/text.h"
#include "tools/qsreplay/store/clock.h"
#include "tools/qsreplay/store/names.h"
#include "tools/qsreplay/write/rollout_steps.h"
#include "tools/qsreplay/write/transaction.h"

namespace edgeutils::qsreplay {
namespace {

// A corrupt value never counts as equal, so that writing the key again repairs it.
bool already_holds(const View& view, std::string_view key, std::optional<std::string_view> value) {
  try {
    const auto entry = view.find(Table::data, key);
    return entry ? value == entry->value : !value;
  } catch (const Damage&) {
    return false;
  }
}

void check_unchanged_since(const View& view, const std::string& key, Sequence expected) {
  const Head& head = view.head();
  const auto entry = view.find(Table::data, key);
  std::string cause;
  if (expected > head.last.sequence) {
    cause = fmt::format("there is no sequence {}: the last is {}", expected, head.last.sequence);
  } else if (entry && entry->sequence > expected) {
    cause =
        fmt::format("{} changed at sequence {}, after {}", quote(key), entry->sequence, expected);
  } else if (!entry && expected != 0) {
    cause = quote(key) + " does not exist";
  } else {
    return;
  }
  throw Refusal(view.directory(), cause,
                "read it again with 'qsreplay get --format json'; --if-seq 0 creates a key");
}

Reply execute_put_or_del(Store& store, const Request& request) {
  const bool deletes = request.kind == Request::Kind::del;
  Transaction transaction(store, deletes ? Action::del : Action::put, request.intent);
  const View& view = transaction.view();
  std::optional<std::string_view> value;
  if (!deletes) value = request.value;

  if (request.if_sequence) check_unchanged_since(view, request.key, *request.if_sequence);
  if (request.only_if_changed && already_holds(view, request.key, value)) {
    return transaction.commit();
  }
  if (deletes && already_holds(view, request.key, value)) {
    throw Refusal(view.directory(), "there is no key " + quote(request.key), "see 'qsreplay list'");
  }
  transaction.guard(request.key);
  transaction.add({Table::data, request.key, value});
  if (view.find(Table::overrides, request.key)) {
    transaction.warn(quote(request.key) + " is overridden on the root, which hides this change");
  }
  return transaction.commit();
}

std::optional<std::string_view> value_of(const std::optional<Entry>& entry) {
  return entry ? std::optional(entry->value) : std::nullopt;
}

void guard_failed_value(Transaction& transaction, const Entry& wanted) {
  const View& view = transaction.view();
  if (view.count(Table::failures) == 0) return;
  const auto failure = view.find(Table::failures, failure_key(wanted.key, hash_of(wanted.value)));
  if (!failure) return;
  transaction.pass_guard(kFailedValueGuard,
                         fmt::format("a rollout of that value of {} failed at sequence {} ({})",
                                     quote(wanted.key), failure->sequence, failure->value),
                         "choose another moment, or roll the value out again; or give -m REASON");
}

// Undoing a misspelt key must not look like success.
void require_known(const View& view, const std::string& wanted, Sequence target) {
  const auto is_wanted = [&](std::string_view key) { return selects(wanted, key); };
  for (const Table table : {Table::data, Table::rollouts}) {
    if (const auto first = view.raw(table).seek(wanted); first && is_wanted(first->key)) return;
  }
  for (const auto& [key, entry] : keys_changed(view, target, view.head().last.sequence)) {
    if (is_wanted(key)) return;
  }
  throw Refusal(
      view.directory(),
      fmt::format("there is no key {}, and has been none since sequence {}", quote(wanted), target),
      "see 'qsreplay log'; a KEY that ends in / means the keys below it");
}

// What the selected keys held at `target`; it may leave out those that have not changed since.
KeyStates states_at(const View& view, const std::string& wanted, Sequence target) {
  KeyStates keys;
  if (selects_many(wanted)) {
    keys = keys_changed(view, target, view.head().last.sequence);
    std::erase_if(keys, [&](const auto& state) { return !selects(wanted, state.first); });
  }
  if (!wanted.empty()) keys.emplace(wanted, std::nullopt);
  recall(view, target, keys);
  return keys;
}

Reply execute_rollback(Store& store, const Request& request) {
  Transaction transaction(store, Action::rollback, request.intent);
  const View& view = transaction.view();
  const Sequence target = resolve(view, request.to);
  if (request.to.is_time && target == 0) {
    throw Error(view.directory(), format_micros(request.to.number) + " is before the first change",
                "check the time against 'qsreplay log'; --to 0 goes back to an empty store");
  }
  KeyStates keys = states_at(view, request.key, target);
  std::erase_if(keys, [&](const auto& state) {
    return already_holds(view, state.first, value_of(state.second));
  });
  if (keys.empty() && !request.key.empty()) require_known(view, request.key, target);
  for (const auto& [key, entry] : keys) {
    if (entry) guard_failed_value(transaction, *entry);
  }

  for (const RolloutState& rollout : rollout_records(view, "")) {
    const auto staged = view.find(Table::staged, rollout.key);
    const bool began_since =
        selects(request.key, rollout.key) && staged && staged->sequence > target;
    if (began_since || rollout.key == request.key || keys.contains(rollout.key)) {
      transaction.cancel_rollout(rollout.key);
    }
  }
  for (const auto& [key, entry] : keys) transaction.add({Table::data, key, value_of(entry)});
  Reply reply = transaction.commit();
  reply.summary = reply.changes == 0 ? fmt::format("nothing to undo since sequence {}", target)
                                     : fmt::format("put {} back as at sequence {}",
                                                   plural(keys.size(), "key"), target);
  return reply;
}

Reply execute_sync(Store& store, const Request& request) {
  Transaction transaction(store, Action::sync, request.intent);
  // The keys are copied, because those in the store move as it is written.
  std::vector<std::pair<std::string, std::optional<std::string_view>>> changes;
  std::size_t deleted = 0;
  for (const Difference& each : transaction.guard_directory(request)) {
    transaction.guard(each.key);
    changes.emplace_back(each.key, each.after);
    if (!each.after) ++deleted;
  }
  for (const auto& [key, value] : changes) transaction.add({Table::data, key, value});
  Reply reply = transaction.commit();
  reply.summary = changes.empty() ? "nothing to change"
                                  : fmt::format("set {} and deleted {}",
                                                plural(changes.size() - deleted, "key"), deleted);
  return reply;
}

Reply execute_protection(Store& store, const Request& request) {
  Transaction transaction(store, Action::protect, request.intent);
  const std::string key = request.key + kPrefixMark;
  const bool present = transaction.view().find(Table::protections, key).has_value();
  if (request.kind == Request::Kind::protect) {
    if (!present) transaction.add({Table::protections, key, ""});
  } else if (present) {
    transaction.add({Table::protections, key, std::nullopt});
  } else {
    throw Refusal(store.directory(), quote(request.key) + " is not a protected prefix",
                  "'qsreplay protect' lists them");
  }
  return transaction.commit();
}

}  // namespace

Reply execute(Store& store, const Request& request) {
  check_prefix(request.key, "KEY");
  check_size("the value", request.value.size(), kMaxValueSize, "VALUE");
  switch (request.kind) {
    case Request::Kind::put:
    case Request::Kind::del:
      check_key(request.key, "KEY");
      return execute_put_or_del(store, request);
    case Request::Kind::rollback: return execute_rollback(store, request);
    case Request::Kind::sync: return execute_sync(store, request);
    case Request::Kind::protect:
    case Request::Kind::unprotect: return execute_protection(store, request);
    default: return execute_rollout_step(store, request);
  }
}

}  // namespace edgeutils::qsreplay
