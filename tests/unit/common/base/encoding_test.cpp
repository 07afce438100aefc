#include "common/base/encoding.h"

#include "tests/support/testing/testing.h"

namespace edgeutils {

TEST_CASE("base64 gives RFC 4648's vectors") {
  const std::pair<std::string, std::string> rows[] = {
      {"", ""}, {"f", "Zg=="}, {"fo", "Zm8="}, {"foo", "Zm9v"}, {"foobar", "Zm9vYmFy"}};
  std::string decoded;
  for (const auto& row : rows) {
    CHECK(encode_base64(row.first) == row.second);
    CHECK(decode_base64(row.second, decoded));
    CHECK(decoded == row.first);
  }
  for (const char* bad : {"Zg", "Z===", "Zg=a"}) CHECK_FALSE(decode_base64(bad, decoded));
}

}  // namespace edgeutils
