#include "tools/qsreplay/store/lmdb.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <lmdb.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "common/io/fd.h"

namespace edgeutils::qsreplay {
namespace {

// The map is only address space: the file grows into it, and no process ever has to map again.
constexpr std::size_t kLargestMap = std::size_t{1} << 40U;
constexpr std::size_t kSmallestMap = std::size_t{1} << 24U;
constexpr unsigned kMaxReaders = 1024;
constexpr off_t kLockFileSize = off_t{64} * (kMaxReaders + 2);  // A cache line each, and a header.

MDB_val lmdb_value(std::string_view bytes) {
  return {bytes.size(), const_cast<char*>(bytes.data())};
}

std::string_view lmdb_bytes(const MDB_val& value) {
  return {static_cast<const char*>(value.mv_data), value.mv_size};
}

const char* lmdb_hint(int status) {
  switch (status) {
    case ENOSPC:
    case EDQUOT:
    case EFBIG:
    case EIO:  // LMDB also returns this for a write that a full disk cut short.
      return "nothing was changed; check that the disk has free space, and try again";
    case EACCES:
    case EROFS: return "writers must be able to write data.mdb, and readers too lock.mdb";
    case ENOMEM:
    case MDB_MAP_FULL:
    case MDB_MAP_RESIZED: return "raise 'ulimit -v', or trim history with 'qsreplay compact'";
    case MDB_READERS_FULL: return "at most 1024 commands can read at the same moment";
    default: return "check the directory and its files";
  }
}

// On a full disk LMDB crashes as it fills a new lock file through its map, and leaves half a header
// in a new data file, which it then refuses for good. So their space is reserved first. Returns an
// errno, or 0.
int reserve_if_new(const std::string& path, off_t size) {
  struct stat status {};
  if (stat(path.c_str(), &status) == 0 && status.st_size > 0) return 0;
  const Fd file(open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666));
  if (file && fallocate(file.get(), FALLOC_FL_KEEP_SIZE, 0, size) == 0) return 0;
  return errno == ENOSPC || errno == EDQUOT ? errno : 0;  // LMDB reports any other fault.
}

}  // namespace

Damage::Damage(const std::string& directory, const std::string& cause)
    : Error(directory, cause,
            "run 'qsreplay verify'; qsreplay(1) says under DAMAGE how to repair a store") {}

void LmdbCloser::operator()(MDB_env* handle) const noexcept { mdb_env_close(handle); }
void LmdbCloser::operator()(MDB_txn* handle) const noexcept { mdb_txn_abort(handle); }
void LmdbCloser::operator()(MDB_cursor* handle) const noexcept { mdb_cursor_close(handle); }

Environment::Environment(std::string directory, Access access) : directory_(std::move(directory)) {
  check(reserve_if_new(directory_ + "/lock.mdb", kLockFileSize));
  if (access == Access::write)
    check(reserve_if_new(directory_ + "/data.mdb", off_t{2} * getpagesize()));
  int status = ENOMEM;
  for (std::size_t size = kLargestMap; status == ENOMEM && size >= kSmallestMap; size /= 4) {
    status = try_open(access, size);
  }
  check(status);
  int descriptor = -1;
  check(mdb_env_get_fd(handle_.get(), &descriptor));
  fcntl(descriptor, F_SETFD, FD_CLOEXEC);
}

int Environment::try_open(Access access, std::size_t map_size) {
  MDB_env* created = nullptr;
  check(mdb_env_create(&created));
  handle_.reset(created);
  check(mdb_env_set_maxdbs(created, kTableNames.size()));
  check(mdb_env_set_maxreaders(created, kMaxReaders));
  check(mdb_env_set_mapsize(created, map_size));
  const unsigned flags = access == Access::read ? MDB_NOTLS | MDB_RDONLY : MDB_NOTLS;
  return mdb_env_open(created, directory_.c_str(), flags, 0666);
}

void Environment::check(int status) const {
  switch (status) {
    case MDB_SUCCESS: return;
    case MDB_NOTFOUND:
    case MDB_KEYEXIST:
    case MDB_CORRUPTED:
    case MDB_PAGE_NOTFOUND:
    case MDB_CURSOR_FULL:
    case MDB_INVALID:
    case MDB_VERSION_MISMATCH:
    case MDB_INCOMPATIBLE:
    case MDB_BAD_TXN:
      throw Damage(directory_, fmt::format("data.mdb is damaged, or is no qsreplay store ({})",
                                           mdb_strerror(status)));
    default: throw Error(directory_, mdb_strerror(status), lmdb_hint(status));
  }
}

