#include "common/http/log_reader.h"

#include "common/base/json_writer.h"
#include "common/base/text.h"
#include "common/http/client.h"
#include "tests/support/testing/testing.h"

namespace edgeutils::http {
namespace {

// Every field that the line has, by name; "other" or "malformed" if it is no request.
std::string read_one(LineParser& parser, std::string_view line) {
  const std::optional<LineKind> kind = parser.parse(line);
  if (!kind) return "nothing";
  if (kind != LineKind::request) return kind == LineKind::other ? "other" : "malformed";
  const std::vector<std::string_view> names = split_words(
      "time client method host scheme target path query version agent referrer cookies xff status "
      "ja3 ja4 tls cipher country asn score bytes connection count");
  const Request& request = parser.request();
  std::vector<std::string> parts;
  for (std::size_t i = 0; i < kFieldCount; ++i) {
    const auto field = static_cast<Field>(i);
    std::string value(request[field]);
    if (field == Field::time && request.time) value = format_timestamp(*request.time).substr(11);
    if (field == Field::client && request.client) value = to_string(*request.client);
    if (field == Field::bytes) continue;
    if (request.fields.has(field)) parts.push_back(std::string(names.at(i)) + '=' + value);
  }
  return join(parts, " ");
}

struct LogRow {
  std::string why, format, line, expected;
};

std::vector<LogRow> proxies_rows(const std::string& when, const std::string& what) {
  return {
      {"HAProxy, with captured headers and IPv6", "",
       R"(2001:db8::1:4000 [17/May/2015:08:05:03.127] in~ be/s1 0/0/0/3/3 200 7 - - --NN 1/1/0/0/0 )"
       R"(0/0 {x.org|a b} "GET /#22?b=1 HTTP/1.1" 0/0000000000000000/0/0/0 x.org/TLSv1.3/AES)",
       R"(time=08:05:03Z client=2001:db8::1 method=GET target=/"?b=1 path=/" query=b=1 )"
       "version=HTTP/1.1 status=200"},
      {"HAProxy's failed handshake", "",
       "192.0.2.1:4000 [17/May/2015:08:05:03.127] in/1: SSL handshake failure", "other"},
      {"HAProxy's bad request", "",
       R"(192.0.2.1:4000 [17/May/2015:08:05:03.127] in in/<NOSRV> -1/-1/-1/-1/0 -1 0 - - CR-- )"
       R"(1/1/0/0/0 0/0 "<BADREQ>")",
       "other"},
      {"Envoy", "",
       R"([2015-05-17T08:05:03.310Z] "GET /a?b=1 HTTP/1.1" 200 - 0 5 2 1 "192.0.2.1,10.0.0.9" )"
       R"("curl" "id" "x.org:80" "tcp://10.0.2.1:80")",
       when + "host=x.org " + what + "agent=curl xff=192.0.2.1,10.0.0.9 status=200"},
      {"Istio", "",
       R"([2015-05-17T08:05:03.310Z] "GET /a?b=1 HTTP/1.1" 200 - via_upstream - "-" 0 5 2 1 "-" )"
       R"("curl" "id" "x.org" "10.0.2.1:80" outbound|80||x 10.0.0.2:1 10.0.0.3:80 192.0.2.1:4 - -)",
       when + "host=x.org " + what + "agent=curl xff= status=200"},
      {"an older Istio", "",
       R"([2015-05-17T08:05:03.310Z] "GET /a?b=1 HTTP/1.1" 200 - "-" "-" 0 5 2 1 "-" "curl" "id" )"
       R"("x.org" "10.0.2.1:80" outbound|80||x 10.0.0.2:1 10.0.0.3:80 192.0.2.1:4 - -)",
       when + "host=x.org " + what + "agent=curl xff= status=200"},
      {"an Application Load Balancer", "",
       R"(h2 2015-05-17T08:05:03.1Z app/lb/1 192.0.2.1:4000 - -1 -1 -1 404 - 2 1 )"
       R"("GET https://x.org:443/a?b=1 HTTP/1.1" "curl" AES TLSv1.2 - "Root=1")",
       when + "host=x.org scheme=https " + what + "agent=curl status=404 tls=TLSv1.2 cipher=AES"},
      {"a Classic Load Balancer", "",
       R"(2015-05-17T08:05:03.1Z lb 192.0.2.1:4000 10.0.0.1:80 0.1 0.1 0.1 200 200 0 5 )"
       R"("GET http://x.org:80/a?b=1 HTTP/1.1" "curl" - -)",
       when + "host=x.org scheme=http " + what + "agent=curl status=200 tls= cipher="},
      {"CloudFront",
       "#Fields: date time x-edge-location c-ip cs-method cs(Host) cs-uri-stem cs(User-Agent) "
       "x-host-header",
       "2015-05-17\t08:05:03\tAMS1\t192.0.2.1\tGET\td.example\t/a%2520%2F\tb%20c\tx.org",
       when + "host=x.org path=/a%20%2F agent=b c"},
      {"IIS", "#Fields: date time c-ip cs-method cs-uri-stem cs-uri-query cs(User-Agent) sc-status",
       "2015-05-17 08:05:03 192.0.2.1 GET /a b=1+2 Bot/1+(a;++http://x.org) 200",
       when + "target=/a?b=1+2 path=/a query=b=1+2 agent=Bot/1 (a; +http://x.org) status=200"},
      {"W3C with quotes", "#Fields: date time c-ip cs-method cs(User-Agent) sc-status",
       R"(2015-05-17 08:05:03 192.0.2.1 GET "a b" 200)", when + "agent=a b status=200"},
      {"a date without a time", "#Fields: date c-ip", "2015-05-17 192.0.2.1", "malformed"},
      {"Traefik", "",
       R"({"ClientAddr":"192.0.2.1:4","RequestMethod":"GET","RequestPath":"/a?b=1","time":"soon",)"
       R"("RequestProtocol":"HTTP/1.1","StartUTC":"2015-05-17T08:05:03Z","request_User-Agent":"c"})",
       when + what + "agent=c"},
      {"Google's load balancer", "",
       R"({"httpRequest":{"requestMethod":"GET","requestUrl":"https://x.org/a?b=1","status":200,)"
       R"("remoteIp":"192.0.2.1","protocol":"HTTP/1.1"},"timestamp":"2015-05-17T08:05:03.1Z"})",
       when + "host=x.org scheme=https " + what + "status=200"},
  };
}

std::vector<LogRow> log_rows() {
  const std::string start = "192.0.2.1 - - [17/May/2015:10:05:03 +0200] ";
  const std::string common = start + R"("GET /a?b=1 HTTP/1.1" 200 5)";
  const std::string when = "time=08:05:03Z client=192.0.2.1 method=GET ";
  const std::string what = "target=/a?b=1 path=/a query=b=1 version=HTTP/1.1 ";
  std::vector<LogRow> rows = {
      {"common", "", common, when + what + "status=200"},
      {"combined, where - is nothing", "", common + R"( "-" "curl")",
       when + what + "agent=curl referrer= status=200"},
      {"nginx's packaged format", "", common + R"( "-" "curl" "10.0.0.1, 10.0.0.2")",
       when + what + "agent=curl referrer= xff=10.0.0.1, 10.0.0.2 status=200"},
      {"a third value that is no address", "", common + R"( "-" "curl" "2.75" rt=0.1)",
       when + what + "agent=curl referrer= status=200"},
      {"Debian's vhost_combined", "", "example.com:443 " + common + R"( "-" "curl")",
       when + "host=example.com " + what + "agent=curl referrer= status=200"},
      {"escapes of Apache and nginx", "", common + R"( "a\\" "say \"hi\" \x22\xff\n")",
       when + what + "agent=say \"hi\" \"\xff\n referrer=a\\ status=200"},
      {"a user name with a blank, and a mapped address", "",
       R"(::ffff:192.0.2.1 - a b [17/May/2015:10:05:03 +0200] "GET /a?b=1 HTTP/1.1" 200 -)",
       when + what + "status=200"},
      {"absolute form", "", start + R"("GET http://example.com/a?b=1 HTTP/1.1" 200 5)",
       when + what + "status=200"},
      {"cut in the user agent", "", common + R"( "-" "cur)", "malformed"},
      {"no such day", "", replace_all(common, "17/", "37/"), "malformed"},
      {"TLS on a plain port", "", start + R"("\x16\x03\x01 x" 400 0 "-" "-")", "other"},
      {"a client that sent nothing", "", start + R"("-" 408 0 "-" "-")", "other"},
      {"a format without quotes", "$time_local $request $upstream_addr ${status}|$http_user_agent",
       "17/May/2015:10:05:03 +0200 GET /a?b=1 HTTP/1.1 10.0.0.1:80, 10.0.0.2:80 200|a b",
       "time=08:05:03Z method=GET " + what + "agent=a b status=200"},
      {"a directive", "log_format m escape=none '$msec\\t$host$request_uri '\n '\"$http_cookie\"';",
       "1.5\tx.org/a \"k=\\x41\"",
       "time=00:00:01Z host=x.org target=/a path=/a query= cookies=k=\\x41"},
      {"nginx JSON, not UTF-8", "",
       "{\"remote_addr\":\"::1\", \"uri\":\"/a\",\"args\":\"b\",\"more\":{\"a\":[\"}\"]},"
       "\"status\":404,\"http_user_agent\":\"\xff\\u00e9\\ud83d\\ude00\",\"http_referer\":null}",
       "client=::1 target=/a?b path=/a query=b agent=\xffé😀 referrer= status=404"},
      {"Caddy", "",
       R"({"ts":0.25e1,"logger":"http.log.access","request":{"remote_ip":"10.0.0.1","client_ip":)"
       R"("192.0.2.1","method":"GET","host":"[::1]:80","uri":"/","headers":{"Cookie":["a=1","b=2"]},)"
       R"("tls":{"proto":"h2"}},"status":200})",
       "time=00:00:02Z client=192.0.2.1 method=GET host=[::1] scheme=https target=/ path=/ query= "
       "agent= referrer= cookies=a=1; b=2 xff= status=200"},
      {"Caddy's error log repeats a request", "",
       R"({"logger":"http.log.error","request":{"method":"GET","uri":"/"}})", "other"},
      {"Logpush", "",
       R"({"ClientRequestURI":"/?a","EdgeEndTimestamp":9,"EdgeStartTimestamp":1700000000000000000,)"
       R"("JA4":"t13d","ClientSSLProtocol":"none","BotScore":3})",
       "time=22:13:20Z scheme=http target=/?a path=/ query=a ja4=t13d tls=none score=3"},
      {"a host name for a client", "", replace_all(common, "192.0.2.1", "a.example"),
       replace_all(when, "192.0.2.1", "a.example") + what + "status=200"},
      {"a prefix that is not known", "", "web-1 nginx " + common, "malformed"},
      {"two bare addresses", "", "198.51.100.1 " + common, "malformed"},
      {"a client and its proxy", "", replace_all(common, ".1 -", ".1, 10.0.0.9 -"),
       when + what + "status=200"},
      {"a shipper's wrapping, with a path of its own", "",
       R"({"path":"/var/log/a","message":")" + replace_all(common, "\"", "\\\"") + "\"}",
       when + what + "status=200"},
      {"connections", "$uri $connection $connection_requests", "/ 7 3",
       "path=/ connection=7 count=3"},
      {"cut JSON", "", R"({"uri":"/a","status":2)", "malformed"},
  };
  for (const LogRow& row : proxies_rows(when, what)) rows.push_back(row);
  return rows;
}

}  // namespace

