#include "tools/qsreplay/store/free_pages.h"

#include <lmdb.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <memory>

#include "tools/qsreplay/store/encoding.h"
#include "tools/qsreplay/store/lmdb.h"

// Relies on LMDB's file format: a page starts with its own number, and each record of table 0 is a
// count and that many page numbers, under the number of the transaction that freed them.
namespace edgeutils::qsreplay {
namespace {

using PageNumber = std::size_t;

constexpr MDB_dbi kFreeList = 0;
constexpr std::size_t kMostFreePages = std::size_t{1} << 14U;

}  // namespace

FreePages::FreePages(MDB_txn* txn) {
  MDB_stat stat{};
  MDB_envinfo info{};
  MDB_cursor* opened = nullptr;
  if (mdb_stat(txn, kFreeList, &stat) != 0 || mdb_env_info(mdb_txn_env(txn), &info) != 0 ||
      mdb_cursor_open(txn, kFreeList, &opened) != 0) {
    return;
  }
  const std::unique_ptr<MDB_cursor, LmdbCloser> cursor(opened);
  // The map is aligned only to this machine's pages, and the file may come from another.
  if (stat.ms_psize > static_cast<unsigned>(getpagesize())) return;
  page_size_ = stat.ms_psize;
  is_free_.resize(std::min(info.me_last_pgno, info.me_mapsize / page_size_) + 1);

  MDB_val key{};
  MDB_val record{};
  std::size_t taken = 0;
  while (taken < kMostFreePages && mdb_cursor_get(opened, &key, &record, MDB_PREV) == 0) {
    Decoder in({static_cast<const char*>(record.mv_data), record.mv_size}, "LMDB's free list");
    const std::size_t count = std::min(in.fixed<PageNumber>(), kMostFreePages);
    for (std::size_t i = 0; i < count; ++i) {
      if (const auto page = in.fixed<PageNumber>(); page < is_free_.size()) is_free_[page] = true;
    }
    taken += count + 1;
  }
}

bool FreePages::hold(const char* address) const {
  if (is_free_.empty()) return false;
  const std::size_t offset = std::bit_cast<std::uintptr_t>(address) & (page_size_ - 1);
  const auto page = load<PageNumber>(address - offset);
  return page < is_free_.size() && is_free_[page];
}

}  // namespace edgeutils::qsreplay
