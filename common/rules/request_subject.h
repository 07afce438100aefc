#pragma once

#include <string>

#include "common/expr/tree.h"
#include "common/expr/value.h"
#include "common/http/request.h"
#include "common/rules/fields.h"

namespace edgeutils::rules {

// The reference meaning of HTTP rules. Keep one, and reset() it for each request.
class RequestSubject : public expr::Subject {
 public:
  RequestSubject() : Subject(scheme()) {}

  // `request` must stay valid until the next reset.
  void reset(const http::Request& request) {
    request_ = &request;
    forget();
  }

 protected:
  expr::Value fetch(const expr::Field& field) override;

 private:
  const http::Request* request_ = nullptr;
};

// Whether a log with this coverage records all that `field` is made from.
bool is_logged(const expr::Field& field, const http::Coverage& coverage);

// What `root` reads that a log with this coverage does not record, as the rule names it; or "".
std::string first_not_logged(const expr::Node& root, const http::Coverage& coverage);

}  // namespace edgeutils::rules
