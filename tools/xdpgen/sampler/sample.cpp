#include "tools/xdpgen/sampler/sample.h"

#include <fmt/core.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <utility>

#include "common/base/text.h"
#include "common/io/diagnostics.h"
#include "common/packet/pcapng_writer.h"
#include "common/process/stop.h"
#include "common/time/timestamp.h"
#include "tools/xdpgen/sampler/adaptive_rate.h"
#include "tools/xdpgen/sampler/tap.h"

namespace edgeutils::xdpgen {
namespace {

constexpr int kPauseMilliseconds = 10;
constexpr std::size_t kBatch = 2048;

class Sampling {
 public:
  enum class Ending : std::uint8_t { none, done, reader_gone, unloaded };

  Sampling(const SampleOptions& options, const xdp::Interface& interface)
      : options_(options),
        interface_(interface),
        rate_(std::max<std::uint32_t>(static_cast<std::uint32_t>(options.rate), 1)),
        tap_(interface, {options.mode, options.guards.lifted(xdp::kForeignGuard)}, rate_),
        writer_({.application = "xdpgen sample",
                 .interface = interface.name,
                 .snap_length = Tap::kSnapLength,
                 .sample_rate = rate_}) {}

  Ending run() {
    while (ending_ == Ending::none) {
      const bool last_round = stop_requested() || out_of_time();
      const bool more_waiting = collect() == kBatch;
      flush();
      if (!more_waiting && !last_round) pause();
      if (last_round || (options_.count != 0 && written_ == options_.count)) ending_ = Ending::done;
      if (tap_.was_unloaded()) ending_ = Ending::unloaded;
      check_attachment();
    }
    if (lost_ != 0) {
      warn({},
           fmt::format("lost {} and wrote {}", plural(lost_, "sample"), format_integer(written_)),
           "the reader was too slow: raise --sample-rate, or leave it out so that it adapts");
    }
    return ending_;
  }

 private:
  [[nodiscard]] bool out_of_time() const {
    return options_.duration != Duration{} && monotonic_clock() - began_ >= options_.duration;
  }

  std::size_t collect() {
    const std::uint64_t newly_lost = tap_.lost() - lost_;
    lost_ += newly_lost;
    unreported_ += newly_lost;
    std::uint64_t packets = newly_lost * rate_;
    const std::size_t most =
        options_.count == 0 ? kBatch : std::min<std::uint64_t>(kBatch, options_.count - written_);
    const std::size_t taken = tap_.drain(most, [&](const packet::Frame& frame) {
      writer_.add(frame, std::exchange(unreported_, 0));
      packets += frame.sample_rate;
    });
    written_ += taken;
    const Duration now = monotonic_clock();
    const std::uint32_t wanted = adaptive_.observe(packets, now - std::exchange(collected_, now));
    if (options_.rate == 0 && wanted != rate_) tap_.set_rate(rate_ = wanted);
    return taken;
  }

  // Not write_all(): a stop must end a write that a stuck reader has blocked.
  void flush() {
    for (std::string_view rest = writer_.pending(); !rest.empty();) {
      pollfd output{STDOUT_FILENO, POLLOUT, 0};
      if (poll(&output, 1, 10 * kPauseMilliseconds) <= 0) {
        if (stop_requested()) break;
        continue;
      }
      const ssize_t count = write(STDOUT_FILENO, rest.data(), rest.size());
      if (count >= 0) {
        rest.remove_prefix(static_cast<std::size_t>(count));
      } else if (errno == EPIPE) {
        ending_ = Ending::reader_gone;
        break;
      } else if (errno != EINTR && errno != EAGAIN) {
        throw Error("<stdout>", errno_text(errno), "make room for the capture, or pipe it");
      }
    }
    writer_.clear();
  }

  // Also notices a reader that left while there was nothing to write.
  void pause() {
    pollfd output{STDOUT_FILENO, 0, 0};
    if (poll(&output, 1, kPauseMilliseconds) > 0) ending_ = Ending::reader_gone;
  }

  void check_attachment() {
    if (ending_ != Ending::none || collected_ - checked_ < std::chrono::seconds(1)) return;
    checked_ = collected_;
    if (xdp::find_attachment(interface_) || tap_.was_unloaded()) return;
    throw Error({}, fmt::format("{} is gone, or its XDP program was detached", interface_.name),
                "start sampling again");
  }

  const SampleOptions& options_;
  xdp::Interface interface_;
  std::uint32_t rate_;
  Tap tap_;
  packet::PcapngWriter writer_;
  AdaptiveRate adaptive_;
  Ending ending_ = Ending::none;
  Duration began_ = monotonic_clock();
  Duration collected_ = began_;
  Duration checked_ = began_;
  std::uint64_t written_ = 0;
  std::uint64_t lost_ = 0;
  std::uint64_t unreported_ = 0;
};

}  // namespace

Exit sample(const SampleOptions& options) {
  const xdp::Interface interface = xdp::find_interface(options.interface);
  if (isatty(STDOUT_FILENO) != 0) {
    throw Error({}, "the samples are a binary capture, and the output is a terminal",
                "add '| fpscan --watch', '| tcpdump -nr -' or '> FILE.pcapng'");
  }
  xdp::warn_of_bond_gaps({interface});
  catch_stop_signals();
  // Both signals wait until the tap is closed.
  (void)std::signal(SIGPIPE, SIG_IGN);
  const Sampling::Ending ending = Sampling(options, interface).run();
  (void)std::signal(SIGPIPE, SIG_DFL);
  raise_stop_signal();
  if (ending == Sampling::Ending::reader_gone) (void)std::raise(SIGPIPE);
  if (ending == Sampling::Ending::unloaded) {
    note(fmt::format("{}: sampling was ended by 'xdpgen unload'", interface.name));
  }
  return Exit::ok;
}

}  // namespace edgeutils::xdpgen
