#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tools/qsreplay/store/store.h"

namespace edgeutils::qsreplay {

// The keys that have signed a database, oldest first. Each is vouched for by the key before it, by
// a key that is kept offline, or by itself. The last signs now, and the others are retired for
// good.
class Signers {
 public:
  Signers() = default;
  explicit Signers(std::string_view bytes);
  explicit Signers(const View& view);

  [[nodiscard]] const std::string& bytes() const { return bytes_; }
  [[nodiscard]] bool empty() const { return bytes_.empty(); }
  [[nodiscard]] PublicKey current() const;  // All zeros if there is none, which verifies nothing.
  [[nodiscard]] bool has_retired(const PublicKey& key) const;
  [[nodiscard]] bool extends(const Signers& older) const {
    return bytes_.starts_with(older.bytes_);
  }

  // Whether the current key is one of `trusted`, or follows from one.
  [[nodiscard]] bool follows_from(const std::vector<PublicKey>& trusted,
                                  const Hash& database) const;

  void append(const PublicKey& key, const SigningKey& voucher, const Hash& database);

 private:
  std::string bytes_;
};

// The key with which a root signs, read from its file. None if the store is not signed.
[[nodiscard]] std::optional<SigningKey> root_key(const View& view);

}  // namespace edgeutils::qsreplay
