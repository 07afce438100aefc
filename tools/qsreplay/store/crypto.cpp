#include "tools/qsreplay/store/crypto.h"

#include <fmt/core.h>
#include <sodium.h>

#include <filesystem>

#include "common/base/encoding.h"
#include "common/base/text.h"
#include "common/io/atomic_file.h"
#include "common/io/input.h"
#include "tools/qsreplay/store/encoding.h"

namespace edgeutils::qsreplay {
namespace {

using KeyBytes = std::array<std::uint8_t, 32>;

constexpr std::string_view kSecretLabel = "qsreplay-secret-key";
constexpr std::string_view kPublicLabel = "qsreplay-public-key";

// This also picks the fastest code for the processor.
void start_sodium() {
  static const int status = sodium_init();
  if (status < 0) throw Error({}, "libsodium cannot start", "allow the getrandom system call");
}

const std::uint8_t* unsigned_bytes(std::string_view bytes) {
  return static_cast<const std::uint8_t*>(static_cast<const void*>(bytes.data()));
}

std::string key_line(std::string_view label, const KeyBytes& key) {
  return fmt::format("{} {}\n", label, encode_base64(bytes_of(key)));
}

// No message quotes the file, since it may hold a secret.
KeyBytes read_key_file(const std::string& path, std::string_view label) {
  constexpr std::size_t kLargestFile = 4096;
  const std::string text = read_text(path, kLargestFile);
  const auto words = split_words(text);
  std::string bytes;
  if (words.size() == 2 && words[0] == label && decode_base64(words[1], bytes) &&
      bytes.size() == sizeof(KeyBytes)) {
    return load<KeyBytes>(bytes.data());
  }
  if (label == kPublicLabel && text.find(kSecretLabel) != std::string::npos) {
    throw Error(path, "this is a secret key", "give the file that ends in .pub");
  }
  if (label == kSecretLabel && text.find(kPublicLabel) != std::string::npos) {
    throw Error(path, "this is a public key, which cannot sign", "give the file without .pub");
  }
  throw Error(path, "this is not one key of qsreplay's", "'qsreplay keygen' makes one");
}

}  // namespace

Hasher::Hasher() {
  start_sodium();
  crypto_generichash_init(&state_, nullptr, 0, sizeof(Digest));
}

void Hasher::add(std::string_view bytes) {
  crypto_generichash_update(&state_, unsigned_bytes(bytes), bytes.size());
}

Digest Hasher::finish() {
  Digest digest{};
  crypto_generichash_final(&state_, digest.data(), digest.size());
  return digest;
}

Digest digest_of(std::initializer_list<std::string_view> parts) {
  Hasher hasher;
  for (const std::string_view part : parts) {
    hasher.add(bytes_of(std::uint64_t{part.size()}));
    hasher.add(part);
  }
  return hasher.finish();
}

Hash short_digest_of(std::string_view value) {
  start_sodium();
  Hash digest{};
  crypto_generichash(digest.data(), digest.size(), unsigned_bytes(value), value.size(), nullptr, 0);
  return digest;
}

SigningKey::SigningKey(const std::string& path) {
  start_sodium();
  const KeyBytes seed = read_key_file(path, kSecretLabel);
  crypto_sign_seed_keypair(public_key_.data(), secret_.data(), seed.data());
  path_ = std::filesystem::absolute(path).string();
}

Signature SigningKey::sign(const Digest& digest) const {
  Signature signature{};
  crypto_sign_detached(signature.data(), nullptr, digest.data(), digest.size(), secret_.data());
  return signature;
}

bool is_signed_by(const PublicKey& key, const Digest& digest, const Signature& signature) {
  start_sodium();
  return crypto_sign_verify_detached(signature.data(), digest.data(), digest.size(), key.data()) ==
         0;
}

PublicKey write_key_pair(const std::string& path) {
  for (const std::string& name : {path, path + ".pub"}) {
    std::error_code ignored;
    if (std::filesystem::exists(name, ignored)) {
      throw Refusal(name, "this file exists, and a key is never replaced", "choose another name");
    }
  }
  start_sodium();
  KeyBytes seed{};
  randombytes_buf(seed.data(), seed.size());
  replace_file(path, key_line(kSecretLabel, seed), 0600);
  const PublicKey key = SigningKey(path).public_key();
  replace_file(path + ".pub", key_line(kPublicLabel, key));
  return key;
}

PublicKey read_public_key(const std::string& path) { return read_key_file(path, kPublicLabel); }

std::string key_text(const PublicKey& key) { return encode_base64(bytes_of(key)); }

}  // namespace edgeutils::qsreplay
