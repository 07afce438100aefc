#include "tools/qsreplay/fleet/connection.h"

#include <fmt/core.h>

#include <algorithm>
#include <mutex>
#include <vector>

#include "common/base/text.h"
#include "common/io/input.h"
#include "common/process/stop.h"
#include "common/time/timestamp.h"
#include "tools/qsreplay/store/hash.h"

namespace edgeutils::qsreplay {
namespace {

constexpr std::int64_t kJetStreamWaitMs = 2000;

// libnats starts its message with a file and line of its own source, which we drop.
std::string nats_reason(natsStatus status) {
  natsStatus last = NATS_OK;
  const char* detail = nats_GetLastError(&last);
  const std::string_view text = detail != nullptr && last == status ? detail : "";
  const std::size_t start = text.find("): ");
  return std::string(start == std::string_view::npos ? natsStatus_GetText(status)
                                                     : text.substr(start + 3));
}

// NATS reports a denied subject apart from the call that used it, which only times out. The record
// is static because libnats may call its handler after the connection has been destroyed.
struct Denial {
  std::mutex mutex;
  std::string text;
  std::optional<Duration> time;
};

Denial& last_denial() {
  static auto* const denial = new Denial;
  return *denial;
}

void record_denial(natsConnection* connection, natsSubscription* /*subscription*/,
                   natsStatus status, void* /*closure*/) {
  const char* text = nullptr;
  if (status != NATS_NOT_PERMITTED) return;
  natsConnection_GetLastError(connection, &text);
  const std::lock_guard lock(last_denial().mutex);
  last_denial().text = text;
  last_denial().time = monotonic_clock();
}

// Such as "maximum connections exceeded" and "maximum account active connections exceeded".
bool names_a_limit(std::string_view reason) {
  return to_lower(reason).find("maximum ") != std::string::npos;
}

constexpr const char* kLimitHint = "raise that limit for the server or the account";

void check_option(natsStatus status, const char* option) {
  if (status != NATS_OK) throw Error(option, nats_reason(status), "check the option's value");
}

std::string read_secret(const std::string& path) {
  std::string secret(trim(read_text(path, 1U << 20U)));
  if (secret.empty()) throw Error(path, "the file is empty", "put the secret in it");
  return secret;
}

void set_servers(natsOptions* settings, const std::string& list) {
  std::vector<std::string> urls;
  for (const std::string_view url : split(list, ',')) urls.emplace_back(trim(url));
  std::vector<const char*> pointers;
  for (const std::string& url : urls) {
    // libnats would take a missing host to mean this machine.
    const std::string shown = without_secrets(url);
    const std::size_t scheme = shown.find("://");
    const std::string host = scheme == std::string::npos ? shown : shown.substr(scheme + 3);
    if (host.empty() || host.front() == ':') {
      throw Error("--nats", "a URL has no host", "write it as nats://HOST:PORT");
    }
    if (url.starts_with("tls://")) check_option(natsOptions_SetSecure(settings, true), "--nats");
    pointers.push_back(url.c_str());
  }
  check_option(natsOptions_SetServers(settings, pointers.data(), static_cast<int>(urls.size())),
               "--nats");
}

void require_together(const std::string& first, const std::string& second, const char* names) {
  if (first.empty() != second.empty()) throw Error(names, "these go together", "give both");
}

void set_credentials(natsOptions* settings, const NatsOptions& options) {
  require_together(options.user, options.password_file, "--user and --password-file");
  require_together(options.nkey, options.nkey_seed, "--nkey and --nkey-seed");
  // libnats opens these two only while connecting, where a missing file would look like an outage.
  if (!options.creds.empty()) {
    read_secret(options.creds);
    check_option(natsOptions_SetUserCredentialsFromFiles(settings, options.creds.c_str(), nullptr),
                 "--creds");
  }
  if (!options.nkey.empty()) {
    read_secret(options.nkey_seed);
    check_option(
        natsOptions_SetNKeyFromSeed(settings, options.nkey.c_str(), options.nkey_seed.c_str()),
        "--nkey");
  }
  if (!options.user.empty()) {
    const std::string password = read_secret(options.password_file);
    check_option(natsOptions_SetUserInfo(settings, options.user.c_str(), password.c_str()),
                 "--user");
  }
  if (!options.token_file.empty()) {
    check_option(natsOptions_SetToken(settings, read_secret(options.token_file).c_str()),
                 "--token-file");
  }
}

void set_tls(natsOptions* settings, const NatsOptions& options) {
  require_together(options.tls_cert, options.tls_key, "--tls-cert and --tls-key");
  if (options.tls_ca.empty() && options.tls_cert.empty()) return;
  check_option(natsOptions_SetSecure(settings, true), "--tls-ca");
  if (!options.tls_ca.empty()) {
    check_option(natsOptions_LoadCATrustedCertificates(settings, options.tls_ca.c_str()),
                 "--tls-ca");
  }
  if (!options.tls_cert.empty()) {
    check_option(natsOptions_LoadCertificatesChain(settings, options.tls_cert.c_str(),
                                                   options.tls_key.c_str()),
                 "--tls-cert");
  }
}

NatsHandle<natsOptions> make_settings(const NatsOptions& options) {
  natsOptions* settings = nullptr;
  check_option(natsOptions_Create(&settings), "--nats");
  NatsHandle<natsOptions> owner(settings);
  set_servers(settings, options.url.value_or(""));
  set_credentials(settings, options);
  set_tls(settings, options);
  natsOptions_SetName(settings, "qsreplay");
  natsOptions_SetSendAsap(settings, true);
  natsOptions_SetTimeout(settings, 5000);
  natsOptions_SetMaxReconnect(settings, -1);
  natsOptions_SetReconnectWait(settings, 250);
  natsOptions_SetPingInterval(settings, 5000);
  natsOptions_SetWriteDeadline(settings, 10000);
  natsOptions_SetFailRequestsOnDisconnect(settings, true);
  natsOptions_SetErrorHandler(settings, record_denial, nullptr);
  return owner;
}

}  // namespace

std::string_view payload_of(const Message& message) {
  const int size = natsMsg_GetDataLength(message.get());
  if (size == 0) return {};
  return {natsMsg_GetData(message.get()), static_cast<std::size_t>(size)};
}

std::string header_of(const Message& message, const char* name) {
  const char* value = nullptr;
  return natsMsgHeader_Get(message.get(), name, &value) == NATS_OK ? value : "";
}

std::string without_secrets(std::string_view urls) {
  std::vector<std::string> shown;
  for (const std::string_view url : split(urls, ',')) {
    const std::size_t scheme = url.find("://");
    const std::size_t start = scheme == std::string_view::npos ? 0 : scheme + 3;
    const std::size_t at = url.rfind('@');
    shown.emplace_back(url);
    if (at != std::string_view::npos && at >= start) shown.back().erase(start, at + 1 - start);
  }
  return join(shown, ",");
}

Connection::Connection(NatsOptions options)
    : options_(std::move(options)), name_(without_secrets(options_.url.value_or(""))) {
  natsConnection* connection = nullptr;
  const natsStatus status = natsConnection_Connect(&connection, make_settings(options_).get());
  connection_.reset(connection);
  if (status == NATS_INVALID_ARG) {
    throw Error("--nats", quote(name_) + " is not a URL", "write it as nats://HOST:PORT");
  }
  if (status != NATS_OK && names_a_limit(nats_reason(status))) {
    throw Unavailable(name_, "NATS takes no more connections: " + nats_reason(status), kLimitHint);
  }
  // A server at its limit may hang up before libnats has read why.
  if (status != NATS_OK && nats_reason(status) == "Expected 'PONG', got ''") {
    throw Unavailable(name_, "NATS takes no more connections: it hung up after its greeting",
                      "raise max_connections for the server or the account");
  }
  if (status == NATS_NO_SERVER || status == NATS_IO_ERROR || status == NATS_TIMEOUT ||
      status == NATS_SYS_ERROR || status == NATS_CONNECTION_CLOSED) {
    throw Unavailable(name_, "cannot reach NATS: " + nats_reason(status),
                      "check the URL, and that nats-server runs");
  }
  if (status != NATS_OK) {
    throw Error(name_, "cannot connect to NATS: " + nats_reason(status),
                "check the credentials and the TLS options");
  }
  jsOptions settings;
  jsOptions_Init(&settings);
  settings.Wait = kJetStreamWaitMs;
  if (!options_.domain.empty()) settings.Domain = options_.domain.c_str();
  jsCtx* context = nullptr;
  check(natsConnection_JetStream(&context, connection, &settings), "use JetStream");
  jetstream_.reset(context);
}

bool Connection::connected() const {
  return natsConnection_Status(raw()) == NATS_CONN_STATUS_CONNECTED;
}

std::size_t Connection::largest_payload() const {
  constexpr std::int64_t kRoomForHeaders = 512;
  return static_cast<std::size_t>(std::clamp<std::int64_t>(
      natsConnection_GetMaxPayload(raw()) - kRoomForHeaders, kRoomForHeaders, 512 << 10));
}

void Connection::check(natsStatus status, std::string_view doing, jsErrCode code) const {
  if (status == NATS_OK) return;
  std::string cause = fmt::format("cannot {}: {}", doing, nats_reason(status));
  if (status == NATS_TIMEOUT) {
    require_permitted(monotonic_clock() - std::chrono::milliseconds(kJetStreamWaitMs + 500));
  }
  const char* last = nullptr;
  const natsStatus earlier = natsConnection_GetLastError(raw(), &last);
  if (earlier != NATS_OK && earlier != NATS_NOT_PERMITTED && last != nullptr && *last != '\0') {
    cause += fmt::format(" ({})", last);
  }
  if (natsConnection_IsClosed(raw())) {
    throw Error(name_, cause,
                names_a_limit(cause) ? kLimitHint
                                     : "NATS has closed the connection; check the credentials");
  }
  if (code == JSAccountResourcesExceededErr || code == JSStorageResourcesExceededErr ||
      code == JSInsufficientResourcesErr ||
      (code == JSStreamStoreFailedErr && names_a_limit(cause))) {
    throw QuotaFull(name_, "JetStream's quota is full: " + cause,
                    "raise the account's max_file or the stream's max_bytes, or delete keys");
  }
  if (names_a_limit(cause)) throw Unavailable(name_, cause, kLimitHint);
  const bool disabled =
      code == JSNotEnabledErr || code == JSNotEnabledForAccountErr || status == NATS_NO_RESPONDERS;
  throw Unavailable(name_, cause,
                    disabled ? "if this lasts, check that nats-server runs with JetStream (-js)"
                             : "if this lasts, check that most of the NATS servers are up");
}

void Connection::publish(const std::string& subject, std::string_view payload) const {
  if (!connected()) return;
  natsConnection_Publish(raw(), subject.c_str(), payload.data(), static_cast<int>(payload.size()));
}

void Connection::require_permitted(Duration time) const {
  const std::lock_guard lock(last_denial().mutex);
  if (last_denial().time < time) return;
  throw Denied(name_, "NATS denies this user: " + last_denial().text,
               "qsreplay-stream(5) lists the subjects that each role needs");
}

// libnats's own request would wait out the whole time-out for a publish that was denied.
Message Connection::request(const std::string& subject, std::string_view payload,
                            Duration timeout) const {
  constexpr std::int64_t kSliceMs = 50;
  if (!connected()) return nullptr;
  const Duration start = monotonic_clock();
  const std::string inbox = "_INBOX." + hex(random_id());
  const auto answers = subscribe(inbox);
  check(natsConnection_PublishRequest(raw(), subject.c_str(), inbox.c_str(), payload.data(),
                                      static_cast<int>(payload.size())),
        "send a request");
  natsMsg* answer = nullptr;
  natsStatus status = NATS_TIMEOUT;
  while ((status = natsSubscription_NextMsg(&answer, answers.get(), kSliceMs)) == NATS_TIMEOUT) {
    require_permitted(start);
    if (!connected() || monotonic_clock() - start >= timeout) break;
  }
  if (status != NATS_NO_RESPONDERS) check(status, "get an answer");
  return Message(answer);
}

NatsHandle<natsSubscription> Connection::subscribe(const std::string& subject,
                                                   const char* queue) const {
  natsSubscription* subscription = nullptr;
  check(queue != nullptr
            ? natsConnection_QueueSubscribeSync(&subscription, raw(), subject.c_str(), queue)
            : natsConnection_SubscribeSync(&subscription, raw(), subject.c_str()),
        "subscribe");
  return NatsHandle<natsSubscription>(subscription);
}

Message Connection::receive(natsSubscription* subscription, Duration timeout) const {
  natsMsg* message = nullptr;
  const natsStatus status = natsSubscription_NextMsg(
      &message, subscription, std::chrono::ceil<std::chrono::milliseconds>(timeout).count());
  if (status != NATS_TIMEOUT) check(status, "receive");
  return Message(message);
}

NatsHandle<jsStreamInfo> Connection::stream_info(std::string_view topic) const {
  check(connected() ? NATS_OK : NATS_CONNECTION_DISCONNECTED, "reach NATS");
  jsStreamInfo* info = nullptr;
  jsErrCode code{};
  const natsStatus status =
      js_GetStreamInfo(&info, jetstream(), options_.stream(topic).c_str(), nullptr, &code);
  if (status != NATS_NOT_FOUND) check(status, "look up the stream", code);
  return NatsHandle<jsStreamInfo>(info);
}

std::unique_ptr<Connection> connect_patiently(const NatsOptions& options) {
  for (Outage outage; !stop_requested();) {
    try {
      return std::make_unique<Connection>(options);
    } catch (const Unavailable& error) {
      outage.endure(error);
    }
  }
  return nullptr;
}

}  // namespace edgeutils::qsreplay