TEST_CASE("each format gives its fields") {
  for (const LogRow& row : log_rows()) {
    CAPTURE(row.why);
    LineParser parser({row.format});
    CHECK(read_one(parser, row.line) == row.expected);
  }
}

TEST_CASE("a line reads the same inside every wrapping") {
  const auto in_docker = [](const std::string& line) {
    return JsonWriter().begin_object().member("log", line + '\n').end_object().text();
  };
  for (const LogRow& row : log_rows()) {
    CAPTURE(row.why);
    // Without a client, a given format has nothing to tell a prefix from its own first value.
    if (!row.format.empty() && row.expected.find("client=") == std::string::npos) continue;
    for (const char* prefix : {
             "May 17 10:05:03 web1 nginx: ",
             "<134>May  7 10:05:03 haproxy[812]: ",
             "2015-05-17T10:05:03.123456+02:00 web1 nginx[812]: ",
             "Sun 2015-05-17 10:05:03 UTC web1 nginx[812]: ",
             R"(<134>1 2015-05-17T10:05:03Z web1 nginx 812 - [a b="\]"][c] )",
             "2015-05-17T10:05:03.123456789Z stdout F ",
             "Sun 2015-05-17 10:05:03 CEST web1 nginx[812]: ",
             "<134>",
             "haproxy[812]: ",
             "web-1  | ",
             "\x1b[36mweb_1  |\x1b[0m 2015-05-17T10:05:03.1Z ",
             "[pod/web-1/nginx] ",
         }) {
      CAPTURE(std::string(prefix));
      LineParser parser({row.format});
      CHECK(read_one(parser, prefix + row.line) == row.expected);
      CHECK(read_one(parser, prefix + row.line) == row.expected);
      if (is_utf8(row.line)) CHECK(read_one(parser, in_docker(prefix + row.line)) == row.expected);
    }
  }
}

