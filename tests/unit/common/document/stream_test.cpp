#include "common/document/stream.h"

#include <unistd.h>

#include <array>

#include "common/document/json.h"
#include "tests/support/testing/testing.h"

namespace edgeutils::document {
namespace {

// Each document as JSON, and each error as "!LINE".
std::string drain(DocumentStream& stream) {
  std::string seen;
  while (true) {
    try {
      const std::optional<Document> document = stream.next();
      if (!document) return seen;
      seen += to_json(document->root);
    } catch (const Error& error) {
      seen += "!" + std::to_string(error.where().line);
    }
  }
}

struct OpenPipe {
  OpenPipe() {
    std::array<int, 2> ends{};
    REQUIRE(pipe(ends.data()) == 0);
    reader = Fd(ends[0]);
    writer = Fd(ends[1]);
  }
  [[nodiscard]] std::string path() const { return "/dev/fd/" + std::to_string(reader.get()); }
  void send(std::string_view text) const { write_all(writer.get(), text, "pipe"); }

  Fd reader, writer;
};

TEST_CASE("a stream gives its good documents and reports the rest") {
  struct Row {
    std::string why, input, seen;
  };
  const Row rows[] = {
      {"a capture is one error", std::string("\n\r\r\n\x1c\0\0\0x\ny\n{}\n", 15), "!0"},
      {"one per line", "{\"a\":1}\r\n\n{}", R"({"a":1}{})"},
      {"several lines", "\n{\n \"a\": [\n{}\n]\n}\n", R"({"a":[{}]})"},
      {"an item on a line of its own", "{\"a\":[\n{\"b\":1}\n]}", R"({"a":[{"b":1}]})"},
      {"nothing", "\n", "!0"},
      {"cut over several lines", "{\n\"a\":[\n{}\n", "!3"},
      {"joined late", "1]}\n{}\n", "!1{}"},
      {"first line cut", "{\"a\":[\n{}\n", "!1{}"},
      {"first two lines cut", "{\"a\":[\n{\"a\n{}\n{}\n", "!1!2{}{}"},
      {"bad in the middle, cut at the end", "{}\nx\n{}\n{\"a\"", "{}!2{}!4"},
      {"several lines after the first", "{}\n{\n  \"a\":[\n  {}\n  ]\n}\n{}", "{}!2!6{}"},
      {"not an object", "[]\nnull\n{}", "!1!2{}"},
      {"a newer format", "{\"format\":2}\n{\"format\":1}", R"(!1{"format":1})"},
      {"TOML through a pipe", "a = 1\n", "!1"},
  };
  for (const Row& row : rows) {
    CAPTURE(row.why);
    OpenPipe input;
    DocumentStream stream(input.path());
    input.send(row.input);
    input.writer.close();
    CHECK(drain(stream) == row.seen);
  }
}

TEST_CASE("a document arrives while the pipe stays open") {
  const OpenPipe input;
  DocumentStream stream(input.path());
  CHECK_FALSE(stream.wait({}));
  input.send("{\"name\":\"a\"}\n\n");
  CHECK(stream.next().value_or(Document{}).name() == "a");
  CHECK_FALSE(stream.wait({}));
}

TEST_CASE("regular files may be TOML or YAML, but not blank") {
  testing::TemporaryDirectory directory;
  CHECK(to_json(read_document(directory.write("a.toml", "rules = []")).root) == R"({"rules":[]})");
  CHECK(to_json(read_document(directory.write("b", "rules: []")).root) == R"({"rules":[]})");
  const std::string blank = directory.write("c.toml", "# nothing\n");
  CHECK(testing::error_from([&] { read_document(blank); }).ends_with("the input is empty"));
}

TEST_CASE("a later document replaces the one of its name") {
  testing::TemporaryDirectory directory;
  const std::string path = directory.write("s", "{\"v\":1}\n{\"name\":\"b\"}\n{\"v\":2}\n");
  const std::vector<Document> latest = read_latest_documents(path);
  REQUIRE(latest.size() == 2);
  CHECK(latest[0].first_line == 3);
  CHECK(testing::error_from([&] { read_document(path); }).ends_with("'b' follows 'default'"));
}

TEST_CASE("each document of a YAML file carries only its own lines") {
  testing::TemporaryDirectory directory;
  DocumentStream stream(directory.write("all.yaml", "# two\na: 1\n---\n---\nb:\n  - 2\n"));
  CHECK(stream.next()->text == "# two\na: 1\n---\n---\n");
  const std::optional<Document> second = stream.next();
  CHECK(second->text == "b:\n  - 2\n");
  CHECK(second->first_line == 5);
}

}  // namespace
}  // namespace edgeutils::document
