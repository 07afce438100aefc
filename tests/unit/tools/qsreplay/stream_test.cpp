#include "tests/unit/tools/qsreplay/fixture.h"
#include "tools/qsreplay/store/verify.h"
#include "tools/qsreplay/write/transaction.h"

namespace edgeutils::qsreplay {
namespace {

// A snapshot, two small transactions, and between them one of two blocks.
struct StreamFixture : RootFixture {
  std::map<Sequence, Contents> states{{0, {}}};
  std::string stream;
  int replicas = 0;

  StreamFixture() {
    put("old", "0");
    compact(root, INT64_MAX);
    remember();
    put("a", "1");
    remember();
    {
      const Intent intent;
      Transaction transaction(root, Action::import, intent);
      transaction.add({Table::data, "b", std::string(66'000, 'b')});
      transaction.add({Table::data, "a", "2"});
      transaction.commit();
    }
    remember();
    put("c", "3");
    remember();
    stream = exported(0);
  }

  void remember() { states[View(root).head().last.sequence] = contents_of(View(root)); }

  // Every offset but most of the long value.
  [[nodiscard]] std::size_t after(std::size_t offset) const {
    return offset + (offset > 420 && offset < 66'000 ? 22'000 - offset % 22'000 : 1);
  }

  // Whether the bytes were taken as a complete stream. The replica must be sound either way;
  // making one costs several syncs, so the long loops commit only now and then.
  bool applies(std::string_view bytes, bool commits = true) {
    Applier applier(path("replica" + std::to_string(++replicas)), {}, "stream");
    const bool fed = testing::error_from([&] { applier.feed(bytes); }) == "no error";
    if (commits) applier.commit();
    if (Store* store = applier.store()) {
      const View view(*store);
      REQUIRE(states.contains(view.head().last.sequence));
      REQUIRE(contents_of(view) == states[view.head().last.sequence]);
      REQUIRE(verify(view).empty());
    }
    return fed && applier.ended_cleanly();
  }

  [[nodiscard]] std::vector<Frame> frames() const {
    std::vector<Frame> all;
    FrameReader reader("stream");
    for (std::string_view rest = stream; auto frame = reader.take(rest);) all.push_back(*frame);
    return all;
  }

  static std::string joined(const std::vector<Frame>& frames) {
    std::string bytes;
    append_preamble(bytes);
    for (std::size_t i = 1; i < frames.size(); ++i) {
      append_frame(bytes, frames[i].kind, frames[i].payload);
    }
    return bytes;
  }
};

}  // namespace

TEST_CASE_FIXTURE(StreamFixture,
                  "a stream cut anywhere is noticed, and leaves whole transactions") {
  CHECK(applies(stream));
  for (std::size_t size = 0; size < stream.size(); size = after(size)) {
    CAPTURE(size);
    REQUIRE_FALSE(applies(std::string_view(stream).substr(0, size), size % 23 == 0));
  }
}

TEST_CASE_FIXTURE(StreamFixture, "a bit flipped in any byte of a stream is noticed") {
  for (std::size_t at = 0; at < stream.size(); at = after(at)) {
    CAPTURE(at);
    std::string damaged = stream;
    damaged[at] = static_cast<char>(damaged[at] ^ (1 << at % 8));
    REQUIRE_FALSE(applies(damaged, at % 23 == 0));
  }
}

TEST_CASE_FIXTURE(StreamFixture, "a frame lost, repeated or rewritten is noticed") {
  REQUIRE(joined(frames()) == stream);
  for (std::size_t i = 1; i + 1 < frames().size(); ++i) {
    CAPTURE(i);
    auto changed = frames();
    changed.insert(changed.begin() + i, changed[i]);
    CHECK_FALSE(applies(joined(changed)));
    changed = frames();
    changed.erase(changed.begin() + i);
    CHECK_FALSE(applies(joined(changed)));
    changed = frames();
    if (changed[i].kind != FrameKind::block) continue;
    changed[i].payload.back() = '!';
    CHECK_FALSE(applies(joined(changed)));
  }
}

TEST_CASE_FIXTURE(StreamFixture, "a stream may come a byte at a time, and start again") {
  Applier applier(path("slow"), {}, "stream");
  auto first_half = frames();
  first_half.resize(6);  // Ends inside the long transaction.
  for (const char byte : joined(first_half) + stream) applier.feed({&byte, 1});
  applier.commit();
  CHECK(applier.ended_cleanly());
  CHECK(View(*applier.store()).head().last == View(root).head().last);
}

TEST_CASE_FIXTURE(StreamFixture, "a newer format is refused by name") {
  stream[8] = 3;
  Applier applier(path("replica"), {}, "stream");
  CHECK(testing::error_from([&] { applier.feed(stream); }) ==
        "stream: error: the log stream has format 3; this qsreplay reads formats 1 and 2");
}

}  // namespace edgeutils::qsreplay
