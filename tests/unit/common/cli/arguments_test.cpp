#include "common/cli/arguments.h"

#include "common/base/text.h"
#include "common/cli/help.h"
#include "common/cli/manual.h"
#include "tests/support/testing/testing.h"

using namespace edgeutils;

namespace {

struct SampleTool {
  SampleTool() {
    const auto nothing = [] { return Exit::ok; };
    root.option("--db", "DIR", db, "Store");
    Command& put = root.subcommand("put", "Store a value", nothing);
    put.option("-k,--keep", "N", keep, "Versions to keep");
    put.flag("-q,--quiet", quiet, "Say nothing");
    put.force(guards, {"empty", "ssh"});
    put.operand("KEY", key, "Key");
    put.operand("VALUE", value, "Value");
    put.example("tool put a b", "Store b");
    root.subcommand("run", "Run a program", nothing).program("PROGRAM", words, "What to run");
  }

  std::string parse(std::string_view line) {
    const std::vector<std::string_view> pieces = split_words(line);
    return testing::error_from([&] {
      deliver(parse_arguments(root, {pieces.begin(), pieces.end()}));
    });
  }

  Command root{"tool", "A sample"};
  std::string db;
  std::string key;
  std::optional<std::string> value;
  unsigned keep = 0;
  bool quiet = false;
  Guards guards;
  std::vector<std::string> words;
};

}  // namespace

TEST_CASE("options go anywhere, and operands stay as they were typed") {
  SampleTool tool;
  CHECK(tool.parse("--db put put key -qk010 --force=ssh -- -[1,2]") == "no error");
  CHECK(tool.db == "put");
  CHECK(tool.keep == 10);
  CHECK(tool.quiet);
  CHECK(tool.value == "-[1,2]");
  CHECK(tool.guards.lifted("ssh"));
  CHECK_FALSE(tool.guards.lifted("empty"));
}

TEST_CASE("a value stays as it was typed, whatever it looks like") {
  const std::pair<std::string, std::string> rows[] = {
      {"put --db= k", ""},           {"put k --db --db=x", "--db=x"}, {"put k --db --", "--"},
      {"put k --db=[1,2]", "[1,2]"}, {"put k --db=a=b", "a=b"},       {"--db -1 put k", "-1"}};
  for (const auto& row : rows) {
    CAPTURE(row.first);
    SampleTool tool;
    tool.db = "unset";
    CHECK(tool.parse(row.first) == "no error");
    CHECK(tool.db == row.second);
    CHECK(tool.key == "k");
  }
  SampleTool tool;
  CHECK(tool.parse("put --force ++ -- --db=x") == "no error");
  CHECK(tool.key == "++");
  CHECK(tool.value == "--db=x");
}

TEST_CASE("another program's options are its own") {
  SampleTool tool;
  CHECK(tool.parse("run --db d ls --db -l") == "no error");
  CHECK(join(tool.words, " ") == "ls --db -l");
}

TEST_CASE("a mistake on the command line is named") {
  const std::pair<std::string, std::string> rows[] = {
      {"", "error: no command given"},
      {"pot", "error: unknown command 'pot'"},
      {"put", "error: KEY is missing"},
      {"put a b c", "error: unexpected operand 'c'"},
      {"put a --kee 1", "error: unknown option '--kee'"},
      {"put a -x", "error: unknown option '-x'"},
      {"put a -1", "error: unknown option '-1'"},
      {"put a -qk", "-k: error: the value is missing"},
      {"put a --quiet=", "--quiet: error: this option takes no value"},
      {"put a --keep", "--keep: error: the value is missing"},
      {"put a --keep -1", "--keep: error: '-1' is not a whole number"},
      {"put a --quiet=1", "--quiet: error: this option takes no value"},
      {"put a --force=", "--force: error: the value is missing"},
      {"put a --force=shh", "--force: error: 'shh' is not one of its values"},
  };
  for (const auto& row : rows) {
    CAPTURE(row.first);
    CHECK(SampleTool().parse(row.first) == row.second);
  }
}

TEST_CASE("the declarations feed the help and the manual") {
  const SampleTool tool;
  CHECK(help_text(tool.root).ends_with("Examples:\n  # Store b\n  tool put a b\n"));
  CHECK(usage_line(*tool.root.find_subcommand("put")) == "tool put [OPTIONS] KEY [VALUE]");
  CHECK(with_generated_sections(tool.root, "a\n; generated: options\nstale\n; end generated\n") ==
        "a\n; generated: options\n*--db DIR*\n\tStore.\n; end generated\n");
}

TEST_CASE("the manual describes a shared option once") {
  Command root("tool", "A sample");
  bool unused = false;
  std::vector<std::string> many;
  for (const char* name : {"put", "del"}) {
    Command& command = root.subcommand(name, "");
    command.flag("--a", unused, "First");
    command.flag("--b", unused, "Second");
    command.option("--c", "N", many, "Third");
    command.flag("--d", unused, name);
  }
  const std::string page = with_generated_sections(
      root,
      "; generated: options put\n; end generated\n; generated: options del\n; end generated\n");
  CHECK(page.find("*--c N*\n\tThird; may be repeated.\n") != std::string::npos);
  CHECK(
      page.ends_with("del\n*--d*\n\tdel.\n\n*--a*, *--b*, *--c*\n\tAs above.\n; end generated\n"));
}
