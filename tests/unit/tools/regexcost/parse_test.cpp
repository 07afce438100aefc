#include "tools/regexcost/syntax/parse.h"

#include <random>

#include "common/base/text.h"
#include "common/document/syntax.h"
#include "tests/support/testing/testing.h"
#include "tools/regexcost/search/analysis.h"

namespace edgeutils::regexcost {
namespace {

constexpr std::string_view kPieces =
    R"~(( ) ( ) ) ) | [ ] [^ - ^ $ . * + ? {2} {2,} {1,3} {3,1} {,3} {70000} { } \ \Q \E \d \b \K \R \X \C
    \N \N{2} \N{U+41} \x{100} \x4 \o{7} \c \cA \p{L} \pL \p{Nope} \i \u \0 \1 \2 \8 \12 \81 \400 \g1 \g{-1} \g{+1}
    \g<1> \g<0> \g'n' \g{n} \k<n> \k{m} \k \A \z \G (?: (?> (?| (?= (?! (?<= (?<! (?* (?<* (?<n> (?'m' (?P<n>
    (?P=n) (?P>n) (?&m) (?R) (?1) (?-1) (?+1) (?0) (?i) (?x) (?xx) (?-x) (?^) (?J) (?n) (?i: (?i-s: (? (?#
    # (?(1) (?(n) (?(<n>) (?(R) (?(R1) (?(R&n) (?(DEFINE) (?(?= (?(?<! (?(VERSION>=10.4) (?( (?C1) (?C"a")
    (?C256) (*F) (*ACCEPT) (*:m) (*MARK) (*SKIP:m) (*COMMIT) (*NOPE) (*pla: (*plb: (*atomic: (*sr: (*UTF)
    (*UCP) (*CRLF) [:alpha:] [[:digit:]] [[:nope:]] [[:<:]] [z-a] [\d-x] [[.a.]] a b 1 : é)~";

bool parser_accepts(const Pattern& pattern) { return std::holds_alternative<Tree>(parse(pattern)); }

// Counts the valid ones, so that a test can show that it met both kinds.
void compare_with_pcre2(const Pattern& pattern, int& valid) {
  const std::optional<Rejection> rejection = Pcre(pattern).rejection();
  const bool accepted = parser_accepts(pattern);
  valid += accepted ? 1 : 0;
  if (accepted == !rejection || (rejection && rejection->reason.ends_with("is too large"))) return;
  FAIL_CHECK(printable(pattern.text), "   PCRE2: ", rejection.value_or(Rejection{"valid"}).reason);
}

std::string with_edits(std::string text, std::mt19937_64& random) {
  static const std::vector<std::string_view> pieces = split_words(kPieces);
  for (std::uint64_t edits = 1 + random() % 2; edits > 0; --edits) {
    const std::size_t at = random() % (text.size() + 1);
    const std::size_t cut = random() % 3;
    text.replace(at, cut, cut == 2 ? "" : pieces[random() % pieces.size()]);
  }
  return text;
}

std::string random_syntax(std::mt19937_64& random) {
  static const std::vector<std::string_view> pieces = split_words(kPieces);
  std::string text = random() % 2 == 0 ? "" : "(?<n>a)";
  for (std::uint64_t count = 1 + random() % 6; count > 0; --count) {
    text += random() % 20 == 0 ? " " : pieces[random() % pieces.size()];
  }
  const auto open =
      std::count(text.begin(), text.end(), '(') - std::count(text.begin(), text.end(), ')');
  return text.append(static_cast<std::size_t>(std::max<std::ptrdiff_t>(open, 0)), ')');
}

TEST_CASE("whatever syntax is valid can be analysed, and has a witness if it is superlinear") {
  std::mt19937_64 random(4);
  int superlinear = 0;
  for (int round = 0; round < 600; ++round) {
    const Pattern pattern{"(?:" + random_syntax(random) + ")+[%&]", {.utf = round % 50 == 0}};
    CAPTURE(pattern.text);
    const Analysis analysis = analyse(pattern, {.chart = true, .enough = 2});
    if (analysis.degree == kLinear || analysis.degree == kUnknown) continue;
    CHECK(analysis.witness);
    ++superlinear;
  }
  CHECK(superlinear > 10);
}

TEST_CASE("the parser and PCRE2 agree on random strings of syntax") {
  const char* const more = std::getenv("EDGEUTILS_FUZZ_ROUNDS");
  const int rounds = more == nullptr ? 20'000 : std::stoi(more);
  std::mt19937_64 random(1);
  int valid = 0;
  for (int round = 0; round < rounds; ++round) {
    compare_with_pcre2({random_syntax(random), {.extended = round % 8 == 1, .utf = round % 8 == 0}},
                       valid);
  }
  CHECK(valid > rounds / 10);
  CHECK(valid < rounds * 9 / 10);
}

TEST_CASE("the parser and PCRE2 agree on the corpora and on mutations of them") {
  std::mt19937_64 random(2);
  int valid = 0;
  int total = 0;
  for (const std::string name : {"crs-3.3", "uap-core-2018", "grok"}) {
    const std::optional<std::string> path = testing::corpus_path("regex/" + name + ".jsonl");
    if (!path) return;
    for (const document::Value& line : document::parse_file(*path)) {
      const std::string text(line.find("pattern")->text());
      const Flags flags = parse_flags(line.find("flags")->text()).value_or(Flags{});
      compare_with_pcre2({text, flags}, valid);
      compare_with_pcre2({testing::mutated(text, random()), flags}, valid);
      total += 2;
      for (int i = text.size() < 300 ? 6 : 1; i > 0; --i, ++total) {
        compare_with_pcre2({with_edits(text, random), flags}, valid);
      }
    }
  }
  CHECK(valid > total / 4);
  CHECK(valid < total * 3 / 4);
}

TEST_CASE("a repeat knows its place, counts and greed") {
  const Tree tree = std::get<Tree>(parse({"x(?:ab){2,5}+y", {}}));
  const Node& repeat = tree[tree[tree[tree.root()].children[0]].children[1]];
  CHECK(repeat.kind == Kind::repeat);
  CHECK(repeat.span == Span{1, 13});
  CHECK(repeat.quantifier == 7);
  CHECK(repeat.min == 2);
  CHECK(repeat.max == 5);
  CHECK(repeat.greed == Greed::possessive);
}

TEST_CASE("nesting is limited as in PCRE2") {
  int valid = 0;
  for (const std::size_t depth : {250U, 251U, 100'000U}) {
    compare_with_pcre2({std::string(depth, '(') + std::string(depth, ')'), {}}, valid);
  }
  CHECK(valid == 1);
}

}  // namespace
}  // namespace edgeutils::regexcost
