#include "tools/qsreplay/trust/seal.h"

#include "tools/qsreplay/store/history.h"

namespace edgeutils::qsreplay {
namespace {

constexpr std::string_view kBaseSealKey = "seal";

Digest seal_digest(const SnapshotSeal& seal, const Hash& database) {
  return digest_of({"qsreplay snapshot", bytes_of(database), bytes_of(seal.position),
                    bytes_of(seal.size), bytes_of(seal.digest), seal.signers.bytes()});
}

}  // namespace

bool SnapshotSeal::is_genuine(const Hash& database) const {
  return is_signed_by(signers.current(), seal_digest(*this, database), signature);
}

SnapshotSeal seal_snapshot(const View& view, const Position& position, const Signers& signers,
                           const SigningKey& key) {
  SnapshotSeal seal{.position = position, .signers = signers};
  Hasher hasher;
  write_snapshot(view, position.sequence, [&](std::string_view piece) {
    hasher.add(piece);
    seal.size += piece.size();
  });
  seal.digest = hasher.finish();
  seal.signature = key.sign(seal_digest(seal, view.head().id));
  return seal;
}

std::string encode(const SnapshotSeal& seal) {
  Encoder out;
  out.fixed(seal.position).fixed(seal.size).fixed(seal.digest).string(seal.signers.bytes());
  return out.fixed(seal.signature).take();
}

SnapshotSeal decode_seal(std::string_view bytes) {
  Decoder in(bytes, "the signature of a snapshot");
  return {in.fixed<Position>(), in.fixed<std::uint64_t>(), in.fixed<Digest>(), Signers(in.string()),
          in.fixed<Signature>()};
}

void keep_base_seal(Update& update, const SnapshotSeal& seal) {
  update.set(Table::meta, {kBaseSealKey, encode(seal)});
  update.edit_head().is_signed = true;
}

void seal_base(Update& update, const SigningKey& key) {
  keep_base_seal(update, seal_snapshot(update, update.head().base, Signers(update), key));
}

ExportStart export_start(const View& view) {
  const Position& base = view.head().base;
  if (!view.head().is_signed) return {base, std::nullopt};
  if (const auto entry = view.find(Table::protections, kKeyChangeRecord)) {
    const SnapshotSeal seal = decode_seal(entry->value);
    if (seal.position.sequence >= base.sequence) return {seal.position, seal};
  }
  if (const auto entry = view.find(Table::meta, kBaseSealKey)) {
    const SnapshotSeal seal = decode_seal(entry->value);
    if (seal.position == base) return {base, seal};
  }
  return {base, std::nullopt};
}

}  // namespace edgeutils::qsreplay
