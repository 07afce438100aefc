// How values appear in messages.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "common/document/path.h"
#include "common/document/value.h"

namespace edgeutils::rulecheck {

std::string shown(const document::Value& value);            // 'text', 12, null or "an object"
std::string shown_with_type(const document::Value& value);  // "the string '12'"
std::string count_of(const document::Value& collection);    // "3 items" or "3 keys"
std::string subject_at(const document::Path& path);         // 'a.b' or "the document"
// Empty unless a candidate is close.
std::string did_you_mean(std::string_view name, const std::vector<std::string>& candidates);
// "; every item appears twice" or "; 7 items repeat an earlier one", if any do.
std::string repetition_in(const document::Value& collection);

}  // namespace edgeutils::rulecheck
