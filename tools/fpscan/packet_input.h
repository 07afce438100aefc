#pragma once

#include <string>
#include <vector>

#include "tools/fpscan/input/feed.h"
#include "tools/fpscan/options.h"
#include "tools/fpscan/sample/sampler.h"

// What a scan and a watch share, from the command line to a sample.
namespace edgeutils::fpscan {

// Throws if an --allow or --allow-filter is not valid.
SamplerOptions sampler_options(const Options& options);
FeedOptions feed_options(const Options& options);

class SamplerSink final : public Sink {
 public:
  explicit SamplerSink(Sampler& sampler) : sampler_(sampler) {}
  void add(std::span<const packet::Frame> frames) override { sampler_.add(frames); }

 private:
  Sampler& sampler_;
};

// A sample of the --baseline captures; empty without any.
std::vector<Sample> read_baseline(const Options& options);

// "9,617 packets, 2.7 MiB, in 25ms; 3 not understood (no IP)". No time is given for 0 seconds.
std::string summary_of(const Totals& totals, const FeedCounts& counts, double seconds);

}  // namespace edgeutils::fpscan
