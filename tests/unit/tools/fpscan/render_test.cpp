#include "tools/fpscan/report/render.h"

#include "common/rules/read.h"
#include "tests/support/rulegen/from_json.h"
#include "tests/support/testing/testing.h"

namespace edgeutils::fpscan {
namespace {

Report report_naming(const std::string& text) {
  return {.input = text,
          .seconds = 2,
          .findings = {{.id = "one",
                        .name = text,
                        .victim = text,
                        .expression = "ip.len == 40",
                        .limit = RateLimit{"ip.src", 50},
                        .reason = text,
                        .evidence = {.count = 10, .bytes = 400, .seconds = 2, .share = 0.5},
                        .timeline = std::vector<double>(kTimelineSteps, 1),
                        .top_sources = {{text, 3}}}},
          .summary = text,
          .allow_filters = {"port 22"}};
}

TEST_CASE("an enforcer reads the printed ruleset") {
  const rules::Ruleset ruleset =
      testing::ruleset_from_json(render_ruleset(report_naming("\"\n"), "a\"b"), "output");
  CHECK(ruleset.name == "a\"b");
  REQUIRE(ruleset.rules.size() == 2);
  CHECK(ruleset.rules[0].action == rules::Action::skip);
  CHECK(ruleset.rules[1].ratelimit.value_or(rules::RateLimit{}).requests_per_period == 50);
}

TEST_CASE("text from the input stays text on a page and on a terminal") {
  const Report report = report_naming("<script>\"\x1b[2J");
  const std::string html = render_html(report, "</pre><script>");
  CHECK(html.find("<script") == std::string::npos);
  CHECK(html.find("&lt;script&gt;&quot;") != std::string::npos);
  CHECK(render_table(report).find("\x1b[2J") == std::string::npos);
}

}  // namespace
}  // namespace edgeutils::fpscan
