#pragma once

#include <nats/nats.h>

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "common/base/error.h"
#include "common/base/units.h"
#include "tools/qsreplay/fleet/nats_options.h"
#include "tools/qsreplay/fleet/unavailable.h"

namespace edgeutils::qsreplay {

struct NatsCloser {
  void operator()(natsOptions* handle) const noexcept { natsOptions_Destroy(handle); }
  void operator()(natsConnection* handle) const noexcept { natsConnection_Destroy(handle); }
  void operator()(natsSubscription* handle) const noexcept { natsSubscription_Destroy(handle); }
  void operator()(natsMsg* handle) const noexcept { natsMsg_Destroy(handle); }
  void operator()(jsCtx* handle) const noexcept { jsCtx_Destroy(handle); }
  void operator()(jsStreamInfo* handle) const noexcept { jsStreamInfo_Destroy(handle); }
  void operator()(jsAccountInfo* handle) const noexcept { jsAccountInfo_Destroy(handle); }
  void operator()(jsMsgMetaData* handle) const noexcept { jsMsgMetaData_Destroy(handle); }
};
template <typename T>
using NatsHandle = std::unique_ptr<T, NatsCloser>;
using Message = NatsHandle<natsMsg>;

[[nodiscard]] std::string_view payload_of(const Message& message);
[[nodiscard]] std::string header_of(const Message& message, const char* name);  // Or "".

// The URLs without the passwords and tokens in them.
[[nodiscard]] std::string without_secrets(std::string_view urls);

// JetStream has no room for a message or a stream.
class QuotaFull : public Unavailable {
 public:
  using Unavailable::Unavailable;
};

// Once made, it reconnects by itself for ever. Threads may share it. A failure that may pass with
// time throws Unavailable.
class Connection {
 public:
  explicit Connection(NatsOptions options);

  [[nodiscard]] const NatsOptions& options() const { return options_; }
  [[nodiscard]] const std::string& name() const { return name_; }  // For messages.
  [[nodiscard]] natsConnection* raw() const { return connection_.get(); }
  [[nodiscard]] jsCtx* jetstream() const { return jetstream_.get(); }
  [[nodiscard]] bool connected() const;
  [[nodiscard]] std::size_t largest_payload() const;

  void check(natsStatus status, std::string_view doing, jsErrCode code = {}) const;
  // Delivery is not confirmed. Without a connection the message is dropped, not sent late.
  void publish(const std::string& subject, std::string_view payload) const;
  // Null if nobody listens on the subject, in which case it is safe to send the request again.
  [[nodiscard]] Message request(const std::string& subject, std::string_view payload,
                                Duration timeout) const;
  // Throws if NATS has refused a publish or a subscription of this process since `time`.
  void require_permitted(Duration time) const;
  [[nodiscard]] NatsHandle<natsSubscription> subscribe(const std::string& subject,
                                                       const char* queue = nullptr) const;
  // Null if nothing comes in time.
  [[nodiscard]] Message receive(natsSubscription* subscription, Duration timeout) const;
  // Null if there is no such stream.
  [[nodiscard]] NatsHandle<jsStreamInfo> stream_info(std::string_view topic) const;

 private:
  NatsOptions options_;
  std::string name_;
  NatsHandle<natsConnection> connection_;
  NatsHandle<jsCtx> jetstream_;
};

// The user's permissions in NATS forbid a subject. An administrator can change that at any time.
class Denied : public Unavailable {
 public:
  using Unavailable::Unavailable;
};

// Waits for NATS to come up, as a daemon must. Null if a stop signal comes first.
[[nodiscard]] std::unique_ptr<Connection> connect_patiently(const NatsOptions& options);

}  // namespace edgeutils::qsreplay
