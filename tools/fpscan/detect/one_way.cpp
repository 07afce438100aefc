#include "tools/fpscan/detect/one_way.h"

#include <array>
#include <optional>

#include "common/sketch/hash.h"
#include "tools/fpscan/detect/roles.h"
#include "tools/fpscan/detect/tally.h"

namespace edgeutils::fpscan {
namespace {

// So many sources do not send the same bytes, unless one program drives them all.
constexpr std::size_t kChorus = 8;
constexpr std::size_t kShortestStream = 4;
constexpr std::uint16_t kQuicPort = 443;
constexpr std::uint32_t kLargePacket = 250;

// Counts the sources that sent each of a few marks of a packet, among one-way flows.
class Chorus {
 public:
  explicit Chorus(std::size_t samples) : heard_(kMarks * samples), sources_(kMarks * samples) {}

  void listen(const Sample& sample) {
    for (int mark = 0; mark < kMarks; ++mark) {
      const std::uint64_t key = key_of(sample, mark);
      if (key == 0 || sources_.count(key) >= kChorus) continue;
      if (heard_.add_is_first(key ^ sample.source_hash)) sources_.add(key);
    }
  }

  [[nodiscard]] bool includes(const Sample& sample) const {
    for (int mark = 0; mark < kMarks; ++mark) {
      if (sources_.count(key_of(sample, mark)) >= kChorus) return true;
    }
    return false;
  }

 private:
  static constexpr int kMarks = 3;

  // The whole content; or the source port with eight bytes, with or without the two that
  // request-and-answer protocols give to an id.
  static std::uint64_t key_of(const Sample& sample, int mark) {
    if (mark == 0) return hash_word(sample.content);
    if (sample.head_size < 10) return 0;
    const std::uint64_t bytes = packet::load_be64(&sample.head[mark == 1 ? 0 : 2]);
    return bytes == 0 ? 0 : hash_word(bytes) + (sample.source_port << 2U) + mark;
  }

  Tally heard_;
  Tally sources_;
};

// Where QUIC, WireGuard, ESP, RTP and SRT name the connection.
constexpr std::array<int, 5> kNameOffsets = {0, 1, 4, 8, 12};

// A word that stays the same while the bytes around it change.
std::optional<std::uint64_t> steady_word(Flow flow, int offset) {
  const Sample& first = *flow[flow.size() / 2];
  if (first.head_size < std::max(offset + 4, 12)) return std::nullopt;
  const std::size_t steady = count_in(flow, [&](const Sample& each) {
    return each.word_at(offset) == first.word_at(offset) && each.head != first.head;
  });
  if (2 * steady < flow.size()) return std::nullopt;
  return std::uint64_t{first.word_at(offset)} << 8 | offset;
}

// Whether two bytes somewhere in the header count the packets, in either byte order. Steps may be
// long, since the sampler or the network leaves packets out.
bool numbers_its_packets(Flow flow) {
  constexpr std::uint16_t kLongestStep = 1024;
  if (flow.size() < kShortestStream) return false;
  flow = flow.first(std::min<std::size_t>(flow.size(), 16));
  const auto counts_at = [&](int high, int low) {
    const auto number = [&](const Sample& each) { return each.head[high] << 8 | each.head[low]; };
    const std::size_t steps = count_steps(flow, [&](const Sample& before, const Sample& now) {
      return static_cast<std::uint16_t>(number(now) - number(before) - 1) < kLongestStep;
    });
    return 4 * steps >= 3 * flow.size();
  };
  for (int at = 0; at + 1 < flow[0]->head_size; ++at) {
    if (counts_at(at, at + 1) || counts_at(at + 1, at)) return true;
  }
  return false;
}

bool is_large(const Sample& sample) { return sample.length >= kLargePacket; }

bool is_filler(const Sample& sample) {
  return is_large(sample) && sample.head_size == sample.head.size() &&
         std::equal(sample.head.begin() + 1, sample.head.end(), sample.head.begin());
}

// Large packets of no usual size, in which no byte of the header stays the same. Tunnels that hide
// their header mostly pose as QUIC, and either fill their packets or carry small ones too.
bool is_noise(Flow flow, const Tally& lengths) {
  if (flow[0]->source_port == kQuicPort || flow[0]->destination_port == kQuicPort ||
      20 * count_in(flow, is_large) < 19 * flow.size() ||
      lengths.weight_of_heaviest(1) > 0.7 * flow.size()) {
    return false;
  }
  for (std::size_t at = 0; at < flow[0]->head.size(); ++at) {
    const std::size_t kept = count_steps(flow, [&](const Sample& before, const Sample& now) {
      return before.head[at] == now.head[at];
    });
    if (2 * kept >= flow.size()) return false;
  }
  return true;
}

// Sizes drawn at random, at a rate that no call reaches. Transfers that fast fill their packets.
bool is_blast(Flow flow, const Tally& lengths) {
  const double seconds = (flow.back()->time_ns - flow.front()->time_ns) / 1e9;
  const double packets = flow.size() * flow[0]->weight;
  return packets >= 200 && packets >= 500 * seconds && flow.size() >= 16 &&
         lengths.weight_of_heaviest(1) < 0.2 * flow.size();
}

// What the one-way flows have in common.
class Crowd {
 public:
  Crowd(std::span<const Flow> flows, std::size_t samples)
      : chorus_(samples),
        names_(flows.size() * kNameOffsets.size()),
        ports_(flows.size()),
        large_ports_(flows.size()) {
    for (const Flow flow : flows) {
      ports_.add(flow[0]->source_port);
      if (2 * count_in(flow, is_large) > flow.size()) large_ports_.add(flow[0]->source_port);
      for (const Sample* sample : flow) chorus_.listen(*sample);
      for (const int offset : kNameOffsets) {
        if (const auto name = steady_word(flow, offset)) names_.add(*name);
      }
    }
  }

