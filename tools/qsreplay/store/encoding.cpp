#include "tools/qsreplay/store/encoding.h"

#include <fmt/core.h>

namespace edgeutils::qsreplay {

void Decoder::fail() const {
  throw Undecodable({}, fmt::format("cannot decode {}", what_),
                    "it is damaged, or a newer qsreplay wrote it");
}

}  // namespace edgeutils::qsreplay
