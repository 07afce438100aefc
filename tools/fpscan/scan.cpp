#include "tools/fpscan/scan.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/io/diagnostics.h"
#include "tools/fpscan/detect/detector.h"
#include "tools/fpscan/detect/evidence.h"
#include "tools/fpscan/detect/roles.h"
#include "tools/fpscan/packet_input.h"

namespace edgeutils::fpscan {
namespace {

// For the cases where the answer is true but may mislead.
void warn_of_blind_spots(const Options& options, const Location& where,
                         std::span<const Sample> samples, std::span<const FloodVector> vectors) {
  const auto most = [&](auto holds) {
    return 2 * static_cast<std::size_t>(std::count_if(samples.begin(), samples.end(), holds)) >
           samples.size();
  };
  if (samples.empty()) {
    warn(where, "no IP packet was found, so this shows nothing about a flood");
  } else if (!options.decap && most([](const Sample& sample) {
               return sample.protocol == packet::kProtocolGre || sample.destination_port == 4789;
             })) {
    note("most packets are GRE or VXLAN; if this is mirrored traffic, add --decap");
  } else if (!vectors.empty() && most([](const Sample& sample) { return sample.wrapped; })) {
    note("these packets are encapsulated; load the rules where they arrive as plain IP");
  } else if (vectors.empty() && most([](const Sample& s) { return s.is_path_mtu_message(); })) {
    warn(where, "most packets are path-MTU messages, which fpscan never proposes to drop",
         "if they are a flood, write a rate limit for them by hand");
  }
}

// "No flood" must not surprise someone who set a threshold too high, or gave the wrong baseline.
void note_what_options_hide(const Options& options, std::span<const Sample> samples,
                            std::span<const Sample> baseline) {
  const auto explain = [&](std::span<const Sample> spared, std::string_view why) {
    const std::vector<FloodVector> hidden = detect_floods(samples, spared, {});
    if (hidden.empty()) return false;
    note(fmt::format("no rule for {} at {} packets a second: {}", hidden[0].name,
                     format_count(hidden[0].traits.packets_per_second()), why));
    return true;
  };
  const bool has_threshold = options.min_pps || options.min_bps;
  if (has_threshold && explain(baseline, "it is below --min-pps and --min-bps")) return;
  if (!baseline.empty()) explain({}, "the baseline holds the same traffic");
}

}  // namespace

Exit scan_packets(const Options& options, Input& first) {
  Sampler sampler(sampler_options(options));
  const std::vector<Sample> baseline = read_baseline(options);
  SamplerSink sink(sampler);
  Feed feed(feed_options(options), sink);
  feed.read_captures(first, options.inputs);

  std::vector<Sample> samples = sampler.take();
  assign_roles(samples);
  const std::vector<FloodVector> vectors =
      detect_floods(samples, baseline, {.thresholds = {options.min_pps, options.min_bps}});
  warn_of_blind_spots(options, first.name(), samples, vectors);
  if (vectors.empty()) note_what_options_hide(options, samples, baseline);

  Report report = describe(vectors, samples, options.allow);
  report.input = options.input_names();
  report.summary = summary_of(sampler.totals(), feed.counts(), report.seconds);
  report.allow_filters = options.allow_filters;
  report.next_commands = {options.command_line() + " | sudo xdpgen load IFACE  # drop the flood"};
  print_report(report, options.ruleset_name(), options.output_format());
  return options.exit_code && !vectors.empty() ? Exit::finding : Exit::ok;
}

}  // namespace edgeutils::fpscan
