#pragma once

#include <optional>
#include <string>

#include "tools/qsreplay/trust/signers.h"

namespace edgeutils::qsreplay {

// The root's signature over a snapshot. A copy keeps it, so that it can relay that snapshot.
struct SnapshotSeal {
  Position position;
  std::uint64_t size = 0;  // Of the entries, which bounds what a reader must hold before it knows.
  Digest digest{};
  Signers signers;  // The current one made the signature.
  Signature signature{};

  [[nodiscard]] bool is_genuine(const Hash& database) const;
};

[[nodiscard]] SnapshotSeal seal_snapshot(const View& view, const Position& position,
                                         const Signers& signers, const SigningKey& key);
[[nodiscard]] std::string encode(const SnapshotSeal& seal);
[[nodiscard]] SnapshotSeal decode_seal(std::string_view bytes);

void keep_base_seal(Update& update, const SnapshotSeal& seal);
void seal_base(Update& update, const SigningKey& key);

// The oldest position from which this copy can give the log. That is its base, or else the point
// where the signing key last changed, since a new replica may trust no earlier key.
struct ExportStart {
  Position position;
  std::optional<SnapshotSeal> seal;
};
[[nodiscard]] ExportStart export_start(const View& view);

}  // namespace edgeutils::qsreplay
