#include "tools/fpscan/detect/roles.h"

#include <algorithm>
#include <array>
#include <iterator>
#include <vector>

#include "common/sketch/hash.h"
#include "tools/fpscan/detect/lookups.h"
#include "tools/fpscan/detect/one_way.h"
#include "tools/fpscan/detect/tally.h"

namespace edgeutils::fpscan {
namespace {

bool same_direction(const Sample& a, const Sample& b) {
  return a.source_hash == b.source_hash && (a.fragmented || a.source_port == b.source_port);
}

bool is_answered(Flow flow) {
  return count_in(flow, [&](const Sample& each) { return !same_direction(each, *flow[0]); }) > 0;
}

bool near_in_sequence(std::uint32_t a, std::uint32_t b) {
  constexpr std::uint32_t kReach = 1U << 26;
  return a - b + kReach < 2 * kReach;
}

enum class Move : std::uint8_t { none, advance, jump };

// From one mid-stream segment to the next in the same direction. Floods draw their numbers at
// random, or add one whatever the payload's size.
Move move_between(const Sample& before, const Sample& now) {
  const std::uint32_t headers = (before.source.is_v6 ? 40 : 20) + before.tcp_header_length;
  const std::uint32_t payload = before.length - std::min(before.length, headers);
  const std::uint32_t step = now.tcp_sequence - before.tcp_sequence;
  const bool acknowledges_more = now.tcp_acknowledgement != before.tcp_acknowledgement;
  if (step == 0 && !acknowledges_more) return Move::none;
  const bool overlaps = step != 0 && step < payload / 4;
  const bool only_counts =
      payload == 0 && step <= 16 && !acknowledges_more && now.tcp_flags == before.tcp_flags;
  const bool near = near_in_sequence(now.tcp_sequence, before.tcp_sequence) &&
                    near_in_sequence(now.tcp_acknowledgement, before.tcp_acknowledgement);
  return near && !overlaps && !only_counts ? Move::advance : Move::jump;
}

// Health checks end theirs at once with RST-ACK. The owner of a forged address sends a bare RST.
bool completes_handshake(const Sample& syn, const Sample& now) {
  const bool acknowledges =
      (now.tcp_flags & (packet::kTcpSyn | packet::kTcpAck)) == packet::kTcpAck;
  return acknowledges && now.tcp_sequence - syn.tcp_sequence - 1 < 1U << 20;
}

bool is_tcp_conversation(Flow flow) {
  std::array<const Sample*, 2> last{};  // By direction: the last SYN or mid-stream segment.
  std::size_t advances = 0;
  std::size_t jumps = 0;
  for (const Sample* now : flow) {
    const Sample*& before = last[same_direction(*now, *flow[0]) ? 0 : 1];
    if (before != nullptr && !before->is_mid_stream()) {
      if (completes_handshake(*before, *now)) return true;
    } else if (before != nullptr && now->is_mid_stream()) {
      const Move move = move_between(*before, *now);
      advances += move == Move::advance ? 1 : 0;
      jumps += move == Move::jump ? 1 : 0;
    }
    if (now->is_mid_stream() || (now->tcp_flags & packet::kTcpSyn) != 0) before = now;
  }
  const bool both_talk = std::all_of(last.begin(), last.end(), [](const Sample* each) {
    return each != nullptr && each->is_mid_stream();
  });
  return both_talk || advances > jumps;
}

void judge_tcp(Flow flow) {
  if (is_tcp_conversation(flow)) return set_role(flow, Role::conversation);
  for (Sample* sample : flow) {
    if (!same_direction(*sample, *flow[0])) sample->role = Role::ignored;
  }
}

// Small echo requests, numbered one by one, at the pace of ping(8).
bool is_monitoring(Flow flow) {
  constexpr std::int64_t kShortestInterval = 190'000'000;
  std::vector<Sample*> requests;
  std::copy_if(flow.begin(), flow.end(), std::back_inserter(requests), [](const Sample* each) {
    return each->icmp_type == (each->source.is_v6 ? 128 : 8);
  });
  const std::size_t paced = count_steps(requests, [](const Sample& before, const Sample& now) {
    return now.length <= 128 && now.time_ns - before.time_ns >= kShortestInterval &&
           now.word_at(4) == before.word_at(4) + 1;  // The id, then the number.
  });
  return paced > 0 && 2 * paced >= requests.size();
}

// A host answers any ping, so an answer clears only itself.
void judge_icmp(Flow flow) {
  if (is_monitoring(flow)) set_role(flow, Role::stream);
  if (!is_answered(flow)) return;
  for (Sample* sample : flow) {
    if (sample->icmp_type == (sample->source.is_v6 ? 129 : 0)) sample->role = Role::conversation;
  }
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
