#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tools/qsreplay/write/request.h"

namespace edgeutils::qsreplay {

// Changes at the root: numbered, logged and made, all or none. `intent` must outlive it.
class Transaction {
 public:
  // A replica refuses. A signed root signs with its usual key.
  Transaction(Store& store, Action action, const Intent& intent);
  // Makes this copy the root, and signs with `key` from now on.
  Transaction(Store& store, const Intent& intent, SigningKey key);

  [[nodiscard]] const View& view() const { return update_; }
  // For local tables, which the log does not record. A write there is committed in any case.
  [[nodiscard]] Update& local() {
    has_local_writes_ = true;
    return update_;
  }

  // Refuses a plain write to a key that is protected or being rolled out. Ask about every key
  // before the first add(), because the log says from its first block on that a guard was lifted.
  void guard(std::string_view key);
  void pass_guard(const char* name, const std::string& cause, const std::string& hint);

  // Refuses the signs of a wrong directory, and otherwise gives the changes that `request` asks
  // for.
  [[nodiscard]] std::vector<Difference> guard_directory(const Request& request);

  void add(const Change& change);  // Refuses what the writer's grant does not allow.
  void end_rollout(std::string_view key);
  // Ends the rollout of this key, or of the directory that it is part of, with a warning.
  void cancel_rollout(std::string_view key);
  void warn(std::string text) { reply_.warnings.push_back(std::move(text)); }

  Reply commit();  // With no changes, writes nothing.

 private:
  Transaction(Store& store, Action action, const Intent& intent, std::optional<SigningKey> key);
  void require_granted(const Change& change) const;
  void seal(BlockBuilder& builder, bool closes);

  Update update_;
  const Intent* intent_;
  std::optional<SigningKey> key_;
  Provenance provenance_;
  std::vector<std::string> protected_;
  bool has_rollouts_;
  bool has_local_writes_ = false;
  std::vector<std::string> overruled_;  // Keys whose rollout a forced write ends.
  std::optional<BlockBuilder> builder_;
  Reply reply_;
};

// The protections table cannot have an empty key, so each prefix is stored with this after it.
inline constexpr char kPrefixMark = '*';
[[nodiscard]] std::vector<std::string> protected_prefixes(const View& view);

}  // namespace edgeutils::qsreplay
