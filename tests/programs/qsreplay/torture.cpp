// Seeded faults against the qsreplay on PATH: qsreplay-torture kills|flips|pointers|hold COUNT
// DIRECTORY
#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <random>
#include <thread>

#include "common/base/text.h"
#include "common/io/atomic_file.h"
#include "common/io/input.h"
#include "common/process/process.h"
#include "tools/qsreplay/store/verify.h"
#include "tools/qsreplay/stream/exporter.h"
#include "tools/qsreplay/write/execute.h"

namespace edgeutils::qsreplay {
namespace {

std::uint64_t below(std::uint64_t limit) {
  static std::mt19937_64 random(2019);
  return random() % limit;
}

void require(bool condition, const std::string& what) {
  if (!condition) throw std::runtime_error(what);
}

// A qsreplay that has been given `input`, and is killed a random moment later.
class Victim {
 public:
  Victim(std::vector<std::string> words, const std::string& input, bool close_input) {
    std::array<int, 2> in{};
    std::array<int, 2> out{};
    require(pipe2(in.data(), O_CLOEXEC) == 0 && pipe2(out.data(), O_CLOEXEC) == 0, "pipe");
    input_ = Fd(in[1]);
    output_ = Fd(out[0]);
    const Fd their_input(in[0]);
    const Fd their_output(out[1]);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, in[0], 0);
    posix_spawn_file_actions_adddup2(&actions, out[1], 1);
    words.insert(words.begin(), "qsreplay");
    std::vector<char*> argv(words.size() + 1);
    for (std::size_t i = 0; i < words.size(); ++i) argv[i] = words[i].data();
    require(posix_spawnp(&pid_, argv[0], &actions, nullptr, argv.data(), environ) == 0, "spawn");
    posix_spawn_file_actions_destroy(&actions);
    // More than a pipe holds, so that the victim is at work when this returns.
    fcntl(in[1], F_SETPIPE_SZ, 4096);
    write_all(in[1], input, "pipe");
    if (close_input) input_.close();
  }

  // Returns what it printed.
  std::string kill_within(unsigned microseconds) {
    std::this_thread::sleep_for(std::chrono::microseconds(below(microseconds)));
    kill(pid_, SIGKILL);
    int status = 0;
    waitpid(pid_, &status, 0);
    require(WIFSIGNALED(status) || WEXITSTATUS(status) == 0, "the victim failed by itself");
    return Input(std::move(output_), "pipe").read_all(1U << 20U);
  }

