#include "tests/support/traffic/sflow.h"

#include <algorithm>

namespace edgeutils::testing {
namespace {

void put_words(ByteVector& out, const std::vector<std::size_t>& words) {
  for (const std::size_t word : words) {
    for (int shift = 24; shift >= 0; shift -= 8) out.push_back(word >> shift);
  }
}

void put_opaque(ByteVector& out, packet::Bytes bytes) {
  put_words(out, {bytes.size()});
  out.insert(out.end(), bytes.begin(), bytes.end());
  out.resize(out.size() + -bytes.size() % 4);
}

ByteVector flow_sample(const SflowSample& sample) {
  constexpr std::size_t kChecksumBytes = 4;
  constexpr std::size_t kSwitchRecord = 1001;
  ByteVector header;
  put_words(header, {sample.header_protocol, sample.frame.size() + kChecksumBytes, kChecksumBytes});
  put_opaque(header,
             packet::Bytes(sample.frame).first(std::min<std::size_t>(sample.frame.size(), 128)));

  ByteVector out;
  if (sample.expanded) {
    put_words(out, {0, 0, sample.source, sample.rate, 0, 0, 0, sample.input, 0, sample.output});
  } else {
    put_words(out, {0, sample.source, sample.rate, 0, 0, sample.input, sample.output});
  }
  put_words(out, {2, kSwitchRecord, 16, 0, 0, 0, 0, 1});
  put_opaque(out, header);
  return out;
}

}  // namespace

ByteVector sflow_datagram(const std::vector<SflowSample>& samples) {
  ByteVector out;
  put_words(out, {5, 1, 0xc0000201, 0, 1, 1000, samples.size()});
  for (const SflowSample& sample : samples) {
    put_words(out, {sample.expanded ? 3U : 1U});
    put_opaque(out, flow_sample(sample));
  }
  return out;
}

}  // namespace edgeutils::testing
