#include <algorithm>

#include "common/base/text.h"
#include "common/io/diagnostics.h"
#include "common/io/line_reader.h"
#include "common/io/output.h"
#include "tools/qsreplay/commands/commands.h"
#include "tools/qsreplay/commands/output.h"
#include "tools/qsreplay/store/names.h"
#include "tools/qsreplay/write/json.h"

namespace edgeutils::qsreplay {
namespace {

constexpr std::size_t kFetchAhead = 8;

// Keys that are looked up together. Sorting them first avoids most cache misses in the B-tree.
class KeyBatch {
 public:
  // Takes the keys that can be had without waiting, but at least one. False at the end.
  bool fill(LineReader& lines) {
    constexpr std::size_t kMostKeys = std::size_t{1} << 17U;
    text_.clear();
    questions_.clear();
    while (questions_.empty() || (questions_.size() < kMostKeys && lines.wait({}))) {
      const auto key = lines.next();
      if (!key) break;
      if (key->empty()) continue;
      if (key->size() > kMaxKeySize) check_key(*key, lines.where());
      questions_.push_back({text_.size(), key->size(), lines.line_number()});
      text_ += *key;
    }
    return !questions_.empty();
  }

  void look_up(const Reader& reader) {
    std::vector<std::pair<std::string_view, Question*>> order;
    order.reserve(questions_.size());
    for (Question& question : questions_) order.emplace_back(key_of(question), &question);
    const auto by_key = [](const auto& a, const auto& b) { return a.first < b.first; };
    if (!std::is_sorted(order.begin(), order.end(), by_key)) {
      std::sort(order.begin(), order.end(), by_key);
    }
    for (std::size_t i = 0; i < order.size(); ++i) {
      const auto& later = order[std::min(i + kFetchAhead, order.size() - 1)];
      __builtin_prefetch(later.first.data());
      __builtin_prefetch(&later.second->answer, 1);
      const auto& [key, question] = order[i];
      question->answer = reader.locate(key);
      if (question->answer) question->answer->key = key;
    }
  }

  // Each key gets a line, so that line N of the output answers key N. False if one is
  // missing.
  [[nodiscard]] bool print(const Reader& reader, Format format) const {
    bool found_all = true;
    for (std::size_t i = 0; i < questions_.size(); ++i) {
      const auto& later = questions_[std::min(i + kFetchAhead, questions_.size() - 1)].answer;
      if (later && !later->value.empty()) {
        __builtin_prefetch(&later->value.front());
        __builtin_prefetch(&later->value.back());
      }
      const std::optional<Reading>& answer = questions_[i].answer;
      if (!answer) {
        reader.require_kept(key_of(questions_[i]));
        found_all = false;
        print_missing(questions_[i], format);
      } else if (format == Format::json) {
        const Reading reading = reader.fetch(*answer);
        print_json_line(reading.key, reading.value, reading.sequence, reading.source);
      } else {
        print_on_one_line(reader.fetch(*answer), questions_[i].line);
      }
    }
    return found_all;
  }

 private:
  struct Question {
    std::size_t start;
    std::size_t size;
    std::size_t line;
    std::optional<Reading> answer{};
  };

  [[nodiscard]] std::string_view key_of(const Question& question) const {
    return std::string_view(text_).substr(question.start, question.size);
  }

  static void print_on_one_line(const Reading& answer, std::size_t line) {
    std::string_view value = answer.value;
    if (value.ends_with('\n')) value.remove_suffix(1);
    if (value.find('\n') == std::string_view::npos) {
      print_line(value);
    } else if (const auto folded = folded_json(value)) {
      print_line(*folded);
    } else {
      print_line(printable(value));
      warn({"<stdin>", line},
           quote(answer.key) + " has several lines, and was printed with escapes",
           "--format json keeps every byte");
    }
  }

  void print_missing(const Question& question, Format format) const {
    if (format == Format::json) {
      print_json_line(key_of(question), std::nullopt, 0, Table::data);
      return;
    }
    out::write("\n");
    warn({"<stdin>", question.line}, "there is no key " + quote(key_of(question)));
  }

  std::string text_;
  std::vector<Question> questions_;
};

}  // namespace

Exit run_get_batch(const Options& options) {
  forbid(options.key.has_value(), "--batch", "it reads keys from standard input, not from KEY",
         "give one or the other");
  forbid(options.at.has_value(), "--batch", "it cannot go with --at", "leave one of them out");
  forbid(options.nats.url || !options.trust.empty(), "--batch", "it reads a local copy",
         "give --db, or use 'qsreplay list --nats URL --format json'");
  Store store(options.directory(), Access::read);
  Input input("-");
  LineReader lines(input);
  bool found_all = true;
  for (KeyBatch batch; batch.fill(lines); out::flush()) {
    const View view(store);
    const Reader reader(view, options.cohort);
    batch.look_up(reader);
    found_all &= batch.print(reader, options.format);
  }
  return found_all ? Exit::ok : Exit::finding;
}

}  // namespace edgeutils::qsreplay
