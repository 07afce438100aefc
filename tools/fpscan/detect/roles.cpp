#include "tools/fpscan/detect/roles.h"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>
#include <vector>

#include "common/sketch/hash.h"
#include "tools/fpscan/detect/tally.h"

namespace edgeutils::fpscan {
namespace {

using Flow = std::span<Sample* const>;

// So many sources do not send the same bytes, unless one program drives them all.
constexpr std::size_t kChorus = 8;
constexpr std::size_t kShortestStream = 4;

bool same_direction(const Sample& a, const Sample& b) {
  return a.source_hash == b.source_hash && (a.fragmented || a.source_port == b.source_port);
}

void set_role(Flow flow, Role role) {
  for (Sample* sample : flow) sample->role = role;
}

template <typename Predicate>
std::size_t count_in(Flow flow, Predicate holds) {
  return std::count_if(flow.begin(), flow.end(), [&](const Sample* each) { return holds(*each); });
}

bool is_answered(Flow flow) {
  return count_in(flow, [&](const Sample& each) { return !same_direction(each, *flow[0]); }) > 0;
}

bool near_in_sequence(std::uint32_t a, std::uint32_t b) {
  constexpr std::uint32_t kReach = 1U << 26;
  return a - b + kReach < 2 * kReach;
}

bool is_tcp_conversation(Flow flow) {
  std::array<const Sample*, 2> last{};  // By direction: the last SYN or mid-stream segment.
  std::size_t advances = 0;
  std::size_t jumps = 0;
  std::size_t changes = 0;
  for (const Sample* now : flow) {
    if (!now->is_mid_stream() && (now->tcp_flags & packet::kTcpSyn) == 0) continue;
    const Sample* before = std::exchange(last[same_direction(*now, *flow[0]) ? 0 : 1], now);
    if (before == nullptr || !now->is_mid_stream()) continue;
    if (!before->is_mid_stream()) {
      if (now->tcp_sequence - before->tcp_sequence - 1 < 1U << 20) return true;
      continue;
    }
    if (now->length != before->length || now->tcp_flags != before->tcp_flags) ++changes;
    if (!near_in_sequence(now->tcp_sequence, before->tcp_sequence) ||
        !near_in_sequence(now->tcp_acknowledgement, before->tcp_acknowledgement)) {
      ++jumps;
    } else if (now->tcp_sequence != before->tcp_sequence ||
               now->tcp_acknowledgement != before->tcp_acknowledgement) {
      ++advances;
    }
  }
  const bool both_talk = std::all_of(last.begin(), last.end(), [](const Sample* each) {
    return each != nullptr && each->is_mid_stream();
  });
  return both_talk || advances > jumps || changes >= 2;
}

void judge_tcp(Flow flow) {
  if (is_tcp_conversation(flow)) return set_role(flow, Role::conversation);
  for (Sample* sample : flow) {
    if (!same_direction(*sample, *flow[0])) sample->role = Role::ignored;
  }
}

// A host answers any ping, so an answer clears only itself.
void judge_icmp(Flow flow) {
  if (!is_answered(flow)) return;
  for (Sample* sample : flow) {
    if (sample->icmp_type == (sample->source.is_v6 ? 129 : 0)) sample->role = Role::conversation;
  }
}

// Counts the sources that sent each of a few marks of a packet, among one-way flows.
class Chorus {
 public:
  explicit Chorus(std::size_t samples) : heard_(kMarks * samples), sources_(kMarks * samples) {}

