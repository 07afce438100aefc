#include <random>

#include "tests/support/testing/testing.h"
#include "tools/qsreplay/cache/value_cache.h"

namespace edgeutils::qsreplay {
namespace {

bool is_cached(ValueCache& cache, const std::string& key, const std::string& value) {
  const std::string record = digest_record(value);
  std::string found;
  const bool hit = cache.find(value_ref({key, record}), found);
  REQUIRE((!hit || found == value));
  return hit;
}

}  // namespace

TEST_CASE("a cache keeps a value in use while many others pass through it") {
  const testing::TemporaryDirectory directory;
  ValueCache cache = ValueCache::create(directory.path(), 65536);
  ValueCache reader = ValueCache::create(directory.path(), 65536);
  cache.insert("hot", "value");
  cache.insert("cold", "value");
  for (int i = 0; i < 5000; ++i) {
    const std::string value(i % 400, 'x');
    cache.insert(std::to_string(i), value);
    if (i % 50 == 0) REQUIRE(is_cached(reader, std::to_string(i), value));
    if (i % 50 == 0) REQUIRE(is_cached(reader, "hot", "value"));
  }
  CHECK_FALSE(is_cached(reader, "cold", "value"));
  cache.refresh("cold", "newer");
  cache.refresh("hot", "newer");
  CHECK_FALSE(is_cached(reader, "cold", "newer"));
  CHECK_FALSE(is_cached(reader, "hot", "value"));
  CHECK(is_cached(reader, "hot", "newer"));
}

TEST_CASE("a cache file of random bytes gives no wrong value, and works again") {
  testing::TemporaryDirectory directory;
  for (unsigned seed = 0; seed < 40; ++seed) {
    CAPTURE(seed);
    std::mt19937_64 random(seed);
    std::string bytes(kSmallestCache + seed, '\0');
    for (char& byte : bytes) byte = static_cast<char>(random() % 8 == 0 ? random() : 0);
    directory.write("values.cache", bytes);
    ValueCache cache = ValueCache::create(directory.path(), bytes.size());
    for (int i = 0; i < 200; ++i) {
      const std::string value(random() % 1000, 'v');
      is_cached(cache, std::to_string(i + 1), value);
      cache.insert(std::to_string(i), value);
      REQUIRE(is_cached(cache, std::to_string(i), value));
    }
  }
}

}  // namespace edgeutils::qsreplay
