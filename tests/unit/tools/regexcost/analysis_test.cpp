#include "tools/regexcost/search/analysis.h"

#include <random>

#include "tests/support/testing/testing.h"
#include "tools/regexcost/measure/pattern_runner.h"
#include "tools/regexcost/search/fix.h"

namespace edgeutils::regexcost {
namespace {

TEST_CASE("each kind of pattern gets its growth") {
  struct Row {
    std::string why, pattern, growth;
  };
  const Row rows[] = {
      {"one loop, anchored", R"(^[a-z]+$)", "linear"},
      {"no repeat", R"(abc)", "linear"},
      {"atomic group", R"(^(?>a+)+$)", "linear"},
      {"possessive", R"(^(?:a++)+$)", "linear"},
      {"nothing after the loop can fail", R"((?s)(a+)+.*)", "linear"},
      {"no anchor after the loop", R"(^(a+)+)", "linear"},
      {"a jump is not a scan", R"((?s)a.*+b)", "linear"},
      {"PCRE2 starts a leading .* only after a newline", R"(.*x)", "linear"},
      {"a separator keeps rounds apart", R"(^(?:\d+\.)*\d+$)", "linear"},
      {"lookahead", R"(^(?!foo)\w+)", "linear"},
      {"\\b stops the restarts", R"(\b\w+@)", "linear"},
      {"a lookbehind stops the restarts", R"((?<!\s)\s+$)", "linear"},
      {"small bounds", R"(^\d{5}(-\d{4})?$)", "linear"},
      {"large bound", R"(\w{1,1000}[@#])", "linear"},
      {"a bound too large to run to", R"(\w{1,60000}[@#])", "linear"},
      {"large count", R"(a{1000}[bc])", "linear"},
      {"two large bounds", R"(a.{0,100}b.{0,100}[cd])", "linear"},
      {"small ambiguous count", R"(^(a|a){8}$)", "linear"},
      {"backreference to one character", R"(^(\w)\1*$)", "linear"},
      {"calls without recursion", R"((?(DEFINE)(?<n>\d{1,3}))^(?&n)(?:\.(?&n)){3}$)", "linear"},
      {"a verb stops the restarts", R"(a+(*SKIP)[bc])", "linear"},
      {"lookaheads side by side", R"(^(?=.*\d)(?=.*[a-z]).{8,}$)", "linear"},
      {"restarting", R"(\s+$)", "n^2"},
      {"another alternative matches at the start", R"(^\s+|\s+$)", "n^2"},
      {"two loops share the text", R"(^\d*\d*$)", "n^2"},
      {"scanning inside a possessive repeat", R"(a++[bc])", "n^2"},
      {"POSIX classes", R"([[:alpha:]]+[[:digit:]])", "n^2"},
      {"inline flag", R"((?i)<link.*?href)", "n^2"},
      {"the pump needs a word boundary", R"(\bif\b.*then)", "n^2"},
      {"the required character comes first", R"((?s)^.*.*b)", "n^2"},
      {"a scanning lookahead in a loop", R"(^(?:(?=.*x).)*$)", "n^2"},
      {"backreference", R"(^(a*)\1$)", "n^2"},
      {"the pump must satisfy a lookbehind", R"((?<=foo)\w+[@#])", "n^2"},
      {"the pump must avoid a lookbehind", R"((?<![0-9])[0-9]+ .*[xy])", "n^2"},
      {"the shortest pump matches", R"((?:ab|c)d.*(?:cd|x))", "n^2"},
      {"scanning inside a loop that cannot backtrack", R"(^(?:a.*+b|a)*$)", "n^2"},
      {"multiline", R"((?m)^\s*x)", "n^2"},
      {"Unicode properties", R"((*UTF)\p{Han}+\p{Greek})", "n^2"},
      {"extended mode", R"((?x) \d+ \s* [%$]  # an amount)", "n^2"},
      {"long prefix", R"(^a{30}b\s*\s*$)", "n^2"},
      {"long pump", R"((?:aaaaaaa)+[bc])", "n^2"},
      {"recursion with a witness", R"(\((?:[^()]++|(?R))*\))", "n^2"},
      {"only a guess gets past the lookahead", R"(1\d(?=.*1)[^-]++)", "n^2"},
      {"only a guess avoids the other alternatives",
       R"((?:asus.*?ASUS|Asus|ASUS|asus)[\- ;]*((?:Transformer |Nexus[ _])?[A-Za-z0-9]+))", "n^2"},
      {"only a blind guess alternates", R"((?:b*b+[^a]?|[^a].+(?<!a)[^a]++)++[^a]*?-*?)", "n^2"},
      {"pumps must be joined", R"(union.*select.*from)", "n^3"},
      {"needs two pumps", R"(^\s*\s*x\d*\d*$)", "n^3"},
      {"three loops and a required character", R"(^(.*),(.*),(.*)x$)", "n^3"},
      {"counted copies", R"(^(?:a+){5}$)", "n^5"},
      {"a bounded loop of loops", R"(^(?:a+){1,5}$)", "n^5"},
      {"PCRE2's own anchor", R"(^(a+)+\z)", "exp"},
      {"equal alternatives", R"((a|a)*$x)", "exp"},
      {"Fibonacci", R"(^(a|aa)+$)", "exp"},
      {"nested loops", R"(^(\w+\s?)+$)", "exp"},
      {"lazy loops", R"(^(a+?)+?$)", "exp"},
      {"bounded inner loop", R"(^(?:a{1,3})+$)", "exp"},
      {"two ways to match nothing", R"(^(?:(?:b?|c?)a)*$)", "exp"},
      {"case folding makes the overlap", R"((?i)^(?:a|A)+$)", "exp"},
      {"minimum length", R"(^(a+)+b{500}$)", "exp"},
      {"lookaheads guard the loop", R"(^(?=.*\d)(?=.*Z)([a-z]+)+$)", "exp"},
      {"inside a lookahead", R"(^(?=(a+)+b))", "exp"},
      {"bounds too large to help", R"(^(?:\w{1,30}\s?){1,30}$)", "exp"},
      {"ambiguity without a loop", R"(^x(a|a){40}$)", "exp"},
      {"optional atoms", R"(^(?:a?){30}a{30}$)", "exp"},
      {"ranges that overlap outside ASCII", R"((*UTF)^(?:[а-я]|[п-ё])+$)", "exp"},
      {"condition", R"(^(x)?(?(1)(a+)+|b)$)", "exp"},
      {"optional tail", R"(^(?:(ab|a)(?:b?))+$)", "exp"},
      {"recursion", R"(^(a(?1)?(?1)?)$)", "exp"},
      {"overlapping classes", R"(^(([a-z])+.)+[A-Z]([a-z])+$)", "exp"},
      {"bytes that are not text", R"(^(?:\xff+)+$)", "exp"},
      {"recursion without a witness", R"(^(\((?1)*\))$)", "unknown"},
  };
  for (const Row& row : rows) {
    CAPTURE(row.why);
    const Analysis analysis = analyse({row.pattern, {}}, {});
    CHECK_FALSE(analysis.invalid);
    CHECK(growth_name(analysis.degree) == row.growth);
  }
}

TEST_CASE("a pattern is not linear just because the budget ran out") {
  const Analysis analysis = analyse({"^(?>a+)+$", {}}, {.step_budget = 100});
  CHECK(analysis.degree == kUnknown);
  CHECK(analysis.gave_up == "the budget of PCRE2 steps ran out");
}

TEST_CASE("an input too long for PCRE2's check for the required character is found") {
  const Pattern pattern{"(?s)^.*?.*?b", {}};
  const Analysis analysis = analyse(pattern, {});
  CHECK(analysis.degree == 2);
  CHECK(analysis.shortest == 5000);
  const Input input = analysis.witness.value_or(Witness{}).input;
  const auto runner = PatternRunner::make(pattern, true);
  CHECK(runner->counter().run(input.text(input.pumps_within(4000)), 1'000'000).steps == 0);
  CHECK(runner->counter().run(input.text(input.pumps_within(6000)), 1'000'000).stopped);
}

TEST_CASE("of several squares, the costliest is the witness") {
  const Analysis analysis = analyse({"a very long literal.*[xy]|q.*[xy]", {}}, {});
  CHECK(analysis.witness.value_or(Witness{}).input.length(100) < 300);
  CHECK(analysis.restarts);
}

TEST_CASE("a projected cost is what a run takes") {
  const Pattern pattern{"union.*select.*from", {}};
  const Analysis analysis = analyse(pattern, {.length = 1500});
  const Input input = analysis.witness.value_or(Witness{}).input;
  CHECK_FALSE(analysis.cost.measured);
  const Run run = PatternRunner::make(pattern, true)
                      ->counter()
                      .run(input.text(input.pumps_within(1500)), 1U << 30U);
  CHECK(static_cast<double>(run.steps) == analysis.cost.steps);
}

TEST_CASE("a fix is offered only if it measures better") {
  struct Row {
    std::string why, pattern, fixed;
  };
  const Row rows[] = {
      {"possessive", "^(a+)+$", "^(a+)++$"},
      {"lookbehind", R"(\s+$)", R"((?<!\s)\s+$)"},
      {"anchor, where possessive would never match", "<a.*>x", "^<a.*>x"},
      {"no lookbehind after the start", "ab.*?CD|ef", "^(?:ab.*?CD|ef)"},
      {"bound, where it is anchored already", "^.*,.*x$", "^.{0,64},.{0,64}x$"},
      {"nothing plain helps", R"(^(\w+\s?)+\w$)", ""},
  };
  for (const Row& row : rows) {
    CAPTURE(row.why);
    const Pattern pattern{row.pattern, {}};
    CHECK(find_fix(pattern, analyse(pattern, {}), {}).value_or(Fix{}).pattern == row.fixed);
  }
}

std::string random_pattern(std::mt19937_64& random, int depth) {
  const auto one_of = [&](std::initializer_list<const char*> texts) {
    return texts.begin()[random() % texts.size()];
  };
  std::string text;
  for (std::uint64_t items = 1 + random() % 3; items > 0; --items) {
    if (random() % 8 == 0) text += one_of({"^", "$", "\\b", "(?!b)", "(?=a)", "(?<!a)"});
    if (depth > 0 && random() % 3 == 0) {
      text += one_of({"(?:", "(?:", "(", "(?>"});
      text += random_pattern(random, depth - 1);
      if (random() % 2 == 0) text += "|" + random_pattern(random, depth - 1);
      text += ')';
    } else {
      text += one_of({"a", "a", "b", "-", "[ab]", "[^a]", "."});
    }
    text += one_of({"", "", "", "*", "+", "?", "*?", "++", "{2}"});
  }
  return text;
}

// An input of short words on which the steps more than triple, twice, as the length doubles.
std::string slow_input_by_brute_force(StepCounter& counter) {
  const std::vector<std::string> ends = {"", "a", "b", "-", "\n", "\na", "\nb", "\n-"};
  for (const char* pump : {"a", "b", "-", "ab", "a-", "b-", "aab", "ab-", "ba-"}) {
    for (const std::string& prefix : {ends[0], ends[1], ends[2], ends[3]}) {
      for (const std::string& suffix : ends) {
        const Input input{{{prefix, pump}}, suffix};
        const auto steps = [&](std::size_t pumps) {
          return counter.run(input.text(pumps), 1'000'000).steps;
        };
        const std::uint64_t middle = steps(48);
        if (middle > 1000 && middle > 3 * steps(24) && steps(96) > 3 * middle) return input.text(3);
      }
    }
  }
  return "";
}

TEST_CASE("brute force finds no slow input for a random pattern that is called linear") {
  const char* const more = std::getenv("EDGEUTILS_FUZZ_ROUNDS");
  const int rounds = (more == nullptr ? 20'000 : std::stoi(more)) / 200;
  std::mt19937_64 random(3);
  int linear = 0;
  for (int round = 0; round < rounds; ++round) {
    const Pattern pattern{random_pattern(random, 1 + round % 2), {}};
    if (analyse(pattern, {.enough = 2}).degree != kLinear) continue;
    ++linear;
    CAPTURE(pattern.text);
    CHECK(slow_input_by_brute_force(PatternRunner::make(pattern, true)->counter()) == "");
  }
  CHECK(linear > rounds / 5);
}

}  // namespace
}  // namespace edgeutils::regexcost
