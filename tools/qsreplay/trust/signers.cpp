#include "tools/qsreplay/trust/signers.h"

#include <algorithm>

namespace edgeutils::qsreplay {
namespace {

struct Handover {
  PublicKey key;
  PublicKey voucher;
  Signature signature;
};

Digest handover_digest(const Hash& database, std::string_view earlier, const PublicKey& key) {
  return digest_of({"qsreplay handover", bytes_of(database), earlier, bytes_of(key)});
}

bool contains_key(const std::vector<PublicKey>& keys, const PublicKey& key) {
  return std::find(keys.begin(), keys.end(), key) != keys.end();
}

}  // namespace

Signers::Signers(std::string_view bytes) : bytes_(bytes) {
  constexpr std::size_t kMostKeys = 400;  // Few enough for a change of key to fit in one block.
  Decoder(bytes, "the list of signing keys")
      .require(bytes.size() % sizeof(Handover) == 0 &&
               bytes.size() <= kMostKeys * sizeof(Handover));
}

Signers::Signers(const View& view) {
  if (const auto entry = view.find(Table::protections, kSignersRecord))
    *this = Signers(entry->value);
}

PublicKey Signers::current() const {
  return empty() ? PublicKey{} : load<Handover>(&bytes_[bytes_.size() - sizeof(Handover)]).key;
}

bool Signers::has_retired(const PublicKey& key) const {
  for (std::size_t at = 0; at + sizeof(Handover) < bytes_.size(); at += sizeof(Handover)) {
    if (load<Handover>(&bytes_[at]).key == key) return true;
  }
  return false;
}

bool Signers::follows_from(const std::vector<PublicKey>& trusted, const Hash& database) const {
  std::vector<PublicKey> valid = trusted;
  std::vector<PublicKey> retired;
  std::optional<PublicKey> previous;
  for (std::size_t at = 0; at < bytes_.size(); at += sizeof(Handover)) {
    const auto [key, voucher, signature] = load<Handover>(&bytes_[at]);
    const Digest digest = handover_digest(database, std::string_view(bytes_).substr(0, at), key);
    if (contains_key(valid, voucher) && is_signed_by(voucher, digest, signature))
      valid.push_back(key);
    if (previous) retired.push_back(*previous);
    std::erase_if(valid, [&](const PublicKey& each) { return contains_key(retired, each); });
    previous = key;
  }
  return previous && contains_key(valid, *previous);
}

void Signers::append(const PublicKey& key, const SigningKey& voucher, const Hash& database) {
  const Handover handover{key, voucher.public_key(),
                          voucher.sign(handover_digest(database, bytes_, key))};
  *this = Signers(bytes_ + std::string(bytes_of(handover)));
}

std::optional<SigningKey> root_key(const View& view) {
  constexpr const char* kHint =
      "put the key back, or name it or its successor with 'qsreplay sign'";
  if (!view.head().is_signed) return std::nullopt;
  try {
    const SigningKey key(view.head().key_path);
    if (key.public_key() == Signers(view).current()) return key;
  } catch (const Error& error) {
    throw Error(error.where(), "cannot read the root's signing key: " + error.cause(), kHint);
  }
  throw Error(view.head().key_path, "this is no longer the key that signs the log", kHint);
}

}  // namespace edgeutils::qsreplay
