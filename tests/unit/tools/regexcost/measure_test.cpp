#include "tests/support/testing/testing.h"
#include "tools/regexcost/measure/growth.h"
#include "tools/regexcost/measure/pattern_runner.h"

namespace edgeutils::regexcost {
namespace {

Run run_once(const std::string& pattern, const std::string& subject, bool optimize = true,
             std::uint64_t cap = 10'000'000) {
  return PatternRunner::make({pattern, {}}, optimize)->counter().run(subject, cap);
}

TEST_CASE("the counter counts PCRE2's automatic callouts") {
  for (const auto& [length, callouts] :
       {std::pair{10U, 363U}, {20, 2'023}, {40, 13'243}, {80, 95'283}}) {
    CHECK(run_once(".*.*=.*", std::string(length, 'x'), false).callouts == callouts);
  }
}

TEST_CASE("the counter counts scanning that no callout shows") {
  struct Row {
    std::string why, pattern, subject;
    std::uint64_t least, most;
  };
  const std::string many(1000, 'a');
  const Row rows[] = {
      {"a possessive repeat reads them all", "^a*+$", many, 1000, 1010},
      {"(?s).* jumps to the end", "(?s)^.*+$", many, 1, 10},
      {"a count that fails late", "^a{1001}", many + "bb", 1000, 1010},
      {"a backreference that fails late", "^(a++b)\\1", many + "b" + many + "cc", 2000, 2020},
  };
  for (const Row& row : rows) {
    CAPTURE(row.why);
    const std::uint64_t steps = run_once(row.pattern, row.subject).steps;
    CHECK(steps >= row.least);
    CHECK(steps <= row.most);
  }
}

TEST_CASE("the cap covers all start positions together") {
  const Run run = run_once("a+[bc]", std::string(100'000, 'a'), true, 500'000);
  CHECK(run.stopped);
  CHECK(run.steps < 700'000);
}

TEST_CASE("a pattern too large for callouts in 8 bits is counted alike in 32") {
  const std::string tail = "(?:Q" + std::string(12'000, 'z') + ")?";
  for (const std::string start : {"", "(*UTF)"}) {
    const Run small = run_once(start + "^a*a*b(?:Qz)?", std::string(50, 'a') + "!b");
    CHECK(small.steps > 1000);
    CHECK(run_once(start + "^a*a*b" + tail, std::string(50, 'a') + "!b").steps == small.steps);
  }
}

TEST_CASE("an exact fit needs one point more than fixes the polynomial") {
  std::vector<Point> points;
  for (const double k : {3, 4, 5, 6}) points.push_back({k, 2 * k * k * k + 900 * k + 7});
  CHECK_FALSE(fit_exactly(points));
  points.push_back({7, 2 * 343 + 6300 + 7});
  const Curve curve = fit_exactly(points).value_or(Curve{});
  CHECK(curve.degree == 3);
  CHECK(curve.steps_at(1000) == 2e9 + 900'007);
}

TEST_CASE("a rough fit ignores a large fixed cost") {
  CHECK(fit_roughly({{10, 1e6 + 100}, {20, 1e6 + 400}, {40, 1e6 + 1600}}).degree == 2);
  CHECK(fit_roughly({{10, 1e6 + 10}, {20, 1e6 + 20}, {40, 1e6 + 40}}).degree == kLinear);
  CHECK(fit_roughly({{16, 65536}, {17, 131072}, {18, 262144}}).degree == kExponential);
}

}  // namespace
}  // namespace edgeutils::regexcost
