#include "tools/qsreplay/commands/options.h"

#include <pwd.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <cstdlib>

#include "common/base/text.h"
#include "common/io/diagnostics.h"
#include "common/io/input.h"
#include "tools/qsreplay/store/names.h"

namespace edgeutils::qsreplay {
namespace {

std::string default_author() {
  utsname system{};
  uname(&system);
  const char* user = std::getenv("SUDO_USER");
  if (user == nullptr || *user == '\0') {
    const passwd* account = getpwuid(getuid());
    user = account != nullptr ? account->pw_name : nullptr;
  }
  return (user != nullptr ? user : std::to_string(getuid())) + "@" + system.nodename;
}

}  // namespace

const std::string& Options::directory() const {
  if (db.empty()) throw Error({}, "no store was named", "give --db DIR, or set QSREPLAY_DB");
  return db;
}

const NatsOptions& Options::required_nats() const {
  if (!nats.url) throw Error({}, "no NATS server was named", "give --nats nats://HOST:PORT");
  return nats;
}

std::string Options::checked_key() const {
  if (!key) throw Error({}, "KEY is missing", "name one; 'qsreplay list' shows the keys");
  check_key(*key, "KEY");
  return *key;
}

std::string Options::checked_prefix() const {
  check_prefix(key.value_or(""), "PREFIX");
  return key.value_or("");
}

std::string Options::read_value() const {
  const bool piped = !value || *value == "-";
  if (piped && isatty(STDIN_FILENO) != 0) note("type the value, and end it with Ctrl-D");
  std::string bytes = piped ? read_bytes("-", kMaxValueSize) : value.value_or("");
  if (bytes.empty() && !allow_empty) {
    throw Refusal(piped ? "<stdin>" : "VALUE",
                  "the value is empty, so " + quote(key.value_or("")) + " was left as it is",
                  "did the command that makes it fail? If empty is meant, give --allow-empty");
  }
  if (trim(bytes).empty() && !allow_empty) {
    warn({}, "the value is only white space", "did the command that makes it fail?");
  }
  return bytes;
}

Intent Options::authored_intent() const {
  Intent complete = intent;
  if (complete.author.empty()) complete.author = default_author();
  return complete;
}

std::string Options::directory_prefix() const {
  const std::string prefix = checked_prefix();
  return prefix.empty() || prefix.ends_with('/') ? prefix : prefix + '/';
}

std::optional<SigningKey> Options::read_signing_key() const {
  if (!signing_key) return std::nullopt;
  return SigningKey(*signing_key);
}

std::vector<PublicKey> Options::read_trusted_keys() const {
  std::vector<PublicKey> keys;
  keys.reserve(trust.size());
  for (const std::string& path : trust) keys.push_back(read_public_key(path));
  return keys;
}

void forbid(bool clash, const char* where, const char* cause, const char* hint) {
  if (clash) throw Error(where, cause, hint);
}

}  // namespace edgeutils::qsreplay
