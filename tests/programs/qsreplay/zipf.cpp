// Reads from caching replicas in turn, checks every answer, and prints where the answers came from
// and how long they took. Nine reads in ten are for keys that do not exist; the others follow
// Zipf's law with exponent 1. Key N is "zone/%08d/waf", and its value is N in 100 digits.
//   qsreplay-zipf SEED KEYS READS REPLICA_DIRECTORY...
#include <fmt/core.h>

#include <algorithm>
#include <list>
#include <map>
#include <random>

#include "common/time/timestamp.h"
#include "tools/qsreplay/read/reader.h"

namespace edgeutils::qsreplay {
namespace {

class Replica {
 public:
  explicit Replica(const char* directory)
      : store_(directory, Access::read), cache_(ValueCache::open(directory)) {}

  // Returns where the answer came from.
  const char* read(const std::string& key, const std::optional<std::string>& expected) {
    const std::uint64_t peer = reads_from(ValueSource::peer);
    const std::uint64_t full = reads_from(ValueSource::full_replica);
    const auto reading = reader_.get(key);
    if (reading ? expected != reading->value : expected.has_value()) {
      throw std::runtime_error("wrong answer for " + key);
    }
    if (!reading) return "missing";
    if (reads_from(ValueSource::full_replica) != full) return "full_replica";
    return reads_from(ValueSource::peer) != peer ? "peer" : "cache";
  }

 private:
  [[nodiscard]] std::uint64_t reads_from(ValueSource source) const {
    return cache_ ? cache_->reads_from(source) : 0;
  }

  Store store_;
  View view_{store_};
  Reader reader_{view_};
  std::optional<ValueCache> cache_;
};

void measure_reads(std::span<char*> words) {
  constexpr std::uint64_t kScatter = 61'803'399;  // So that popular keys are not neighbours.
  std::mt19937_64 random(std::stoul(words[0]));
  std::vector<double> weights(std::stoul(words[1]));
  for (std::size_t rank = 0; rank < weights.size(); ++rank) {
    weights[rank] = 1.0 / static_cast<double>(rank + 1);
  }
  std::discrete_distribution<std::uint64_t> zipf(weights.begin(), weights.end());
  const std::uint64_t reads = std::stoul(words[2]);
  std::list<Replica> replicas(words.begin() + 3, words.end());

  std::map<std::string, std::vector<double>> micros;
  for (std::uint64_t i = 0; i < reads; ++i) {
    const bool exists = random() % 10 == 0;
    const std::uint64_t number = (exists ? zipf(random) : random()) * kScatter % weights.size();
    const std::string key = fmt::format("zone/{:08}/{}", number, exists ? "waf" : "dns");
    std::optional<std::string> value;
    if (exists) value = fmt::format("{:0100}", number);
    replicas.splice(replicas.end(), replicas, replicas.begin());
    const Duration start = monotonic_clock();
    const char* source = replicas.front().read(key, value);
    micros[source].push_back(to_seconds(monotonic_clock() - start) * 1e6);
  }
  for (auto& [source, times] : micros) {
    std::sort(times.begin(), times.end());
    fmt::print("{:<12} {:6.2f} % of reads, median {:.1f} us, 99th percentile {:.1f} us\n", source,
               100.0 * static_cast<double>(times.size()) / static_cast<double>(reads),
               times[times.size() / 2], times[times.size() * 99 / 100]);
  }
}

}  // namespace
}  // namespace edgeutils::qsreplay

int main(int argc, char** argv) try {
  if (argc < 5) return 2;
  edgeutils::qsreplay::measure_reads({argv + 1, argv + argc});
  return 0;
} catch (const std::exception& error) {
  fmt::print(stderr, "qsreplay-zipf: {}\n", error.what());
  return 1;
}