  // Whether most of its packets repeat the one before, or what many other sources say.
  [[nodiscard]] bool is_echoed(Flow flow) const {
    const std::size_t echoes = count_steps(flow, [&](const Sample& before, const Sample& now) {
      return now.content == before.content || chorus_.includes(now);
    });
    return 2 * (echoes + (chorus_.includes(*flow[0]) ? 1 : 0)) > flow.size();
  }

  [[nodiscard]] bool has_own_name(Flow flow) const {
    return std::any_of(kNameOffsets.begin(), kNameOffsets.end(), [&](int offset) {
      const auto name = steady_word(flow, offset);
      return name && names_.count(*name) <= 3;
    });
  }

  // From a port that many flows come from, mostly with large packets. QUIC's port is the one where
  // that is everyday traffic.
  [[nodiscard]] bool is_mass_answer(Flow flow) const {
    const std::uint16_t port = flow[0]->source_port;
    return flow[0]->is_udp() && port != kQuicPort && ports_.count(port) >= 20 &&
           2 * large_ports_.count(port) > ports_.count(port);
  }

 private:
  Chorus chorus_;
  Tally names_;
  Tally ports_;
  Tally large_ports_;
};

bool is_stream(Flow flow, const Crowd& crowd) {
  if (crowd.is_echoed(flow) || count_in(flow, is_filler) == flow.size()) return false;
  Tally lengths(flow.size());
  Tally ttls(flow.size());
  for (const Sample* sample : flow) {
    lengths.add(sample->length);
    ttls.add(sample->ttl);
  }
  if (ttls.entries().size() > 8) return false;
  // Each reflector's answers start with their own length, which passes for a name.
  if (crowd.is_mass_answer(flow)) {
    return crowd.has_own_name(flow) && (lengths.entries().size() > 1 || numbers_its_packets(flow));
  }
  if (flow.size() >= 12 && count_in(flow, could_be_quic) == flow.size()) return true;
  if (crowd.has_own_name(flow)) return true;
  if (count_in(flow, is_large) == 0 && numbers_its_packets(flow)) return true;  // Voice, or a game.
  const bool varies = lengths.entries().size() >= (flow.size() < 8 ? 3 : 2);
  return flow.size() >= kShortestStream && varies && !is_blast(flow, lengths) &&
         !is_noise(flow, lengths);
}

}  // namespace

void judge_one_way_flows(std::span<const Flow> flows) {
  std::size_t samples = 0;
  for (const Flow flow : flows) samples += flow.size();
  const Crowd crowd(flows, samples);
  for (const Flow flow : flows)
    set_role(flow, is_stream(flow, crowd) ? Role::stream : Role::suspect);
}

}  // namespace edgeutils::fpscan
