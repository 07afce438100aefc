#include "tools/bucketctl/health/probe.h"

#include <curl/curl.h>
#include <fmt/core.h>

#include <memory>

#include "common/base/text.h"
#include "common/io/diagnostics.h"
#include "common/process/process.h"

namespace edgeutils::bucketctl {
namespace {

constexpr std::size_t kShownErrorBytes = 200;

template <auto Free>
struct FreedBy {
  void operator()(auto* handle) const noexcept { Free(handle); }
};

std::string host_of(const Server& server) {
  const std::string address = to_string(server.address);
  return server.address.is_v6 ? "[" + address + "]" : address;
}

std::size_t discard_body(char* /*data*/, std::size_t size, std::size_t count, void* /*user*/) {
  return size * count;
}

// NOLINTBEGIN(google-runtime-int): libcurl takes longs.
std::string fetch(const Server& server, const std::string& url, Duration timeout,
                  bool connect_only) {
  const std::unique_ptr<curl_slist, FreedBy<curl_slist_free_all>> route(
      curl_slist_append(nullptr, fmt::format("::{}:", host_of(server)).c_str()));
  const std::unique_ptr<CURL, FreedBy<curl_easy_cleanup>> handle(curl_easy_init());
  if (!route || !handle) throw Error({}, "libcurl cannot start a probe", "free some memory");
  CURL* curl = handle.get();
  const long milliseconds = std::chrono::ceil<std::chrono::milliseconds>(timeout).count();
  curl_easy_setopt(curl, CURLOPT_URL, url.c_str());
  curl_easy_setopt(curl, CURLOPT_CONNECT_TO, route.get());
  curl_easy_setopt(curl, CURLOPT_CONNECT_ONLY, connect_only ? 1L : 0L);
  curl_easy_setopt(curl, CURLOPT_PROXY, "");
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, milliseconds);
  curl_easy_setopt(curl, CURLOPT_USERAGENT, "bucketctl-health");
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, discard_body);
  if (const CURLcode code = curl_easy_perform(curl); code != CURLE_OK) {
    long error = 0;
    curl_easy_getinfo(curl, CURLINFO_OS_ERRNO, &error);
    return error != 0 ? errno_text(static_cast<int>(error)) : curl_easy_strerror(code);
  }
  long status = 0;
  curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
  return status >= 400 ? fmt::format("HTTP status {}", status) : "";
}
// NOLINTEND(google-runtime-int)

}  // namespace

HealthCheck command_check(const std::string& command, Duration timeout) {
  return [=](const Server& server) {
    const ProcessResult result =
        run_process({.argv = shell_argv(command),
                     .environment = {{"BUCKETCTL_SERVER", server.name},
                                     {"BUCKETCTL_ADDRESS", to_string(server.address)}},
                     .out = Discard{},
                     .err = Collect{kShownErrorBytes},
                     .timeout = timeout,
                     .grace = std::chrono::milliseconds(100)});
    if (result.ending.ok()) return std::string();
    const std::string_view said = trim(result.err);
    return fmt::format("the command {}{}{}", result.ending.describe(), said.empty() ? "" : ": ",
                       said.substr(0, said.find('\n')));
  };
}

HealthCheck tcp_check(std::uint16_t port, Duration timeout) {
  curl_global_init(CURL_GLOBAL_DEFAULT);
  return [=](const Server& server) {
    return fetch(server, fmt::format("http://{}:{}", host_of(server), port), timeout, true);
  };
}

HealthCheck http_check(const std::string& url, Duration timeout) {
  curl_global_init(CURL_GLOBAL_DEFAULT);
  const auto url_for = [url](const Server& server) {
    if (url.starts_with('/')) return "http://" + host_of(server) + url;
    return replace_all(url, "$BUCKETCTL_ADDRESS", host_of(server));
  };
  const std::string sample = to_lower(url_for({}));
  const std::unique_ptr<CURLU, FreedBy<curl_url_cleanup>> parsed(curl_url());
  if ((!sample.starts_with("http://") && !sample.starts_with("https://")) ||
      curl_url_set(parsed.get(), CURLUPART_URL, sample.c_str(), 0) != CURLUE_OK) {
    throw Error("--http", fmt::format("{} is not an HTTP URL", quote(url)),
                "write https://example.com/health, or only a path for plain HTTP on port 80");
  }
  return [=](const Server& server) { return fetch(server, url_for(server), timeout, false); };
}

bool Prober::start(const Server& server) {
  const bool is_idle = busy_.insert(server.name).second;
  if (is_idle) waiting_.push_back(server);
  return is_idle;
}

std::vector<Prober::Result> Prober::collect(Duration patience) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  for (; !waiting_.empty() && running_.size() < kMaxRunning; waiting_.pop_front()) {
    const Server& server = waiting_.front();
    running_.emplace_back(server.name, std::async(std::launch::async, check_, server));
  }
  std::vector<Result> results;
  running_.remove_if([&](auto& probe) {
    auto& [server, fault] = probe;
    if (fault.wait_until(deadline) != std::future_status::ready) return false;
    busy_.erase(server);
    try {
      results.push_back({server, fault.get()});
    } catch (const Error& error) {
      report(error);  // This machine is short of something, which says nothing about the server.
    }
    return true;
  });
  return results;
}

}  // namespace edgeutils::bucketctl
