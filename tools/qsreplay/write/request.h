#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/guards.h"
#include "tools/qsreplay/read/files.h"
#include "tools/qsreplay/store/history.h"
#include "tools/qsreplay/store/rollout_state.h"
#include "tools/qsreplay/trust/grants.h"

namespace edgeutils::qsreplay {

inline constexpr const char* kProtectedGuard = "protected";
inline constexpr const char* kRolloutGuard = "rollout";
inline constexpr const char* kFailedValueGuard = "failed-value";

// Who asks for a change, and why.
struct Intent {
  std::string author;
  std::string message;
  Guards guards{};
  std::optional<Grant>
      grant{};  // Not sent. The root sets it from a signature, to limit the change.
};

// One thing asked of the root, the same whether it is in this process or across NATS.
struct Request {
  enum class Kind : std::uint8_t {
    put,
    del,
    rollback,  // Of every key, if `key` is empty.
    protect,
    unprotect,
    // The steps of a rollout. Each may be repeated safely.
    list_rollouts,
    stage,      // Starts `rollout`, with `value`.
    take_over,  // Replaces the state with `rollout`, whoever conducts it.
    advance,    // The same, for the present conductor only.
    finish,     // Makes the staged value the key's value.
    fail,       // Withdraws it.
    // For these two, `key` is a prefix and `value` is from pack_directory().
    sync,
    stage_directory,
  };

  Kind kind = Kind::put;
  std::string key{};
  std::string value{};
  Intent intent{};
  std::optional<Sequence> if_sequence{};
  bool only_if_changed = false;
  Moment to{};
  RolloutState rollout{};
  bool prune = false;
};

struct Reply {
  Sequence sequence = 0;  // The store's last, afterwards.
  std::uint64_t changes = 0;
  Hash id{};
  std::vector<std::string> warnings{};
  std::vector<RolloutState> rollouts{};
  std::string summary{};
  bool is_signed = false;  // Whether the root signs its log.
};

[[nodiscard]] std::string encode(const Request& request);
[[nodiscard]] Request decode_request(std::string_view bytes);

[[nodiscard]] std::string encode(const Reply& reply);
[[nodiscard]] std::string encode(const Error& error);
[[nodiscard]] Reply decode_reply(std::string_view bytes);  // Throws an encoded Error or Refusal.

// The start of any reply that is no error, and a decoder for what follows it.
[[nodiscard]] std::string success_header();
[[nodiscard]] Decoder open_reply(std::string_view bytes);  // Throws as decode_reply() does.

}  // namespace edgeutils::qsreplay
