#include "tools/cmsketch/sketch_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "common/base/text.h"
#include "common/io/diagnostics.h"
#include "common/sketch/hash.h"
#include "tools/cmsketch/sizing.h"

namespace edgeutils::cmsketch {
namespace {

constexpr std::size_t kVersionBytes = 4;
constexpr std::size_t kWordBytes = 8;
constexpr std::size_t kHeaderBytes = kSketchMagic.size() + kVersionBytes + kWordBytes;
constexpr std::uint64_t kWeightedFlag = 1;
constexpr std::uint64_t kPrefixFlag = 2;

void put_fixed(std::string& bytes, std::uint64_t value, std::size_t size) {
  for (; size > 0; --size, value >>= 8U) bytes += static_cast<char>(value & 0xffU);
}

std::uint64_t get_fixed(std::string_view bytes) {
  std::uint64_t value = 0;
  for (std::size_t i = bytes.size(); i > 0; --i) {
    value = value << 8U | static_cast<unsigned char>(bytes[i - 1]);
  }
  return value;
}

void put_number(std::string& bytes, std::uint64_t value) {
  for (; value >= 0x80; value >>= 7U) bytes += static_cast<char>(value | 0x80U);
  bytes += static_cast<char>(value);
}

void put_text(std::string& bytes, std::string_view text) {
  put_number(bytes, text.size());
  bytes += text;
}

[[noreturn]] void refuse_corrupt(const Location& where, const std::string& why) {
  throw Error(where, "corrupt sketch: " + why,
              "build or copy it again; a terminal, as with ssh -t, changes binary data");
}

class BodyReader {
 public:
  BodyReader(std::string_view body, const Location& where) : rest_(body), where_(&where) {}

  void require(bool condition) const {
    if (!condition) refuse_corrupt(*where_, "its values are impossible");
  }

  std::uint64_t number(std::uint64_t max = kMaxCount) {
    std::uint64_t value = 0;
    for (unsigned shift = 0;; shift += 7) {
      require(!rest_.empty());
      const std::uint64_t byte = static_cast<unsigned char>(rest_.front());
      rest_.remove_prefix(1);
      require(shift < 63 || byte <= 1);
      value |= (byte & 0x7fU) << shift;
      if (byte < 0x80) break;
    }
    require(value <= max);
    return value;
  }

  std::string text() {
    const std::uint64_t size = number();
    require(size <= left());
    std::string taken(rest_.substr(0, size));
    rest_.remove_prefix(size);
    return taken;
  }

  [[nodiscard]] std::size_t left() const { return rest_.size(); }

