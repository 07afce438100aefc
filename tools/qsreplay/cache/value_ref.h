#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "tools/qsreplay/store/store.h"

namespace edgeutils::qsreplay {

// Names one value of one key. A caching replica stores this in place of the value.
struct ValueRef {
  std::string_view key;
  Sequence sequence = 0;
  Hash digest{};
  std::uint32_t size = 0;

  [[nodiscard]] bool matches(std::string_view value) const {
    return value.size() == size && short_digest_of(value) == digest;
  }
};

// What the data table of a caching replica holds for `value`, and the way back from its entry.
[[nodiscard]] inline std::string digest_record(std::string_view value) {
  return Encoder()
      .fixed(short_digest_of(value))
      .fixed(static_cast<std::uint32_t>(value.size()))
      .take();
}
[[nodiscard]] inline ValueRef value_ref(const Entry& entry) {
  Decoder in(entry.value, "the digest of a value");
  return {entry.key, entry.sequence, in.fixed<Hash>(), in.fixed<std::uint32_t>()};
}

[[nodiscard]] inline std::string encode(const ValueRef& ref) {
  return Encoder().string(ref.key).fixed(ref.sequence).fixed(ref.digest).fixed(ref.size).take();
}
[[nodiscard]] inline ValueRef decode_value_ref(Decoder& in) {
  const ValueRef ref{in.string(), in.fixed<Sequence>(), in.fixed<Hash>(),
                     in.fixed<std::uint32_t>()};
  in.require(!ref.key.empty() && ref.key.size() <= kMaxKeySize && ref.size <= kMaxValueSize);
  return ref;
}

}  // namespace edgeutils::qsreplay
