#include "common/report/chart.h"
#include "common/report/finding_formats.h"
#include "common/report/prometheus.h"
#include "common/report/table.h"
#include "tests/support/testing/testing.h"

using namespace edgeutils;

TEST_CASE("a table aligns by characters and shows users' text as text") {
  Table table({{"KEY"}, {"N", Align::right}, {"NOTE"}});
  table.add_row({"\u00e9\n", "100"});
  table.add_row({"b", "7", "x"});
  CHECK(table.render() == "KEY    N  NOTE\n\u00e9\\n  100\nb      7  x\n");
}

TEST_CASE("charts leave only a zero blank") {
  CHECK(sparkline({0, 1, 50, 100}) == " ▁▄█");
  CHECK(bar(0.375, 4) == "█▌");
  CHECK(bar(1e-9, 4) == "▏");
}

TEST_CASE("a finding cannot break out of its format") {
  const Finding finding{.id = "empty", .where = {"./a,b.json", 2, 3}, .message = "1%\n::error::"};
  CHECK(finding_as_github(finding) ==
        "::error file=a%2Cb.json,line=2,col=3,title=empty::1%25\\n::error::");
  CHECK(finding_as_github({.id = "a", .where = "\x1b[1m"}) == "::error file=\\x1b[1m,title=a::");
  CHECK(finding_as_json(finding) == R"({"id":"empty","severity":"error","file":"./a,b.json",)"
                                    R"("line":2,"column":3,"message":"1%\n::error::"})");
  CHECK(metric_sample("m", {{"rule", "a\"b"}}, 3) == "m{rule=\"a\\\"b\"} 3\n");
}
