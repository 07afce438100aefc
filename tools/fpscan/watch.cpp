#include "common/io/diagnostics.h"
#include "tools/fpscan/packet_input.h"
#include "tools/fpscan/scan.h"
#include "tools/fpscan/watch/printer.h"
#include "tools/fpscan/watch/watcher.h"

namespace edgeutils::fpscan {
namespace {

constexpr Thresholds kDefaultThresholds{.pps = 1000, .bps = 10'000'000};

Watcher make_watcher(const Options& options, WatchPrinter& printer) {
  const bool given = options.min_pps || options.min_bps;
  return {{.sampler = sampler_options(options),
           .thresholds = given ? Thresholds{options.min_pps, options.min_bps} : kDefaultThresholds,
           .hold = options.hold.value_or(kDefaultHold),
           .baseline = read_baseline(options),
           .allowed = options.allow},
          [&](const Announcement& announcement) {
            printer.print(
                {.findings = announcement.findings, .allow_filters = options.allow_filters},
                announcement.time_ns, announcement.changed);
          }};
}

}  // namespace

Exit watch_packets(const Options& options, Input& first) {
  WatchPrinter printer(options.ruleset_name(), options.output_format());
  Watcher watcher = make_watcher(options, printer);
  Feed feed(feed_options(options), watcher);
  feed.read_captures(first, options.inputs);
  watcher.finish();
  note(summary_of(watcher.totals(), feed.counts(), 0));
  return options.exit_code && printer.found_flood() ? Exit::finding : Exit::ok;
}

void watch_live(const Options& options) {
  WatchPrinter printer(options.ruleset_name(), options.output_format());
  Watcher watcher = make_watcher(options, printer);
  Feed feed(feed_options(options), watcher);
  feed.read_live();
}

}  // namespace edgeutils::fpscan
