#pragma once

#include "tools/regexcost/gate/policy.h"

namespace edgeutils::regexcost {

// The part of the pattern to underline.
Span guilty_span(const Entry& entry, const Verdict& verdict);

Finding explain(const Entry& entry, const Verdict& verdict, const Objection& objection,
                const Policy& policy);

}  // namespace edgeutils::regexcost
