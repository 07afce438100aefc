#include "common/rules/request_subject.h"

#include "common/expr/evaluate.h"
#include "common/expr/parse.h"
#include "tests/support/testing/testing.h"

namespace edgeutils::rules {

TEST_CASE("a rule sees the path normalised, and in the raw fields as it was sent") {
  http::Request request;
  request.set(http::Field::scheme, "https");
  request.set(http::Field::host, "example.com");
  request.set(http::Field::target, "//x/../a.ph%70?b=//%61");
  request.set(http::Field::path, "//x/../a.ph%70");
  RequestSubject subject;
  subject.reset(request);
  for (const char* text : {
           R"(http.request.uri.path == "/a.php")",
           R"(http.request.uri.path.extension == "php")",
           R"(http.request.uri == "/a.php?b=//%61")",
           R"(http.request.full_uri == "https://example.com/a.php?b=//%61")",
           R"(raw.http.request.uri.path == "//x/../a.ph%70")",
           R"(raw.http.request.uri.path.extension == "ph%70")",
           R"(raw.http.request.full_uri == "https://example.com//x/../a.ph%70?b=//%61")",
       }) {
    CAPTURE(text);
    CHECK(expr::holds(expr::parse(text, scheme(), {"e"}), subject));
  }
}

}  // namespace edgeutils::rules
