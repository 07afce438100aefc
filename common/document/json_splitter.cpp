#include "common/base/text.h"
#include "common/document/stream.h"

namespace edgeutils::document {
namespace {

enum class JsonState : std::uint8_t { whole, unfinished, broken };

JsonState json_state(std::string_view text) {
  std::vector<DuplicateKey> duplicates;
  try {
    parse_json(text, {.duplicates = &duplicates});
    return JsonState::whole;
  } catch (const ParseError& error) {
    return error.fault() == Fault::cut_short ? JsonState::unfinished : JsonState::broken;
  }
}

bool could_be_a_stream_line(std::string_view line) {
  return line.starts_with('{') && trim(line).ends_with('}') && json_state(line) == JsonState::whole;
}

}  // namespace

bool JsonSplitter::read_line() {
  const std::optional<std::string_view> line = lines_.next();
  if (line && !trim(*line).empty()) {
    ready_.push_back({std::string(*line), static_cast<std::uint32_t>(lines_.line_number())});
  }
  return line.has_value();
}

// An unfinished first line starts either a document over several lines or a stream whose first
// document was cut. It is a stream if a line that is an object by itself cannot continue the text.
void JsonSplitter::settle_layout() {
  constexpr std::size_t kLinesInDoubt = 8;
  Piece whole = ready_.front();
  if (json_state(whole.text) != JsonState::unfinished) return;
  const bool in_doubt = trim(whole.text).size() > 1;
  bool ends_with_object = false;
  for (std::size_t count = 1; const std::optional<std::string_view> line = lines_.next();) {
    whole.text += '\n';
    whole.text += *line;
    if (whole.text.size() > kMaxBytes) {
      ready_.clear();
      throw too_large(name_, kMaxBytes);
    }
    if (trim(*line).empty()) continue;
    ends_with_object = false;
    if (!in_doubt || ++count > kLinesInDoubt) continue;
    ready_.push_back({std::string(*line), static_cast<std::uint32_t>(lines_.line_number())});
    ends_with_object = could_be_a_stream_line(*line);
    if (ends_with_object && json_state(whole.text) == JsonState::broken) return;
  }
  if (ends_with_object && ready_.size() == 2) return;
  ready_.clear();
  ready_.push_back(std::move(whole));
}

std::optional<JsonSplitter::Piece> JsonSplitter::next() {
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  while (ready_.empty()) {
    if (!read_line()) return std::nullopt;
  }
  if (!std::exchange(settled_, true)) settle_layout();
  Piece piece = std::move(ready_.front());
  ready_.pop_front();
  return piece;
}

bool JsonSplitter::wait(Duration timeout) {
  try {
    while (ready_.empty()) {
      if (!lines_.wait(timeout)) return false;
      if (!read_line()) break;
    }
  } catch (const Error&) {
    failure_ = std::current_exception();
  }
  return true;
}

}  // namespace edgeutils::document