 private:
  pid_t pid_ = 0;
  Fd input_;
  Fd output_;
};

void require_sound(const View& view) {
  const auto faults = verify(view);
  require(faults.empty(), "verify: " + join(faults, "; "));
}

// Each of these returns whether the kill came before the work was done.
bool kill_put(Store& root, unsigned round) {
  const Sequence before = View(root).head().last.sequence;
  std::vector<std::string> documents(8);
  for (std::size_t i = 0; i < documents.size(); ++i) {
    documents[i] =
        fmt::format(R"({{"n":"{}.{}{}"}})", round, i, std::string(600 + below(900), 'x'));
  }
  const std::string acknowledged =
      Victim({"put", "--each", "k", "--db", root.directory()}, join(documents, "\n") + "\n", false)
          .kill_within(4000);
  const View view(root);
  const Sequence stored = view.head().last.sequence - before;
  require(stored >= split_lines(acknowledged).size(), "an acknowledged put is lost");
  for (Sequence i = 0; i < stored; ++i) {
    const auto entry = entry_at(view, "k", before + i + 1);
    require(entry && entry->value == documents.at(i), "a put stored the wrong value");
  }
  require_sound(view);
  return stored < documents.size();
}

bool kill_import(Store& root, unsigned round) {
  constexpr Sequence kLines = 300;
  const Sequence before = View(root).head().last.sequence;
  std::string lines;
  for (Sequence i = 0; i < kLines; ++i) {
    lines += fmt::format(R"({{"key":"i/{}","value":"{:0250}"}})", below(1000), round) + "\n";
  }
  const std::string acknowledged =
      Victim({"import", "--db", root.directory()}, lines, true).kill_within(2000);
  const View view(root);
  const Sequence stored = view.head().last.sequence - before;
  require(stored == kLines || (stored == 0 && acknowledged.empty()), "an import is torn or lost");
  require_sound(view);
  return stored == 0;
}

bool kill_apply(Store& root, const std::string& replica) {
  // A change for it to be busy with, large enough to fill the pipe.
  execute(root, {.key = "filler", .value = std::string(9000, 'f')});
  const auto sequence_of_replica = [&]() -> Sequence {
    if (!Store::exists(replica)) return 0;
    Store store(replica, Access::read);
    const View view(store);
    const Position& last = view.head().last;
    require_sound(view);
    const View source(root);
    if (last.sequence > source.head().base.sequence) {
      require(source.block_at(last.sequence).closes, "part of a transaction was applied");
      require(hash_at(source, last.sequence) == last.hash, "the replica differs from the root");
    }
    return last.sequence;
  };
  const Sequence before = sequence_of_replica();
  std::string stream;
  for (Exporter exporter(before); exporter.position() != View(root).head().last;) {
    stream += exporter.next(View(root));
  }
  Victim({"apply", "--db", replica}, stream, false).kill_within(2000);
  const Sequence after = sequence_of_replica();
  require(after >= before, "the replica went back");
  return after < View(root).head().last.sequence;
}

void torture_with_kills(unsigned count, const std::string& directory) {
  Store::create(directory + "/killed", random_id(), Role::root);
  unsigned interrupted = 0;
  for (unsigned round = 0; round < count; ++round) {
    Store root(directory + "/killed", Access::write);
    const unsigned kind = round % 4;
    if (kind == 0) interrupted += kill_put(root, round) ? 1 : 0;
    if (kind == 2) interrupted += kill_import(root, round) ? 1 : 0;
    if (kind % 2 == 1) interrupted += kill_apply(root, directory + "/killed-replica") ? 1 : 0;
    if (round % 50 == 48) compact(root, INT64_MAX);
  }
  require(interrupted > 0, "every kill came too late to test anything");
  fmt::print("{} kills, {} of them before the work was done\n", count, interrupted);
}

std::string build_store(const std::string& directory) {
  Store::create(directory, random_id(), Role::root);
  Store store(directory, Access::write);
  std::string keys;
  for (unsigned i = 0; i < 150; ++i) {
    const std::string key = fmt::format("key/{}", i * 7 % 100);
    execute(store, {.key = key, .value = fmt::format("{:0{}}", i, i == 140 ? 6000 : 60)});
    keys += key + "\n";
    if (i == 60) compact(store, INT64_MAX);
  }
  return keys;
}

void torture_with_flips(unsigned count, const std::string& directory) {
  const std::string store = directory + "/flipped";
  const std::string keys = build_store(store);
  const std::string original = read_bytes(store + "/data.mdb");
  const auto run = [&](std::vector<std::string> words) {
    words.insert(words.begin(), {"qsreplay", "--db", store});
    return run_process({.argv = words,
                        .in = std::string_view(keys),
                        .out = Collect{},
                        .err = Collect{},
                        .timeout = std::chrono::minutes(1)});
  };
  const std::vector<std::vector<std::string>> reads{{"get", "--batch"},
                                                    {"export", "--after", "61"}};
  const std::vector<std::string> right{run(reads[0]).out, run(reads[1]).out};

  unsigned found = 0;
  for (unsigned round = 0; round < count; ++round) {
    // Most of the file is padding, so aim at bytes in use, and often at LMDB's own page headers.
    std::size_t at = below(original.size());
    while (original[at] == 0) at = below(original.size());
    if (round % 3 == 0) at = at / 4096 * 4096 + below(160);
    std::string bytes = original;
    bytes[at] = static_cast<char>(bytes[at] ^ (1U << below(8)));
    replace_file(store + "/data.mdb", bytes);

    const std::string place = fmt::format("round {}, byte {}: ", round, at);
    const Ending verdict = run({"verify"}).ending;
    require(verdict.kind == Ending::Kind::exited, place + "verify " + verdict.describe());
    found += verdict.ok() ? 0 : 1;
    for (std::size_t i = 0; i < reads.size(); ++i) {
      const ProcessResult result = run(reads[i]);
      if (result.ending.ok() && result.out == right[i]) continue;
      require(!verdict.ok(), place + "verify passed a store that reads wrongly: " + result.err);
      require(result.ending.kind == Ending::Kind::exited && result.ending.code == 2 &&
                  right[i].starts_with(result.out),
              place + reads[i][0] + " served something wrong: " + result.err);
    }
  }
  require(found > count / 10, "too few flips hit anything");
  fmt::print("{} flips, {} of them found by verify and the rest harmless to reads\n", count, found);
}

// Points the data table at each page of the file in turn: old copies of itself, and other tables.
void torture_with_pointers(const std::string& directory) {
  const std::string path = directory + "/misled";
  Store::create(path, random_id(), Role::root);
  {
    Store store(path, Access::write);
    for (const char* value : {"1", "2", "3", "right"}) execute(store, {.key = "k", .value = value});
  }
  // In LMDB's list of tables a name is followed by 48 bytes, the last 8 of which are its top page.
  constexpr std::string_view kName = "data";
  constexpr std::size_t kPointerOffset = kName.size() + 40;
  const std::string original = read_bytes(path + "/data.mdb");
  const std::uint64_t pages = original.size() / static_cast<unsigned>(getpagesize());
  unsigned refused = 0;
  for (std::uint64_t page = 0; page < pages; ++page) {
    std::string bytes = original;
    for (auto at = bytes.find(kName); at != std::string::npos; at = bytes.find(kName, at + 1)) {
      bytes.replace(at + kPointerOffset, sizeof page, bytes_of(page));
    }
    replace_file(path + "/data.mdb", bytes);
    const ProcessResult got = run_process(
        {.argv = {"qsreplay", "--db", path, "get", "k"}, .out = Collect{}, .err = Collect{}});
    if (got.ending.ok() && got.out == "right") continue;
    require(got.ending.code == 2 && got.out.empty(),
            fmt::format("page {}: get {} and gave '{}'", page, got.ending.describe(), got.out));
    ++refused;
  }
  require(refused == pages - 1, "one page, and only one, should have been right");
  fmt::print("{} wrong pointers, all refused\n", refused);
}

void hold_write_lock(const std::string& directory) {
  Store store(directory, Access::write);
  Update update(store);
  update.set(Table::data, {"k", "uncommitted"});
  write_all(STDOUT_FILENO, "held\n", "<stdout>");
  std::this_thread::sleep_for(std::chrono::minutes(10));
}

}  // namespace
}  // namespace edgeutils::qsreplay

int main(int argc, char** argv) try {
  using namespace edgeutils::qsreplay;
  require(argc == 4, "usage: qsreplay-torture kills|flips|pointers|hold COUNT DIRECTORY");
  const std::string mode = argv[1];
  const auto count = static_cast<unsigned>(std::stoul(argv[2]));
  if (mode == "kills") torture_with_kills(count, argv[3]);
  if (mode == "flips") torture_with_flips(count, argv[3]);
  if (mode == "pointers") torture_with_pointers(argv[3]);
  if (mode == "hold") hold_write_lock(argv[3]);
  return 0;
} catch (const std::exception& error) {
  fmt::print(stderr, "qsreplay-torture: {}\n", error.what());
  return 1;
}
