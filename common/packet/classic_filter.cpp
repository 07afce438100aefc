#include "common/packet/classic_filter.h"

#include <fmt/core.h>
#include <pcap/pcap.h>

#include <algorithm>
#include <array>
#include <memory>
#include <new>
#include <string>

#include "common/base/text.h"

namespace edgeutils::packet {

static_assert(sizeof(ClassicInstruction) == sizeof(bpf_insn));

namespace {

constexpr const char* kFilterHint =
    "write it as for tcpdump, such as 'udp and port 53'; see pcap-filter(7)";

// libpcap's time grows with the cube of a filter's length, to seconds for a thousand hosts. So a
// long filter is cut into alternatives, at those `or`s where that cannot change its meaning.
std::vector<std::string_view> alternatives_of(std::string_view text) {
  constexpr std::ptrdiff_t kBytesAtOnce = 1000;
  // These move the offsets of all that follows.
  for (const char* shifting : {"vlan", "mpls", "pppoe", "geneve", "vxlan"}) {
    if (text.find(shifting) != std::string_view::npos) return {text};
  }
  // After any other word, as in "host a or b", a term takes its kind from the one before.
  const auto starts_whole_term = [](std::string_view word) {
    constexpr std::array kKinds{"src",       "dst", "host", "net", "port",
                                "portrange", "ip",  "ip6",  "tcp", "udp"};
    word.remove_prefix(std::min(word.find_first_not_of('('), word.size()));
    return std::ranges::find(kKinds, word) != kKinds.end();
  };
  const std::vector<std::string_view> words = split_words(text);
  std::vector<std::string_view> parts;
  const char* start = text.data();
  int depth = 0;
  for (std::size_t at = 0; at < words.size(); ++at) {
    const std::string_view word = words[at];
    // `and` binds no tighter than `or`, and so applies to all that comes before it.
    const bool may_join =
        word.find("and") != std::string_view::npos || word.find("&&") != std::string_view::npos;
    depth -= static_cast<int>(std::ranges::count(word, ')'));
    if (may_join && depth <= 0) {
      parts.clear();
      start = text.data();
    }
    depth += static_cast<int>(std::ranges::count(word, '('));
    if (depth != 0 || (word != "or" && word != "||") || at == 0 ||
        word.data() - start < kBytesAtOnce)
      continue;
    const bool joins_directions = words[at - 1] == "src" || words[at - 1] == "dst";
    if (!joins_directions && at + 1 < words.size() && starts_whole_term(words[at + 1])) {
      parts.emplace_back(start, word.data());
      start = words[at + 1].data();
    }
  }
  parts.emplace_back(start, text.data() + text.size());
  return parts;
}

}  // namespace

ClassicFilter::ClassicFilter(std::string_view text, const Location& where) {
  constexpr int kSnapLength = 262144;
  if (text.find_first_not_of(" \t\r\n") == std::string_view::npos) {
    throw Error(where, "the filter is empty", kFilterHint);
  }
  if (text.find('\0') != std::string_view::npos) {
    throw Error(where, "the filter holds a NUL byte", kFilterHint);
  }
  const std::unique_ptr<pcap_t, decltype(&pcap_close)> handle(
      pcap_open_dead(DLT_EN10MB, kSnapLength), pcap_close);
  if (!handle) throw std::bad_alloc();

  const std::vector<std::string_view> parts = alternatives_of(text);
  for (const std::string_view& part : parts) {
    bpf_program compiled{};
    const auto compile = [&](int optimise) {
      return pcap_compile(handle.get(), &compiled, std::string(part).c_str(), optimise,
                          PCAP_NETMASK_UNKNOWN) == 0;
    };
    // The optimiser refuses a filter that can match nothing, which is still a valid filter.
    if (!compile(1) && !compile(0)) {
      throw Error(
          where,
          fmt::format("bad filter {}: {}", quote(text), printable(pcap_geterr(handle.get()))),
          kFilterHint);
    }
    const std::unique_ptr<bpf_program, decltype(&pcap_freecode)> owner(&compiled, pcap_freecode);
    std::uint32_t following = compiled.bf_len;
    for (bpf_insn instruction : std::span(compiled.bf_insns, compiled.bf_len)) {
      --following;
      const bool rejects = instruction.code == (BPF_RET | BPF_K) && instruction.k == 0;
      if (rejects && &part != &parts.back()) instruction = {BPF_JMP | BPF_JA, 0, 0, following};
      program_.push_back({instruction.code, instruction.jt, instruction.jf, instruction.k});
    }
  }
}

bool ClassicFilter::matches(Bytes frame, std::uint32_t wire_length) const {
  return bpf_filter(reinterpret_cast<const bpf_insn*>(program_.data()), frame.data(), wire_length,
                    static_cast<unsigned>(frame.size())) != 0;
}

}  // namespace edgeutils::packet
