#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "common/base/error.h"
#include "tools/qsreplay/store/change.h"
#include "tools/qsreplay/store/free_pages.h"

struct MDB_env;
struct MDB_cursor;

namespace edgeutils::qsreplay {

// The store's files do not hold what was written to them.
class Damage : public Error {
 public:
  Damage(const std::string& directory, const std::string& cause);
};

enum class Access : std::uint8_t { read, write };

struct LmdbCloser {
  void operator()(MDB_env* handle) const noexcept;
  void operator()(MDB_txn* handle) const noexcept;
  void operator()(MDB_cursor* handle) const noexcept;
};

// An open LMDB file. Threads may share it; a process must not open the same file twice.
class Environment {
 public:
  Environment(std::string directory, Access access);
  [[nodiscard]] const std::string& directory() const { return directory_; }
  void check(int status) const;  // Throws for any LMDB status but success.

 private:
  friend class Txn;
  friend class Cursor;
  [[nodiscard]] int try_open(Access access, std::size_t map_size);

  std::string directory_;
  std::unique_ptr<MDB_env, LmdbCloser> handle_;
  std::array<unsigned, kTableNames.size()> tables_{};
};

struct Record {
  std::string_view key;
  std::string_view bytes;
};

// Sees one state of the file. What it returns lasts until it ends or writes to that table.
class Txn {
 public:
  Txn(Environment& environment, Access access);

  [[nodiscard]] bool has_tables() const;
  // Once per Environment; the tables stay open if this transaction commits.
  void open_tables(bool create);
  [[nodiscard]] std::size_t count(Table table) const;
  // Whether the record lies on a page that is no part of this state. Only a reader can tell.
  [[nodiscard]] bool is_outdated(const Record& record) const;
  void clear(Table table);
  void commit();  // Close every Cursor first.

 private:
  friend class Cursor;
  Environment* environment_;
  Access access_;
  std::unique_ptr<MDB_txn, LmdbCloser> handle_;
  mutable std::optional<FreePages> free_pages_;  // Read on first use.
};

class Cursor {
 public:
  Cursor(const Txn& txn, Table table);

  std::optional<Record> seek(std::string_view key);  // The first record not before `key`.
  std::optional<Record> next();
  std::optional<Record> previous();
  std::optional<Record> last();

  // Makes or replaces a record, whose bytes the caller must fill before the next write.
  [[nodiscard]] std::span<char> reserve(std::string_view key, std::size_t size);
  void append(std::string_view key, std::string_view bytes);  // `key` must sort last.
  void erase(std::string_view key);                           // If it is there.

 private:
  std::optional<Record> move(int operation, std::string_view key = {});

  const Environment* environment_;
  std::unique_ptr<MDB_cursor, LmdbCloser> handle_;
};

}  // namespace edgeutils::qsreplay
