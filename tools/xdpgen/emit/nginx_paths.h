// Rules see a path normalised (common/http/url_path.h), while nginx's $uri is also decoded.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace edgeutils::xdpgen::emit {

// Whether a normalised path can hold `text`, at its start, its end, both or anywhere.
bool can_be_in_path(std::string_view text, bool at_start, bool at_end, bool any_case);

// The same part of a path as it stands in $uri. Nothing if it has an escape such as %2F, which
// decoding makes one with the plain character, or half of an escape.
std::optional<std::string> as_decoded(std::string_view text);

}  // namespace edgeutils::xdpgen::emit
