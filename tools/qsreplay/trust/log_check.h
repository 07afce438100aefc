#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tools/qsreplay/trust/seal.h"

namespace edgeutils::qsreplay {

// The root did not sign this.
class Forgery : public Refusal {
 public:
  using Refusal::Refusal;
};

// Checks the signatures of a log as it comes, and follows its changes of key. Throws Forgery.
class LogCheck {
 public:
  LogCheck(std::vector<PublicKey> trusted, std::string source)
      : trusted_(std::move(trusted)), source_(std::move(source)) {}

  // Goes on from what a replica holds; null if there is no replica yet.
  void start_from(const View* view);
  void check_block(const Hash& database, const Block& block);
  void start_snapshot(const Hash& database, const Position& position,
                      const std::optional<SnapshotSeal>& seal);
  void add_entries(std::string_view entries);
  void finish_snapshot();

  [[noreturn]] void refuse(const std::string& cause) const;

 private:
  void require_trusted(const Signers& signers, const Hash& database, const std::string& what);

  std::vector<PublicKey> trusted_;
  std::string source_;
  Signers signers_;
  std::string known_good_;  // The last database and signers that passed, which are costly to check.
  SnapshotSeal seal_;
  std::uint64_t received_ = 0;
  Hasher hasher_;
};

// What a replica has refused, for `status`.
struct Refusals {
  std::uint64_t count = 0;
  Micros time = 0;  // Of the last one, as is the cause.
  std::string cause;
};
[[nodiscard]] Refusals read_refusals(const View& view);
void record_refusals(Store& store, std::uint64_t count, const std::string& cause);

// The first sequence since the last change of key that this key did not sign, if there is one.
[[nodiscard]] std::optional<Sequence> first_unsigned(const View& view);

}  // namespace edgeutils::qsreplay
