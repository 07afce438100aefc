#include "common/document/yaml_simple.h"

#include <fmt/core.h>

#include <random>

#include "tests/support/testing/testing.h"

namespace edgeutils::document {
namespace {

std::string with_places(const Value& value) {
  std::string text =
      fmt::format("({}:{} {} {} '{}'", value.position().line, value.position().column,
                  describe(value.type()), static_cast<int>(value.quoting()), value.text());
  for (const Value& item : value.items()) text += with_places(item);
  for (const Member& member : value.members())
    text += with_places(member.key) + with_places(member.value);
  return text + ')';
}

// Says whether the shortcut took the text. A closing "..." makes libfyaml read it.
bool check_against_libfyaml(const std::string& text) {
  std::vector<DuplicateKey> duplicates;
  const ParseOptions options{.duplicates = &duplicates};
  std::optional<std::vector<Value>> simple;
  try {
    simple = parse_simple_yaml(Scanner(text, options, kMaxBytes));
  } catch (const ParseError&) {
    return false;  // It is not UTF-8.
  }
  if (!simple || simple->empty()) return false;
  CAPTURE(text);
  std::vector<Value> expected;
  CHECK_NOTHROW(expected = parse_yaml(text + "\n...\n", options));
  CHECK(with_places(Value::array(*simple)) == with_places(Value::array(expected)));
  return true;
}

TEST_CASE("the shortcut for simple YAML gives what libfyaml gives, or nothing") {
  const std::string sample =
      "# c\n---\na: 1 # c\n'b''c': \"\\\"\\n\"\nc:\n- d: [e f, -1, {g: h:i},]\n  j:\n\n  k: |\n    "
      "l\n\n     m\n"
      "- - \u00e9: ~\n    0x10: http://n#o\n-\n  p\nq:\n  r: |-\r\n    s\r\n---\n- {}\n";
  REQUIRE(check_against_libfyaml(sample));
  const std::vector<std::string> pieces = {"\n", "\n  ", " ", "- ",  ": ", ":", "#",    "-",
                                           "a",  "\t",   "'", "\"",  "[",  "]", "{",    "}",
                                           ",",  "|",    "?", "---", "\\", "&", "\r\n", ""};
  std::mt19937 random(1);
  std::size_t taken = 0;
  for (int round = 0; round < 10000; ++round) {
    std::string text = sample;
    for (auto edits = 1 + random() % 3; edits > 0; --edits) {
      const std::size_t at = random() % text.size();
      const std::size_t length = random() % 3;
      text.replace(at, length, pieces[random() % pieces.size()]);
    }
    taken += check_against_libfyaml(text) ? 1 : 0;
  }
  CHECK(taken > 500);
}

TEST_CASE("a key that is a collection becomes its JSON text") {
  CHECK(parse_yaml("? [a, 1]\n: b\n").at(0).find(R"(["a",1])") != nullptr);
}

}  // namespace
}  // namespace edgeutils::document
