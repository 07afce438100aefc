#include "common/document/template.h"

namespace edgeutils::document {

bool looks_like_template(std::string_view text) {
  for (auto at = text.find("{{"); at != std::string_view::npos; at = text.find("{{", at + 2)) {
    if (at == 0 || std::string_view("$\"'").find(text[at - 1]) == std::string_view::npos)
      return true;
  }
  for (const std::string_view statement : {"{% ", "{%-", "<%= ", "<% "}) {
    if (text.find(statement) != std::string_view::npos) return true;
  }
  return false;
}

}  // namespace edgeutils::document
