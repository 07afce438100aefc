#include <bit>
#include <string>

#include "common/base/text.h"
#include "common/http/json_scanner.h"
#include "tools/cmsketch/keys/splitter.h"

namespace edgeutils::cmsketch {
namespace {

constexpr std::size_t kMaxPaths = 32;
constexpr std::size_t kMaxPathLength = 1000;  // This bounds the depth of the walk.

// Finds all the paths in one walk over a line, which stops at the last of them. A key that holds
// dots matches too: "a.b" finds {"a":{"b":1}} and {"a.b":1}.
class JsonSplitter : public Splitter {
 public:
  explicit JsonSplitter(const KeyOptions& options) {
    for (const std::string_view path : edgeutils::split(options.paths, ',')) add(path, "--path");
    key_paths_ = paths_.size();
    if (!options.weight.empty()) weight_ = add(options.weight, "--weight");
    if (!options.time.empty()) time_ = add(options.time, "--time");
    values_.resize(paths_.size());
  }

  Split split(std::string_view line, Pieces& pieces) override {
    line = trim(line);
    if (line.empty()) return Split::no_record();
    if (!line.ends_with('}') && !line.ends_with(']')) return Fault::not_json;  // Cut.
    http::JsonScanner json(line);
    if (json.peek() != '{' && json.peek() != '[') return Fault::not_json;
    scratch_.clear();
    if (scratch_.capacity() < line.size()) scratch_.reserve(line.size());  // So that views last.
    missing_ = (std::uint64_t{1} << paths_.size()) - 1;
    walk(json, missing_, 0);
    if (json.failed()) return Fault::not_json;
    if (missing_ != 0) return Fault::no_field;
    pieces.key.assign(values_.begin(), values_.begin() + static_cast<std::ptrdiff_t>(key_paths_));
    pieces.weight = values_[weight_];
    pieces.time = pieces.time_and_more = values_[time_];
    return Split::done();
  }

 private:
  std::size_t add(std::string_view given, const Location& where) {
    std::string path = replace_all(replace_all(trim(given), "[", "."), "]", "");
    if (path.starts_with('.')) path.erase(0, 1);
    if (path.empty() || path.size() > kMaxPathLength || paths_.size() == kMaxPaths) {
      throw Error(where, quote(given) + " is not a path",
                  "give up to 32, such as request.remote_ip or request.headers.User-Agent.0");
    }
    paths_.push_back(std::move(path));
    return paths_.size() - 1;
  }

  // `wanted` has a bit for each path whose first `matched` bytes lead to this value.
  void walk(http::JsonScanner& json, std::uint64_t wanted, std::size_t matched) {
    if (json.enter('{')) {
      while (missing_ != 0) {
        const auto key = json.next_key();
        if (!key) break;
        visit(json, *key, wanted, matched);
      }
    } else if (json.enter('[')) {
      for (std::size_t index = 0; missing_ != 0 && json.next_element(); ++index) {
        visit(json, std::to_string(index), wanted, matched);
      }
    } else {
      json.value();
    }
  }

  void visit(http::JsonScanner& json, std::string_view key, std::uint64_t wanted,
             std::size_t matched) {
    if (key.find('\\') != std::string_view::npos) {
      key_.clear();
      http::append_unescaped(key_, key);
      key = key_;
    }
    std::uint64_t here = 0;
    std::uint64_t below = 0;
    for (std::uint64_t left = wanted & missing_; left != 0; left &= left - 1) {
      const std::string_view rest =
          std::string_view(paths_[std::countr_zero(left)]).substr(matched);
      if (!rest.starts_with(key)) continue;
      if (rest.size() == key.size()) here |= left & -left;
      if (rest.size() > key.size() && rest[key.size()] == '.') below |= left & -left;
    }
    if (here != 0) take(http::JsonScanner(json), here);
    if (below != 0) {
      walk(json, below, matched + key.size() + 1);
    } else {
      json.value();
    }
  }

  void take(http::JsonScanner json, std::uint64_t paths) {
    const char first = json.peek();
    std::string_view value = json.value();
    if (first == 'n' || json.failed()) return;
    if (first == '"' && value.find('\\') != std::string_view::npos) {
      const std::size_t start = scratch_.size();
      http::append_unescaped(scratch_, value);
      value = std::string_view(scratch_).substr(start);
    }
    missing_ &= ~paths;
    for (; paths != 0; paths &= paths - 1) values_[std::countr_zero(paths)] = value;
  }

  std::vector<std::string> paths_;
  std::size_t key_paths_ = 0;
  std::size_t weight_ = 0;
  std::size_t time_ = 0;
  std::vector<std::string_view> values_;
  std::uint64_t missing_ = 0;
  std::string scratch_;
  std::string key_;
};

}  // namespace

std::unique_ptr<Splitter> json_splitter(const KeyOptions& options) {
  return std::make_unique<JsonSplitter>(options);
}

}  // namespace edgeutils::cmsketch
