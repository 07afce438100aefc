#include "tools/fpscan/requests/sampler.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "common/base/text.h"
#include "common/sketch/hash.h"

namespace edgeutils::fpscan::requests {
namespace {

constexpr std::size_t kClientSlots = 1U << 17U;
constexpr std::size_t kMomentColumns = 1U << 14U;
constexpr std::size_t kTextBytesPerSample = 400;  // On average; a usual request has 250.
constexpr std::uint32_t kFastestPerson = 600;     // Requests a minute, with all of a page's parts.
constexpr double kNoThreshold = std::numeric_limits<double>::infinity();

// Not an image, a style sheet or the like.
bool is_page(std::string_view path) {
  std::size_t start = path.size();
  while (start > 0 && path[start - 1] != '.' && path[start - 1] != '/') --start;
  if (start == 0 || path[start - 1] == '/') return true;
  const std::string_view extension = path.substr(start);
  return extension.find("htm") != std::string_view::npos || extension == "php" ||
         extension.starts_with("asp") || extension == "jsp" || extension.size() > 5;
}

std::string_view path_in_url(std::string_view url) {
  const std::size_t host = url.find("//");
  const std::size_t path = host == std::string_view::npos ? host : url.find('/', host + 2);
  if (path == std::string_view::npos) return "/";
  return url.substr(path, url.find('?', path) - path);
}

}  // namespace

RequestSampler::RequestSampler(std::size_t capacity)
    : capacity_(capacity),
      clients_(kClientSlots),
      moments_(kMomentColumns),
      threshold_(kNoThreshold) {
  heap_.reserve(capacity + 1);
}

std::uint64_t RequestSampler::follow_client(const http::Request& request, Duration time) {
  const std::uint64_t hash = hash_key(request[http::Field::client]);
  Client& client = clients_[hash % kClientSlots];
  const auto tag = static_cast<std::uint32_t>(hash >> 32U);
  if (client.tag != tag) client = {.tag = tag};

  const std::string_view path = request[http::Field::path];
  const std::string_view referrer = request[http::Field::referrer];
  if (client.last_page != 0 && !referrer.empty()) {
    const std::string_view from = path_in_url(referrer);
    if (from != path && static_cast<std::uint32_t>(hash_key(from)) == client.last_page) {
      ++client.follows;
    }
  }
  if (is_page(path)) client.last_page = static_cast<std::uint32_t>(hash_key(path));
  ++client.requests;

  const auto minute = static_cast<std::uint32_t>(time / std::chrono::minutes(1));
  client.in_minute = minute == client.minute ? client.in_minute + 1 : 1;
  client.minute = minute;
  client.peak = std::max(client.peak, client.in_minute);
  return hash;
}

void RequestSampler::describe_client(Entry& entry) const {
  const Client& client = clients_[entry.client % kClientSlots];
  if (client.tag != entry.client >> 32U) return;
  const bool browses =
      client.follows > 0 && client.follows >= client.requests / 4 && client.peak <= kFastestPerson;
  entry.sample.standing = browses ? Standing::user : Standing::unproven;
  entry.sample.peak_per_minute = client.peak;
}

void RequestSampler::add(const http::Request& request, Duration time) {
  const std::uint64_t client = follow_client(request, time);
  const auto moment = static_cast<std::uint64_t>(time / std::chrono::seconds(10));
  const double importance = 1 / std::sqrt(static_cast<double>(moments_.add(hash_word(moment))));
  const double priority = static_cast<double>(hash_word(++requests_)) * 0x1p-64 / importance;
  if (priority >= threshold_) return;

  const auto lower = [](const Entry& a, const Entry& b) { return a.priority < b.priority; };
  Entry& entry =
      heap_.emplace_back(Entry{priority, importance, client, requests_, Sample::of(request)});
  entry.sample.time_ns = time.count();
  entry.sample.draw = requests_;
  describe_client(entry);
  text_bytes_ += entry.sample.text.size();
  std::push_heap(heap_.begin(), heap_.end(), lower);
  while (heap_.size() > capacity_ || text_bytes_ > capacity_ * kTextBytesPerSample) {
    std::pop_heap(heap_.begin(), heap_.end(), lower);
    threshold_ = heap_.back().priority;
    text_bytes_ -= heap_.back().sample.text.size();
    heap_.pop_back();
  }
}

std::vector<Sample> RequestSampler::take() {
  std::sort(heap_.begin(), heap_.end(), [](auto& a, auto& b) { return a.number < b.number; });
  std::vector<Sample> samples;
  samples.reserve(heap_.size());
  for (Entry& entry : heap_) {
    describe_client(entry);
    entry.sample.weight = std::max(1.0, 1 / (threshold_ * entry.importance));
    entry.sample.sample_rate = entry.sample.weight;
    samples.push_back(std::move(entry.sample));
  }
  if (!heap_.empty()) moments_.clear();
  heap_.clear();
  text_bytes_ = 0;
  threshold_ = kNoThreshold;
  return samples;
}

}  // namespace edgeutils::fpscan::requests
