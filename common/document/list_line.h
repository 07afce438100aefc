#pragma once

#include <algorithm>
#include <string_view>

#include "common/base/text.h"

namespace edgeutils::document {

// A # starts a comment only after a space or a tab, so that "/page#top" stays whole.
inline std::string_view without_trailing_comment(std::string_view line) {
  return trim(line.substr(0, std::min(line.find(" #"), line.find("\t#"))));
}

}  // namespace edgeutils::document
