#include "tools/fpscan/sample/sampler.h"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "common/document/huge_pages.h"
#include "common/sketch/hash.h"

namespace edgeutils::fpscan {
namespace {

constexpr std::uint64_t kKeepAll = std::uint64_t{1} << 32;
constexpr std::size_t kBatch = 64;
constexpr std::uint32_t kFirstRunLength = 10;
constexpr std::uint32_t kRunLength = 32;
// The sketch is cleared this often, which keeps its overcount well below the first run.
constexpr std::uint64_t kPacketsPerEpoch = SmallCountMin::kMaxAdds;
// A slow flow never leaves its first run. That run keeps its lot for several epochs, so that the
// flow stays whole; later runs draw anew in each, so that none weighs too much.
constexpr std::uint64_t kEpochsPerSalt = 24;
constexpr std::uint64_t kOddConstant = 0x9e3779b97f4a7c15;

// One wide multiplication: a third of hash_word's delay.
std::uint64_t mix(std::uint64_t a, std::uint64_t b) {
  __extension__ using Wide = unsigned __int128;
  const Wide product = Wide{a} * b;
  return static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64);
}

std::uint64_t fold_address(packet::Bytes address) {
  using packet::load_native;
  if (address.size() == 4) return load_native<std::uint32_t>(address.data());
  return hash_word(load_native<std::uint64_t>(address.data())) ^
         load_native<std::uint64_t>(address.data() + 8) * kOddConstant;
}

// The same with the ends swapped. `ports` is the four bytes of both, as they lie in memory.
std::uint64_t hash_flow(std::uint64_t source, std::uint64_t destination, std::uint32_t ports,
                        std::uint8_t protocol) {
  const std::uint64_t key = kOddConstant ^ std::uint64_t{protocol} << 48;
  return mix(std::rotl(source, 16) ^ (ports & 0xffff) ^ key,
             std::rotl(destination, 16) ^ (ports >> 16) ^ key);
}

// All pieces of fragmented packets between two hosts are one flow, since only the first has ports.
std::uint64_t flow_of(const packet::View& view) {
  const bool by_ports = view.has_ports() && !view.fragmented;
  return hash_flow(fold_address(view.source()), fold_address(view.destination()),
                   by_ports ? packet::load_native<std::uint32_t>(view.header()) : 0, view.protocol);
}

// Untagged Ethernet, IPv4 without options, and room for a UDP header: nearly all of most captures.
bool is_plain(const packet::Frame& frame) {
  return frame.link == packet::LinkType::ethernet && frame.bytes.size() >= 42 &&
         packet::load_be32(&frame.bytes[12]) >> 8 == 0x080045;
}

constexpr std::array<std::uint32_t, 256> kPortsMaskByProtocol = [] {
  std::array<std::uint32_t, 256> masks{};
  masks[packet::kProtocolTcp] = masks[packet::kProtocolUdp] = UINT32_MAX;
  return masks;
}();

// flow_of() for such a frame. It has no branch, since a mix of protocols defeats prediction.
std::uint64_t flow_of_plain(const packet::Frame& frame) {
  using packet::load_native;
  constexpr auto kFragmentBits =
      std::bit_cast<std::uint16_t>(std::array<std::uint8_t, 2>{0x3f, 0xff});
  const std::uint8_t* ip = &frame.bytes[14];
  const std::uint32_t ports = load_native<std::uint32_t>(ip + 20) & kPortsMaskByProtocol[ip[9]];
  const bool whole = (load_native<std::uint16_t>(ip + 6) & kFragmentBits) == 0;
  return hash_flow(load_native<std::uint32_t>(ip + 12), load_native<std::uint32_t>(ip + 16),
                   ports & -static_cast<std::uint32_t>(whole), ip[9]);
}

// Without the padding of a short Ethernet frame.
packet::Bytes content_of(const packet::View& view) {
  const packet::Bytes bytes = view.has_ports() ? view.payload() : view.from(view.transport_offset);
  const std::size_t end = view.ip_offset + view.ip_length();
  const bool padded = end < view.size && view.ip_length() >= view.ip_header_length();
  return padded ? bytes.first(bytes.size() - std::min(bytes.size(), view.size - end)) : bytes;
}

void read_transport(const packet::View& view, Sample& sample) {
  sample.transport = view.transport;
  if (view.has_ports()) {
    sample.source_port = view.source_port();
    sample.destination_port = view.destination_port();
  }
  if (sample.is_tcp()) {
    sample.tcp_flags = view.tcp_flags();
    sample.tcp_sequence = view.tcp_sequence();
    sample.tcp_acknowledgement = view.tcp_acknowledgement();
    sample.tcp_window = view.tcp_window();
    sample.tcp_header_length = view.tcp_header_length();
  }
  if (view.has_icmp()) {
    sample.icmp_type = view.icmp_type();
    sample.icmp_code = view.icmp_code();
  }
  const packet::Bytes content = content_of(view);
  sample.head_size = std::min(content.size(), sample.head.size());
  std::copy_n(content.begin(), sample.head_size, sample.head.begin());
  const std::string_view hashed(reinterpret_cast<const char*>(content.data()),
                                std::min<std::size_t>(content.size(), 64));
  sample.content = hash_key(hashed) + view.ip_length();
}

}  // namespace

