#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace re2 {
class RE2;
}

namespace edgeutils::expr {

// What `matches` takes: RE2's syntax, or else that of Rust's regex crate. It runs on RE2, over
// bytes unless it starts with (?u).
class Regex {
 public:
  explicit Regex(std::string_view source);
  Regex(const Regex&) = delete;
  Regex& operator=(const Regex&) = delete;
  ~Regex();

  [[nodiscard]] const std::string& fault() const;  // Empty if the pattern is valid.
  // What RE2 runs, which has no (?u) and none of the forms that only Rust has.
  [[nodiscard]] const std::string& re2_source() const;
  [[nodiscard]] bool is_unicode() const;
  [[nodiscard]] bool matches(std::string_view text) const;
  // The first match and then its groups, as parts of `text`; empty if there is no match.
  [[nodiscard]] std::vector<std::string_view> groups(std::string_view text) const;

 private:
  std::unique_ptr<re2::RE2> engine_;
};

// What `wildcard` takes: * is any run of bytes, and the whole text must match.
class Wildcard {
 public:
  Wildcard(std::string_view source, bool case_sensitive);

  [[nodiscard]] const std::string& fault() const { return fault_; }
  // Each * takes as little as it can; `stars` gains what each took.
  bool matches(std::string_view text, std::vector<std::string_view>* stars = nullptr) const;
  // The literal text around the stars, so one more piece than there are stars.
  [[nodiscard]] const std::vector<std::string>& pieces() const { return pieces_; }

 private:
  [[nodiscard]] bool same(std::string_view text, std::string_view piece) const;
  [[nodiscard]] std::size_t find(std::string_view text, std::string_view piece) const;

  std::vector<std::string> pieces_;
  bool case_sensitive_;
  std::string fault_;
};

}  // namespace edgeutils::expr
