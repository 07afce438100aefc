#include <fmt/core.h>

#include <random>

#include "common/expr/evaluate.h"
#include "common/expr/parse.h"
#include "common/http/log_reader.h"
#include "common/rules/request_subject.h"
#include "tests/support/testing/testing.h"
#include "tools/fpscan/requests/watcher.h"

namespace edgeutils::fpscan::requests {

TEST_CASE("a request condition means what its expression means") {
  std::mt19937_64 random(1);
  const auto text = [&](std::string_view alphabet, std::size_t longest) {
    std::string made(1 + random() % longest, ' ');
    for (char& c : made) c = alphabet[random() % alphabet.size()];
    return made;
  };
  std::vector<std::string> queries(200);
  for (std::string& query : queries) query = "a.(b=" + text("az09-]^", 4);
  const std::vector<std::string_view> views(queries.begin(), queries.end());
  const std::string long_agent(kMaxValueBytes, 'x');
  const std::vector<Condition> conditions = {
      {.facet = Facet::query, .form = Form::fit(views, "=&")},
      {.facet = Facet::query, .values = {"", "a.(b=a"}, .negated = true},
      {.facet = Facet::directory, .values = {"/a/"}},
      {.facet = Facet::subdirectory, .values = {"/a/a/"}},
      {.facet = Facet::user_agent, .values = {long_agent}},
      {.facet = Facet::user_agent, .values = {"\"", "$\n"}},
      {.facet = Facet::version, .values = {"HTTP/2"}},
      {.facet = Facet::network, .values = {"192.0.1.0/24"}},
  };
  http::LineParser parser;
  rules::RequestSubject subject;
  for (const Condition& condition : conditions) {
    CAPTURE(condition.expression());
    const expr::Node tree = expr::parse(condition.expression(), rules::scheme());
    int matches = 0;
    for (int round = 0; round < 400; ++round) {
      const std::array<std::string, 4> agents = {long_agent + "y", "x", "\\x22", "$\\x0A"};
      const std::string line = fmt::format(
          R"(192.0.{}.9 - - [17/May/2015:10:05:03 +0000] "GET /{}?{} HTTP/{}" 200 1 "-" "{}")",
          round % 3, text("a/", 6), round % 5 == 0 ? "" : "a.(b=" + text("az09-]^&Q", 5),
          round % 2 == 0 ? "2.0" : "1.1", agents[random() % agents.size()]);
      REQUIRE(parser.parse(line) == http::LineKind::request);
      subject.reset(parser.request());
      const bool holds = expr::holds(tree, subject);
      REQUIRE(condition.matches(Sample::of(parser.request())) == holds);
      matches += holds ? 1 : 0;
    }
    CHECK((matches > 0 && matches < 400));
  }
}

TEST_CASE("a request watcher survives mutated lines and their dates, and still finds the flood") {
  std::string rules;
  RequestWatcher watcher({.min_rate = 30, .hold = std::chrono::seconds(60)},
                         [&](const std::vector<Finding>& findings, Duration, bool) {
                           for (const Finding& finding : findings) rules += finding.expression;
                         });
  http::LineParser parser;
  for (std::uint64_t i = 0; i < 2000; ++i) {
    const bool flood = i >= 1000 && i % 10 != 0;
    std::string line = fmt::format(
        R"(10.{}.{}.1 - - [17/May/2015:10:05:{:02} +0000] "GET /{} HTTP/1.1" 200 1 "-" "B/{}")",
        i % 199, i % 7, i < 1000 ? i / 25 : 40 + (i - 1000) / 250,
        flood ? fmt::format("search?q={}", 100'000 + i) : std::to_string(i % 50), i % 20);
    if (i % 10 == 0) line = testing::mutated(line, i);
    if (parser.parse(line) != http::LineKind::request) continue;
    watcher.add(parser.request(), parser.request().time.value_or(Timestamp()).time_since_epoch());
  }
  watcher.finish();
  CAPTURE(rules);
  CHECK(rules.find(R"(http.request.uri.path == "/search")") != std::string::npos);
}

TEST_CASE("a sample of requests keeps the total, and favours quiet times") {
  RequestSampler sampler(1000);
  http::Request request;
  request.set(http::Field::path, "/");
  for (int i = 0; i < 500; ++i) sampler.add(request, std::chrono::seconds(1000 + 10 * i));
  for (int i = 0; i < 49'500; ++i) sampler.add(request, {});
  double total = 0;
  int quiet = 0;
  for (const Sample& sample : sampler.take()) {
    total += sample.weight;
    quiet += sample.time.count() > 0 ? 1 : 0;
  }
  CHECK(total == doctest::Approx(50'000).epsilon(0.15));
  CHECK(quiet > 200);  // An even sample would hold 10.
}

TEST_CASE("a sample of very long requests holds fewer, and still keeps the total") {
  RequestSampler sampler(4000);
  http::Request request;
  const std::string value(kMaxValueBytes, 'x');
  for (const http::Field field :
       {http::Field::path, http::Field::query, http::Field::user_agent, http::Field::referrer}) {
    request.set(field, value);
  }
  for (int i = 0; i < 10'000; ++i) sampler.add(request, {});
  double total = 0;
  std::size_t bytes = 0;
  for (const Sample& sample : sampler.take()) {
    total += sample.weight;
    bytes += sample.text.size();
  }
  CHECK(total == doctest::Approx(10'000).epsilon(0.1));
  CHECK(bytes <= 4000 * 400);
}

}  // namespace edgeutils::fpscan::requests
