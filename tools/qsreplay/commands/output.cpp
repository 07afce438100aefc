#include "tools/qsreplay/commands/output.h"

#include "common/base/text.h"
#include "common/base/units.h"
#include "common/io/diagnostics.h"
#include "common/io/output.h"
#include "tools/qsreplay/write/json.h"

namespace edgeutils::qsreplay {

void print_value(std::string_view value) {
  if (!out::is_terminal()) {
    out::write(value);
    return;
  }
  for (const std::string_view line : split_lines(value)) {
    const char* separator = "";
    for (const std::string_view cell : split(line, '\t')) {
      out::write(std::exchange(separator, "\t") + printable(cell));
    }
    out::write("\n");
  }
}

void print_line(std::string_view text) {
  print_value(text);
  if (!out::is_terminal() || text.empty()) out::write("\n");
}

void print_value_line(std::string_view value) {
  if (value.ends_with('\n')) value.remove_suffix(1);
  std::optional<std::string> folded;
  if (value.find('\n') != std::string_view::npos) folded = folded_json(value);
  print_line(folded ? *folded : value);
}

void print_key(std::string_view key) {
  if (out::is_terminal()) {
    out::line(printable(key));
  } else {
    out::line(key);
  }
}

void print_json_line(std::string_view key, std::optional<std::string_view> value, Sequence sequence,
                     Table source) {
  JsonWriter json;
  write_value(json.begin_object().member("key", key), value);
  if (sequence != 0) json.member("seq", sequence);
  if (source != Table::data) json.member("source", source == Table::staged ? "staged" : "override");
  out::line(json.end_object().text());
}

Exit acknowledge(const Reply& reply) {
  for (const std::string& warning : reply.warnings) warn({}, warning);
  if (!reply.summary.empty()) note(reply.summary);
  out::print("{}\n", reply.sequence);
  out::flush();
  return Exit::ok;
}

std::string preview(std::string_view value) {
  constexpr std::size_t kLongest = 40;
  if (value.size() <= kLongest) return "'" + printable(value) + "'";
  constexpr std::size_t kLongestCharacter = 4;
  std::size_t size = kLongest;
  while (size > kLongest - kLongestCharacter && is_utf8_continuation(value[size])) --size;
  return fmt::format("'{}...' ({})", printable(value.substr(0, size)), format_size(value.size()));
}

}  // namespace edgeutils::qsreplay
