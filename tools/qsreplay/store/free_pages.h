#pragma once

#include <cstddef>
#include <vector>

struct MDB_txn;

namespace edgeutils::qsreplay {

// LMDB copies a page to change it, so the file is full of old pages whose records still have good
// checksums, and one flipped bit in a pointer can lead to them. Its free list tells them apart.
class FreePages {
 public:
  // Of a read-only transaction. Only the most recently freed are taken, to bound the cost.
  explicit FreePages(MDB_txn* txn);

  // `address` is the start of a key or a value that the transaction returned.
  [[nodiscard]] bool hold(const char* address) const;

 private:
  std::size_t page_size_ = 0;
  std::vector<bool> is_free_;  // By page number.
};

}  // namespace edgeutils::qsreplay
