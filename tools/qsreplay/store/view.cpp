#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "common/base/text.h"
#include "tools/qsreplay/store/commit_mark.h"
#include "tools/qsreplay/store/store.h"

namespace edgeutils::qsreplay {
namespace {

constexpr std::string_view kHeadKey = "head";
constexpr std::size_t kChecksumSize = sizeof(std::uint64_t);
constexpr std::size_t kEntryHeaderSize = kChecksumSize + sizeof(Sequence);

// With the table's number in it, a pointer that leads into another table is noticed.
std::uint64_t entry_checksum(Table table, std::string_view key, std::string_view entry) {
  return checksum_of(key) ^ checksum_of(entry.substr(kChecksumSize)) ^
         static_cast<std::uint64_t>(table);
}

// Big-endian, so that LMDB's order of bytes is the order of numbers.
std::string log_key(Sequence last) { return std::string(bytes_of(__builtin_bswap64(last))); }

[[noreturn]] void throw_disorder(const std::string& directory, Table table) {
  throw Damage(directory, fmt::format("the {} table is out of order", name_of(table)));
}

// In the oldest format that can hold it, so that older programs can still open the store.
std::string encode_head(const Head& head) {
  const bool needs_format_2 = head.is_signed || !head.trusted.empty() || head.is_partial();
  Encoder out;
  out.fixed(std::uint32_t{needs_format_2 ? 2U : 1U}).fixed(head.id).fixed(head.last);
  out.fixed(head.base).fixed(head.role).string(head.cohort);
  if (!needs_format_2) return out.take();
  out.fixed(head.is_signed).string(head.key_path);
  out.fixed(static_cast<std::uint32_t>(head.trusted.size()));
  for (const PublicKey& key : head.trusted) out.fixed(key);
  return out.strings(head.only).fixed(head.cache_size).take();
}

}  // namespace

View::View(Environment& environment, Access access, std::optional<Head> fresh)
    : directory_(&environment.directory()),
      txn_(environment, access),
      head_(fresh ? std::move(*fresh) : read_head()) {}

Head View::read_head() const {
  const auto entry = find(Table::meta, kHeadKey);
  if (!entry) throw Damage(directory(), "the store's head record is missing");
  Decoder in(entry->value, "the store's head record");
  const auto format = in.fixed<std::uint32_t>();
  if (format == 0 || format > kNewestStoreFormat) {
    throw Error(directory(),
                fmt::format("the store has format {}; this qsreplay reads formats 1 and {}", format,
                            kNewestStoreFormat),
                "use a newer qsreplay");
  }
  Head head{in.fixed<Hash>(), in.fixed<Position>(), in.fixed<Position>(), in.choice(Role::replica),
            std::string(in.string())};
  if (format == 1) return head;
  head.is_signed = in.flag();
  head.key_path = in.string();
  for (auto left = in.fixed<std::uint32_t>(); left > 0; --left) {
    head.trusted.push_back(in.fixed<PublicKey>());
  }
  head.only = in.strings();
  head.cache_size = in.fixed<std::uint64_t>();
  return head;
}

Cursor& View::cursor(Table table) const {
  std::optional<Cursor>& slot = cursors_.at(static_cast<std::size_t>(table));
  return slot ? *slot : slot.emplace(txn_, table);
}

Entry View::checked(Table table, const Record& record) const {
  const std::string_view bytes = record.bytes;
  const bool plausible =
      bytes.size() >= kEntryHeaderSize && bytes.size() <= kEntryHeaderSize + kMaxValueSize;
  if (!plausible || load<std::uint64_t>(bytes.data()) != entry_checksum(table, record.key, bytes)) {
    throw Damage(directory(),
                 fmt::format("'{}' in the {} table is corrupt: its checksum does not match",
                             printable(record.key.substr(0, kMaxKeySize)), name_of(table)));
  }
  // Many views read only the head, so it is spared this cost. The commit mark guards it instead.
  if (table != Table::meta && txn_.is_outdated(record)) {
    throw Damage(
        directory(),
        fmt::format("the {} table is corrupt: it leads to a page that was freed", name_of(table)));
  }
  return {record.key, bytes.substr(kEntryHeaderSize), load<Sequence>(&bytes[kChecksumSize])};
}

std::optional<Entry> View::find(Table table, std::string_view key) const {
  Cursor& records = cursor(table);
  const auto after = records.seek(key);
  if (after && after->key == key) return checked(table, *after);
  // Damage can make a search miss a key that is there. A damaged or misplaced key would then lie
  // next to where the search ended, so the neighbours are checked.
  const auto before = after ? records.previous() : records.last();
  bool in_order = !after || key < checked(table, *after).key;
  if (before) {
    const auto outer = records.previous();
    in_order &= checked(table, *before).key < key && (!outer || outer->key < before->key);
  }
  if (after && records.seek(key)) {
    const auto outer = records.next();
    in_order &= !outer || after->key < outer->key;
  }
  if (in_order) return std::nullopt;
  throw_disorder(directory(), table);
}

void View::scan(Table table, std::string_view prefix,
                const std::function<void(const Entry&)>& visit) const {
  if (!prefix.empty()) std::ignore = find(table, prefix);  // Checks both sides of the start.
  Cursor records = raw(table);
  std::size_t seen = 0;
  std::string_view previous;
  for (auto record = records.seek(prefix); record; record = records.next(), ++seen) {
    const Entry entry = checked(table, *record);
    if (entry.key <= std::exchange(previous, entry.key)) throw_disorder(directory(), table);
    if (!entry.key.starts_with(prefix)) break;
    visit(entry);
  }
  if (prefix.empty() && seen != count(table)) {
    throw Damage(directory(), fmt::format("the {} table has lost records", name_of(table)));
  }
}

Block View::block_at(Sequence sequence) const {
  const auto record = cursor(Table::log).seek(log_key(sequence));
  const auto block = record ? read_block(record->bytes) : std::nullopt;
  if (!record || !block || sequence < block->first || record->key != log_key(block->last)) {
    throw Damage(directory(), fmt::format("the log is corrupt at sequence {}", sequence));
  }
  return *block;
}

void View::scan_log(Sequence after, const std::function<bool(const Block&)>& visit) const {
  std::optional<Hash> previous;
  if (after == head_.base.sequence) previous = head_.base.hash;
  while (after < head_.last.sequence) {
    const Block block = block_at(after + 1);
    if ((previous && block.previous != *previous) ||
        (block.last >= head_.last.sequence && block.end() != head_.last)) {
      throw Damage(directory(), fmt::format("the hash chain breaks at sequence {}", block.first));
    }
    if (!visit(block)) return;
    previous = block.hash;
    after = block.last;
  }
}

void Update::set(Table table, const Entry& entry) {
  const std::span<char> room =
      cursor(table).reserve(entry.key, kEntryHeaderSize + entry.value.size());
  std::memcpy(&room[kChecksumSize], &entry.sequence, sizeof entry.sequence);
  std::copy(entry.value.begin(), entry.value.end(), room.subspan(kEntryHeaderSize).begin());
  const std::uint64_t checksum = entry_checksum(table, entry.key, {room.data(), room.size()});
  std::memcpy(room.data(), &checksum, sizeof checksum);
}

void Update::erase(Table table, std::string_view key) {
  cursor(table).erase(key);
  cursors_.at(static_cast<std::size_t>(table)).reset();  // The cursor's page may have been freed.
}

void Update::clear(Table table) {
  cursors_.at(static_cast<std::size_t>(table)).reset();
  txn_.clear(table);
}

void Update::perform(const Change& change) {
  if (change.table == Table::protections && change.key == kSignersRecord) head_.is_signed = true;
  if (change.value) {
    set(change.table, {change.key, *change.value, change.sequence});
  } else {
    erase(change.table, change.key);
  }
}

void Update::append_block(std::string_view bytes, const Position& end) {
  cursor(Table::log).append(log_key(end.sequence), bytes);
  head_.last = end;
}

void Update::erase_block(Sequence last) { erase(Table::log, log_key(last)); }

void Update::commit() {
  set(Table::meta, {kHeadKey, encode_head(head_), 0});
  cursors_ = {};
  txn_.commit();
  write_commit_mark(directory(), head_.id, head_.last.sequence);
}

}  // namespace edgeutils::qsreplay
