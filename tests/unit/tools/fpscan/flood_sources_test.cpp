#include "tools/fpscan/sources/flood_sources.h"

#include "tests/support/testing/testing.h"

namespace edgeutils::fpscan {
namespace {

struct SentRequests {
  int count;
  std::string_view path;
  int status = 200;
  bool proxied = false;
};

void send_requests(FloodSources& sources, const SentRequests& sent, int second) {
  http::Request request{
      .client = to_address("192.0.2.1"), .proxied = sent.proxied, .status = sent.status};
  request.set(http::Field::path, sent.path);
  request.set(http::Field::status, "logged");
  for (int i = 0; i < sent.count; ++i) sources.add(request, false, std::chrono::seconds(second));
}

const Finding kLoginRule{.expression = R"(http.request.uri.path == "/login")"};

TEST_CASE("only an address that sends nothing but a flood is blocked") {
  struct Row {
    std::string why;
    std::vector<SentRequests> sent;
    bool blocked;
  };
  const Row rows[] = {
      {"all that it sends has a rule", {{100, "/login"}}, true},
      {"it cancels all", {{100, "/", 499}}, true},
      {"some were answered before it cancelled", {{5, "/"}, {100, "/", 499}, {5, "/"}}, true},
      {"a browser leaves a page", {{60, "/", 499}}, false},
      {"one user shares the address", {{500, "/login"}, {1, "/news"}}, false},
      {"a proxy", {{500, "/login", 200, true}}, false},
      {"a heavy user", {{500, "/news"}}, false},
  };
  for (const Row& row : rows) {
    CAPTURE(row.why);
    FloodSources sources(std::chrono::minutes(1));
    sources.set_rules({kLoginRule}, {});
    for (const SentRequests& sent : row.sent) send_requests(sources, sent, 1);
    CHECK(sources.findings(std::chrono::seconds(2)).size() == (row.blocked ? 1 : 0));
    CHECK(sources.findings(std::chrono::seconds(62)).empty());
  }
}

TEST_CASE("a new rule clears the last seconds of a source, but not a user's earlier visit") {
  for (const int first_seen : {0, 95}) {
    FloodSources sources(std::chrono::minutes(1));
    send_requests(sources, {1, "/a"}, first_seen);
    send_requests(sources, {1, "/b"}, first_seen);
    sources.set_rules({kLoginRule}, std::chrono::seconds(100));
    send_requests(sources, {100, "/login"}, 100);
    CHECK(sources.findings(std::chrono::seconds(100)).empty() == (first_seen == 0));
  }
}

}  // namespace
}  // namespace edgeutils::fpscan
