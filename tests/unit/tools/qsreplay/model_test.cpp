#include <random>

#include "tests/unit/tools/qsreplay/fixture.h"
#include "tools/qsreplay/store/verify.h"
#include "tools/qsreplay/watch/watcher.h"
#include "tools/qsreplay/write/transaction.h"

namespace edgeutils::qsreplay {
namespace {

// Random commands against a root, a canary replica and a watcher of it, beside plain maps.
class ModelRun : RootFixture {
 public:
  explicit ModelRun(unsigned seed) : random_(seed) {}

  void act() {
    const std::string key = "k" + std::to_string(random_() % 6);
    switch (random_() % 10) {
      case 0: erase(key); break;
      case 1: put_many(); break;
      case 2: roll_back(random_() % 2 == 0 ? key : ""); break;
      case 3: roll_out(); break;
      case 4: replicate(); break;
      case 5: trim_history(); break;
      default: put_one(key);
    }
    const View view(root);
    history_[view.head().last.sequence] = model_;
    REQUIRE(contents_of(view) == model_);
    const auto& [sequence, then] = some_moment();
    const auto entry = entry_at(view, key, sequence);
    REQUIRE(entry.has_value() == then.contains(key));
    if (entry) REQUIRE(entry->value == then.at(key));
  }

  void replicate() {
    const Sequence have = applier_.store() ? View(*applier_.store()).head().last.sequence : 0;
    applier_.feed(exported(random_() % (have + 1)));
    applier_.commit();
    const View replica(*applier_.store());
    Contents expected = model_;
    if (staged_) expected["rolled"] = *staged_;
    REQUIRE(contents_of(replica, "canary") == expected);
    REQUIRE(replica.head().last == View(root).head().last);
    REQUIRE(verify(replica).empty());
    REQUIRE(verify(View(root)).empty());

    for (const Event& event : watcher_.poll(replica)) {
      if (event.value) {
        watched_[event.key] = *event.value;
      } else {
        REQUIRE(watched_.erase(event.key) == 1);
      }
    }
    REQUIRE(watched_ == expected);
  }

 private:
  std::string some_value() {
    return std::string(random_() % 8 == 0 ? 40'000 : random_() % 3, 'a' + random_() % 3);
  }

  const std::pair<const Sequence, Contents>& some_moment() {
    return *std::next(history_.begin(), random_() % history_.size());
  }

  void put_one(const std::string& key) { put(key, model_[key] = some_value()); }

  void erase(const std::string& key) {
    const Request request{.kind = Request::Kind::del, .key = key};
    if (model_.erase(key) == 1) {
      execute(root, request);
    } else {
      REQUIRE_THROWS_AS(execute(root, request), Refusal);
    }
  }

  void put_many() {
    const Intent intent;
    Transaction transaction(root, Action::import, intent);
    Contents changed = model_;
    for (int i = 0; i < 12; ++i) {
      const std::string key = "k" + std::to_string(random_() % 9);
      transaction.add({Table::data, key, changed[key] = some_value()});
    }
    if (random_() % 4 == 0) return;  // Abandoned.
    transaction.commit();
    model_ = changed;
  }

  void roll_back(const std::string& key) {
    const auto& [sequence, then] = some_moment();
    try {
      execute(root, {.kind = Request::Kind::rollback,
                     .key = key,
                     .to = {false, static_cast<std::int64_t>(sequence)}});
    } catch (const Refusal&) {
      REQUIRE((!key.empty() && !model_.contains(key) && !then.contains(key)));
    }
    if (!find_rollout(View(root), "rolled")) staged_.reset();
    if (key.empty()) {
      model_ = then;
    } else if (then.contains(key)) {
      model_[key] = then.at(key);
    } else {
      model_.erase(key);
    }
  }

  void roll_out() {
    if (!staged_) {
      const std::string value = std::to_string(random_());
      step(Request::Kind::stage, "rolled", value, 1);
      staged_ = value;
      return;
    }
    const std::string value = *staged_;
    const bool good = random_() % 2 == 0;
    step(good ? Request::Kind::finish : Request::Kind::fail, "rolled", value, 1);
    if (good) model_["rolled"] = value;
    staged_.reset();
  }

  void trim_history() {
    const Sequence until = some_moment().first;
    if (until <= View(root).head().base.sequence) return;
    const Micros cutoff = View(root).block_at(until).provenance.time;
    compact(root, cutoff);
    history_.erase(history_.begin(), history_.find(View(root).head().base.sequence));
  }

  std::mt19937_64 random_;
  Contents model_;
  std::optional<std::string> staged_;
  std::map<Sequence, Contents> history_{{0, {}}};
  Applier applier_{path("replica"), {"canary"}, "stream"};
  Watcher watcher_{"", false};
  Contents watched_;
};

}  // namespace

TEST_CASE("a store, its history, its replica and a watcher agree with a plain map") {
  for (unsigned seed = 1; seed <= 16; ++seed) {
    CAPTURE(seed);
    ModelRun run(seed);
    for (int i = 0; i < 120; ++i) run.act();
    run.replicate();
  }
}

}  // namespace edgeutils::qsreplay
