#include "common/document/stream.h"

#include <fmt/core.h>

#include <unordered_map>

#include "common/base/text.h"
#include "common/document/source_map.h"
#include "common/document/syntax.h"
#include "common/io/diagnostics.h"

namespace edgeutils::document {
namespace {

bool is_toml_or_yaml(std::optional<Syntax> syntax) {
  return syntax == Syntax::toml || syntax == Syntax::yaml;
}

bool is_blank(const Value& root) {
  return root.is_null() || (root.is_object() && root.size() == 0);
}

[[noreturn]] void refuse_piped_syntax(const Location& place) {
  throw ParseError(Fault::syntax, place,
                   "not JSON; TOML and YAML are read only from regular files, since a cut one is "
                   "often still valid",
                   "give the file's name, or send JSON");
}

// Otherwise each stray newline in a capture would be one more bad line, without end on a pipe.
// Only the start counts: a line that a crash has filled with zeros is just a bad line.
void refuse_binary(Input& input) {
  const std::string_view start = input.peek(1);
  if (start.starts_with('{') || start.starts_with('\0') || !looks_binary(start)) return;
  throw ParseError(Fault::syntax, input.name(), "this is binary data, not a document",
                   "give JSON; fpscan makes a ruleset from a capture");
}

}  // namespace

std::string Document::name() const {
  const Value* name = root.find("name");
  return name != nullptr && !name->text().empty() ? std::string(name->text()) : "default";
}

void check_format(const Value& root, const std::string& file, int newest) {
  if (!root.is_object()) {
    throw Error(where(file, root),
                fmt::format("a document must be an object, and this is {}", describe(root.type())),
                R"(spell out even an empty one, as in {"rules":[]})");
  }
  const Value* format = root.find("format");
  if (format == nullptr) return;
  const std::int64_t number = format->as_integer().value_or(0);
  if (number < 1) {
    throw Error(where(file, *format), "\"format\" must be a whole number from 1",
                "leave it out for format 1");
  }
  if (number > newest) {
    throw Error(where(file, *format),
                fmt::format("format {} is newer than format {}, the newest that this version reads",
                            number, newest),
                "upgrade edgeutils on this machine");
  }
}

DocumentStream::DocumentStream(const std::string& path, int newest_format)
    : path_(path), newest_format_(newest_format), input_(path), splitter_(input_) {}

void DocumentStream::parse_if_toml_or_yaml() {
  constexpr std::size_t kSampleBytes = 64U << 10U;
  std::optional<Syntax> syntax = syntax_of_path(path_);
  if (!syntax && is_regular_file()) syntax = syntax_of_content(input_.peek(kSampleBytes));
  if (!is_toml_or_yaml(syntax)) return;
  if (!is_regular_file()) refuse_piped_syntax(name());
  const std::string text = decode_text(read_within_limit(input_), name());
  std::vector<Value> roots = parse(text, syntax.value_or(Syntax::yaml), {name()});
  std::erase_if(roots, is_blank);
  // Each keeps only its own lines: a copy of the whole file for each would be quadratic.
  const SourceMap map(text);
  std::uint32_t first_line = 1;
  std::size_t start = 0;
  for (std::size_t i = 0; i < roots.size(); ++i) {
    const std::uint32_t next_line = i + 1 < roots.size() ? roots[i + 1].position().line : 0;
    const std::string_view next = map.line(next_line);
    const std::size_t end = next.empty() ? text.size() : next.data() - text.data();
    parsed_.push_back({std::move(roots[i]), name(), text.substr(start, end - start), first_line});
    start = end;
    first_line = next_line;
  }
}

std::optional<Document> DocumentStream::next_json() {
  while (std::optional<JsonSplitter::Piece> piece = splitter_.next()) {
    // The indented lines after a bad one are its insides, not documents.
    if (after_bad_line_ && is_space(piece->text.front())) continue;
    ended_ = false;
    after_bad_line_ = true;
    const bool first = !std::exchange(seen_any_, true);
    const bool json_like = trim(piece->text).starts_with('{');
    if (first && !json_like && !is_regular_file() &&
        is_toml_or_yaml(syntax_of_content(piece->text))) {
      refuse_piped_syntax({name(), piece->first_line});
    }
    if (!first && trim(piece->text) == "{") {
      throw ParseError(Fault::syntax, {name(), piece->first_line},
                       "a document over several lines must be the whole input",
                       "put each document of a stream on one line, as jq -c does");
    }
    Value root = parse_json(piece->text, {name(), piece->first_line});
    after_bad_line_ = false;
    return Document{std::move(root), name(), std::move(piece->text), piece->first_line};
  }
  return std::nullopt;
}

std::optional<Document> DocumentStream::next() {
  if (ended_) return std::nullopt;
  ended_ = true;  // Stays so if the input itself fails, as nothing more can be read.
  if (!std::exchange(started_, true)) {
    refuse_binary(input_);
    parse_if_toml_or_yaml();
  }
  std::optional<Document> document;
  if (parsed_.empty()) {
    document = next_json();
  } else {
    document = std::move(parsed_.front());
    parsed_.pop_front();
    seen_any_ = true;
    ended_ = false;
  }
  if (!seen_any_) {
    throw ParseError(Fault::empty, name(), "the input is empty",
                     "check that whatever wrote it succeeded; a ruleset without rules is spelled "
                     R"({"rules":[]})");
  }
  if (document) check_format(document->root, name(), newest_format_);
  return document;
}

Exit for_each_document(const std::string& path, const std::function<void(Document&)>& use,
                       int newest_format) {
  DocumentStream stream(path, newest_format);
  Exit worst = Exit::ok;
  while (true) {
    try {
      std::optional<Document> document = stream.next();
      if (!document) return worst;
      use(*document);
    } catch (const Error& error) {
      worst = std::max(worst, report(error));
    }
  }
}

std::vector<Document> read_latest_documents(const std::string& path, int newest_format) {
  DocumentStream stream(path, newest_format);
  std::vector<Document> latest;
  std::unordered_map<std::string, std::size_t> place_of;
  while (std::optional<Document> document = stream.next()) {
    const auto [entry, is_new] = place_of.try_emplace(document->name(), latest.size());
    if (is_new) latest.emplace_back();
    latest[entry->second] = std::move(*document);
  }
  return latest;
}

Document read_document(const std::string& path, int newest_format) {
  std::vector<Document> latest = read_latest_documents(path, newest_format);
  if (latest.size() > 1) {
    throw Error(latest[1].where(latest[1].root),
                fmt::format("expected one document, but {} follows {}", quote(latest[1].name()),
                            quote(latest[0].name())),
                "give each its own file");
  }
  return std::move(latest.front());
}

}  // namespace edgeutils::document
