#include "tools/rulecheck/input/line_batches.h"

#include <algorithm>

namespace edgeutils::rulecheck {

void LineBatches::read_more() {
  constexpr std::size_t kBatchBytes = 4U << 20U;
  constexpr std::size_t kBytesPerRead = 64U << 10U;
  if (pending_.size() > document::kMaxBytes) throw document::too_large(name_, document::kMaxBytes);
  try {
    for (const std::size_t goal = pending_.size() + kBatchBytes;
         pending_.size() < goal && !at_end_;) {
      const std::size_t size = pending_.size();
      pending_.resize(size + kBytesPerRead);
      pending_.resize(size + input_.read(pending_.data() + size, kBytesPerRead));
      at_end_ = pending_.size() == size;
    }
  } catch (const Error& damage) {
    throw document::ParseError(document::Fault::syntax, damage.where(), damage.cause(),
                               damage.hint());
  }
}

Source LineBatches::next() {
  // The cut comes before the last line that is not blank, so that no batch looks like an empty
  // file. UTF-16 is not cut at all.
  std::size_t cut = 0;
  while (cut == 0 && !at_end_) {
    read_more();
    if (!is_utf16(pending_)) cut = pending_.rfind('\n', pending_.find_last_not_of(" \t\r\n")) + 1;
  }
  if (at_end_) cut = pending_.size();
  Source batch{name_, text_of(pending_.substr(0, cut), name_, document::Syntax::json_lines),
               next_line_, document::Syntax::json_lines};
  next_line_ += static_cast<std::uint32_t>(std::count(batch.text.begin(), batch.text.end(), '\n'));
  pending_.erase(0, cut);
  return batch;
}

}  // namespace edgeutils::rulecheck
