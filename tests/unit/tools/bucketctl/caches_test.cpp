#include <cmath>
#include <random>

#include "common/http/log_reader.h"
#include "tests/unit/tools/bucketctl/fleets.h"
#include "tools/bucketctl/caches/key_template.h"
#include "tools/bucketctl/caches/latency.h"
#include "tools/bucketctl/caches/upstream.h"

namespace edgeutils::bucketctl {
namespace {

std::string ring_servers_of(const std::string& text, const std::string& wanted = "") {
  std::string result;
  const std::string error = testing::error_from([&] {
    for (const RingServer& server : read_upstream(text, "u", wanted).servers) {
      result += fmt::format("{}*{}{};", server.address, server.weight, server.down ? "-" : "");
    }
  });
  return result.empty() ? error : result;
}

void add_probes(SiteProbes& sites, const char* site, int from_hour, int to_hour, double latency) {
  for (int hour = from_hour; hour < to_hour; ++hour) {
    sites[site].push_back({clock_at(hour * 3600).now, latency});
  }
}

std::string places_of(const Tiers& tiers) {
  return (tiers.primary ? tiers.primary->site : "-") +
         (tiers.secondary ? tiers.secondary->site : "-");
}

}  // namespace

TEST_CASE("a ring's servers come from an upstream block or a list") {
  const std::string two =
      "http { # upstream x {\n log_format m '{'; upstream a { server \"a:80\" weight=2 "
      "max_fails=0;\n"
      "server b backup; server c down; keepalive 8; } upstream b { server d; } server { listen 80; "
      "} }";
  CHECK(ring_servers_of(two, "a") == "a:80*2;c*1-;");
  CHECK(ring_servers_of(two) == "u: error: there are 2 upstream blocks");
  CHECK(ring_servers_of(two, "c") == "u: error: there is no upstream 'c'");
  CHECK(ring_servers_of("a:80 3\r\n\n# b\nserver [::1]:80 weight=2 down;\n") ==
        "a:80*3;[::1]:80*2-;");
  CHECK(ring_servers_of("upstream a {\n server a;\n server b") ==
        "u:3:2: error: this directive never ends");
  CHECK(ring_servers_of("a_lua_block { -- a 'quote\n }\nupstream a { server b; }") == "b*1;");
  CHECK(ring_servers_of("upstream a {\n\n server b fast; }") ==
        "u:3: error: 'fast' is not a server's parameter");
  CHECK(ring_servers_of("http { }") == "u: error: there is no upstream block");
  CHECK(ring_servers_of("a wieght=2") == "u:1: error: 'wieght=2' is not a server's parameter");
  CHECK(ring_servers_of("a down") == "u: error: every server is down");
}

TEST_CASE("the share of a ring that moves is that of sampled keys") {
  const std::vector<RingServer> three{{"a:80"}, {"b:80", 2}, {"c:80"}};
  const std::vector<RingServer> changed{{"a:80", 1, true}, {"b:80", 2}, {"c:80"}, {"d:80"}};
  const Ring before(three);
  const Ring after(changed);
  double moved = 0;
  for (int key = 0; key < 20000; ++key) {
    const std::string text = fmt::format("/object/{}", key);
    if (before.server_for(text) != after.server_for(text)) moved += 1.0 / 20000;
  }
  CHECK(std::abs(before.share_moved(after) - moved) < 0.01);
  CHECK(before.share_moved(before) == 0);
  CHECK(std::abs(before.shares()[1].second - 0.5) < 0.05);
}

TEST_CASE("a key is made of a logged request as nginx makes it") {
  http::LineParser parser;
  parser.parse(
      R"(192.0.2.1 - - [01/Jan/2025:00:00:00 +0000] "GET /a//b/../%63/?x=1&Id=7 HTTP/1.1" 200 5 "-" "curl")");
  const auto key = [&](const char* text) {
    return std::string(KeyTemplate(text, {}).key_of(parser.request()));
  };
  CHECK(key("$request_uri") == "/a//b/../%63/?x=1&Id=7");
  CHECK(key("$uri$is_args$args") == "/a/c/?x=1&Id=7");
  CHECK(key("${arg_id}:$remote_addr $http_user_agent") == "7:192.0.2.1 curl");
  CHECK(KeyTemplate("$host$uri", {}).missing_from(parser.coverage()).value_or("") == "$host");
  CHECK(mentions(testing::error_from([&] { key("$cache_key"); }),
                 "'$cache_key' cannot be worked out"));
}

TEST_CASE("a tier is the site with the lowest median of the last 24 hours") {
  SiteProbes sites;
  add_probes(sites, "a", 0, 24, 1);  // Fast only yesterday.
  add_probes(sites, "a", 24, 48, 50);
  add_probes(sites, "b", 0, 43, 10);
  add_probes(sites, "b", 43, 48, 900);  // A spike spoils its mean and not its median.
  add_probes(sites, "c", 0, 48, 20);
  add_probes(sites, "d", 47, 48, 2);  // One lucky probe.
  add_probes(sites, "e", 0, 48, INFINITY);
  const Timestamp now = clock_at(47 * 3600).now;
  CHECK(places_of(choose_tiers(sites, now, {}, {})) == "bc");
  CHECK(places_of(replay_tiers(sites, now, {})) == "bc");
  CHECK(places_of(choose_tiers(sites, now, {}, {.min_samples = 1})) == "db");
}

TEST_CASE("near ties do not flap, and a clear winner takes over") {
  std::mt19937_64 random(3);
  SiteProbes sites;
  std::set<std::string> plain;
  std::set<std::string> steady;
  std::set<std::string> replayed;
  Tiers held;
  for (int hour = 0; hour < 96; ++hour) {
    for (const char* site : {"a", "b", "c"}) {
      add_probes(sites, site, hour, hour + 1, 20 + static_cast<double>(random() % 100) / 100);
    }
    if (hour < 24) continue;
    const Timestamp now = clock_at(hour * 3600).now;
    held = choose_tiers(sites, now, held, {});
    steady.insert(places_of(held));
    plain.insert(places_of(choose_tiers(sites, now, {}, {})));
    if (hour % 8 == 0) replayed.insert(places_of(replay_tiers(sites, now, {})));
  }
  CHECK(plain.size() > 2);
  CHECK(steady.size() == 1);
  CHECK((replayed == steady));
  add_probes(sites, "d", 90, 96, 15);
  CHECK(places_of(choose_tiers(sites, clock_at(95 * 3600).now, held, {})) ==
        "d" + held.primary->site);
}

}  // namespace edgeutils::bucketctl
