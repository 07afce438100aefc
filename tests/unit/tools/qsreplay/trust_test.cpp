#include "tests/unit/tools/qsreplay/fixture.h"
#include "tools/qsreplay/fleet/envelope.h"
#include "tools/qsreplay/fleet/member.h"
#include "tools/qsreplay/write/signing.h"

namespace edgeutils::qsreplay {
namespace {

// A signed snapshot, a change of key, and two more transactions.
struct SignedFixture : RootFixture {
  SigningKey key = make_key("root.key");
  std::map<Sequence, Contents> states;
  std::vector<Frame> frames;
  int replicas = 0;

  SignedFixture() {
    remember(put("old", "0"));
    remember(install_signing_key(root, {}, key, key).sequence);
    remember(put("a", "1"));
    remember(put("a", "2"));
    FrameReader reader("stream");
    const std::string stream = exported(0);
    for (std::string_view rest = stream; auto frame = reader.take(rest);) frames.push_back(*frame);
  }

  [[nodiscard]] SigningKey make_key(const std::string& name) const {
    write_key_pair(path(name));
    return SigningKey(path(name));
  }

  void remember(Sequence sequence) { states[sequence] = contents_of(View(root)); }

  // Frames the payloads anew and mends the hash of each block, as a forger would.
  static std::string forged(std::vector<Frame> changed) {
    std::string bytes;
    append_preamble(bytes, true);
    for (Frame& frame : std::span(changed).subspan(1)) {
      if (frame.kind == FrameKind::block) {
        frame.payload.replace(0, sizeof(Hash),
                              bytes_of(hash_of(frame.payload.substr(sizeof(Hash)))));
      }
      append_frame(bytes, frame.kind, frame.payload);
    }
    return bytes;
  }

  // The sequence that a new trusting replica reaches. Its contents must be the root's at that
  // point.
  Sequence reached_with(const std::string& bytes, bool then_real = false) {
    Applier applier(path("replica" + std::to_string(++replicas)), {.trusted = {key.public_key()}},
                    "stream");
    testing::error_from([&] { applier.feed(bytes); });
    if (then_real) {
      applier.restart();
      applier.feed(exported(0));
    }
    applier.commit();
    if (applier.store() == nullptr) return 0;
    const View view(*applier.store());
    REQUIRE(contents_of(view) == states.at(view.head().last.sequence));
    return view.head().last.sequence;
  }
};

}  // namespace

TEST_CASE_FIXTURE(SignedFixture, "no byte of a signed snapshot or its first block can be changed") {
  REQUIRE(reached_with(forged(frames)) == 5);
  for (std::size_t i = 1; i <= 4; ++i) {
    const bool is_block = frames[i].kind == FrameKind::block;
    // A replica is made for each change to the block, which is slow, so only some bytes are tried.
    for (std::size_t at = is_block ? sizeof(Hash) : 0; at < frames[i].payload.size();
         at += is_block ? 13 : 1) {
      CAPTURE(i);
      CAPTURE(at);
      auto changed = frames;
      changed[i].payload[at] ^= 1;
      REQUIRE(reached_with(forged(changed)) == (is_block ? 1 : 0));
    }
  }
}

TEST_CASE_FIXTURE(SignedFixture,
                  "changed, swapped, repeated or lost frames do not hinder the real log") {
  for (std::size_t i = 1; i + 1 < frames.size(); ++i) {
    CAPTURE(i);
    std::vector<std::vector<Frame>> variants(4, frames);
    variants[0][i].payload.back() ^= 1;
    std::swap(variants[1][i], variants[1][i + 1]);
    variants[2].insert(variants[2].begin() + static_cast<long>(i), frames[i]);
    variants[3].erase(variants[3].begin() + static_cast<long>(i));
    for (const auto& variant : variants) {
      reached_with(forged(variant));
      CHECK(reached_with(forged(variant), true) == 5);
    }
  }
}

TEST_CASE_FIXTURE(SignedFixture, "trust passes from key to key, and never back") {
  const std::map<char, SigningKey> keys{
      {'a', key}, {'b', make_key("b")}, {'c', make_key("c")}, {'o', make_key("o")}};
  struct Case {
    std::string why, handovers, trusted;  // Each handover is a key and its voucher.
    bool follows;
  };
  const Case cases[] = {
      {"the first key", "aa", "a", true},
      {"a stranger", "bb", "ao", false},
      {"handed on twice", "aabacb", "a", true},
      {"only the newest is known", "aabacb", "c", true},
      {"vouched for offline", "aabo", "o", true},
      {"vouched for by itself", "aabb", "ao", false},
      {"vouched for by a retired key", "aaboca", "ao", false},
      {"a retired key returns", "aabaab", "a", false},
      {"a stranger hands on", "aabbcb", "a", false},
      {"no key", "", "a", false},
  };
  const Hash database = random_id();
  for (const Case& row : cases) {
    CAPTURE(row.why);
    Signers signers;
    for (std::size_t i = 0; i < row.handovers.size(); i += 2) {
      signers.append(keys.at(row.handovers[i]).public_key(), keys.at(row.handovers[i + 1]),
                     database);
    }
    std::vector<PublicKey> trusted;
    for (const char name : row.trusted) trusted.push_back(keys.at(name).public_key());
    CHECK(signers.follows_from(trusted, database) == row.follows);
  }
}

TEST_CASE_FIXTURE(SignedFixture, "a signed request is good once, for one fleet, and for a minute") {
  ReplayGuard guard;
  const Duration now = std::chrono::hours(1);
  const std::string request = wrap_request("qsreplay.a.write", "body", &key, guard.issue(now));
  const Envelope envelope = unwrap_request("qsreplay.a.write", request);
  CHECK(envelope.signer == key.public_key());
  CHECK_THROWS_AS(std::ignore = unwrap_request("qsreplay.b.write", request), Refusal);
  CHECK_THROWS_AS(ReplayGuard().admit(envelope, now), Refusal);
  guard.admit(envelope, now);
  for (const int seconds : {0, 59, 61}) {
    CHECK_THROWS_AS(guard.admit(envelope, now + std::chrono::seconds(seconds)), Refusal);
  }

  const std::string reply = wrap_reply(View(root), request, "answer");
  CHECK(unwrap_reply(reply, request, {key.public_key()}) == "answer");
  CHECK_THROWS_AS(std::ignore = unwrap_reply(reply, "another request", {key.public_key()}), Error);
}

TEST_CASE_FIXTURE(SignedFixture, "a report that is played again is as old as when it was signed") {
  const Keyring keyring{{},
                        {{"edge", {.name = "edge", .key = key.public_key(), .may_report = true}}}};
  const std::string report = sign_report(encode(Member{.name = "edge"}), "subject", key, 100);
  const Member member = read_report(report, "subject", 900, keyring);
  CHECK(member.doubt == "");
  CHECK(member.heard == 100);
  CHECK(read_report(report, "another fleet", 900, keyring).doubt ==
        "its report is signed with the wrong key");
}

}  // namespace edgeutils::qsreplay
