#include "tools/qsreplay/store/verify.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "common/base/text.h"

namespace edgeutils::qsreplay {
namespace {

constexpr std::size_t kMostFaults = 100;

class Verifier {
 public:
  explicit Verifier(const View& view) : view_(&view) {}

  std::vector<std::string> run() {
    const bool replayed = !view_->head().is_partial() && attempt([&] { replay(); });
    for (const Table table : kReplicatedTables) attempt([&] { check_table(table, replayed); });
    for (const Table table : {Table::meta, Table::overrides, Table::hooks}) {
      attempt([&] { check_table(table, false); });
    }
    return std::move(faults_);
  }

 private:
  using Expected = std::unordered_map<std::string_view, Entry>;

  void fault(std::string sentence) {
    if (faults_.size() < kMostFaults) faults_.push_back(std::move(sentence));
  }

  bool attempt(const std::function<void()>& check) {
    try {
      check();
      return true;
    } catch (const Error& error) {
      fault(error.cause());
      return false;
    }
  }

  Expected& expected(Table table) { return expected_.at(static_cast<std::size_t>(table)); }

  void replay() {
    for (const Table table : kReplicatedTables) {
      view_->scan(Table::base, base_key(table, ""),
                  [&](const Entry& entry) { expected(table)[entry.key.substr(1)] = entry; });
    }
    check_table(Table::base, false);
    std::size_t blocks = 0;
    view_->scan_log(view_->head().base.sequence, [&](const Block& block) {
      block.for_each([&](const Change& change) {
        if (change.value) {
          expected(change.table)[change.key] = {change.key, *change.value, change.sequence};
        } else {
          expected(change.table).erase(change.key);
        }
      });
      ++blocks;
      return true;
    });
    if (blocks != view_->count(Table::log)) fault("the log holds records outside its chain");
  }

  void compare(Table table, const Entry& entry) {
    const auto logged = expected(table).extract(entry.key);
    if (logged.empty() || logged.mapped().sequence != entry.sequence ||
        logged.mapped().value != entry.value) {
      fault(fmt::format("'{}' in the {} table is not what the log says", printable(entry.key),
                        name_of(table)));
    }
  }

  void check_table(Table table, bool against_log) {
    Cursor records = view_->raw(table);
    std::size_t seen = 0;
    for (auto record = records.seek(""); record; record = records.next(), ++seen) {
      if (faults_.size() == kMostFaults) return;
      const bool sound = attempt([&] {
        const Entry entry = view_->checked(table, *record);
        check_reachable(table, *record);
        if (against_log) compare(table, entry);
      });
      if (!sound && against_log) expected(table).erase(record->key);
    }
    if (seen != view_->count(table)) {
      fault(fmt::format("the {} table has lost or gained records", name_of(table)));
    }
    if (!against_log) return;
    for (const auto& [key, entry] : expected(table)) {
      fault(fmt::format("'{}' is in the log but not in the {} table", printable(key),
                        name_of(table)));
    }
  }

  // Walking the leaves does not use the keys of LMDB's branch pages; a search from the top does.
  void check_reachable(Table table, const Record& record) {
    const auto found = view_->raw(table).seek(record.key);
    if (!found || found->bytes.data() != record.bytes.data()) {
      fault(fmt::format("'{}' in the {} table cannot be looked up", printable(record.key),
                        name_of(table)));
    }
  }

  const View* view_;
  std::array<Expected, kReplicatedTables.size()> expected_;
  std::vector<std::string> faults_;
};

}  // namespace

std::vector<std::string> verify(const View& view) { return Verifier(view).run(); }

}  // namespace edgeutils::qsreplay
