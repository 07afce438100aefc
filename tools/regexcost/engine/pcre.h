#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "tools/regexcost/engine/pattern.h"

struct pcre2_real_code_8;
struct pcre2_real_match_data_8;

namespace edgeutils::regexcost {

// Why an engine or the parser does not take a pattern.
struct Rejection {
  std::string reason;
  std::size_t offset = 0;
};

std::uint32_t pcre2_options(const Flags& flags);

// A pattern compiled by PCRE2 as its host would, with no instrumentation. Not thread-safe.
class Pcre {
 public:
  explicit Pcre(const Pattern& pattern);

  // If PCRE2 rejected the pattern, no other member may be called.
  [[nodiscard]] const std::optional<Rejection>& rejection() const { return rejection_; }

  // This has no limit on its work, so use it only for patterns known to be cheap. `subject` must be
  // valid in UTF mode.
  [[nodiscard]] std::optional<Span> find(std::string_view subject) const;

  // What PCRE2 checks before it starts to match.
  [[nodiscard]] std::optional<char> required_byte() const;
  [[nodiscard]] std::size_t minimum_length() const;
  [[nodiscard]] bool anchored() const;

 private:
  struct Free {
    void operator()(pcre2_real_code_8* code) const noexcept;
    void operator()(pcre2_real_match_data_8* data) const noexcept;
  };
  [[nodiscard]] std::uint32_t info(std::uint32_t what) const;

  std::unique_ptr<pcre2_real_code_8, Free> code_;
  std::unique_ptr<pcre2_real_match_data_8, Free> data_;
  std::optional<Rejection> rejection_;
};

}  // namespace edgeutils::regexcost
