#include "tools/cmsketch/rows.h"

#include "common/base/encoding.h"
#include "common/base/text.h"
#include "common/io/output.h"

namespace edgeutils::cmsketch {

void print_text_row(std::string_view key, std::uint64_t count, const Bounds* bounds) {
  out::print("{}\t", count);
  if (bounds != nullptr) out::print("{}\t{}\t", bounds->lower, bounds->upper);
  // A key from JSON or CSV may hold a newline, with which a client could forge a row.
  out::line(out::is_terminal() ? printable(key) : replace_all(key, "\n", "\\n"));
}

JsonWriter begin_json_row(std::string_view key, std::uint64_t count) {
  JsonWriter json;
  json.begin_object().member("key", key);
  if (!is_utf8(key)) json.member("key_base64", encode_base64(key));
  json.member("count", count);
  return json;
}

}  // namespace edgeutils::cmsketch
