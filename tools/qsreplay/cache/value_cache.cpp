#include "tools/qsreplay/cache/value_cache.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <algorithm>
#include <atomic>
#include <cerrno>

#include "common/io/atomic_file.h"

namespace edgeutils::qsreplay {
namespace {

constexpr std::size_t kBucketSlots = 8;
constexpr std::size_t kFileBytesPerSlot = 64;

// From the top, a slot holds a ring offset, a tag from the key's hash, and a count of recent uses.
constexpr unsigned kOffsetShift = 24;
constexpr std::uint64_t kMostUses = 3;
constexpr std::uint64_t kTagMask = (std::uint64_t{1} << kOffsetShift) - 1 - kMostUses;

// In the ring, each value follows the hash of its key and its size.
constexpr std::size_t kRingHeaderSize = sizeof(std::uint64_t) + sizeof(std::uint32_t);

// Never 0, which marks an empty slot.
std::uint64_t tag_of(std::uint64_t hash) { return ((hash >> 40U) & kTagMask) | (kMostUses + 1); }

std::atomic_ref<std::uint64_t> shared(std::uint64_t& word) { return std::atomic_ref(word); }

std::string cache_path(const std::string& directory) { return directory + "/values.cache"; }

}  // namespace

// The offsets only grow. They are taken modulo the ring's size.
struct ValueCache::Header {
  std::uint64_t oldest;
  std::uint64_t end;
  std::array<std::uint64_t, 6> reads;
};

void ValueCache::Unmapper::operator()(char* start) const noexcept { munmap(start, size); }

ValueCache::ValueCache(char* start, std::size_t size)
    : map_(start, Unmapper{size}),
      header_(std::bit_cast<Header*>(start)),
      slots_(std::bit_cast<std::uint64_t*>(start + sizeof(Header)),
             size / kFileBytesPerSlot / kBucketSlots * kBucketSlots),
      ring_(std::span(start, size).subspan(sizeof(Header) + slots_.size_bytes())) {}

std::optional<ValueCache> ValueCache::open(const std::string& directory) {
  const std::string path = cache_path(directory);
  const Fd file(::open(path.c_str(), O_RDWR | O_CLOEXEC));
  if (!file && errno == ENOENT) return std::nullopt;
  struct stat status {};
  if (file && fstat(file.get(), &status) == 0) {
    const auto size = static_cast<std::size_t>(status.st_size);
    if (size < kSmallestCache) return std::nullopt;
    void* start = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
    if (start != MAP_FAILED) return ValueCache(static_cast<char*>(start), size);
  }
  throw Error(path, errno_text(errno), "readers of a caching replica must be able to write it");
}

ValueCache ValueCache::create(const std::string& directory, std::uint64_t size) {
  const std::string path = cache_path(directory);
  for (;;) {
    if (auto cache = open(directory); cache && cache->map_.get_deleter().size == size) {
      return std::move(*cache);
    }
    // The room is taken now, because a write through the map would crash on a full disk.
    AtomicFile file(path);
    if (const int status = posix_fallocate(file.fd(), 0, static_cast<off_t>(size)); status != 0) {
      throw Error(path, errno_text(status), "free some space, or give a smaller --cache");
    }
    file.commit();
  }
}

std::span<std::uint64_t> ValueCache::bucket_of(std::uint64_t hash) const {
  return slots_.subspan(hash % (slots_.size() / kBucketSlots) * kBucketSlots, kBucketSlots);
}

std::uint64_t* ValueCache::slot_of(std::uint64_t hash) const {
  for (std::uint64_t& slot : bucket_of(hash)) {
    if ((shared(slot) & kTagMask) == tag_of(hash)) return &slot;
  }
  return nullptr;
}

void ValueCache::copy_out(std::uint64_t offset, std::span<char> bytes) const {
  offset %= ring_.size();
  const std::size_t before_wrap = std::min(bytes.size(), ring_.size() - offset);
  std::copy_n(&ring_[offset], before_wrap, bytes.data());
  std::copy_n(ring_.data(), bytes.size() - before_wrap, bytes.data() + before_wrap);
}

void ValueCache::copy_in(std::string_view bytes) {
  const std::size_t offset = header_->end % ring_.size();
  const std::size_t before_wrap = bytes.copy(&ring_[offset], ring_.size() - offset);
  bytes.substr(before_wrap).copy(ring_.data(), ring_.size());
  header_->end += bytes.size();
}

bool ValueCache::find(const ValueRef& ref, std::string& value) {
  std::uint64_t* const slot = slot_of(checksum_of(ref.key));
  if (slot == nullptr || ref.size > ring_.size()) return false;
  std::uint64_t seen = shared(*slot);
  value.resize(ref.size);
  copy_out((seen >> kOffsetShift) + kRingHeaderSize, value);
  if (!ref.matches(value)) return false;
  if ((seen & kMostUses) < kMostUses) shared(*slot).compare_exchange_strong(seen, seen + 1);
  return true;
}

void ValueCache::count_read(ValueSource source) {
  ++shared(header_->reads.at(static_cast<std::size_t>(source)));
}

std::uint64_t ValueCache::reads_from(ValueSource source) const {
  return shared(header_->reads.at(static_cast<std::size_t>(source)));
}

// Returns the slot that leads to the value.
std::uint64_t ValueCache::append(std::uint64_t hash, std::string_view value, std::uint64_t uses) {
  const std::uint64_t offset = header_->end % ring_.size();
  copy_in(bytes_of(hash));
  copy_in(bytes_of(static_cast<std::uint32_t>(value.size())));
  copy_in(value);
  return offset << kOffsetShift | tag_of(hash) | uses;
}

// A value that has been used since its last turn moves to the newest end instead.
void ValueCache::drop_oldest() {
  const std::uint64_t offset = header_->oldest % ring_.size();
  const std::uint64_t held = header_->end - header_->oldest;
  std::array<char, kRingHeaderSize> fields{};
  copy_out(offset, fields);
  const auto hash = load<std::uint64_t>(fields.data());
  const auto size = load<std::uint32_t>(&fields[sizeof hash]);
  if (held > ring_.size() || kRingHeaderSize + size > held) {  // A crash has torn the file.
    header_->oldest = header_->end;
    return;
  }
  header_->oldest += kRingHeaderSize + size;
  std::uint64_t* const slot = slot_of(hash);
  if (slot == nullptr || shared(*slot) >> kOffsetShift != offset) return;
  const std::uint64_t uses = shared(*slot) & kMostUses;
  if (uses == 0) {
    shared(*slot) = 0;
    return;
  }
  std::string value(size, '\0');
  copy_out(offset + kRingHeaderSize, value);
  shared(*slot) = append(hash, value, uses - 1);
}

void ValueCache::insert(std::string_view key, std::string_view value) {
  const std::size_t needed = kRingHeaderSize + value.size();
  if (needed > ring_.size() / 2) return;
  while (header_->end - header_->oldest > ring_.size() - needed) drop_oldest();
  const std::uint64_t hash = checksum_of(key);
  std::uint64_t* slot = slot_of(hash);
  const std::uint64_t uses = slot != nullptr ? shared(*slot) & kMostUses : 0;
  if (slot == nullptr) {
    const auto worth = [](std::uint64_t each) { return each == 0 ? 0 : (each & kMostUses) + 1; };
    slot = &*std::ranges::min_element(bucket_of(hash), {}, worth);
  }
  shared(*slot) = append(hash, value, uses);
}

void ValueCache::refresh(std::string_view key, std::string_view value) {
  if (slot_of(checksum_of(key)) != nullptr) insert(key, value);
}

}  // namespace edgeutils::qsreplay
