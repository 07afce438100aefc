#pragma once

#include <string_view>

namespace edgeutils::document {

// Whether text that does not parse is likely to be waiting for Helm, Jinja or the like to render
// it. GitHub's ${{ }}, and a {{ }} that starts a quoted string, are valid YAML and do not count.
bool looks_like_template(std::string_view text);

}  // namespace edgeutils::document