TEST_CASE("the pieces of a long line are joined, and text inside a line is no line") {
  const std::string line = R"(192.0.2.1 - - [17/May/2015:10:05:03 +0000] "GET /a HTTP/1.1" 200 5)";
  const std::string time = "2015-05-17T10:05:03Z ";
  LineParser parser;
  CHECK(read_one(parser, time + "stdout P " + line.substr(0, 50)) == "nothing");
  REQUIRE(parser.parse(time + "stdout F " + line.substr(50)) == LineKind::request);
  CHECK(parser.request().line == line);
  CHECK(read_one(parser, "May 17 10:05:03 web1 sshd[1]: Invalid user " + line) == "malformed");
}

TEST_CASE("the size of the answer is that of its body, where both are logged") {
  LineParser parser({"$uri $bytes_sent $body_bytes_sent"});
  REQUIRE(parser.parse("/ 700 512") == LineKind::request);
  CHECK(parser.request()[Field::bytes] == "512");
}

TEST_CASE("a W3C log is read by its latest #Fields line") {
  LineParser parser;
  CHECK(read_one(parser, "#Version: 1.0") == "nothing");
  CHECK(read_one(parser, "#Fields: c-ip cs-method") == "nothing");
  CHECK(read_one(parser, "192.0.2.1 GET") == "client=192.0.2.1 method=GET");
  CHECK(read_one(parser, "#Fields: cs-method s-ip c-ip") == "nothing");
  CHECK(read_one(parser, "GET\t10.0.0.1\t192.0.2.2") == "client=192.0.2.2 method=GET");
}

