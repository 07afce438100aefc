#include <fmt/core.h>

#include <random>

#include "common/expr/evaluate.h"
#include "common/expr/parse.h"
#include "common/http/log_reader.h"
#include "common/rules/request_subject.h"
#include "tests/support/testing/testing.h"
#include "tools/fpscan/requests/front_end.h"
#include "tools/fpscan/requests/watcher.h"

namespace edgeutils::fpscan::requests {

TEST_CASE("a request condition means what its expression means") {
  std::mt19937_64 random(1);
  const auto text = [&](std::string_view alphabet, std::size_t longest) {
    std::string made(1 + random() % longest, ' ');
    for (char& c : made) c = alphabet[random() % alphabet.size()];
    return made;
  };
  const std::string long_agent(kMaxValueBytes, 'x');
  const std::array<std::string, 4> agents = {long_agent + "y", "x", "\\x22", "$\\x0A"};
  http::LineParser parser;
  std::vector<std::string> lines;
  std::vector<Sample> samples;
  for (int round = 0; round < 400; ++round) {
    lines.push_back(fmt::format(
        R"(192.0.{}.9 - - [17/May/2015:10:05:03 +0000] "GET /{}?{} HTTP/{}" 200 1 "-" "{}")",
        round % 3, text("a/", 6), round % 5 == 0 ? "" : "a.(b=" + text("az09-]^", 4),
        round % 2 == 0 ? "2.0" : "1.1", agents[random() % agents.size()]));
    REQUIRE(parser.parse(lines.back()) == http::LineKind::request);
    samples.push_back(Sample::of(parser.request()));
  }
  const Rows rows = rows_of(samples);
  const RequestFrontEnd front_end({}, rows, {});
  const auto one_of = [](Facet facet, const std::vector<std::string>& texts) {
    Condition condition{Sample::index(facet), {}};
    for (const std::string& each : texts) condition.values.push_back(hash_value(each));
    return condition;
  };
  const Condition generated_query{kFacetCount, {1}};
  rules::RequestSubject subject;
  for (const Condition& condition :
       {generated_query, one_of(Facet::path, {"/a/a"}), one_of(Facet::directory, {"/a/"}),
        one_of(Facet::subdirectory, {"/a/a/"}), one_of(Facet::user_agent, {long_agent}),
        one_of(Facet::user_agent, {"\"", "$\n"}), one_of(Facet::version, {"HTTP/2"}),
        one_of(Facet::network, {"192.0.1.0/24"})}) {
    const std::string expression = front_end.expression_of({condition}, rows);
    CAPTURE(expression);
    const expr::Node tree = expr::parse(expression, rules::scheme());
    int matches = 0;
    for (std::size_t i = 0; i < lines.size(); ++i) {
      parser.parse(lines[i]);
      subject.reset(parser.request());
      const bool holds = expr::holds(tree, subject);
      REQUIRE(front_end.matches({condition}, samples[i]) == holds);
      matches += holds ? 1 : 0;
    }
    CHECK((matches > 0 && matches < 400));
  }
}

TEST_CASE("a request watcher survives mutated lines and their dates, and still finds the flood") {
  std::string rules;
  RequestWatcher watcher({.thresholds = {.pps = 30}}, {}, [&](const Announcement& announcement) {
    for (const Finding& finding : announcement.findings) rules += finding.expression;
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
    quiet += sample.time_ns > 0 ? 1 : 0;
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
