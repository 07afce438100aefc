#include "tools/fpscan/detect/lookups.h"

#include <algorithm>
#include <vector>

#include "common/sketch/hash.h"
#include "tools/fpscan/detect/tally.h"

namespace edgeutils::fpscan {
namespace {

constexpr std::uint32_t kSmallAnswer = 576;
constexpr std::uint32_t kLargestUsualAnswer = 1280;  // The 1,232 bytes of EDNS, over IPv6.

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

// To a port that a client would ask from.
bool is_answer(const Sample& sample, std::uint32_t longest) {
  if (sample.source_port == 123) return is_ntp_message(sample, 4);
  return sample.source_port == 53 && is_dns_message(sample, true) && sample.length <= longest &&
         sample.destination_port >= 1024 && !sample.fragmented;
}

// Large answers are amplification, unless they are the tail of a resolver's many small ones.
std::uint32_t longest_ordinary_answer(std::span<Sample* const> served) {
  const std::size_t small = std::count_if(served.begin(), served.end(), [](const Sample* each) {
    return is_answer(*each, kSmallAnswer);
  });
  return 3 * small > 2 * served.size() ? kLargestUsualAnswer : kSmallAnswer;
}

// The counts of records, the start of the name, and the length.
std::uint64_t answer_key(const Sample& sample) {
  return hash_word(packet::load_be64(&sample.head[4]) + sample.length) ^ sample.word_at(12);
}

// How many servers gave each DNS answer. A host puts its question to a few, an attacker to
// hundreds.
Tally servers_by_answer(std::span<Sample* const> served) {
  Tally heard(served.size());
  Tally servers(served.size());
  for (const Sample* sample : served) {
    const std::uint64_t key = answer_key(*sample);
    if (sample->source_port == 53 && heard.add_is_first(key ^ sample->source_hash))
      servers.add(key);
  }
  return servers;
}

}  // namespace

void mark_lookups(std::span<Sample> samples) {
  std::vector<Sample*> served;
  for (Sample& sample : samples) {
    if (!sample.is_udp()) continue;
    if (!sample.fragmented && is_lookup_request(sample)) {
      sample.role = Role::lookup;
    } else if (sample.role == Role::suspect &&
               (sample.source_port == 53 || sample.source_port == 123)) {
      served.push_back(&sample);
    }
  }
  const std::uint32_t longest = longest_ordinary_answer(served);
  const Tally servers = servers_by_answer(served);
  const std::size_t too_many_servers = std::max<std::size_t>(20, served.size() / 100);
  Tally reflectors(served.size());
  for (const Sample* sample : served) {
    if (!is_answer(*sample, longest) || servers.count(answer_key(*sample)) >= too_many_servers) {
      reflectors.add(sample->source_hash);
    }
  }
  for (Sample* sample : served) {
    if (reflectors.count(sample->source_hash) == 0) sample->role = Role::lookup;
  }
}

}  // namespace edgeutils::fpscan
