#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tools/qsreplay/store/block.h"
#include "tools/qsreplay/store/lmdb.h"

namespace edgeutils::qsreplay {

inline constexpr std::uint32_t kNewestStoreFormat = 2;

enum class Role : std::uint8_t { root, replica };
[[nodiscard]] inline const char* name_of(Role role) {
  return role == Role::root ? "root" : "replica";
}

// Invariant: the base table, with the log replayed over it, equals the replicated tables.
// A partial replica is the exception: it keeps neither, and its base is its last position.
struct Head {
  Hash id{};
  Position last;
  Position base;  // History starts after this. At sequence 0 the hash is the id.
  Role role = Role::root;
  std::string cohort{};

  // A store that uses any of these has format 2.
  bool is_signed = false;
  std::string key_path{};            // Where the root finds its signing key.
  std::vector<PublicKey> trusted{};  // With none, a replica checks no signature.
  std::vector<std::string> only{};   // The prefixes that a replica keeps; none means all.
  std::uint64_t cache_size = 0;      // If not 0, the data table holds digests in place of values.

  bool operator==(const Head&) const = default;
  [[nodiscard]] bool is_partial() const { return !only.empty() || cache_size != 0; }
};

// A record of any table but the log, whose checksum has been checked.
struct Entry {
  std::string_view key;
  std::string_view value;
  Sequence sequence = 0;  // Of the change that wrote it.
};

// A directory that holds one copy of a database; qsreplay-store(5) gives the format.
class Store {
 public:
  Store(const std::string& directory, Access access);  // Throws if there is no store.
  [[nodiscard]] static bool exists(const std::string& directory);
  // Returns false, and changes nothing, if there is a store already.
  static bool create(const std::string& directory, const Hash& id, Role role, Head settings = {});

  [[nodiscard]] const std::string& directory() const { return environment_.directory(); }

 private:
  friend class View;
  Environment environment_;
};

// One state of a store. It never waits and never blocks a writer, but the file cannot reuse space
// while it lives. Everything it returns has been checked; it throws Damage instead.
class View {
 public:
  explicit View(Store& store) : View(store.environment_, Access::read, std::nullopt) {}

  [[nodiscard]] const Head& head() const { return head_; }
  [[nodiscard]] const std::string& directory() const { return *directory_; }
  [[nodiscard]] std::size_t count(Table table) const { return txn_.count(table); }

  [[nodiscard]] std::optional<Entry> find(Table table, std::string_view key) const;
  // In key order. `visit` must not write to `table`.
  void scan(Table table, std::string_view prefix,
            const std::function<void(const Entry&)>& visit) const;

  // The block that holds `sequence`, which must lie after the base and not after the last.
  [[nodiscard]] Block block_at(Sequence sequence) const;
  // Each block that holds a change after `after`, oldest first, until `visit` returns false.
  void scan_log(Sequence after, const std::function<bool(const Block&)>& visit) const;

  // Unchecked records, for callers that must go on past a damaged one.
  [[nodiscard]] Cursor raw(Table table) const { return {txn_, table}; }
  [[nodiscard]] Entry checked(Table table, const Record& record) const;

 private:
  friend class Store;
  friend class Update;
  View(Environment& environment, Access access, std::optional<Head> fresh);
  static Environment& environment_of(Store& store) { return store.environment_; }
  [[nodiscard]] Cursor& cursor(Table table) const;
  [[nodiscard]] Head read_head() const;

  const std::string* directory_;
  Txn txn_;
  // Kept open because LMDB finds a key near the last one without a search from the top.
  mutable std::array<std::optional<Cursor>, kTableNames.size()> cursors_;
  Head head_;
};

// The one write transaction that a store allows at a time. Readers see nothing before commit().
class Update : public View {
 public:
  explicit Update(Store& store) : View(environment_of(store), Access::write, std::nullopt) {}

  [[nodiscard]] Head& edit_head() { return head_; }
  // `entry` must not point into a record that this update wrote.
  void set(Table table, const Entry& entry);
  void erase(Table table, std::string_view key);
  void clear(Table table);
  void perform(const Change& change);

  void append_block(std::string_view bytes, const Position& end);
  void erase_block(Sequence last);

  void commit();  // Durable on return. Ends the update.

 private:
  friend class Store;
  Update(Environment& environment, const Head& fresh) : View(environment, Access::write, fresh) {}
};

// Throws if the copy is partial. `action` completes "so it cannot".
void require_full_copy(const View& view, std::string_view action);

// Where the base table keeps a replicated table's key.
[[nodiscard]] std::string base_key(Table table, std::string_view key);

}  // namespace edgeutils::qsreplay
