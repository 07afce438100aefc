#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tools/fpscan/requests/form.h"
#include "tools/fpscan/requests/sample.h"

namespace edgeutils::fpscan::requests {

// A facet has one of some values, or none of them, or a form.
struct Condition {
  [[nodiscard]] bool matches(const Sample& sample) const;
  [[nodiscard]] bool matches(std::string_view value) const;
  [[nodiscard]] std::string expression() const;

  Facet facet = Facet::path;
  std::vector<std::string> values;  // Only a single one may be cut, or a directory.
  bool negated = false;
  std::optional<Form> form;
};

// Requests that meet every condition.
struct Fingerprint {
  [[nodiscard]] bool matches(const Sample& sample) const;
  [[nodiscard]] std::string expression() const;
  [[nodiscard]] std::string name() const;  // "Random-query flood"

  std::vector<Condition> conditions;
};

}  // namespace edgeutils::fpscan::requests
