#include "common/document/syntax.h"

#include <algorithm>

#include "common/base/text.h"
#include "common/document/huge_pages.h"
#include "common/io/path.h"

namespace edgeutils::document {
namespace {

// Takes the next line that is neither blank nor a comment. Empty at the end.
std::string_view take_significant_line(std::string_view& text) {
  while (!text.empty()) {
    const std::size_t end = std::min(text.find('\n'), text.size() - 1) + 1;
    const std::string_view line = trim(text.substr(0, end));
    text.remove_prefix(end);
    if (!line.empty() && !line.starts_with('#')) return line;
  }
  return {};
}

bool is_one_json_value(std::string_view line) {
  std::vector<DuplicateKey> duplicates;
  try {
    parse_json(line, {.duplicates = &duplicates});
    return true;
  } catch (const ParseError&) {
    return false;
  }
}

// What follows the key, bare or quoted and perhaps dotted, that starts the line.
std::string_view after_key(std::string_view line) {
  std::size_t at = 0;
  for (; at < line.size(); ++at) {
    const char c = line[at];
    if (c == '"' || c == '\'') {
      at = line.find(c, at + 1);
      if (at == std::string_view::npos) return {};
    } else if (!is_alnum(c) && std::string_view("_-.$/ \t").find(c) == std::string_view::npos &&
               static_cast<signed char>(c) > 0) {
      break;
    }
  }
  return at == 0 ? std::string_view() : line.substr(at);
}

bool is_toml_header(std::string_view line) {
  if (!line.starts_with('[')) return false;
  const std::string_view end = after_key(line.substr(line.starts_with("[[") ? 2 : 1));
  return end.starts_with(']') && end.find(',') >= end.find('#');
}

bool is_yaml_start(std::string_view line) {
  const std::string_view rest = after_key(line);
  return line.starts_with("---") || line.starts_with("%YAML") || line.starts_with("- ") ||
         line == "-" || rest == ":" || rest.starts_with(": ") || rest.starts_with(":\t");
}

Syntax bracketed_syntax(std::string_view first, std::string_view second) {
  if (is_toml_header(first) && (!is_one_json_value(first) || after_key(second).starts_with('='))) {
    return Syntax::toml;
  }
  const bool another = second.starts_with('{') || second.starts_with('[');
  return another && is_one_json_value(first) ? Syntax::json_lines : Syntax::json;
}

bool has_one_word_a_line(std::string_view text) {
  for (std::string_view line = take_significant_line(text); !line.empty();
       line = take_significant_line(text)) {
    if (trim(line.substr(0, line.find('#'))).find(' ') != std::string_view::npos) return false;
  }
  return true;
}

bool has_tabs_below_titles(std::string_view text) {
  constexpr int kLinesSampled = 6;
  int tabbed = 0;
  for (int i = 0; i < kLinesSampled; ++i) {
    tabbed += take_significant_line(text).find('\t') != std::string_view::npos ? 1 : 0;
  }
  return tabbed >= 2;
}

}  // namespace

const std::vector<std::string>& syntax_names() {
  static const std::vector<std::string> names = {"json", "jsonl", "toml",  "yaml", "csv",
                                                 "tsv",  "list",  "jsonc", "json5"};
  return names;
}

std::optional<Syntax> syntax_named(std::string_view name) {
  const std::string lower = to_lower(name);
  if (lower == "yml") return Syntax::yaml;
  if (lower == "ndjson") return Syntax::json_lines;
  const auto found = std::find(syntax_names().begin(), syntax_names().end(), lower);
  if (found == syntax_names().end()) return std::nullopt;
  return static_cast<Syntax>(found - syntax_names().begin());
}

std::optional<Syntax> syntax_of_path(std::string_view path) {
  return syntax_named(extension_of(path));
}

std::optional<Syntax> syntax_of_content(std::string_view text) {
  text = without_bom(text);
  std::string_view rest = text;
  const std::string_view first = take_significant_line(rest);
  const std::string_view second = take_significant_line(rest);
  if (first.starts_with('<') || first.find('\0') != std::string_view::npos) return std::nullopt;
  if (first.starts_with('{') || first.starts_with('[')) return bracketed_syntax(first, second);
  if (second.empty() && (first == "null" || first == "\"\"")) return Syntax::json;
  if (first.starts_with("sep=") && first.size() <= 5) return Syntax::csv;
  if (after_key(first).starts_with('=')) return Syntax::toml;
  if (is_yaml_start(first) || first == "~") return Syntax::yaml;
  const std::string_view header = first.substr(0, first.find('#', 1));
  if (trim(header).find('\t') != std::string_view::npos) return Syntax::tsv;
  if (header.find_first_of(",;") != std::string_view::npos) return Syntax::csv;
  if (has_tabs_below_titles(text)) return Syntax::tsv;
  return has_one_word_a_line(text) ? std::optional(Syntax::list) : std::nullopt;
}

std::vector<Value> parse(std::string_view text, Syntax syntax, const ParseOptions& options) {
  std::vector<Value> one(1);
  switch (syntax) {
    case Syntax::json_lines: return parse_json_lines(text, options);
    case Syntax::yaml: return parse_yaml(text, options);
    case Syntax::json: one[0] = parse_json(text, options); break;
    case Syntax::jsonc: one[0] = parse_jsonc(text, options); break;
    case Syntax::json5: one[0] = parse_json5(text, options); break;
    case Syntax::toml: one[0] = parse_toml(text, options); break;
    case Syntax::csv: one[0] = parse_table(text, ',', options); break;
    case Syntax::tsv: one[0] = parse_table(text, '\t', options); break;
    case Syntax::list: one[0] = parse_list(text, options); break;
  }
  return one;
}

std::string read_within_limit(Input& input) {
  constexpr std::size_t kFirstRead = 4096;
  const std::uint64_t expected = input.file_size().value_or(kFirstRead);
  std::string bytes;
  const auto grow = [&](std::size_t size) {
    bytes.reserve(size);
    prefer_huge_pages(bytes.data(), size);
    bytes.resize(size);
  };
  if (expected <= kMaxBytes) grow(expected + 1);
  for (std::size_t size = 0; expected <= kMaxBytes && size <= kMaxBytes;) {
    if (size == bytes.size()) grow(std::min(2 * size + kFirstRead, kMaxBytes + 1));
    const std::size_t more = input.read(bytes.data() + size, bytes.size() - size);
    size += more;
    if (more > 0) continue;
    bytes.resize(size);
    return bytes;
  }
  throw too_large(input.name(), kMaxBytes);
}

std::vector<Value> parse_file(const std::string& path) {
  Input input(path);
  const std::string text = decode_text(read_within_limit(input), input.name());
  std::optional<Syntax> syntax = syntax_of_path(path);
  if (!syntax) syntax = syntax_of_content(text);
  if (!syntax) {
    throw ParseError(Fault::syntax, input.name(), "not JSON, TOML, YAML, a table or a list",
                     "if it is one of them, give the file the usual extension");
  }
  return parse(text, *syntax, {input.name()});
}

}  // namespace edgeutils::document