TEST_CASE("the client is the last hop that is not a trusted proxy") {
  struct Row {
    std::string why, trusted, logged;
    std::optional<std::string_view> header;
    std::string client;
  };
  const std::vector<Row> rows = {
      {"nothing is trusted", "", "10.0.0.9", "192.0.2.1", "10.0.0.9"},
      {"a peer that is no proxy", "10.0.0.0/8", "192.0.2.7", "192.0.2.1", "192.0.2.7"},
      {"a forged first hop", "10.0.0.0/8", "10.0.0.9", "1.1.1.1, 192.0.2.1,10.0.0.8", "192.0.2.1"},
      {"ports and brackets", "10.0.0.0/8", "10.0.0.9:1", "[2001:db8::1]:2", "2001:db8::1"},
      {"a local socket", "10.0.0.0/8", "unix:", "192.0.2.1", "192.0.2.1"},
      {"the proxy's own request", "10.0.0.0/8", "10.0.0.9", "", "10.0.0.9"},
      {"the header is not logged", "10.0.0.0/8", "10.0.0.9", std::nullopt, "unknown"},
      {"nonsense in the header", "10.0.0.0/8", "10.0.0.9", "192.0.2.1, x", "unknown"},
      {"a list with one public hop", "", "10.1.1.1, 192.0.2.1, 10.0.0.9", {}, "192.0.2.1"},
      {"a list with none", "", "192.168.1.1, 10.0.0.9", {}, "192.168.1.1"},
      {"a list with two", "", "192.0.2.1, 198.51.100.1", {}, "unknown"},
      {"the same, explained", "198.51.100.0/24", "192.0.2.1, 198.51.100.1", {}, "192.0.2.1"},
  };
  for (const Row& row : rows) {
    CAPTURE(row.why);
    std::vector<Prefix> trusted;
    if (const auto prefix = to_prefix(row.trusted)) trusted.push_back(*prefix);
    const Client client = choose_client(row.logged, row.header, trusted);
    CHECK((client.address ? to_string(*client.address) : "unknown") == row.client);
  }
}

TEST_CASE("a log whose clients are hidden among proxies is an error") {
  testing::TemporaryDirectory directory;
  Input input(directory.write(
      "a", R"(192.0.2.1, 198.51.100.1 - - [17/May/2015:10:05:03 +0000] "GET / HTTP/1.1" 200 5)"));
  LogReader log(input);
  REQUIRE(log.next() != nullptr);
  CHECK(testing::error_from([&] {
          log.finish();
        }).ends_with("a: error: the client of 1 of 1 request is unknown"));
}

