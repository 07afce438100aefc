// Which parser a file needs.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/document/parse.h"
#include "common/io/input.h"

namespace edgeutils::document {

enum class Syntax : std::uint8_t { json, json_lines, toml, yaml, csv, tsv, list, jsonc, json5 };

const std::vector<std::string>& syntax_names();  // "json", "jsonl", ..., in the order above.
std::optional<Syntax> syntax_named(std::string_view name);    // Also "yml" and "ndjson"; any case.
std::optional<Syntax> syntax_of_path(std::string_view path);  // By extension, before .gz or .zst.
// Nothing for prose, HTML and other text that fits none. Blank text and comments are a list.
std::optional<Syntax> syntax_of_content(std::string_view text);

// The documents in `text`: several only for YAML and JSON Lines.
std::vector<Value> parse(std::string_view text, Syntax syntax, const ParseOptions& options = {});

// All that is left of an input, as it came. More than kMaxBytes is a ParseError.
std::string read_within_limit(Input& input);

// The documents of a file or of "-", read by its name or else its content.
std::vector<Value> parse_file(const std::string& path);

}  // namespace edgeutils::document
