#include "tools/qsreplay/trust/log_check.h"

#include <fmt/core.h>

#include "tools/qsreplay/store/clock.h"

namespace edgeutils::qsreplay {
namespace {

constexpr std::string_view kRefusalsKey = "refusals";

}  // namespace

void LogCheck::refuse(const std::string& cause) const {
  throw Forgery(source_, cause,
                "it was not applied; find out who sent it, or compare --trust with the root's key");
}

void LogCheck::start_from(const View* view) {
  signers_ = {};
  if (view == nullptr) return;
  signers_ = Signers(*view);
  // The snapshot before a change of key already names the new key.
  const auto seal = export_start(*view).seal;
  if (seal && seal->signers.extends(signers_)) signers_ = seal->signers;
}

void LogCheck::require_trusted(const Signers& signers, const Hash& database,
                               const std::string& what) {
  const std::string candidate = std::string(bytes_of(database)) + signers.bytes();
  if (signers.extends(signers_) &&
      (candidate == known_good_ || signers.follows_from(trusted_, database))) {
    known_good_ = candidate;
    return;
  }
  refuse(fmt::format("{} claims the key {}, which is {}", what, key_text(signers.current()),
                     signers_.has_retired(signers.current()) ? "retired" : "not trusted"));
}

void LogCheck::check_block(const Hash& database, const Block& block) {
  const std::string what = fmt::format("sequence {}", block.first);
  if (!block.signature) refuse(what + " is not signed");
  Signers signers = signers_;
  if (block.provenance.action == Action::sign) {
    block.for_each([&](const Change& change) {
      if (change.table == Table::protections && change.key == kSignersRecord) {
        signers = Signers(change.value.value_or(""));
      }
    });
  }
  if (!block.is_signed_by(signers.current(), database)) {
    refuse(what + " does not have the signature of the root's current key");
  }
  require_trusted(signers, database, what);
  signers_ = std::move(signers);
}

void LogCheck::start_snapshot(const Hash& database, const Position& position,
                              const std::optional<SnapshotSeal>& seal) {
  const std::string what = fmt::format("the snapshot of sequence {}", position.sequence);
  if (!seal) refuse(what + " is not signed");
  if (seal->position != position || !seal->is_genuine(database)) {
    refuse(what + " does not match its signature");
  }
  require_trusted(seal->signers, database, what);
  seal_ = *seal;
  received_ = 0;
  hasher_ = {};
}

void LogCheck::add_entries(std::string_view entries) {
  received_ += entries.size();
  if (received_ > seal_.size) refuse("a snapshot is longer than the root made it");
  hasher_.add(entries);
}

void LogCheck::finish_snapshot() {
  if (hasher_.finish() != seal_.digest) refuse("a snapshot has been changed since it was signed");
  signers_ = seal_.signers;
}

Refusals read_refusals(const View& view) {
  const auto entry = view.find(Table::meta, kRefusalsKey);
  if (!entry) return {};
  Decoder in(entry->value, "the record of refusals");
  return {in.fixed<std::uint64_t>(), in.fixed<Micros>(), std::string(in.string())};
}

void record_refusals(Store& store, std::uint64_t count, const std::string& cause) {
  Update update(store);
  Encoder out;
  out.fixed(read_refusals(update).count + count).fixed(now_micros()).string(cause);
  update.set(Table::meta, {kRefusalsKey, out.take()});
  update.commit();
}

std::optional<Sequence> first_unsigned(const View& view) {
  std::optional<Sequence> found;
  if (!view.head().is_signed) return found;
  const PublicKey key = Signers(view).current();
  view.scan_log(export_start(view).position.sequence, [&](const Block& block) {
    if (!block.is_signed_by(key, view.head().id)) found = block.first;
    return !found;
  });
  return found;
}

}  // namespace edgeutils::qsreplay
