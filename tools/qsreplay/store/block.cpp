#include "tools/qsreplay/store/block.h"

namespace edgeutils::qsreplay {
namespace {

constexpr unsigned kOpensFlag = 1;
constexpr unsigned kClosesFlag = 2;
constexpr unsigned kForcedFlag = 4;
constexpr unsigned kSignedFlag = 8;
// A sync is stored as an import with this flag, which readers of format 1 can ignore.
constexpr unsigned kSyncFlag = 16;

// With LMDB's page header, a full block fills whole pages.
constexpr std::size_t kBlockTarget = (std::size_t{64} << 10U) - 16;
// Checking a signature costs as much as hashing 64 KiB, so signed blocks are larger.
constexpr std::size_t kSignedBlockTarget = (std::size_t{512} << 10U) - 16 - sizeof(Signature);
constexpr std::size_t kLongestTableKey = 510;

struct ChangeHeader {
  std::uint8_t table;
  std::uint8_t deletes;
  std::uint16_t key_size;
  std::uint32_t value_size;
};

std::string block_header(const Position& after, std::uint32_t count, unsigned flags,
                         const Provenance& provenance) {
  const bool is_sync = provenance.action == Action::sync;
  flags |= (provenance.forced ? kForcedFlag : 0) | (is_sync ? kSyncFlag : 0);
  return Encoder()
      .fixed(Hash{})
      .fixed(after.hash)
      .fixed(after.sequence + 1)
      .fixed(provenance.time)
      .fixed(count)
      .fixed(static_cast<std::uint8_t>(flags))
      .fixed(is_sync ? Action::import : provenance.action)
      .string(provenance.author)
      .string(provenance.message)
      .take();
}

// `bytes` is a block without its signature.
Digest block_digest(const Hash& database, std::string_view bytes) {
  return digest_of({"qsreplay block", bytes_of(database), bytes.substr(sizeof(Hash))});
}

}  // namespace

bool Block::is_signed_by(const PublicKey& key, const Hash& database) const {
  if (!signature) return false;
  const Digest digest = block_digest(database, bytes.substr(0, bytes.size() - sizeof(Signature)));
  return qsreplay::is_signed_by(key, digest, *signature);
}

std::optional<Block> read_block(std::string_view bytes) {
  if (bytes.size() < sizeof(Hash)) return std::nullopt;
  Decoder in(bytes, "a block of the log");
  Block block;
  block.bytes = bytes;
  block.hash = in.fixed<Hash>();
  if (block.hash != hash_of(in.rest())) return std::nullopt;
  block.previous = in.fixed<Hash>();
  block.first = in.fixed<Sequence>();
  block.provenance.time = in.fixed<Micros>();
  block.last = block.first + in.fixed<std::uint32_t>() - 1;
  in.require(block.first > 0 && block.last >= block.first);
  const auto flags = in.fixed<std::uint8_t>();
  block.opens = (flags & kOpensFlag) != 0;
  block.closes = (flags & kClosesFlag) != 0;
  block.provenance.forced = (flags & kForcedFlag) != 0;
  block.provenance.action = in.choice(Action::grant);
  if ((flags & kSyncFlag) != 0) block.provenance.action = Action::sync;
  block.provenance.author = in.string();
  block.provenance.message = in.string();
  const std::size_t signature_size = (flags & kSignedFlag) != 0 ? sizeof(Signature) : 0;
  in.require(in.rest().size() >= signature_size);
  block.changes = in.bytes(in.rest().size() - signature_size);
  if (signature_size != 0) block.signature = in.fixed<Signature>();
  return block;
}

void append_change(std::string& out, const Change& change) {
  const std::string_view value = change.value.value_or("");
  out += bytes_of(ChangeHeader{
      static_cast<std::uint8_t>(change.table), static_cast<std::uint8_t>(change.value ? 0 : 1),
      static_cast<std::uint16_t>(change.key.size()), static_cast<std::uint32_t>(value.size())});
  out += change.key;
  out += value;
}

Change read_change(Decoder& in, Sequence sequence) {
  const auto header = in.fixed<ChangeHeader>();
  in.require(header.table < kReplicatedTables.size() && header.deletes <= 1 &&
             header.key_size > 0 && header.key_size <= kLongestTableKey);
  Change change{static_cast<Table>(header.table), in.bytes(header.key_size),
                in.bytes(header.value_size), sequence};
  if (header.deletes != 0) change.value.reset();
  return change;
}

BlockBuilder::BlockBuilder(const Hash& database, const Position& after,
                           const Provenance& provenance, const SigningKey* key)
    : database_(database),
      key_(key),
      provenance_(provenance),
      end_(after),
      bytes_(block_header(after, 0, 0, provenance)),
      header_size_(bytes_.size()) {}

bool BlockBuilder::has_room_for(const Change& change) const {
  const std::size_t size =
      sizeof(ChangeHeader) + change.key.size() + change.value.value_or("").size();
  return count_ == 0 ||
         bytes_.size() + size <= (key_ != nullptr ? kSignedBlockTarget : kBlockTarget);
}

Sequence BlockBuilder::add(const Change& change) {
  if (count_ == 0) bytes_.resize(header_size_);
  append_change(bytes_, change);
  return end_.sequence + ++count_;
}

std::string_view BlockBuilder::seal(bool closes) {
  const unsigned flags =
      (opens_ ? kOpensFlag : 0) | (closes ? kClosesFlag : 0) | (key_ != nullptr ? kSignedFlag : 0);
  bytes_.replace(0, header_size_, block_header(end_, count_, flags, provenance_));
  if (key_ != nullptr) bytes_ += bytes_of(key_->sign(block_digest(database_, bytes_)));
  const Hash hash = hash_of(std::string_view(bytes_).substr(sizeof(Hash)));
  bytes_.replace(0, sizeof(Hash), bytes_of(hash));
  end_ = {end_.sequence + count_, hash, provenance_.time};
  count_ = 0;
  opens_ = false;
  return bytes_;
}

}  // namespace edgeutils::qsreplay
