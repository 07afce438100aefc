#include "tools/qsreplay/fleet/streams.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/io/diagnostics.h"

namespace edgeutils::qsreplay {
namespace {

constexpr std::int64_t kSmallestStream = std::int64_t{64} << 10U;

// For an account that requires a limit on each stream. The rest is left for its other streams.
std::int64_t share_of_quota(const Connection& connection, bool is_status) {
  constexpr std::int64_t kAssumedQuota = std::int64_t{2} << 30U;
  constexpr std::int64_t kLargestStatusStream = std::int64_t{16} << 20U;
  jsAccountInfo* found = nullptr;
  jsErrCode code{};
  const natsStatus status = js_GetAccountInfo(&found, connection.jetstream(), nullptr, &code);
  const NatsHandle<jsAccountInfo> account(found);
  connection.check(status, "look up the account's quota", code);
  const std::int64_t quota =
      account->Limits.MaxStore > 0 ? account->Limits.MaxStore : kAssumedQuota;
  return is_status ? std::clamp(quota / 16, kSmallestStream, kLargestStatusStream) : quota / 2;
}

bool is_too_large(jsErrCode code) {
  constexpr int kOverStreamLimit = 10122;  // libnats 3.4 has no name for it.
  return code == JSStorageResourcesExceededErr || code == JSAccountResourcesExceededErr ||
         code == JSInsufficientResourcesErr || static_cast<int>(code) == kOverStreamLimit;
}

}  // namespace

NatsHandle<jsStreamInfo> ensure_stream(const Connection& connection, std::string_view topic,
                                       unsigned copies) {
  if (auto existing = connection.stream_info(topic)) return existing;
  const bool is_status = topic == "status";
  const std::string name = connection.options().stream(topic);
  const std::string subject = connection.options().subject(topic) + (is_status ? ".*" : "");
  const char* subjects = subject.c_str();
  jsStreamConfig config;
  jsStreamConfig_Init(&config);
  config.Name = name.c_str();
  config.Subjects = &subjects;
  config.SubjectsLen = 1;
  config.Replicas = copies == 0 ? 3 : copies;
  if (is_status) {
    config.MaxMsgsPerSubject = 1;
    config.MaxAge = Duration(std::chrono::hours(24)).count();
  } else {
    config.Discard = js_DiscardNew;
  }
  for (;;) {
    jsStreamInfo* made = nullptr;
    jsErrCode code{};
    const natsStatus status = js_AddStream(&made, connection.jetstream(), &config, nullptr, &code);
    if (code == JSStreamReplicasNotSupportedErr && copies == 0 && config.Replicas > 1) {
      config.Replicas = 1;
    } else if (code == JSStreamMaxBytesRequiredErr && config.MaxBytes <= 0) {
      config.MaxBytes = share_of_quota(connection, is_status);
    } else if (is_too_large(code) && config.MaxBytes >= 2 * kSmallestStream) {
      config.MaxBytes /= 2;
    } else {
      connection.check(status, fmt::format("make a stream with --replicas {}", config.Replicas),
                       code);
      if (config.MaxBytes > 0) {
        note(fmt::format("the account requires a limit, so {} may hold {}", name,
                         format_size(config.MaxBytes)));
      }
      return NatsHandle<jsStreamInfo>(made);
    }
  }
}

}  // namespace edgeutils::qsreplay