TEST_CASE("a time is right whatever time came before it") {
  LineParser parser({"[$time_local] $uri"});
  for (const std::string time : {"10:05:33 +0000", "10:05:07 +0000", "10:05:59 +0000",
                                 "10:05:59 +0100", "10:06:59 +0100", "10:06:7x +0100"}) {
    CAPTURE(time);
    const std::string text = "17/May/2015:" + time;
    parser.parse('[' + text + "] /");
    CHECK((parser.request().time == from_common_log(text)));
  }
}

TEST_CASE("mutated lines give a consistent request or none") {
  std::size_t requests = 0;
  for (const LogRow& row : log_rows()) {
    LineParser parser({row.format});
    for (std::uint64_t seed = 0; seed < 300; ++seed) {
      const std::string line = testing::mutated(row.line, seed);
      if (!read_one(parser, line).starts_with("time=")) continue;
      ++requests;
      const Request& request = parser.request();
      REQUIRE((!request.fields.has(Field::target) ||
               request[Field::target].starts_with(request[Field::path])));
    }
  }
  CHECK(requests > 100);
}

TEST_CASE("coverage tells a header that was not sent from one that is not logged") {
  LineParser text({"$remote_addr $http_x_api_key $cookie_Session"});
  REQUIRE(text.parse("192.0.2.1 - abc") == LineKind::request);
  CHECK(text.request().headers.empty());
  CHECK(text.request()[Field::cookies] == "Session=abc");
  CHECK(text.coverage().has_header("x-api-key"));
  CHECK(text.coverage().has_cookie("Session"));
  CHECK_FALSE(text.coverage().has_header("accept"));
  CHECK_FALSE(text.coverage().has(Field::cookies));

  LineParser caddy;
  REQUIRE(
      caddy.parse(R"({"request":{"uri":"/","headers":{"Cookie":["REDACTED"],"A":["1","2"]}}})") ==
      LineKind::request);
  REQUIRE(caddy.request().headers.size() == 2);
  CHECK(caddy.request().headers[1].name == "a");
  CHECK(caddy.coverage().has_header("accept"));
  CHECK_FALSE(caddy.coverage().has_header("cookie"));
  CHECK_FALSE(caddy.coverage().has_cookie("any"));
}

TEST_CASE("a log format that cannot be read is refused") {
  const auto error = [](const char* format) {
    return testing::error_from([&] { const LineParser parser({format}); });
  };
  CHECK(error("%h %l") ==
        "--log-format: error: the log format has no variable that describes a request");
  CHECK(error("$host$status") ==
        "--log-format: error: nothing separates $status from the variable before it");
  CHECK(error("'$host") == "--log-format: error: a quote in the log format is never closed");
}

TEST_CASE("text that is no log is an error at its first line") {
  testing::TemporaryDirectory directory;
  Input input(directory.write("a", "\nhello\n"));
  LogReader log(input);
  CHECK(log.next() == nullptr);
  CHECK(testing::error_from([&] { log.finish(); }).find("a:2: error: this is not a line") !=
        std::string::npos);
}

TEST_CASE("the real logs are read whole") {
  const auto logs = testing::corpus_path("logs");
  if (!logs) return;
  Input input(*logs + "/apache-combined.log");
  LogReader log(input);
  int logins = 0;
  int crawls = 0;
  while (const Request* request = log.next()) {
    logins += (*request)[Field::path].find("/wp-login.php") != std::string::npos ? 1 : 0;
    crawls += (*request)[Field::user_agent].find("Googlebot") != std::string::npos ? 1 : 0;
  }
  CHECK(log.counts().requests == 9999);
  CHECK(log.counts().malformed == 1);
  CHECK(log.first_malformed_at().line == 8899);
  CHECK(logins == 12);
  CHECK(crawls == 542);
  for (const std::string name :
       {"caddy.jsonl", "logpush.jsonl", "formats/aws_alb.log", "formats/cloudfront.log",
        "formats/envoy.log", "formats/haproxy.log", "formats/traefik_clf.log",
        "formats/traefik_json.log", "formats/varnish.log"}) {
    CAPTURE(name);
    Input sample(*logs + '/' + name);
    LogReader reader(sample);
    while (const Request* request = reader.next()) {
      CHECK((request->time && request->client && request->fields.has(Field::method) &&
             request->fields.has(Field::path)));
    }
    CHECK(reader.counts().requests >= 2);
    // A plug-in has written a line of its own into Traefik's log.
    CHECK(reader.counts().malformed == (name == "formats/traefik_json.log" ? 1 : 0));
  }
}

}  // namespace edgeutils::http
