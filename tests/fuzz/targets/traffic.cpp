#include "common/base/text.h"
#include "common/expr/evaluate.h"
#include "common/expr/parse.h"
#include "common/http/log_reader.h"
#include "common/http/url_path.h"
#include "common/io/line_reader.h"
#include "common/packet/capture_reader.h"
#include "common/rules/fields.h"
#include "common/rules/packet_subject.h"
#include "common/time/timestamp.h"
#include "tests/fuzz/targets/target.h"
#include "tools/cmsketch/keys/splitter.h"
#include "tools/fpscan/input/collector.h"

namespace edgeutils::fuzz {
namespace {

// Each frame is a copy of its exact size, so that ASan sees a read past its end.
void for_each_frame(std::string_view capture, const std::function<void(packet::Frame&)>& use) {
  Input input(MemoryFile(capture).path());
  packet::CaptureReader reader(input);
  for (packet::Frame frame; reader.next(frame);) {
    const std::vector<std::uint8_t> bytes(frame.bytes.begin(), frame.bytes.end());
    frame.bytes = bytes;
    use(frame);
  }
}

const Registered kCapture("capture", [](std::string_view capture) {
  static const expr::Node rule = expr::parse(
      R"(dns.qry.name == "a" xor dns.qry.type == 1 xor tcp.options[0:2] == 03:03 xor
         ip.opt.type == 7 xor udp.payload[4:2] == 00:00 xor tcp.payload[0:2] == 16:03)",
      rules::scheme());
  rules::PacketSubject subject;
  for_each_frame(capture, [&](const packet::Frame& frame) {
    for (const auto unwrap :
         {packet::Unwrap::vlan, packet::Unwrap::link, packet::Unwrap::tunnels}) {
      subject.reset(frame, unwrap);
      if (!subject.always_passes()) expr::holds(rule, subject);
    }
  });
});

// A capture of sFlow, NetFlow or IPFIX, so that templates can come before their records.
const Registered kFlowExport("flow-export", [](std::string_view capture) {
  struct : fpscan::Sink {
    void add(std::span<const packet::Frame> frames) override {
      for (const packet::Frame& frame : frames) packet::decode(frame.bytes, frame.link);
    }
  } sink;
  const fpscan::InputOptions options;
  fpscan::Collector collector(options, false, sink);
  for_each_frame(capture, [&](const packet::Frame& frame) { collector.add(frame); });
  collector.finish();
  collector.refuse_if_empty("input");
});

// A first line that holds a $ is the log_format of the others.
const Registered kAccessLog("access-log", [](std::string_view text) {
  const std::string_view first = text.substr(0, text.find('\n'));
  static_cast<void>(to_timestamp(first));
  const std::string path = http::normalized_path(first);
  require(http::normalized_path(path) == path, "a normalised path stays as it is");
  const bool has_format = first.find('$') != std::string_view::npos;
  Input input(MemoryFile(text.substr(has_format ? first.size() : 0)).path());
  http::LogReader reader(input, {.format = std::string(has_format ? first : "")});
  while (reader.next() != nullptr) {
  }
  reader.finish();
});

const Registered kKeys("keys", [](std::string_view text) {
  const auto split_all = [&](const std::unique_ptr<cmsketch::Splitter>& splitter) {
    Input input(MemoryFile(text).path());
    LineReader lines(input);
    cmsketch::Pieces pieces;
    while (const auto line = lines.next()) splitter->split(*line, pieces);
    splitter->finish();
  };
  accepts([&] { split_all(cmsketch::json_splitter({.paths = "a.b,c", .weight = "n"})); });
  accepts([&] { split_all(cmsketch::column_splitter({.fields = "ip", .csv = true}, "f")); });
  split_all(cmsketch::column_splitter({.fields = "1,3-", .time = "2"}, "f"));
});

}  // namespace
}  // namespace edgeutils::fuzz
