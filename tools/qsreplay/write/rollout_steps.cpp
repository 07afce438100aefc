#include "tools/qsreplay/write/rollout_steps.h"

#include "common/base/text.h"
#include "tools/qsreplay/store/names.h"
#include "tools/qsreplay/write/transaction.h"

namespace edgeutils::qsreplay {
namespace {

using RolloutRecords = std::vector<RolloutState>;

std::optional<RolloutState> first_of(const RolloutRecords& records) {
  return records.empty() ? std::nullopt : std::optional(records.front());
}

[[noreturn]] void refuse_second_rollout(const View& view, std::string_view key) {
  throw Refusal(view.directory(), quote(key) + " is already being rolled out",
                "wait for it; if its command has died, use --resume or --abort");
}

void stage_key(Transaction& transaction, RolloutState state, const std::string& key,
               std::string_view value, bool deletes) {
  const View& view = transaction.view();
  if (find_rollout(view, key)) refuse_second_rollout(view, key);
  if (!deletes && view.find(Table::failures, failure_key(key, hash_of(value)))) {
    transaction.warn(state.directory.empty()
                         ? "an earlier rollout of this value failed"
                         : "an earlier rollout of this " + quote(key) + " failed");
  }
  state.deletes = deletes;
  transaction.add({Table::staged, key, value});
  transaction.add({Table::rollouts, key, encode(state)});
}

void stage_values(Transaction& transaction, const Request& request, const RolloutRecords& records) {
  const View& view = transaction.view();
  if (!records.empty()) {
    if (records.front().conductor == request.rollout.conductor) return;
    refuse_second_rollout(view, request.key);
  }
  if (request.kind == Request::Kind::stage_directory) {
    for (const auto& [key, before, after] : transaction.guard_directory(request)) {
      const std::string_view old_value = before ? before->value : "";
      stage_key(transaction, request.rollout, std::string(key), after.value_or(old_value), !after);
    }
    return;
  }
  if (!view.find(Table::data, request.key)) {
    transaction.warn(quote(request.key) +
                     " has no value yet, so a failure has nothing to go back to");
  }
  stage_key(transaction, request.rollout, request.key, request.value, false);
}

std::string_view staged_value(const View& view, const std::string& key) {
  const auto staged = view.find(Table::staged, key);
  if (!staged) throw Damage(view.directory(), "the staged value is missing");
  return staged->value;
}

// Where the root notes which conductor last finished a directory, in case its answer gets lost.
std::string finished_key(const RolloutState& state) { return "finished/" + state.directory; }

bool has_finished(const View& view, const RolloutState& mine) {
  if (mine.directory.empty()) {
    const auto entry = view.find(Table::data, mine.key);
    return entry && hash_of(entry->value) == mine.digest;
  }
  const auto entry = view.find(Table::meta, finished_key(mine));
  return entry && entry->value == bytes_of(mine.conductor);
}

void finish_rollout(Transaction& transaction, const RolloutState& mine,
                    const RolloutRecords& records) {
  const View& view = transaction.view();
  if (records.empty() && has_finished(view, mine)) return;
  check_conductor(first_of(records), mine);
  for (const RolloutState& record : records) {
    const std::string value(staged_value(view, record.key));
    transaction.add({Table::data, record.key,
                     record.deletes ? std::nullopt : std::optional<std::string_view>(value)});
    transaction.end_rollout(record.key);
    const std::string failure = failure_key(record.key, hash_of(value));
    if (!record.deletes && view.find(Table::failures, failure)) {
      transaction.add({Table::failures, failure, std::nullopt});
    }
  }
  if (!mine.directory.empty()) {
    transaction.local().set(Table::meta, {finished_key(mine), bytes_of(mine.conductor)});
  }
}

void fail_rollout(Transaction& transaction, const Request& request, const RolloutRecords& records) {
  if (records.empty()) return;
  check_conductor(records.front(), request.rollout);
  for (const RolloutState& record : records) {
    const Hash digest = record.directory.empty()
                            ? record.digest
                            : hash_of(staged_value(transaction.view(), record.key));
    transaction.end_rollout(record.key);
    if (record.deletes) continue;
    transaction.add({Table::failures, failure_key(record.key, digest), request.intent.message});
  }
}

void replace_state(Transaction& transaction, const Request& request,
                   const RolloutRecords& records) {
  const bool takes_over = request.kind == Request::Kind::take_over && !records.empty() &&
                          records.front().digest == request.rollout.digest;
  if (!takes_over) check_conductor(first_of(records), request.rollout);
  for (const RolloutState& record : records) {
    RolloutState state = request.rollout;
    state.directory = record.directory;
    state.deletes = record.deletes;
    transaction.add({Table::rollouts, record.key, encode(state)});
  }
}

}  // namespace

void check_conductor(const std::optional<RolloutState>& current, const RolloutState& mine) {
  if (current && current->conductor == mine.conductor) return;
  throw Refusal({},
                "another command has " + std::string(current ? "taken over" : "ended") +
                    " the rollout of " + quote(mine.key),
                "see 'qsreplay log " + shell_quote(mine.key) + "'");
}

Reply execute_rollout_step(Store& store, const Request& request) {
  using Kind = Request::Kind;
  if (request.kind == Kind::list_rollouts) {
    const View view(store);
    return {view.head().last.sequence, 0,  view.head().id,       {},
            list_rollouts(view),       "", view.head().is_signed};
  }
  check_key(request.key, "KEY");
  Transaction transaction(store, Action::rollout, request.intent);
  const std::string& directory = request.rollout.directory;
  Decoder(directory, "a rollout")
      .require(directory.empty() ? request.kind != Kind::stage_directory
                                 : directory == request.key);
  const RolloutRecords records = records_of(transaction.view(), request.rollout);
  if (request.kind == Kind::stage || request.kind == Kind::stage_directory) {
    stage_values(transaction, request, records);
  } else if (request.kind == Kind::finish) {
    finish_rollout(transaction, request.rollout, records);
  } else if (request.kind == Kind::fail) {
    fail_rollout(transaction, request, records);
  } else {
    replace_state(transaction, request, records);
  }
  Reply reply = transaction.commit();
  if (request.kind == Kind::stage_directory && reply.changes == 0 && records.empty()) {
    reply.summary = "nothing to change";
  }
  return reply;
}

}  // namespace edgeutils::qsreplay
