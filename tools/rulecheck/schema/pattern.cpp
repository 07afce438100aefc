#include "tools/rulecheck/schema/pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <fmt/core.h>
#include <pcre2.h>
#include <re2/re2.h>

#include <array>
#include <cstdlib>

#include "common/base/text.h"
#include "tools/rulecheck/schema/pattern_syntax.h"

namespace edgeutils::rulecheck {
namespace {

template <auto free_function>
struct Pcre2Deleter {
  void operator()(auto* handle) const noexcept { free_function(handle); }
};
using Pcre2Code = std::unique_ptr<pcre2_code, Pcre2Deleter<pcre2_code_free>>;

PCRE2_SPTR pcre2_text(std::string_view text) {
  return reinterpret_cast<PCRE2_SPTR>(text.empty() ? "" : text.data());
}

Pcre2Code compiled_by_pcre2(const std::string& pattern, std::uint32_t more_options, int& error) {
  const std::unique_ptr<pcre2_compile_context, Pcre2Deleter<pcre2_compile_context_free>> context(
      pcre2_compile_context_create(nullptr));
  pcre2_set_compile_extra_options(context.get(), PCRE2_EXTRA_ALLOW_SURROGATE_ESCAPES);
  constexpr std::uint32_t kAsEcma = PCRE2_UTF | PCRE2_DOLLAR_ENDONLY | PCRE2_MATCH_UNSET_BACKREF |
                                    PCRE2_NEVER_BACKSLASH_C | PCRE2_DUPNAMES;
  PCRE2_SIZE offset = 0;
  return Pcre2Code(pcre2_compile(pcre2_text(pattern), pattern.size(), kAsEcma | more_options,
                                 &error, &offset, context.get()));
}

// PCRE2's own limit starts afresh at each place in the text, and does not count the bytes that a
// repetition runs over. So it calls this before each item of the pattern.
struct StepCounter {
  PatternBudget& budget;
  std::int64_t position = 0;

  static int count(pcre2_callout_block* block, void* self) {
    StepCounter& counter = *static_cast<StepCounter*>(self);
    const auto now = static_cast<std::int64_t>(block->current_position);
    counter.budget.steps_left -= 1 + std::abs(now - counter.position);
    counter.position = now;
    return counter.budget.steps_left < 0 ? PCRE2_ERROR_CALLOUT : 0;
  }
};

std::optional<bool> found_by_pcre2(const pcre2_code& code, std::string_view text,
                                   PatternBudget& budget) {
  constexpr std::uint32_t kMostKibibytes = 256U << 10U;
  const std::unique_ptr<pcre2_match_context, Pcre2Deleter<pcre2_match_context_free>> context(
      pcre2_match_context_create(nullptr));
  const std::unique_ptr<pcre2_match_data, Pcre2Deleter<pcre2_match_data_free>> match(
      pcre2_match_data_create(1, nullptr));
  budget.steps_left += PatternBudget::kStepsPerByte * (1 + std::ssize(text));
  StepCounter counter{budget};
  pcre2_set_callout(context.get(), StepCounter::count, &counter);
  pcre2_set_match_limit(context.get(), UINT32_MAX);
  pcre2_set_heap_limit(context.get(), kMostKibibytes);
  const int result =
      pcre2_match(&code, pcre2_text(text), text.size(), 0, 0, match.get(), context.get());
  if (result < 0 && result != PCRE2_ERROR_NOMATCH) return std::nullopt;
  return result >= 0;
}

}  // namespace

// Exactly one of the two is set.
struct Pattern::Engines {
  std::unique_ptr<RE2> linear;
  std::shared_ptr<const pcre2_code> backtracking;
};

Pattern::Pattern(std::string_view source, const Location& where) : source_(source) {
  const std::string pattern = respell_pattern(source);
  RE2::Options options(RE2::Quiet);
  options.set_never_capture(true);
  Engines engines{std::make_unique<RE2>(pattern, options)};
  if (!engines.linear->ok()) {
    int error = 0;
    engines = {.backtracking = compiled_by_pcre2(pattern, PCRE2_AUTO_CALLOUT, error)};
    if (!engines.backtracking) {
      std::array<PCRE2_UCHAR, 256> cause{};
      pcre2_get_error_message(error, cause.data(), cause.size());
      throw Error(where,
                  fmt::format("cannot run the pattern {}: {}", quote(source),
                              reinterpret_cast<const char*>(cause.data())),
                  "correct it; a lookbehind must have a fixed length");
    }
  }
  engines_ = std::make_shared<const Engines>(std::move(engines));
}

std::optional<bool> Pattern::found_in(std::string_view text, PatternBudget& budget) const {
  if (!engines_->linear) return found_by_pcre2(*engines_->backtracking, text, budget);
  return engines_->linear->Match({text.data(), text.size()}, 0, text.size(), RE2::UNANCHORED,
                                 nullptr, 0);
}

bool is_valid_pattern(std::string_view source) {
  int error = 0;
  return compiled_by_pcre2(respell_pattern(source), 0, error) ||
         error == PCRE2_ERROR_LOOKBEHIND_NOT_FIXED_LENGTH || error == PCRE2_ERROR_PATTERN_TOO_LARGE;
}

}  // namespace edgeutils::rulecheck
