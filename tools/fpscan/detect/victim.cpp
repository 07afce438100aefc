#include "tools/fpscan/detect/victim.h"

#include <algorithm>
#include <array>
#include <bit>

#include "common/sketch/hash.h"
#include "tools/fpscan/detect/tally.h"

namespace edgeutils::fpscan {
namespace {

constexpr double kSmallestVictimShare = 0.02;

struct Host {
  IpAddress address;
  double weight = 0;
  std::size_t samples = 0;
};
using Hosts = std::span<const Host>;

bool is_group_address(const IpAddress& ip) { return ip.bytes[0] >= (ip.is_v6 ? 0xff : 224); }

double weight_of(Hosts hosts) {
  double total = 0;
  for (const Host& host : hosts) total += host.weight;
  return total;
}

// In order of address.
std::vector<Host> suspected_hosts(std::span<const Sample> samples) {
  Tally tally(samples.size());
  for (std::size_t i = 0; i < samples.size(); ++i) {
    const IpAddress& to = samples[i].destination;
    const bool lone = samples[i].role == Role::suspect || samples[i].role == Role::lookup;
    if (!lone || is_group_address(to)) continue;
    tally.add(hash_word(packet::load_be64(&to.bytes[0])) + packet::load_be64(&to.bytes[8]),
              samples[i].weight, i);
  }
  std::vector<Host> hosts;
  for (const Tally::Entry& entry : tally.entries()) {
    hosts.push_back({samples[entry.last].destination, entry.weight, entry.count});
  }
  std::sort(hosts.begin(), hosts.end(),
            [](const Host& a, const Host& b) { return a.address < b.address; });
  return hosts;
}

int shared_bits(const IpAddress& a, const IpAddress& b) {
  if (a.is_v6 != b.is_v6) return 0;
  for (int i = 0; i < a.bits() / 8; ++i) {
    const std::uint8_t difference = a.bytes[i] ^ b.bytes[i];
    if (difference != 0) return 8 * i + std::countl_zero(difference);
  }
  return a.bits();
}

// The sizes in which networks are handed out, from a single host upwards.
constexpr std::array<int, 5> kIpv4Levels = {32, 24, 22, 20, 16};
constexpr std::array<int, 5> kIpv6Levels = {128, 64, 56, 48, 32};

Hosts heaviest_block(Hosts hosts, std::size_t level) {
  Hosts best;
  double best_weight = 0;
  while (!hosts.empty()) {
    const IpAddress& first = hosts[0].address;
    const int length = (first.is_v6 ? kIpv6Levels : kIpv4Levels)[level];
    std::size_t size = 1;
    while (size < hosts.size() && shared_bits(first, hosts[size].address) >= length) ++size;
    if (const double weight = weight_of(hosts.first(size)); weight > best_weight) {
      best = hosts.first(size);
      best_weight = weight;
    }
    hosts = hosts.subspan(size);
  }
  return best;
}

// A few busy hosts are each a victim of their own, and their neighbours are left alone.
bool is_spread(Hosts block) {
  std::array<Host, 4> top{};
  std::partial_sort_copy(block.begin(), block.end(), top.begin(), top.end(),
                         [](const Host& a, const Host& b) { return a.weight > b.weight; });
  return weight_of(top) < 0.7 * weight_of(block);
}

// The longest prefix that holds all but a stray thousandth of the block.
Prefix tightest_prefix(Hosts block) {
  const double stray = weight_of(block) / 2000;
  for (double left = stray; block.front().weight < left; block = block.subspan(1)) {
    left -= block.front().weight;
  }
  for (double left = stray; block.back().weight < left; block = block.first(block.size() - 1)) {
    left -= block.back().weight;
  }
  return Prefix::of(block[0].address, shared_bits(block[0].address, block.back().address));
}

Hosts heaviest_victim(Hosts hosts) {
  Hosts victim = heaviest_block(hosts, 0);
  for (std::size_t level = 1; level < kIpv4Levels.size(); ++level) {
    const Hosts block = heaviest_block(hosts, level);
    if (weight_of(block) >= 1.5 * weight_of(victim) && is_spread(block)) victim = block;
  }
  return victim;
}

}  // namespace

std::vector<Prefix> likely_victims(std::span<const Sample> samples, std::size_t min_samples) {
  std::vector<Host> hosts = suspected_hosts(samples);
  double all_traffic = 0;
  for (const Sample& sample : samples) all_traffic += sample.weight;
  std::vector<Prefix> victims;
  while (!hosts.empty() && victims.size() < kMaxVictims) {
    const Hosts block = heaviest_victim(hosts);
    std::size_t count = 0;
    for (const Host& host : block) count += host.samples;
    if (count < min_samples || weight_of(block) < kSmallestVictimShare * all_traffic) break;
    victims.push_back(tightest_prefix(block));
    std::erase_if(hosts, [&](const Host& host) { return victims.back().contains(host.address); });
  }
  return victims;
}

}  // namespace edgeutils::fpscan
