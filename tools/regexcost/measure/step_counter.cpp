#include "tools/regexcost/measure/step_counter.h"

#include <utf8cpp/utf8.h>

#include <algorithm>
#include <limits>
#include <vector>

#include "common/base/text.h"
#include "tools/regexcost/engine/budget.h"
#include "tools/regexcost/engine/pcre.h"
#include "tools/regexcost/engine/pcre2_api.h"

namespace edgeutils::regexcost {
namespace {

// Callouts triple the size of a compiled pattern, which the 8-bit library limits to 64 KiB. The
// 32-bit library, built from the same source, has no such limit and takes the patterns that
// overflow.
#define EDGEUTILS_PCRE2_API(Name, bits)                                     \
  struct Name {                                                             \
    using Unit = PCRE2_UCHAR##bits;                                         \
    using Code = pcre2_code_##bits;                                         \
    using Data = pcre2_match_data_##bits;                                   \
    using Context = pcre2_match_context_##bits;                             \
    using Block = pcre2_callout_block_##bits;                               \
    static constexpr auto compile = pcre2_compile_##bits;                   \
    static constexpr auto free_code = pcre2_code_free_##bits;               \
    static constexpr auto make_data = pcre2_match_data_create_##bits;       \
    static constexpr auto free_data = pcre2_match_data_free_##bits;         \
    static constexpr auto make_context = pcre2_match_context_create_##bits; \
    static constexpr auto free_context = pcre2_match_context_free_##bits;   \
    static constexpr auto set_callout = pcre2_set_callout_##bits;           \
    static constexpr auto set_heap_limit = pcre2_set_heap_limit_##bits;     \
    static constexpr auto set_match_limit = pcre2_set_match_limit_##bits;   \
    static constexpr auto match = pcre2_match_##bits;                       \
  }
EDGEUTILS_PCRE2_API(NarrowApi, 8);
EDGEUTILS_PCRE2_API(WideApi, 32);
#undef EDGEUTILS_PCRE2_API

// Work that PCRE2 does within one item, which the callouts before and after it do not reveal.
struct HiddenWork {
  bool jumps = false;       // (?s).* moves to the end without reading.
  std::uint32_t needs = 0;  // x{9} reads up to 8 characters and fails with no callout.
  std::uint32_t atom = 0;   // The x of that example.
  std::uint32_t group = 0;  // A backreference to this group can fail in the same way.
};

HiddenWork hidden_work(const Node& node, const Tree& tree) {
  if (node.kind == Kind::backreference) return {.group = node.value};
  if (node.kind != Kind::repeat || tree[node.children[0]].kind != Kind::atom) return {};
  const std::uint32_t atom = tree[node.children[0]].value;
  const Pattern& alone = tree.atoms[atom].alone;
  if (!tree.utf && alone.flags.dot_all && alone.text == tree.settings + ".") return {.jumps = true};
  return {.needs = node.min, .atom = atom};
}

std::uint32_t counter_options(const Flags& flags, Optimizations optimizations) {
  std::uint32_t options = pcre2_options(flags) | PCRE2_AUTO_CALLOUT;
  if (optimizations != Optimizations::all) options |= PCRE2_NO_START_OPTIMIZE;
  if (optimizations == Optimizations::none) {
    options |= PCRE2_NO_AUTO_POSSESS | PCRE2_NO_DOTSTAR_ANCHOR;
  }
  return options;
}

template <class Api>
class StepCounterOn final : public StepCounter {
 public:
  using Unit = typename Api::Unit;

  StepCounterOn(const Pattern& pattern, const Tree& tree, const Alphabet& alphabet,
                std::uint32_t options)
      : alphabet_(alphabet), utf_(tree.utf), groups_(tree.groups.size()) {
    int error = 0;
    PCRE2_SIZE offset = 0;
    const std::size_t length = encode(pattern.text);
    code_.reset(Api::compile(units_.data(), length, options, &error, &offset, nullptr));
    if (!code_) return;
    data_.reset(Api::make_data(1, nullptr));
    context_.reset(Api::make_context(nullptr));
    Api::set_callout(context_.get(), on_callout, this);
    Api::set_heap_limit(context_.get(), kHeapLimitKiB);
    Api::set_match_limit(context_.get(), std::numeric_limits<std::uint32_t>::max());
    index_items(pattern.text, tree);
  }

  [[nodiscard]] bool compiled() const { return code_ != nullptr; }
  [[nodiscard]] std::uint64_t step_weight() const override { return 1 + groups_ / 64; }

  Run run(std::string_view subject, std::uint64_t cap) override {
    const std::size_t length = encode(subject);
    run_ = {};
    cap_ = cap;
    start_ = PCRE2_UNSET;
    attempt_began_ = 0;
    const int status =
        Api::match(code_.get(), units_.data(), length, 0, 0, data_.get(), context_.get());
    end_attempt();
    run_.matched = status >= 0;
    run_.stopped = status == PCRE2_ERROR_CALLOUT || status == PCRE2_ERROR_HEAPLIMIT ||
                   status == PCRE2_ERROR_NOMEMORY;
    return run_;
  }

