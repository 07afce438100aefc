#include <cmath>

#include "common/base/text.h"
#include "common/document/parse.h"
#include "common/io/input.h"
#include "tests/support/packets/capture.h"
#include "tests/unit/tools/bucketctl/fleets.h"
#include "tools/bucketctl/balance/readings.h"
#include "tools/bucketctl/caches/upstream.h"
#include "tools/bucketctl/table/flow_reader.h"
#include "tools/bucketctl/table/impact.h"
#include "tools/bucketctl/table/inventory.h"
#include "tools/bucketctl/table/table_json.h"

namespace edgeutils::bucketctl {
namespace {

std::string stored_table() { return read_text(testing::fixture_path("bucketctl/table-v1.json")); }

Table parse_table(const std::string& text) {
  return table_from_json(document::parse_json(text, {.file = "t"}), "t");
}

// The loads of s1 and s2, or the error.
std::string loads_from(const std::string& text, ReadingRules rules = {}) {
  rules.now = clock_at(0).now;
  std::string result;
  const std::string error = testing::error_from([&] {
    for (const auto load : match_readings(equal_table(2), parse_samples(text, "m"), rules).loads) {
      result += load ? fmt::format("{};", *load) : "-;";
    }
  });
  return result.empty() ? error : result;
}

std::string flows_from(const std::string& content, const std::vector<Endpoint>& vips = {}) {
  testing::TemporaryDirectory directory;
  std::string result;
  for (const Flow& flow : read_flows(directory.write("flows", content), vips)) {
    result +=
        fmt::format("{}{}>{};", flow.udp ? "u" : "", to_string(flow.client), to_string(flow.vip));
  }
  return result;
}

}  // namespace

TEST_CASE("a table of format 1 opens, and is written back as it was") {
  const Table table = parse_table(stored_table());
  CHECK(table.counts() == std::vector<std::int64_t>{6, 10, 0, 0});
  CHECK(table.servers[2].state == State::draining);
  CHECK(table.steps.size() == 1);
  CHECK(table_to_json(table) + "\n" == stored_table());
}

TEST_CASE("a table of format 2 opens, and is written back as it was") {
  const std::string stored = read_text(testing::fixture_path("bucketctl/table-v2.json"));
  const Table table = parse_table(stored);
  CHECK(table.home == "ams");
  REQUIRE(table.loans().size() == 1);
  CHECK(table.loans()[0].site == "fra");
  CHECK(table.lending.halt);
  CHECK(table.servers[2].recovery == 0);
  CHECK(table_to_json(table) + "\n" == stored);
}

TEST_CASE("the hash is the one that bucketctl-table(5) gives") {
  const Table table = equal_table(1, kMaxBuckets);
  const auto flows = flows_from_arguments(
      {"198.51.100.7:40000 203.0.113.1:443", "[2001:db8:1::7]:40000 [2001:db8::1]:443"});
  CHECK(bucket_of(table, flows[0]) == 0x5c8ee);
  CHECK(bucket_of(table, flows[1]) == 0x6230a);
}

TEST_CASE("consecutive ports and addresses spread as evenly as random ones, under any key") {
  Table table = equal_table(1, 64);
  for (std::uint64_t key = 0; key < 40; ++key) {
    table.key[0] = key;
    std::array<double, 64> counts{};
    for (std::uint16_t i = 0; i < 3200; ++i) {
      const Endpoint client{IpAddress::from_v4(0xc6330000U + (key % 2 == 0 ? i : 0)),
                            static_cast<std::uint16_t>(key % 2 == 0 ? 40000 : 40000 + i)};
      ++counts.at(bucket_of(table, {client, {IpAddress::from_v4(0xcb007101), 443}}));
    }
    double chi_square = 0;
    for (const double count : counts) chi_square += (count - 50) * (count - 50) / 50;
    CHECK(chi_square < 115);  // Exceeded by chance once in 10,000.
  }
}

TEST_CASE("a damaged table is refused at the fault") {
  struct Row {
    const char *from, *to, *message;
  };
  const std::vector<Row> rows{
      {R"("buckets":16)", R"("buckets":17)", R"("current" has 16 entries for 17 buckets)"},
      {R"("buckets":16)", R"("buckets":0)", "the table is empty"},
      {R"("current":[0)", R"("current":[4)", "expected a number from 0 to 3"},
      {R"("current":[0)", R"("current":[2)", "sends new connections to s3, which is draining"},
      {R"("previous":[null)", R"("previous":[0)", "bucket 0 names s1 twice"},
      {R"("previous":[null)", R"("previous":[3)", "names s4, which has failed"},
      {R"("key":"0)", R"("key":"x)", "32 hexadecimal digits"},
      {"10.0.0.2", "10.0.0.1", "10.0.0.1 is already the address of s1"},
      {"10.0.0.2", "fd00::2", "different families"},
      {R"("servers":[)", R"("rules":[)", "this is not a bucket table"},
  };
  for (const Row& row : rows) {
    const std::string message =
        testing::error_from([&] { parse_table(replace_all(stored_table(), row.from, row.to)); });
    CHECK_MESSAGE((mentions(message, row.message) && message.starts_with("t:1:")), message);
  }
}

TEST_CASE("the readers survive mutated input") {
  const std::string table = stored_table();
  const std::string metrics =
      "# HELP x\nload{instance=\"s1:9100\",a=\"\\\"\"} 0.5 1735689600000\ns2 7\n";
  const std::string config =
      "upstream a { hash '$uri' consistent; server a:80 weight=2 down; server b; }";
  for (std::uint64_t seed = 0; seed < 600; ++seed) {
    CHECK_NOTHROW(testing::error_from([&] {
      const Table before = parse_table(testing::mutated(table, seed));
      Table after = before;
      fail_servers(after, {"s1"}, clock_at(0));
      impact_of(before, after, clock_at(0));
    }));
    CHECK_NOTHROW(loads_from(testing::mutated(metrics, seed)));
    CHECK_NOTHROW(
        testing::error_from([&] { read_upstream(testing::mutated(config, seed), "u", ""); }));
    CHECK_NOTHROW(testing::error_from([&] {
      flows_from_arguments(
          {testing::mutated("udp [::1%lo]:53 -> [::2]:1 1.1.1.1 1 2.2.2.2 2", seed)});
    }));
  }
}

TEST_CASE("an inventory may be written as arguments are, or as columns") {
  std::vector<Server> servers;
  add_inventory(servers, "\ns1=10.0.0.1,weight=2 # big\r\n", "i");
  add_inventory(servers, "Weight;Rack;IP;Name\n0.5;\"a;b\";10.0.0.2;s2\n;;10.0.0.3;\"s3\"", "i");
  CHECK(
      (servers == std::vector{numbered_server(1, 2), numbered_server(2, 0.5), numbered_server(3)}));
  CHECK(testing::error_from([&] { add_inventory(servers, "\ns4=10.0.0.4:80", "i"); }) ==
        "i:2: error: '10.0.0.4:80' is not an IP address");
  CHECK(testing::error_from([&] { add_inventory(servers, "s4=10.0.0.4,weight=-1", "i"); }) ==
        "i:1: error: '-1' is not a weight");
  CHECK(testing::error_from([&] { add_inventory(servers, "a=a.example\ns4=10.0.0.4", "i"); }) ==
        "i:1: error: 'a.example' is not an IP address");
}

TEST_CASE("an inventory's columns go by their titles, or the file is refused") {
  struct Row {
    std::string why, text, servers;
  };
  const std::vector<Row> rows{
      {"a port is no weight", "hostname,ip,port\ns1,10.0.0.1,80", "s1 1;"},
      {"a unit in a title", "Name,IP Address,Weight (%)\ns1,10.0.0.1,90", "s1 90;"},
      {"titles above the header", "Edge servers\nAs of 2025\n\nweight;ip;name\n2;10.0.0.1;s1",
       "s1 2;"},
      {"a title and no header", "Our edge\ns1,10.0.0.1,3", "s1 3;"},
      {"two files joined", "name,ip\ns1,10.0.0.1\nname,ip\ns2,10.0.0.2", "s1 1;s2 1;"},
      {"unknown titles that leave no doubt", "Rechner,Adresse\ns1,10.0.0.1", "s1 1;"},
      {"unknown titles that do", "Rechner,Adresse,Tor\ns1,10.0.0.1,80",
       "i:1: error: the header has no column 'name'"},
      {"a faulty first row is no title", "s1,web.example\ns2,10.0.0.2",
       "i:1: error: 'web.example' is not an IP address"},
      {"a failed formula is no comment", "name,ip,weight\ns1,10.0.0.1,#N/A",
       "i:2: error: '#N/A' is a spreadsheet's error, and no value"},
      {"a cut last row", "name,weight,ip\ns1,1,10.0.0.1\ns2,1",
       "i:3: error: the header has 3 columns and this row has 2"},
  };
  for (const Row& row : rows) {
    std::string result;
    const std::string error = testing::error_from([&] {
      std::vector<Server> servers;
      add_inventory(servers, row.text, "i");
      for (const Server& server : servers)
        result += fmt::format("{} {};", server.name, server.weight);
    });
    CHECK_MESSAGE((result.empty() ? error : result) == row.servers, row.why);
  }
}

TEST_CASE("a ring's list may have a header") {
  const auto listed = [](const std::string& text) {
    std::string result;
    for (const RingServer& server : read_upstream(text, "r", "").servers) {
      result += fmt::format("{} {}{};", server.address, server.weight, server.down ? " down" : "");
    }
    return result;
  };
  CHECK(listed("server,weight\na:80,1\nb:80,3") == "a:80 1;b:80 3;");
  CHECK(listed("Port;Status;Host\n80;up;a\n81;DOWN;b") == "a:80 1;b:81 1 down;");
  CHECK(testing::error_from([&] { listed("server,weight\na,1\nTotal,1"); }) ==
        "r:3: error: 'Total' is not a server's address");
  CHECK(listed("address\na\nb") == "a 1;b 1;");
  CHECK(listed("server a\nserver b down\nc 2") == "a 1;b 1 down;c 2;");
  CHECK(testing::error_from([&] { listed("10.0.0.1,80,2"); }) ==
        "r:1: error: '10.0.0.1' has two weights");
}

TEST_CASE("loads are read from each format, and doubtful ones are left out") {
  struct Row {
    std::string why, text, loads;
  };
  const std::vector<Row> rows{
      {"names and values", "s1,0.5\nS2: 70%\n", "0.5;70;"},
      {"columns by their header", "cpu,rack,server\n,4,s1\n2,4,s2\n", "-;2;"},
      {"a row too wide", "server,load\ns1,0,5",
       "m:2: error: the header has 2 columns and this row has 3"},
      {"Prometheus text",
       "# TYPE l gauge\nl{instance=\"s1.example.com:9100\"} 1e1\nl{job=\"s1\",ip=\"10.0.0.2\"} 2",
       "10;2;"},
      {"a vector", R"({"status":"success","data":{"resultType":"vector","result":[
         {"metric":{"instance":"10.0.0.1:9100"},"value":[1735689599.5,"3"]},
         {"metric":{"instance":"10.0.0.2:9100"},"value":[1735689599.5,"NaN"]}]}})",
       "3;-;"},
      {"a matrix",
       R"({"data":{"result":[{"metric":{"node":"s2"},"values":[[1735689000,"1"],[1735689600,"2"]]}]}})",
       "-;2;"},
      {"stale", "l{server=\"s1\"} 1 1735689000000\nl{server=\"s2\"} 1 1735689590000", "-;1;"},
      {"from the future", "s1 1 2025-01-02T00:00:00Z\ns2 -1", "-;-;"},
      {"the newest of a log", "s1 1 1735689599\ns1 2 1735689590\ns2 +Inf", "1;-;"},
      {"a wild time in a log", "s1 1 1735689599\ns1 9 2735689600\ns2 2", "1;2;"},
      {"a title that could be either column", "server,rack,busy\ns1,4,0.5",
       "m:1: error: the header has no column 'load'"},
      {"one a core", "c{host=\"s1\",cpu=\"0\"} 1\nc{host=\"s1\",cpu=\"1\"} 1",
       "m:2: error: s1 has a second reading; the first is on line 1"},
      {"a decimal comma", "s1;0,55", "m:1: error: '0,55' is ambiguous"},
      {"cut", "l{server=\"s1", "m:1: error: the labels are malformed or cut short"},
      {"a failed query", R"({"status":"error","error":"bad"})",
       "m: error: the query failed: 'bad'"},
      {"an empty result", R"({"data":{"result":[]}})", "m: error: there are no readings"},
      {"another fleet", "web1 5", "m: error: no reading names a server of the table"},
  };
  for (const Row& row : rows) CHECK_MESSAGE(loads_from(row.text) == row.loads, row.why);
  CHECK(loads_from("a{x=\"s1\",node=\"s2\"} 1\nb{x=\"s1\"} 2", {.metric = "a", .label = "x"}) ==
        "1;-;");
}

