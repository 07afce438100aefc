#pragma once

#include <sodium/crypto_generichash.h>

#include <array>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

#include "tools/qsreplay/store/hash.h"

// BLAKE2b and Ed25519, from libsodium.
namespace edgeutils::qsreplay {

using Digest = std::array<std::uint8_t, 32>;
using PublicKey = std::array<std::uint8_t, 32>;
using Signature = std::array<std::uint8_t, 64>;

class Hasher {
 public:
  Hasher();
  void add(std::string_view bytes);
  [[nodiscard]] Digest finish();

 private:
  crypto_generichash_state state_{};
};

// Each part is hashed with its length. The first names the purpose, so that a signature made for
// one purpose is useless for another.
[[nodiscard]] Digest digest_of(std::initializer_list<std::string_view> parts);
[[nodiscard]] Hash short_digest_of(std::string_view value);

class SigningKey {
 public:
  explicit SigningKey(const std::string& path);  // Reads a file that write_key_pair() wrote.

  [[nodiscard]] const std::string& path() const { return path_; }  // Absolute.
  [[nodiscard]] const PublicKey& public_key() const { return public_key_; }
  [[nodiscard]] Signature sign(const Digest& digest) const;

 private:
  std::string path_;
  PublicKey public_key_{};
  std::array<std::uint8_t, 64> secret_{};
};

[[nodiscard]] bool is_signed_by(const PublicKey& key, const Digest& digest,
                                const Signature& signature);

// Writes a new key to `path` and its public half to `path`.pub. Refuses to replace either file.
PublicKey write_key_pair(const std::string& path);
[[nodiscard]] PublicKey read_public_key(const std::string& path);
[[nodiscard]] std::string key_text(const PublicKey& key);  // As in its file.

}  // namespace edgeutils::qsreplay
