#include "common/xdp/chain.h"

#include <linux/bpf.h>
#include <sched.h>
#include <sys/mount.h>
#include <unistd.h>

#include <array>
#include <cstdlib>

#include "common/io/directory.h"
#include "common/xdp/pins.h"
#include "common/xdp/program.h"
#include "tests/support/testing/testing.h"

namespace edgeutils::xdp {
namespace {

Fd program_returning(int action, const Map* slots = nullptr) {
  const std::array<bpf_insn, 2> code{
      {{BPF_ALU64 | BPF_MOV, 0, 0, 0, action}, {BPF_JMP | BPF_EXIT, 0, 0, 0, 0}}};
  return load_program("constant", code, slots);
}

std::uint32_t verdict(const Chain& chain) {
  return test_run(chain.root(), std::array<std::uint8_t, 64>{}).action;
}

// Moves the test program into namespaces of its own, whose loopback interface it may use.
class Sandbox {
 public:
  Sandbox() : usable_(unshare(CLONE_NEWNET | CLONE_NEWNS) == 0) {
    if (!usable_) {
      testing::skip("needs root, for namespaces and XDP");
      return;
    }
    REQUIRE(mount("none", "/", "none", MS_REC | MS_PRIVATE, nullptr) == 0);
    REQUIRE(mount("bpf", directory_.path().c_str(), "bpf", 0, nullptr) == 0);
    setenv("EDGEUTILS_BPFFS", (directory_.path() + "/pins").c_str(), 1);
  }
  Sandbox(const Sandbox&) = delete;
  Sandbox& operator=(const Sandbox&) = delete;
  ~Sandbox() { umount2(directory_.path().c_str(), MNT_DETACH); }
  explicit operator bool() const { return usable_; }

 private:
  testing::TemporaryDirectory directory_;
  bool usable_;
};

Chain loopback(Chain::Access access = Chain::Access::change) {
  return {find_interface("lo"), access};
}

TEST_CASE("stages run in order, keep their own maps, and leave nothing behind") {
  const Sandbox sandbox;
  if (!sandbox) return;
  const AttachOptions generic{.mode = Mode::generic};
  loopback().install(Stage::balance, program_returning(XDP_TX), {}, generic);
  CHECK(verdict(loopback()) == XDP_TX);
  for (const char* text : {"first", "second"}) {
    const Map note = Map::holding("note", text);
    loopback().install(Stage::drop, program_returning(XDP_DROP), {{"note", note.fd()}});
    const std::optional<Map> found = loopback().find_map(Stage::drop, "note");
    CHECK((found && found->contents() == text));
  }
  CHECK(verdict(loopback()) == XDP_DROP);
  CHECK(loopback().remove({Stage::drop}));
  CHECK_FALSE(loopback().remove({Stage::drop}));
  CHECK(verdict(loopback()) == XDP_TX);
  CHECK(loopback().remove({Stage::balance}));
  CHECK_FALSE(find_attachment(find_interface("lo")));
  CHECK(names_in(pin_root()).empty());
}

TEST_CASE("a chain without xdp.frags, as the first release made them, takes new stages") {
  const Sandbox sandbox;
  if (!sandbox) return;
  for (const int action : {XDP_TX, XDP_DROP}) {
    Chain chain = loopback();
    if (action == XDP_TX) settle_frags(chain.slots(), false);
    chain.install(Stage::drop, program_returning(action, &chain.slots()), {}, {Mode::generic});
    CHECK_FALSE(settle_frags(chain.slots()));
    CHECK(verdict(chain) == action);
  }
}

TEST_CASE("a change that an unload overtook does not claim to be in force") {
  const Sandbox sandbox;
  if (!sandbox) return;
  loopback().install(Stage::drop, program_returning(XDP_TX), {}, {Mode::generic});
  Chain stopped = loopback();
  CHECK(loopback(Chain::Access::rescue).remove({Stage::drop}));
  CHECK_THROWS_WITH(stopped.install(Stage::drop, program_returning(XDP_DROP), {}),
                    doctest::Contains("lo was unloaded during this change"));
  CHECK(names_in(pin_root()).empty());
}

TEST_CASE("the hint for ENA names both of its limits") {
  const std::string hint = native_mode_hint("ena", {.name = "ens5", .mtu = 9001});
  CHECK(hint.find("ip link set ens5 mtu 3498") != std::string::npos);
  CHECK(hint.find("ethtool -L ens5 combined") != std::string::npos);
}

TEST_CASE("someone else's program is replaced only by force") {
  const Sandbox sandbox;
  if (!sandbox) return;
  const Fd foreign = program_returning(XDP_PASS);
  REQUIRE(set_program(find_interface("lo"), Mode::generic, foreign.get()) == 0);
  const std::string refusal =
      testing::error_from([] { loopback().install(Stage::drop, program_returning(XDP_DROP), {}); });
  CHECK(refusal.find("lo already runs someone else's XDP program") != std::string::npos);
  CHECK_FALSE(loopback().remove({Stage::drop}));
  CHECK(find_attachment(find_interface("lo")));
  loopback().install(Stage::drop, program_returning(XDP_DROP), {}, {.replace_foreign = true});
  CHECK(verdict(loopback()) == XDP_DROP);
}

TEST_CASE("a mode that the driver lacks leaves the chain as it was") {
  const Sandbox sandbox;
  if (!sandbox) return;
  loopback().install(Stage::drop, program_returning(XDP_DROP), {}, {.mode = Mode::generic});
  const std::string failure = testing::error_from(
      [] { loopback().install(Stage::drop, program_returning(XDP_TX), {}, {Mode::native}); });
  CHECK(failure.find("cannot attach to lo in native mode") != std::string::npos);
  CHECK(verdict(loopback()) == XDP_DROP);
}

TEST_CASE("a bond has a gap when only some of its members are named") {
  const auto member = [](const char* name) {
    return Interface{.name = name, .bond = "bond0", .bond_members = {"a", "b", "c"}};
  };
  const std::vector<BondGap> gaps = bond_gaps({member("a"), {.name = "plain"}, member("c")});
  REQUIRE(gaps.size() == 1);
  CHECK(gaps[0].bond == "bond0");
  CHECK(gaps[0].members == std::vector<std::string>{"b"});
  CHECK(bond_gaps({member("a"), member("b"), member("c")}).empty());
}

TEST_CASE("a detached chain is forgotten, and one that lost its pins can be removed") {
  const Sandbox sandbox;
  if (!sandbox) return;
  const AttachOptions generic{.mode = Mode::generic};
  loopback().install(Stage::drop, program_returning(XDP_DROP), {}, generic);
  REQUIRE(set_program(find_interface("lo"), Mode::generic, -1) == 0);
  loopback().install(Stage::balance, program_returning(XDP_TX), {}, generic);
  CHECK(verdict(loopback()) == XDP_TX);

  remove_tree(pin_root());
  loopback(Chain::Access::rescue).remove({Stage::balance});
  CHECK_FALSE(find_attachment(find_interface("lo")));
}

}  // namespace
}  // namespace edgeutils::xdp
