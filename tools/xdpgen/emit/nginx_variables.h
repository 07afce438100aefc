// nginx decides by `map` and `geo` variables. It evaluates them at most 100 deep, and past that
// takes them for empty without failing the request; and it warns of its hash table when there are
// some hundreds. So tests of one text share a variable, and logic is done by patterns over many.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "common/expr/value_set.h"

namespace edgeutils::xdpgen::emit {

struct NginxFormula {
  enum class Kind : std::uint8_t {
    any_of,  // With no parts: false.
    odd_of,
    negation,
    text,      // `source` matches one of `patterns`, or is empty and `matches_empty`.
    client,    // The client's address is in `addresses`.
    variable,  // `source` is 1.
  };

  // Joins tests of the same text, and of the client.
  static NginxFormula any(std::vector<NginxFormula> parts);
  static NginxFormula all(std::vector<NginxFormula> parts);
  static NginxFormula negation(NginxFormula part);
  bool operator==(const NginxFormula&) const = default;
  [[nodiscard]] bool is_false() const { return kind == Kind::any_of && parts.empty(); }

  Kind kind = Kind::any_of;
  std::vector<NginxFormula> parts;
  std::string source;  // A string of nginx's, such as "${host}".
  std::vector<std::string> patterns;
  bool matches_empty = false;
  std::vector<expr::AddressRange> addresses;
};

// Each function gives a variable as "${name}", and writes its definition unless it has already.
class NginxVariables {
 public:
  using Choice = std::pair<NginxFormula, bool>;

  // 1 or 0.
  std::string truth(const NginxFormula& formula);
  // 1 or 0, as the first choice whose formula holds says; 0 if none does.
  std::string first_of(std::vector<Choice> choices);
  std::string map(const std::string& source, const std::string& entries);

  [[nodiscard]] const std::string& definitions() const { return definitions_; }
  [[nodiscard]] std::size_t count() const { return names_.size(); }

 private:
  std::string define(const std::string& before_name, const std::string& body);
  std::string text_truth(const NginxFormula& test);
  std::string client_truth(const NginxFormula& test);
  NginxFormula fit_one_pattern(NginxFormula formula);
  std::string pattern_of(const NginxFormula& formula, std::vector<std::string>& inputs);
  std::string map_in_groups(std::vector<std::string> inputs, const std::string& entries);

  std::string definitions_;
  std::map<std::string, std::string> names_;  // By definition.
};

}  // namespace edgeutils::xdpgen::emit
