#pragma once

#include <string>
#include <vector>

#include "common/expr/tree.h"

namespace edgeutils::xdpgen::emit {

// A comparison of one field's text, as PCRE patterns. They stand in for all operators because the
// plain keys of nginx's map ignore letter case.
struct TextTest {
  const expr::Node* subject;          // A field, or one header.
  std::vector<std::string> patterns;  // Any may match. Safe between double quotes.
  bool inverted = false;
  bool matches_empty = false;  // nginx tries no pattern on an empty value.
  bool in_query = false;       // The subject is the arguments, and the patterns read their text.
  // The subject holds a normalised path, but the patterns need escapes that $uri has lost, and so
  // read the path as it was sent.
  bool as_sent = false;
  std::vector<std::string> unreachable;  // Texts left out, since no normalised path holds them.
};

// Throws Inexpressible for a comparison that no pattern can make.
TextTest as_text_test(const expr::Node& comparison);

}  // namespace edgeutils::xdpgen::emit