 private:
  std::string_view rest_;
  const Location* where_;
};

std::vector<Hitter> decode_candidates(BodyReader& body, std::size_t capacity) {
  std::vector<Hitter> candidates;
  std::vector<std::uint64_t> hashes;
  for (std::uint64_t left = body.number(capacity + HeavyHitters::kBatch); left > 0; --left) {
    Hitter& hitter = candidates.emplace_back();
    hitter.key = body.text();
    hitter.hash = hashes.emplace_back(hash_key(hitter.key));
    hitter.count.lower = body.number();
    hitter.count.upper = hitter.count.lower + body.number(kMaxCount - hitter.count.lower);
  }
  std::sort(hashes.begin(), hashes.end());
  body.require(std::adjacent_find(hashes.begin(), hashes.end()) == hashes.end());
  return candidates;
}

Summary decode_body(BodyReader body) {
  const std::size_t width = body.number(kMaxWidth);
  const std::size_t depth = body.number(CountMin::kMaxDepth);
  const std::size_t capacity = body.number(kMaxCandidates);
  body.require(width >= 2 && std::has_single_bit(width) && depth > 0 && capacity >= 2 &&
               width * depth <= body.left());
  const std::uint64_t total = body.number();
  const std::uint64_t noise = body.number();
  const std::uint64_t sources = body.number();
  const std::uint64_t skipped = body.number();
  const std::uint64_t flags = body.number(kWeightedFlag | kPrefixFlag);
  const PrefixLengths prefix{static_cast<int>(body.number(32)), static_cast<int>(body.number(128))};
  std::string key = body.text();
  DistinctCounter distinct;
  for (std::uint8_t& rank : distinct.registers()) {
    rank = static_cast<std::uint8_t>(body.number(DistinctCounter::kMaxRank));
  }
  CountMin sketch(width, depth);
  for (std::size_t i = 0; i < width * depth; ++i) sketch.set_counter(i, body.number());
  std::vector<Hitter> candidates = decode_candidates(body, capacity);
  body.require(body.left() == 0);
  return {HeavyHitters(capacity, std::move(sketch), distinct, std::move(candidates), total, noise),
          std::move(key),
          (flags & kPrefixFlag) != 0 ? std::optional(prefix) : std::nullopt,
          (flags & kWeightedFlag) != 0,
          sources,
          skipped};
}

// Grows with what arrives, so that a corrupt length cannot claim all memory.
void append_from(Input& input, std::string& bytes, std::uint64_t wanted) {
  constexpr std::uint64_t kStep = 256U << 10U;
  while (wanted > 0) {
    const std::size_t had = bytes.size();
    bytes.resize(had + std::min(wanted, kStep));
    const std::size_t got = input.read(&bytes[had], bytes.size() - had);
    bytes.resize(had + got);
    if (got == 0) return;
    wanted -= got;
  }
}

}  // namespace

std::string encode_sketch(const Summary& summary) {
  const HeavyHitters& counts = summary.counts;
  const SketchShape shape = counts.shape();
  const PrefixLengths prefix = summary.prefix.value_or(PrefixLengths{0, 0});
  std::string body;
  for (const std::uint64_t value : std::initializer_list<std::uint64_t>{
           shape.width, shape.depth, shape.candidates, counts.total(), counts.noise(),
           summary.sources, summary.skipped,
           (summary.weighted ? kWeightedFlag : 0) | (summary.prefix ? kPrefixFlag : 0),
           static_cast<std::uint64_t>(prefix.v4), static_cast<std::uint64_t>(prefix.v6)}) {
    put_number(body, value);
  }
  put_text(body, summary.key);
  for (const std::uint8_t rank : counts.distinct().registers()) put_number(body, rank);
  for (std::size_t i = 0; i < shape.width * shape.depth; ++i) {
    put_number(body, counts.sketch().counter(i));
  }
  put_number(body, counts.candidates());
  for (const Hitter& hitter : counts.top(counts.candidates())) {
    put_text(body, hitter.key);
    put_number(body, hitter.count.lower);
    put_number(body, hitter.count.upper - hitter.count.lower);
  }

  std::string bytes(kSketchMagic);
  put_fixed(bytes, kSketchVersion, kVersionBytes);
  put_fixed(bytes, body.size(), kWordBytes);
  bytes += body;
  put_fixed(bytes, hash_key(bytes), kWordBytes);
  return bytes;
}

std::optional<Summary> read_sketch(Input& input, const Location& where) {
  std::string bytes;
  const auto refuse_cut = [&] {
    throw Error(where, "cut sketch: it ends after " + plural(bytes.size(), "byte"),
                "build or copy it again");
  };
  append_from(input, bytes, kHeaderBytes);
  if (bytes.empty()) return std::nullopt;
  if (!kSketchMagic.starts_with(std::string_view(bytes).substr(0, kSketchMagic.size()))) {
    throw Error(where, "not a sketch: it starts with " + quote(bytes),
                "give the output of 'cmsketch build' or 'cmsketch merge', with no text around it");
  }
  if (bytes.size() < kHeaderBytes) refuse_cut();
  const std::uint64_t version = get_fixed(bytes.substr(kSketchMagic.size(), kVersionBytes));
  if (version != kSketchVersion) {
    throw Error(where, fmt::format("unknown sketch format version {}", version),
                fmt::format("this cmsketch reads version {}; use a newer one", kSketchVersion));
  }
  const std::uint64_t size = get_fixed(bytes.substr(kHeaderBytes - kWordBytes));
  append_from(input, bytes, saturating_add(size, kWordBytes));
  if (bytes.size() - kHeaderBytes < saturating_add(size, kWordBytes)) refuse_cut();
  const std::string_view checked(bytes.data(), bytes.size() - kWordBytes);
  if (hash_key(checked) != get_fixed(bytes.substr(checked.size()))) {
    refuse_corrupt(where, "the checksum does not match");
  }
  return decode_body(BodyReader(checked.substr(kHeaderBytes), where));
}

Summary read_merged(const std::vector<std::string>& paths) {
  std::optional<Summary> sum;
  for (const std::string& path : paths) {
    Input input(path);
    for (std::size_t number = 1;; ++number) {
      const Location where(input.name() + (number == 1 ? "" : fmt::format(" (sketch {})", number)));
      std::optional<Summary> next = read_sketch(input, where);
      if (!next && number == 1) {
        throw Error(where, "not a sketch: it is empty", "check the command that should write it");
      }
      if (!next) break;
      if (!sum) {
        sum = std::move(next);
        continue;
      }
      sum->merge(*next, where);
      if (next->key != sum->key) {
        warn(where, fmt::format("its keys ({}) may not be those of the first sketch ({})",
                                next->key, sum->key));
      }
    }
  }
  if (!sum) throw Error({}, "no sketch was given", "name a file");
  return std::move(*sum);
}

}  // namespace edgeutils::cmsketch
