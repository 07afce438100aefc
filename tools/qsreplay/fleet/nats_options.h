#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace edgeutils::qsreplay {

struct NatsOptions {
  std::optional<std::string> url;  // Several are separated by commas.
  std::string fleet = "default";
  std::string domain;
  std::string creds;
  std::string nkey;
  std::string nkey_seed;
  std::string user;
  std::string password_file;
  std::string token_file;
  std::string tls_ca;
  std::string tls_cert;
  std::string tls_key;

  // qsreplay-stream(5) lists the topics.
  [[nodiscard]] std::string subject(std::string_view topic) const {
    return ("qsreplay." + fleet + ".").append(topic);
  }
  // Every follower may subscribe below _INBOX, also under permissions that predate this subject.
  [[nodiscard]] std::string fetch_subject() const { return "_INBOX." + subject("fetch"); }
  [[nodiscard]] std::string stream(std::string_view topic) const {
    return ("qsreplay-" + fleet + "-").append(topic);
  }
};

}  // namespace edgeutils::qsreplay