Txn::Txn(Environment& environment, Access access) : environment_(&environment), access_(access) {
  MDB_env* file = environment.handle_.get();
  const unsigned flags = access == Access::read ? MDB_RDONLY : 0;
  // A killed reader keeps its slot, and with it every page freed since.
  if (access == Access::write) mdb_reader_check(file, nullptr);
  MDB_txn* begun = nullptr;
  int status = mdb_txn_begin(file, nullptr, flags, &begun);
  if (status == MDB_READERS_FULL) {
    mdb_reader_check(file, nullptr);
    status = mdb_txn_begin(file, nullptr, flags, &begun);
  }
  environment.check(status);
  handle_.reset(begun);
}

bool Txn::has_tables() const {
  MDB_dbi main = 0;
  environment_->check(mdb_dbi_open(handle_.get(), nullptr, 0, &main));
  MDB_stat stat{};
  environment_->check(mdb_stat(handle_.get(), main, &stat));
  return stat.ms_entries != 0 || stat.ms_depth != 0;
}

void Txn::open_tables(bool create) {
  for (std::size_t i = 0; i < kTableNames.size(); ++i) {
    unsigned& table = environment_->tables_.at(i);
    environment_->check(
        mdb_dbi_open(handle_.get(), kTableNames.at(i), create ? MDB_CREATE : 0, &table));
    unsigned flags = 0;
    environment_->check(mdb_dbi_flags(handle_.get(), table, &flags));
    if (flags != 0) environment_->check(MDB_INCOMPATIBLE);
  }
}

std::size_t Txn::count(Table table) const {
  MDB_stat stat{};
  environment_->check(
      mdb_stat(handle_.get(), environment_->tables_.at(static_cast<std::size_t>(table)), &stat));
  return stat.ms_entries;
}

bool Txn::is_outdated(const Record& record) const {
  if (access_ == Access::write) return false;
  const FreePages& pages = free_pages_ ? *free_pages_ : free_pages_.emplace(handle_.get());
  return pages.hold(record.key.data()) || pages.hold(record.bytes.data());
}

void Txn::clear(Table table) {
  environment_->check(
      mdb_drop(handle_.get(), environment_->tables_.at(static_cast<std::size_t>(table)), 0));
}

void Txn::commit() { environment_->check(mdb_txn_commit(handle_.release())); }

Cursor::Cursor(const Txn& txn, Table table) : environment_(txn.environment_) {
  MDB_cursor* opened = nullptr;
  environment_->check(mdb_cursor_open(
      txn.handle_.get(), environment_->tables_.at(static_cast<std::size_t>(table)), &opened));
  handle_.reset(opened);
}

std::optional<Record> Cursor::move(int operation, std::string_view key) {
  MDB_val found = lmdb_value(key);
  MDB_val bytes{};
  const int status =
      mdb_cursor_get(handle_.get(), &found, &bytes, static_cast<MDB_cursor_op>(operation));
  if (status == MDB_SUCCESS) return Record{lmdb_bytes(found), lmdb_bytes(bytes)};
  if (status != MDB_NOTFOUND) environment_->check(status);
  return std::nullopt;
}

std::optional<Record> Cursor::seek(std::string_view key) {
  return move(key.empty() ? MDB_FIRST : MDB_SET_RANGE, key);
}
std::optional<Record> Cursor::next() { return move(MDB_NEXT); }
std::optional<Record> Cursor::previous() { return move(MDB_PREV); }
std::optional<Record> Cursor::last() { return move(MDB_LAST); }

std::span<char> Cursor::reserve(std::string_view key, std::size_t size) {
  MDB_val name = lmdb_value(key);
  MDB_val room{size, nullptr};
  environment_->check(mdb_cursor_put(handle_.get(), &name, &room, MDB_RESERVE));
  return {static_cast<char*>(room.mv_data), size};
}

void Cursor::append(std::string_view key, std::string_view bytes) {
  MDB_val name = lmdb_value(key);
  MDB_val value = lmdb_value(bytes);
  environment_->check(mdb_cursor_put(handle_.get(), &name, &value, MDB_APPEND));
}

void Cursor::erase(std::string_view key) {
  MDB_val name = lmdb_value(key);
  const int status =
      mdb_del(mdb_cursor_txn(handle_.get()), mdb_cursor_dbi(handle_.get()), &name, nullptr);
  if (status != MDB_NOTFOUND) environment_->check(status);
}

}  // namespace edgeutils::qsreplay
