#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "tools/qsreplay/store/change.h"
#include "tools/qsreplay/store/crypto.h"
#include "tools/qsreplay/store/encoding.h"

namespace edgeutils::qsreplay {

// Consecutive changes of one transaction. The same bytes are a record of the log table and a frame
// of the log stream, so replication copies them as they are. A Block points into its bytes.
struct Block {
  std::string_view bytes;
  Hash hash{};  // Covers the rest of the block, `previous` included.
  Hash previous{};
  Sequence first = 0;
  Sequence last = 0;
  bool opens = false;   // The first block of its transaction.
  bool closes = false;  // The last.
  Provenance provenance;
  std::string_view changes;
  std::optional<Signature> signature;

  [[nodiscard]] Position end() const { return {last, hash, provenance.time}; }

  [[nodiscard]] bool is_signed_by(const PublicKey& key, const Hash& database) const;

  template <typename Visit>
  void for_each(Visit visit) const;
};

// None if the bytes do not match their hash.
[[nodiscard]] std::optional<Block> read_block(std::string_view bytes);

void append_change(std::string& out, const Change& change);
[[nodiscard]] Change read_change(Decoder& in, Sequence sequence);

template <typename Visit>
void Block::for_each(Visit visit) const {
  Decoder in(changes, "a block of the log");
  for (Sequence sequence = first; sequence <= last; ++sequence) visit(read_change(in, sequence));
  in.require(in.rest().empty());
}

// Cuts one transaction into blocks.
class BlockBuilder {
 public:
  // Each block is signed with `key`, unless that is null.
  BlockBuilder(const Hash& database, const Position& after, const Provenance& provenance,
               const SigningKey* key);

  [[nodiscard]] bool has_room_for(const Change& change) const;
  Sequence add(const Change& change);
  // Ends the block, which must hold a change. The bytes last until the next call of add().
  [[nodiscard]] std::string_view seal(bool closes);
  [[nodiscard]] const Position& end() const { return end_; }  // Of the last sealed block.

 private:
  Hash database_;
  const SigningKey* key_;
  Provenance provenance_;
  Position end_;
  std::string bytes_;
  std::size_t header_size_;
  std::uint32_t count_ = 0;
  bool opens_ = true;
};

}  // namespace edgeutils::qsreplay