Sampler::Sampler(SamplerOptions options)
    : options_(std::move(options)), salt_(hash_word(1)), threshold_(kKeepAll) {}

void Sampler::add(std::span<const packet::Frame> frames) {
  while (!frames.empty()) {
    const std::size_t count =
        std::min<std::size_t>({frames.size(), kBatch, kPacketsPerEpoch - seen_in_epoch_});
    add_batch(frames.first(count));
    frames = frames.subspan(count);
    seen_in_epoch_ += count;
    if (seen_in_epoch_ == kPacketsPerEpoch) start_epoch();
  }
}

// In separate passes the processor overlaps the work on many packets, and the sketch's cache
// misses. Each works on copies of the members, which then stay in registers.
[[gnu::flatten]] void Sampler::add_batch(std::span<const packet::Frame> frames) {
  std::array<std::uint64_t, kBatch> flows;
  const bool plain_will_do = options_.unwrap != packet::Unwrap::tunnels;
  std::uint64_t packets = 0;
  std::uint64_t bytes = 0;
  std::uint64_t* flow = flows.data();
  for (const packet::Frame& frame : frames) {
    packets += frame.sample_rate;
    bytes += std::uint64_t{frame.sample_rate} * frame.wire_length;
    if (plain_will_do && is_plain(frame)) [[likely]] {
      *flow++ = flow_of_plain(frame);
    } else {
      *flow++ = flow_of_any(frame);
    }
  }
  totals_.frames += frames.size();
  totals_.packets += packets;
  totals_.bytes += bytes;

  const std::uint64_t slow_salt = slow_salt_;
  const std::uint64_t salt = salt_;
  for (std::size_t i = 0; i < frames.size(); ++i) {
    const std::uint32_t run =
        (flow_sizes_.add(flows[i]) + kRunLength - kFirstRunLength - 1) / kRunLength;
    const std::uint64_t priority = (flows[i] ^ (slow_salt + run * salt)) * kOddConstant >> 32;
    if (priority < threshold_) [[unlikely]]
      keep(frames[i], flows[i], priority);
  }
}

// Frames that are not IP are all one flow, which keep() passes over.
[[gnu::noinline]] std::uint64_t Sampler::flow_of_any(const packet::Frame& frame) {
  const packet::View view = packet::decode(frame.bytes, frame.link, options_.unwrap);
  if (view.is_ip()) return flow_of(view);
  ++totals_.not_ip;
  if (!packet::is_supported(frame.link)) ++totals_.unknown_link;
  return 0;
}

[[gnu::noinline]] void Sampler::keep(const packet::Frame& frame, std::uint64_t flow,
                                     std::uint32_t priority) {
  const packet::View view = packet::decode(frame.bytes, frame.link, options_.unwrap);
  if (!view.is_ip()) return;
  if (samples_.empty()) {
    samples_.reserve(options_.capacity);
    document::prefer_huge_pages(samples_.data(), options_.capacity * sizeof(Sample));
  }
  Sample& sample = samples_.emplace_back();
  sample.time_ns = frame.time_ns;
  sample.flow = flow;
  sample.source_hash = hash_word(fold_address(view.source()));
  sample.weight = frame.sample_rate;
  sample.presampled = sample.weight > 1;
  sample.priority = priority;
  sample.wire_length = frame.wire_length;
  sample.length = view.ip_length();
  sample.source = view.source_address();
  sample.destination = view.destination_address();
  sample.protocol = view.protocol;
  sample.ttl = view.ttl();
  sample.fragmented = view.fragmented;
  sample.wrapped = view.wrapped;
  if (view.version == 4) {
    sample.ip_id = view.ip_id();
    sample.dont_fragment = view.dont_fragment();
  }
  read_transport(view, sample);
  sample.out_of_reach =
      view.is_neighbour_discovery() || (options_.is_allowed && options_.is_allowed(frame, view));
  while (samples_.size() >= options_.capacity) thin();
}

void Sampler::thin() {
  threshold_ = threshold_ * 2 / 3;
  std::erase_if(samples_, [&](const Sample& sample) { return sample.priority >= threshold_; });
}

void Sampler::start_epoch() {
  flow_sizes_.clear();
  seen_in_epoch_ = 0;
  ++epochs_;
  slow_salt_ = hash_word(-(epochs_ / kEpochsPerSalt));
  salt_ = hash_word(epochs_ + 1);
}

std::vector<Sample> Sampler::take() {
  for (Sample& sample : samples_) sample.weight *= static_cast<double>(kKeepAll) / threshold_;
  threshold_ = kKeepAll;
  return std::exchange(samples_, {});
}

}  // namespace edgeutils::fpscan