TEST_CASE("flows are read from lines and from ss") {
  CHECK(flows_from("1.1.1.1:9 2.2.2.2:80\nUDP [::1]:9 -> [::2]:53 # dns\n1.1.1.1,8,2.2.2.2,80\n") ==
        "1.1.1.1:9>2.2.2.2:80;u[::1]:9>[::2]:53;1.1.1.1:8>2.2.2.2:80;");
  CHECK(flows_from("dst,dport,proto,src,sport\n2.2.2.2,53,udp,1.1.1.1,9\n") ==
        "u1.1.1.1:9>2.2.2.2:53;");
  const std::string ss =
      "State  Recv-Q Send-Q Local Address:Port Peer Address:Port Process\n"
      "LISTEN 0 128 0.0.0.0:80 0.0.0.0:*\n"
      "ESTAB  0 0 [::ffff:2.2.2.2]:80 [::ffff:1.1.1.1]:9 users:((\"nginx\",pid=1,fd=3))\n"
      "\t cubic wscale:7,7\n"
      "TIME-WAIT 0 0 2.2.2.2:80 1.1.1.1:7\n"
      "0 36 10.0.0.1%eth0:22 1.1.1.1:8\n";
  CHECK(flows_from(ss) == "1.1.1.1:9>2.2.2.2:80;1.1.1.1:8>10.0.0.1:22;");
  CHECK(flows_from(ss, {parse_vip("2.2.2.2", {})}) == "1.1.1.1:9>2.2.2.2:80;");
  CHECK(mentions(testing::error_from([] { flows_from("1.1.1.1:9 2.2.2.2:80\n1.1.1.1:9"); }),
                 ":2: error: a flow needs two ends"));
}

TEST_CASE("a capture gives each flow once, from the client") {
  const testing::PacketSpec syn{.protocol = packet::kProtocolTcp,
                                .source_port = 1000,
                                .destination_port = 8080,
                                .tcp_flags = packet::kTcpSyn};
  const testing::PacketSpec reply{.source = syn.destination,
                                  .destination = syn.source,
                                  .protocol = packet::kProtocolTcp,
                                  .source_port = 8080,
                                  .destination_port = 1000};
  const testing::PacketSpec answer{.source = syn.destination,
                                   .destination = syn.source,
                                   .source_port = 53,
                                   .destination_port = 5000};
  CHECK(flows_from(testing::PcapBuilder().add(syn).add(reply).add(answer).bytes()) ==
        "198.51.100.1:1000>203.0.113.7:8080;u198.51.100.1:5000>203.0.113.7:53;");
}

}  // namespace edgeutils::bucketctl