 private:
  struct Free {
    void operator()(typename Api::Code* code) const noexcept { Api::free_code(code); }
    void operator()(typename Api::Data* data) const noexcept { Api::free_data(data); }
    void operator()(typename Api::Context* context) const noexcept { Api::free_context(context); }
  };

  [[nodiscard]] bool decodes() const { return sizeof(Unit) > 1 && utf_; }

  // Fills units_, which always ends with a zero so that it is never null, and returns the length.
  std::size_t encode(std::string_view text) {
    units_.assign(code_units(text), code_units(text) + (decodes() ? 0 : text.size()));
    if (decodes() && is_utf8(text)) {
      utf8::unchecked::utf8to32(text.begin(), text.end(), std::back_inserter(units_));
    } else if (decodes()) {
      units_.push_back(
          std::numeric_limits<Unit>::max());  // PCRE2 rejects this as it does bad UTF-8.
    }
    units_.push_back(0);
    return units_.size() - 1;
  }

  void index_items(std::string_view text, const Tree& tree) {
    std::vector<std::size_t> unit_of_byte(text.size() + 1);
    for (std::size_t i = 0; i < text.size(); ++i) {
      unit_of_byte[i + 1] = unit_of_byte[i] + (decodes() && is_utf8_continuation(text[i]) ? 0 : 1);
    }
    items_.resize(text.size() + 1);
    for (const Node& node : tree.nodes) {
      const HiddenWork work = hidden_work(node, tree);
      if (work.jumps || work.needs > 2 || work.group != 0)
        items_[unit_of_byte[node.span.begin]] = work;
    }
  }

  static int on_callout(typename Api::Block* block, void* self) {
    return static_cast<StepCounterOn*>(self)->count(*block) ? 0 : PCRE2_ERROR_CALLOUT;
  }

  bool count(const typename Api::Block& block) {
    const std::size_t position = block.current_position;
    if (block.start_match != start_) {
      end_attempt();
      start_ = block.start_match;
    } else if (position > position_ && !jumped_) {
      run_.steps += position - position_ - 1;
    }
    const HiddenWork& item = items_[block.pattern_position];
    if (item.needs != 0) run_.steps += failed_scan(block, item);
    if (item.group != 0) run_.steps += failed_comparison(block, item.group);
    jumped_ = item.jumps;
    position_ = position;
    run_.furthest = std::max(run_.furthest, position);
    ++run_.callouts;
    return ++run_.steps <= cap_;
  }

  void end_attempt() {
    run_.worst_attempt = std::max(run_.worst_attempt, run_.steps - attempt_began_);
    attempt_began_ = run_.steps;
  }

  [[nodiscard]] std::size_t failed_scan(const typename Api::Block& block,
                                        const HiddenWork& item) const {
    const Symbols& members = alphabet_.members(item.atom);
    const std::size_t limit = utf_ ? 128 : 256;  // Past this, a code unit is not a symbol.
    const std::size_t most =
        std::min<std::size_t>(item.needs, block.subject_length - block.current_position);
    const Unit* begin = block.subject + block.current_position;
    const Unit* end =
        std::find_if(begin, begin + most, [&](Unit u) { return u >= limit || !members[u]; });
    const auto read = static_cast<std::size_t>(end - begin);
    return read == item.needs ? 0 : read;
  }

  static std::size_t failed_comparison(const typename Api::Block& block, std::size_t group) {
    if (group >= block.capture_top || block.offset_vector[2 * group] == PCRE2_UNSET) return 0;
    const Unit* begin = block.subject + block.offset_vector[2 * group];
    const Unit* end = block.subject + block.offset_vector[2 * group + 1];
    const Unit* here = block.subject + block.current_position;
    if (end <= begin || end - begin > block.subject + block.subject_length - here) return 0;
    const Unit* differs = std::mismatch(begin, end, here).first;
    return differs == end ? 0 : static_cast<std::size_t>(differs - begin);
  }

  const Alphabet& alphabet_;
  bool utf_;
  std::size_t groups_;
  std::unique_ptr<typename Api::Code, Free> code_;
  std::unique_ptr<typename Api::Data, Free> data_;
  std::unique_ptr<typename Api::Context, Free> context_;
  std::vector<HiddenWork> items_;  // By offset in the pattern.
  std::vector<Unit> units_;
  Run run_;
  std::uint64_t cap_ = 0;
  std::uint64_t attempt_began_ = 0;
  std::size_t start_ = 0;
  std::size_t position_ = 0;
  bool jumped_ = false;
};

}  // namespace

std::unique_ptr<StepCounter> StepCounter::make(const Pattern& pattern, const Tree& tree,
                                               const Alphabet& alphabet,
                                               Optimizations optimizations) {
  const std::uint32_t options = counter_options(pattern.flags, optimizations);
  auto narrow = std::make_unique<StepCounterOn<NarrowApi>>(pattern, tree, alphabet, options);
  if (narrow->compiled()) return narrow;
  auto wide = std::make_unique<StepCounterOn<WideApi>>(pattern, tree, alphabet, options);
  if (wide->compiled()) return wide;
  throw GaveUp("PCRE2 cannot compile it with callouts");
}

}  // namespace edgeutils::regexcost
