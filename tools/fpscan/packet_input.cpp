#include "tools/fpscan/packet_input.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <memory>

#include "common/base/text.h"
#include "common/http/log_reader.h"
#include "common/packet/capture_reader.h"
#include "common/packet/ethernet.h"
#include "common/rules/packet_subject.h"

namespace edgeutils::fpscan {
namespace {

class AllowList {
 public:
  explicit AllowList(const Options& options) {
    for (const std::string& text : options.allow) {
      matches_.push_back(rules::packet_expression(text, "--allow"));
    }
    for (const std::string& text : options.allow_filters) {
      matches_.push_back(rules::packet_filter(text, "--allow-filter"));
    }
  }

  // A tunnelled packet is judged as its victim would receive it.
  bool allows(packet::Frame frame, const packet::View& view) {
    if (view.wrapped) {
      frame = {.bytes = packet::ethernet_around(view.ip_bytes(), view.version, unwrapped_),
               .wire_length = frame.wire_length - view.ip_offset + 14};
    }
    subject_.reset(frame);
    return std::any_of(matches_.begin(), matches_.end(),
                       [&](const rules::Match& match) { return subject_.matches(match); });
  }

 private:
  std::vector<rules::Match> matches_;
  rules::PacketSubject subject_;
  std::vector<std::uint8_t> unwrapped_;
};

}  // namespace

SamplerOptions sampler_options(const Options& options) {
  SamplerOptions result{.unwrap = options.decap ? packet::Unwrap::tunnels : packet::Unwrap::link};
  if (!options.allow.empty() || !options.allow_filters.empty()) {
    result.is_allowed = [list = std::make_shared<AllowList>(options)](const packet::Frame& frame,
                                                                      const packet::View& view) {
      return list->allows(frame, view);
    };
  }
  return result;
}

FeedOptions feed_options(const Options& options) { return {options.input, !options.is_watching()}; }

std::vector<Sample> read_baseline(const Options& options) {
  if (options.baselines.empty()) return {};
  SamplerOptions sampling = sampler_options(options);
  sampling.capacity /= 2;
  Sampler sampler(sampling);
  SamplerSink sink(sampler);
  Feed feed({}, sink);
  Input first(options.baselines[0]);
  feed.read_captures(first, options.baselines);
  return sampler.take();
}

std::string summary_of(const Totals& totals, const FeedCounts& counts, double seconds) {
  std::string summary = plural(totals.packets, "packet") + ", " + format_size(totals.bytes);
  if (seconds > 0) summary += ", in " + format_duration(Duration(std::llround(seconds * 1e9)));
  if (totals.packets != totals.frames) summary += ", from " + plural(totals.frames, "sample");
  const auto mention = [&](std::uint64_t count, std::string_view what) {
    if (count > 0) summary += fmt::format("; {} {}", format_integer(count), what);
  };
  mention(totals.not_ip - totals.unknown_link, "not understood (not IP, or malformed)");
  mention(totals.unknown_link, "not understood (unknown link type)");
  return summary + counts.summary();
}

}  // namespace edgeutils::fpscan
