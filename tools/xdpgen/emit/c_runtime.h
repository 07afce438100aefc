#pragma once

#include <string_view>

// The fixed parts of an emitted C program. Only the first two are always needed.
namespace edgeutils::xdpgen::emit {

extern const std::string_view kCOpening;  // Instructions and types.
// parse(), by the rules of common/packet/view.h. It needs the macros FIELDS and KEEP_*_FIELDS.
extern const std::string_view kCParser;
extern const std::string_view kCReadBytes;  // read_bytes()
extern const std::string_view
    kCParseQuestion;                          // parse_question(), by those of common/packet/dns.h.
extern const std::string_view kCSearchTable;  // in_table()
extern const std::string_view kCRateLimit;    // over_rate()

}  // namespace edgeutils::xdpgen::emit
