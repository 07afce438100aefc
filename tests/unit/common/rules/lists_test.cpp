#include "common/rules/lists.h"

#include <fmt/core.h>

#include "common/base/text.h"
#include "common/process/pipe.h"
#include "tests/support/testing/testing.h"

namespace edgeutils::rules {
namespace {

std::string addresses_in(std::string_view text) {
  try {
    std::vector<std::string> ranges;
    const expr::SharedSet list = parse_list(text, "f");
    for (const expr::AddressRange& range : list->addresses) ranges.push_back(to_string(range));
    return join(ranges, " ");
  } catch (const Error& error) {
    return error.what();
  }
}

TEST_CASE("a network is read whole, however it is typed") {
  for (const char* text : {
           "192.0.2.0 \u2013 192.0.2.255",
           "192.0.2.0  -  192.0.2.255",
           "192.0.2.0- 192.0.2.255",
           "192.0.2.0 to 192.0.2.255 office",
           "192.0.2.0 /24",
           "192.0.2.0 / 24",
           "192.0.2.0/255.255.255.0",
           "192.0.2.0/24 - the office",
           "name,first,last\noffice,192.0.2.0,192.0.2.255",
           "End IP;Start IP\n192.0.2.255;192.0.2.0",
           "network,mask\n192.0.2.0,255.255.255.0",
           "ip\tPrefix length\n192.0.2.0\t24",
           "Start\tEnd\tNetmask\tAttacks\n192.0.2.0\t192.0.2.255\t24\t7",
           "deny 192.0.2.0/25; # a\ndeny 192.0.2.128/25;",
           "Foo, Inc:192.0.2.0-192.0.2.127\nBar:192.0.2.128-192.0.2.255",
           "office,192.0.2.0/25\nvpn,192.0.2.128/25",
           "Our networks\n\nsep=;\ndst;note;src\n10.0.0.1;\"a;\nb\";192.0.2.0/24\n;;",
           "note\tip\n\t192.0.2.0/25\nx\t192.0.2.128/25",
           "[\"192.0.2.0/25\", \"192.0.2.128/25\"]",
       }) {
    CAPTURE(text);
    CHECK(addresses_in(text) == "192.0.2.0/24");
  }
  CHECK(addresses_in("192.0.2.8 10\n192.0.2.7 3") == "192.0.2.7..192.0.2.8");
  CHECK(addresses_in("2001:db8:: - 2001:db8::ff\n::1") == "::1 2001:db8::/120");
}

TEST_CASE("a list with two readings is refused, at the line that shows it") {
  const std::pair<std::string, std::string> rows[] = {
      {"time,src,dst\nmon,198.51.100.1,10.0.0.5\n# x\ntue,,10.0.0.5",
       "f:4: error: nothing in the column 'src'"},
      {"a,b,c\nx,192.0.2.1,10.0.0.5", "f:1: error: cannot tell which column"},
      {"mon,192.0.2.1,\ntue,,10.0.0.5", "f:2: error: more than one column holds addresses"},
      {"office,192.0.2.0,192.0.2.255", "f:1: error: more than one column holds addresses"},
      {"192.0.2.0 bis 192.0.2.255", "f:1: error: two addresses on a line"},
      {"192.0.2.0,24\n10.0.0.0,8", "f:1: error: the number after each address"},
      {"192.0.2.1 - 9\n192.0.2.20", "f:1: error: '192.0.2.1 - 9' is not an address"},
      {"allow 192.0.2.1;\ndeny 192.0.2.0/24;", "f:2: error: the list both allows and denies"},
      {"deny 192.0.2.1;\ndeny all;", "f:2: error: 'deny all;' is not an address"},
      {"office,192.0.2.300\nvpn,192.0.2.2", "f:1: error: 'office,192.0.2.300' is not an address"},
      {"bad.example.com\n192.0.2.2", "f:1: error: 'bad.example.com' is not an address"},
  };
  for (const auto& row : rows) {
    CAPTURE(row.first);
    CHECK(addresses_in(row.first).substr(0, row.second.size()) == row.second);
  }
}

TEST_CASE("a list of strings may mention an address") {
  CHECK(parse_list("curl\nBot 192.0.2.1\nwget", "f")->strings.size() == 3);
}

TEST_CASE("a last line from a pipe is refused if it could be cut") {
  const std::pair<std::string, bool> rows[] = {
      {"198.51.100.0/2", true},      {"2001:db8::/3", true},      {"198.51.100.1", true},
      {"ip,mask\n10.0.0.0,1", true}, {"198.51.100.0/24", false},  {"10.0.0.0/8", false},
      {"198.51.100.0/2\n", false},   {"198.51.100.1 # 1", false}, {"AS1", false}};
  for (const auto& row : rows) {
    CAPTURE(row.first);
    Pipe pipe = make_pipe();
    write_all(pipe.writer.get(), row.first, "pipe");
    pipe.writer = {};
    const std::string error =
        testing::error_from([&] { read_list(fmt::format("/dev/fd/{}", pipe.reader.get())); });
    CHECK(error.ends_with(row.second ? "may be cut short" : "no error"));
  }
}

}  // namespace
}  // namespace edgeutils::rules
