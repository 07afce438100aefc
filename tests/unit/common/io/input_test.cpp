#include "common/io/input.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cstdlib>

#include "common/io/line_reader.h"
#include "tests/support/testing/testing.h"

using namespace edgeutils;
using namespace std::string_literals;

namespace {

std::string lines_of(const std::string& path) {
  Input input(path);
  LineReader reader(input);
  std::string text;
  while (const auto line = reader.next()) text.append(*line).append("|");
  return text;
}

}  // namespace

TEST_CASE("compressed input is recognised by content, joined, and refused when cut") {
  testing::TemporaryDirectory directory;
  std::string text;
  for (int i = 0; i < 100'000; ++i) text += std::to_string(i * 7919) + '\n';
  const std::string plain = directory.write("plain", text);
  const std::string packed = directory.path() + "/packed";
  for (const std::string& program : {"gzip"s, "zstd"s}) {
    CAPTURE(program);
    const std::string once = program + " -c " + plain;
    REQUIRE(std::system(("{ " + once + "; " + once + "; } >" + packed).c_str()) == 0);
    CHECK((read_text(packed) == text + text));
    const std::string bytes = read_bytes(packed);
    CHECK_THROWS_AS(read_text(directory.write("cut", bytes.substr(0, bytes.size() - 9))), CutInput);
    CHECK(testing::error_from([&] { read_text(packed, 1 << 20); }) ==
          packed + ": error: the input is larger than the limit of 1 MiB");
  }
}

TEST_CASE("gzip may arrive in pieces of any size, and a damaged byte is noticed") {
  testing::TemporaryDirectory directory;
  std::string text;
  for (int i = 0; i < 300; ++i) text += std::to_string(i * 7919) + '\n';
  const std::string path = directory.write("a name in the header", text);
  REQUIRE(std::system(("gzip '" + path + "'").c_str()) == 0);
  const std::string member = read_bytes(path + ".gz");
  const std::string packed = member + member + std::string(5, '\0');
  for (std::size_t piece = 1; piece < 40; ++piece) {
    CAPTURE(piece);
    const auto decompressor = Decompressor::recognise(packed, "a");
    std::string expanded;
    std::string room(7 * piece, '\0');
    for (std::size_t at = 0; at < packed.size(); at += piece) {
      std::string_view input = std::string_view(packed).substr(at, piece);
      for (std::size_t count = room.size(); !input.empty() || count == room.size();) {
        count = decompressor->expand(input, room.data(), room.size());
        expanded.append(room, 0, count);
      }
    }
    CHECK((decompressor->complete() && expanded == text + text));
  }
  for (std::size_t at = member.size() - 200; at < member.size(); ++at) {
    std::string damaged = member;
    damaged[at] ^= 1;
    CHECK_THROWS_AS(read_text(directory.write("damaged", damaged)), Error);
  }
  CHECK_THROWS_AS(read_text(directory.write("followed", member + "x")), Error);
}

TEST_CASE("lines are the same however the file was saved") {
  testing::TemporaryDirectory directory;
  for (const std::string& saved :
       {"a\n\nb\n"s, "a\r\n\r\nb"s, "\xef\xbb\xbf\x61\n\nb\n"s, "\xff\xfe\x61\0\r\0\n\0\n\0b\0"s}) {
    CHECK(lines_of(directory.write("f", saved)) == "a||b|");
  }
  const std::string long_line(1'000'000, 'x');
  CHECK((lines_of(directory.write("f", long_line + "\ny")) == long_line + "|y|"));
}

TEST_CASE("a live pipe gives each line as soon as it is whole") {
  std::array<int, 2> ends{};
  REQUIRE(pipe2(ends.data(), O_CLOEXEC) == 0);
  Fd writer(ends[1]);
  Input input(Fd{ends[0]}, "pipe");
  LineReader reader(input);
  write_all(writer.get(), "a\nb", "pipe");
  CHECK(reader.next() == "a");
  CHECK_FALSE(reader.wait(std::chrono::milliseconds(1)));
  writer.close();
  CHECK(reader.next() == "b");
  CHECK_FALSE(reader.terminated());
  CHECK_FALSE(reader.next());
}