  void listen(const Sample& sample) {
    for (int mark = 0; mark < kMarks; ++mark) {
      const std::uint64_t key = key_of(sample, mark);
      if (key == 0 || sources_.count(key) >= kChorus) continue;
      if (heard_.count(key ^ sample.source_hash) != 0) continue;
      heard_.add(key ^ sample.source_hash);
      sources_.add(key);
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

// Where QUIC, WireGuard, ESP and RTP name the connection.
constexpr std::array<int, 4> kNameOffsets = {0, 1, 4, 8};

// A word that stays the same while the bytes around it change.
std::optional<std::uint64_t> steady_word(Flow flow, int offset) {
  const Sample& first = *flow[flow.size() / 2];
  if (first.head_size < 12) return std::nullopt;
  const std::size_t steady = count_in(flow, [&](const Sample& each) {
    return each.word_at(offset) == first.word_at(offset) && each.head != first.head;
  });
  if (2 * steady < flow.size()) return std::nullopt;
  return std::uint64_t{first.word_at(offset)} << 8 | offset;
}

// Sizes drawn at random, at a rate that no call reaches. Transfers that fast fill their packets.
bool is_blast(Flow flow, const Tally& lengths) {
  const double seconds = (flow.back()->time_ns - flow.front()->time_ns) / 1e9;
  const double packets = flow.size() * flow[0]->weight;
  return packets >= 200 && packets >= 500 * seconds && flow.size() >= 16 &&
         lengths.weight_of_heaviest(1) < 0.2 * flow.size();
}

// Large answers from a port that many one-way flows come from. QUIC's port is the one where that is
// everyday traffic.
bool is_mass_answer(Flow flow, const Tally& ports) {
  const std::size_t large = count_in(flow, [](const Sample& each) { return each.length >= 300; });
  return flow[0]->is_udp() && flow[0]->source_port != 443 &&
         ports.count(flow[0]->source_port) >= 20 && 2 * large > flow.size();
}

Role judge_one_way(Flow flow, const Chorus& chorus, const Tally& names, const Tally& ports) {
  std::size_t echoes = 0;
  Tally lengths(flow.size());
  Tally ttls(flow.size());
  for (std::size_t i = 0; i < flow.size(); ++i) {
    if ((i > 0 && flow[i]->content == flow[i - 1]->content) || chorus.includes(*flow[i])) ++echoes;
    lengths.add(flow[i]->length);
    ttls.add(flow[i]->ttl);
  }
  if (2 * echoes > flow.size() || ttls.entries().size() > 8) return Role::suspect;
  const bool quic = flow.size() >= 12 && count_in(flow, could_be_quic) == flow.size();
  if (quic && !is_mass_answer(flow, ports)) return Role::stream;
  for (const int offset : kNameOffsets) {
    const auto name = steady_word(flow, offset);
    if (name && names.count(*name) <= 3) return Role::stream;
  }
  const bool varies = lengths.entries().size() >= (flow.size() < 8 ? 3 : 2);
  const bool stream = flow.size() >= kShortestStream && varies && !is_blast(flow, lengths) &&
                      !is_mass_answer(flow, ports);
  return stream ? Role::stream : Role::suspect;
}

void judge_one_way_flows(const std::vector<Flow>& flows) {
  std::size_t samples = 0;
  for (const Flow flow : flows) samples += flow.size();
  Chorus chorus(samples);
  Tally names(flows.size() * kNameOffsets.size());
  Tally ports(flows.size());
  for (const Flow flow : flows) {
    ports.add(flow[0]->source_port);
    for (const Sample* sample : flow) chorus.listen(*sample);
    for (const int offset : kNameOffsets) {
      if (const auto name = steady_word(flow, offset)) names.add(*name);
    }
  }
  for (const Flow flow : flows) set_role(flow, judge_one_way(flow, chorus, names, ports));
}

std::uint64_t host_pair(const Sample& sample) {
  const std::uint8_t* to = sample.destination.bytes.data();
  return sample.source_hash ^
         hash_word(packet::load_be64(to) + hash_word(packet::load_be64(to + 8)) + sample.protocol);
}

// Fragments say little of themselves; they belong to a conversation between the same hosts.
void judge_fragments(std::span<Sample> samples) {
  const auto is_fragment = [](const Sample& sample) { return sample.fragmented; };
  if (std::none_of(samples.begin(), samples.end(), is_fragment)) return;
  Tally talking(samples.size());
  for (const Sample& sample : samples) {
    if (sample.role == Role::conversation || sample.role == Role::stream) {
      talking.add(host_pair(sample));
    }
  }
  for (Sample& sample : samples) {
    if (sample.fragmented && talking.count(host_pair(sample)) != 0) sample.role = Role::stream;
  }
}

bool is_dns_message(const Sample& sample, bool response) {
  return sample.head_size >= 12 && (sample.head[2] & 0xf8) == (response ? 0x80 : 0) &&
         packet::load_be16(&sample.head[4]) == 1;
}

bool is_ntp_message(const Sample& sample, int mode) {
  return sample.head_size > 0 && (sample.head[0] & 7) == mode && sample.length <= 128;
}

bool is_lookup_request(const Sample& sample) {
  return (sample.destination_port == 53 && is_dns_message(sample, false)) ||
         (sample.destination_port == 123 && is_ntp_message(sample, 3));
}

// Small, so no amplification; to a port that a client would ask from.
bool is_lookup_answer(const Sample& sample) {
  if (sample.source_port == 123) return is_ntp_message(sample, 4);
  return sample.source_port == 53 && is_dns_message(sample, true) && sample.length < 576 &&
         sample.destination_port >= 1024;
}

void mark_lookups(std::span<Sample> samples) {
  Tally reflectors(samples.size());
  for (const Sample& sample : samples) {
    const bool serves = sample.source_port == 53 || sample.source_port == 123;
    if (sample.role == Role::suspect && serves && !is_lookup_answer(sample)) {
      reflectors.add(sample.source_hash);
    }
  }
  for (Sample& sample : samples) {
    if (!sample.is_udp() || sample.fragmented) continue;
    const bool lone_answer = sample.role == Role::suspect && is_lookup_answer(sample) &&
                             reflectors.count(sample.source_hash) == 0;
    if (lone_answer || is_lookup_request(sample)) sample.role = Role::lookup;
  }
}

// Flows of two samples or more, each in order of arrival. They point into `order`.
std::vector<Flow> group_flows(std::span<Sample> samples, std::vector<Sample*>& order) {
  Tally sizes(samples.size());
  std::vector<std::uint32_t> numbers;
  numbers.reserve(samples.size());
  for (const Sample& sample : samples) numbers.push_back(sizes.add(sample.flow));
  order.resize(samples.size());
  std::vector<Flow> flows;
  std::vector<std::uint32_t> next;
  std::size_t start = 0;
  for (const Tally::Entry& entry : sizes.entries()) {
    next.push_back(start);
    if (entry.count > 1) flows.emplace_back(&order[start], entry.count);
    start += entry.count;
  }
  for (std::size_t i = 0; i < samples.size(); ++i) order[next[numbers[i]]++] = &samples[i];
  return flows;
}

}  // namespace

void assign_roles(std::span<Sample> samples) {
  for (Sample& sample : samples) sample.role = Role::suspect;
  std::vector<Sample*> order;
  std::vector<Flow> one_way;
  for (const Flow flow : group_flows(samples, order)) {
    if (flow[0]->is_tcp()) {
      judge_tcp(flow);
    } else if (flow[0]->is_icmp()) {
      judge_icmp(flow);
    } else if (is_answered(flow)) {
      set_role(flow, Role::conversation);
    } else if (!flow[0]->fragmented) {
      one_way.push_back(flow);
    }
  }
  judge_one_way_flows(one_way);
  judge_fragments(samples);
  mark_lookups(samples);
  for (Sample& sample : samples) {
    if (sample.out_of_reach || sample.is_path_mtu_message()) sample.role = Role::ignored;
  }
}

}  // namespace edgeutils::fpscan
