#include "common/document/delimited.h"

#include "common/base/text.h"
#include "tests/support/testing/testing.h"

namespace edgeutils::document {
namespace {

// Each row as <cell><cell>, and then the first fault.
std::string rows_of(std::string_view text, const RowSyntax& syntax) {
  RowReader reader("f", syntax);
  std::string rows;
  try {
    for (const std::string_view line : split_lines(text)) {
      const RowReader::Result result = reader.read(line);
      if (result == RowReader::Result::malformed) throw reader.fault();
      if (result == RowReader::Result::nothing) continue;
      if (reader.cells().size() > 1) reader.keep_separator();
      for (const Cell& cell : reader.cells()) rows += "<" + std::string(cell.text) + ">";
      rows += ' ';
    }
    reader.finish();
  } catch (const ParseError& error) {
    rows += error.what();
  }
  return std::string(trim(rows));
}

TEST_CASE("rows are split as they were saved") {
  const RowSyntax typed{.or_blanks = true, .comments = true};
  const struct {
    std::string why;
    RowSyntax syntax;
    std::string text, rows;
  } cases[] = {
      {"the separator stays", {}, "Title\na;b\n1,5,6;\n;\n", "<Title> <a><b> <1,5,6><>"},
      {"quotes", {}, "\"a,\"\"b\" , \"\"\"\"\n\"x\n\ny\",19\"", "<a,\"b><\"> <x\n\ny><19\">"},
      {"TSV needs no quoting", {}, "\"a\": b\t\"c\"", "<\"a\": b><c>"},
      {"Excel names it", {}, "sep=|\na,b|c", "<a,b><c>"},
      {"empty cells between tabs", {}, "a\t\t\"b\"\t", "<a><><b><>"},
      {"a long one, untrimmed", {.separator = "::", .trim = false}, "a :: b:c", "<a >< b:c>"},
      {"blanks", typed, "# x,y\n a  \"b c\" # d,e\nf\tg", "<a><b c> <f><g>"},
      {"comments", typed, "a,b#c # d,e\n\"f\" # g", "<a><b#c> <f>"},
      {"text after a quote",
       {},
       "a,\"b\n\"c",
       "f:2:2: error: expected a separator after the closing quote, found 'c'"},
      {"cut", {}, "a\nb,\"c\nd", "<a> f:2:3: error: cut short: this quote is never closed"},
      {"an open quote is bounded",
       {.max_open_bytes = 4},
       "\"a\nb\nc\nd\"",
       "f:1:1: error: cut short: this quote is never closed"},
  };
  for (const auto& row : cases) {
    CAPTURE(row.why);
    CHECK(rows_of(row.text, row.syntax) == row.rows);
  }
}

TEST_CASE("a header finds columns by name, and rows that do not fit") {
  RowReader reader("f");
  reader.read("Host,IP_Address,Weight (%),port,Port,,");
  CHECK(Header::could_be(reader));
  const Header header(reader);
  CHECK(header.find({"name", "host"}) == 0);
  CHECK(header.find({"ip address"}) == 1);
  CHECK(header.find({"weight"}) == 2);
  CHECK(header.find({"Port"}) == 4);
  CHECK_FALSE(header.find({"ip"}));
  CHECK_THROWS_WITH((void)header.find({"PORT"}),
                    "f:1: error: the header has two columns named 'PORT'");
  reader.read("a,fd00::1");
  CHECK_FALSE(Header::could_be(reader));
  CHECK_FALSE(header.misfit(reader, 2));
  CHECK(header.misfit(reader, 3).value().cause() == "this row has 2 cells, and the header has 5");
}

}  // namespace
}  // namespace edgeutils::document
