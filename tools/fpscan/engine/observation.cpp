#include "tools/fpscan/engine/observation.h"

#include <algorithm>

#include "common/sketch/hash.h"
#include "tools/fpscan/engine/tally.h"

namespace edgeutils::fpscan {

double weight_of(const Rows& rows) {
  double weight = 0;
  for (const Observation* row : rows) weight += row->weight;
  return weight;
}

double bytes_of(const Rows& rows) {
  double bytes = 0;
  for (const Observation* row : rows) bytes += row->weight * row->size;
  return bytes;
}

std::size_t count_senders(const Rows& rows) {
  Tally senders(rows.size());
  for (const Observation* row : rows) senders.add(row->sender);
  return senders.entries().size();
}

Rows draw_evenly(const Rows& rows, std::size_t most) {
  const std::size_t count = std::min(most, rows.size());
  const double stride = weight_of(rows) / std::max<std::size_t>(count, 1);
  Rows drawn;
  drawn.reserve(count);
  // Each draw falls at random within its stride, so that senders who take turns are all seen.
  const auto next_draw = [&] {
    return stride * (drawn.size() + hash_word(drawn.size() + 1) * 0x1p-64);
  };
  double passed = 0;
  double next = next_draw();
  for (const Observation* row : rows) {
    for (passed += row->weight; drawn.size() < count && next < passed; next = next_draw()) {
      drawn.push_back(row);
    }
  }
  return drawn;
}

}  // namespace edgeutils::fpscan
