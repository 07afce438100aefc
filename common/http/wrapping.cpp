#include "common/http/wrapping.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "common/base/text.h"
#include "common/http/json_scanner.h"

namespace edgeutils::http {
namespace {

struct Inner {
  std::string_view text;
  bool goes_on = false;  // In the next line of the log.
};

// Takes the parts of a prefix off the front of a line. A step that does not fit changes nothing.
class PrefixScanner {
 public:
  PrefixScanner(std::string_view line, Timestamp present) : rest_(line), present_(present) {}

  bool literal(std::string_view text) { return rest_.starts_with(text) && skip(text.size()); }

  // A word and the blank after it; empty if there is none.
  std::string_view word() {
    const std::size_t blank = rest_.find(' ');
    if (blank == std::string_view::npos || blank == 0) return {};
    return std::exchange(rest_, rest_.substr(blank + 1)).substr(0, blank);
  }

  // A time of day with its date, and the blank after it.
  bool time() {
    const std::optional<LoggedTime> found = leading_time(rest_, present_);
    return found && found->step < std::chrono::minutes(1) &&
           rest_.substr(found->length).starts_with(' ') && skip(found->length + 1);
  }

  // A time zone's name, such as CET, and the blank after it.
  void skip_zone() {
    const std::size_t end = rest_.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ");
    if (end >= 3 && end <= 5 && rest_[end] == ' ') skip(end + 1);
  }

  // From `open` to the first `close` that is not escaped.
  bool enclosed(std::string_view open, char close) {
    if (!rest_.starts_with(open)) return false;
    std::size_t end = rest_.find(close);
    while (end != std::string_view::npos && is_escaped(rest_, end))
      end = rest_.find(close, end + 1);
    return end != std::string_view::npos && skip(end + 1);
  }

  void skip_blanks() { skip(std::min(rest_.find_first_not_of(' '), rest_.size())); }
  void skip_colours() {
    while (enclosed("\x1b[", 'm')) {
    }
  }

  [[nodiscard]] std::string_view rest() const { return rest_; }

 private:
  bool skip(std::size_t bytes) {
    rest_.remove_prefix(bytes);
    return true;
  }

  std::string_view rest_;
  Timestamp present_;
};

// <134>1 2025-01-01T10:00:00Z web1 nginx 812 - [origin ip="192.0.2.1"] LINE
std::optional<Inner> in_rfc5424(PrefixScanner line) {
  if (!line.enclosed("<", '>') || !line.literal("1 ")) return std::nullopt;
  for (int field = 0; field < 5; ++field) line.word();
  while (line.enclosed("[", ']')) {
  }
  line.literal("-");
  line.skip_blanks();
  return Inner{without_bom(line.rest())};
}

// Kubernetes:             2025-01-01T10:00:00Z stdout F LINE
// syslog and the journal: Jan  1 10:00:00 web1 nginx[812]: LINE, with or without the host
// docker logs -t:         2025-01-01T10:00:00Z LINE
std::optional<Inner> after_time(PrefixScanner line) {
  if (!line.time()) return std::nullopt;
  if (line.literal("stdout ") || line.literal("stderr ")) {
    const bool partial = line.word() == "P";
    return Inner{line.rest(), partial};
  }
  const Inner untagged{line.rest()};
  line.skip_zone();
  for (int words = 0; words < 2; ++words) {
    const std::string_view word = line.word();
    if (word.find('"') != std::string_view::npos) break;
    if (word.ends_with(':') && !word.ends_with("::")) {  // The second ends an IPv6 address.
      line.skip_blanks();
      return Inner{line.rest()};
    }
  }
  return untagged;
}

// syslog's priority, or a tag without a time: <134>LINE, haproxy[812]: LINE
std::optional<Inner> after_tag(PrefixScanner line) {
  if (!line.enclosed("<", '>') && !line.word().ends_with("]:")) return std::nullopt;
  return Inner{line.rest()};
}

// Compose: web-1  | LINE
std::optional<Inner> after_service(PrefixScanner line) {
  const std::string_view name = line.word();
  line.skip_blanks();
  if (name.empty() || name.starts_with('{') || !line.literal("|")) return std::nullopt;
  line.skip_colours();
  line.skip_blanks();
  line.skip_colours();
  return Inner{line.rest()};
}

// kubectl logs --prefix: [pod/web-1/nginx] LINE
std::optional<Inner> after_pod(PrefixScanner line) {
  if (!line.enclosed("[pod/", ']') || !line.literal(" ")) return std::nullopt;
  return Inner{line.rest()};
}

constexpr std::array kPrefixes = {in_rfc5424, after_tag, after_time, after_service, after_pod};

// Docker's and Fluent Bit's "log", the journal's "MESSAGE", Google's "textPayload", and "message".
std::optional<Inner> in_json(std::string_view line, std::string& storage) {
  constexpr std::array<std::string_view, 4> kKeys = {"log", "MESSAGE", "textPayload", "message"};
  JsonScanner json(line);
  if (!json.enter('{')) return std::nullopt;
  while (const auto key = json.next_key()) {
    const bool wanted = json.peek() == '"' && std::ranges::find(kKeys, *key) != kKeys.end();
    const std::string_view value = json.value();
    if (!wanted || json.failed()) continue;
    storage.clear();
    append_unescaped(storage, value);
    constexpr std::size_t kDockerPiece = 16384;
    const bool goes_on = *key == "log" && storage.size() >= kDockerPiece && storage.back() != '\n';
    while (storage.ends_with('\n') || (!goes_on && storage.ends_with('\r'))) storage.pop_back();
    return Inner{storage, goes_on};
  }
  return std::nullopt;
}

}  // namespace

std::span<const std::string_view> Unwrapper::layers(std::string_view line) {
  layers_[0] = line;
  std::size_t count = 1;
  for (; count < kMaxLayers; ++count) {
    const std::string_view outer = layers_[count - 1];
    std::optional<Inner> inner = in_json(outer, unescaped_[count]);
    for (std::size_t i = 0; !inner && i < kPrefixes.size(); ++i) {
      inner = kPrefixes[i]({outer, present_});
    }
    if (!inner) break;
    if (inner->goes_on) {
      if (pieces_.size() < kMaxJoinedBytes) pieces_ += inner->text;
      return {};
    }
    layers_[count] = inner->text;
    if (!pieces_.empty()) layers_[count] = joined_ = std::exchange(pieces_, {}).append(inner->text);
  }
  return std::span(layers_).first(count);
}

}  // namespace edgeutils::http
