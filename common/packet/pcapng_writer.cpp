#include "common/packet/pcapng_writer.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "common/packet/pcapng.h"

namespace edgeutils::packet {
namespace {

// A new section lets both ends forget old rates, however long the stream runs.
constexpr std::size_t kRatesPerSection = 256;

template <typename Integer>
std::string_view bytes_of(const Integer& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

std::string encode_facts(const HostFacts& facts) {
  std::string bytes(pcapng::kHostFactsMark);
  bytes += bytes_of(facts.connection);
  bytes += bytes_of(facts.service);
  for (const std::uint16_t number :
       {facts.client_age, facts.handshakes, facts.answered, facts.unanswered}) {
    bytes += bytes_of(number);
  }
  return bytes;
}

// Appends one block, in this host's byte order.
class BlockBuilder {
 public:
  BlockBuilder(std::string& out, std::uint32_t type) : out_(out), start_(out.size()) {
    add(type);
    add(std::uint32_t{0});
  }

  template <typename Integer>
  void add(Integer value) {
    out_ += bytes_of(value);
  }

  void add_padded(std::string_view bytes) {
    out_ += bytes;
    out_.append(-bytes.size() % 4, '\0');
  }

  void add_option(std::uint16_t code, std::string_view value) {
    if (value.empty()) return;
    value = value.substr(0, 0xfffc);
    add(code);
    add(static_cast<std::uint16_t>(value.size()));
    add_padded(value);
    has_options_ = true;
  }

  void finish() {
    if (has_options_) add(std::uint32_t{pcapng::kEndOption});
    const auto length = static_cast<std::uint32_t>(out_.size() - start_ + 4);
    add(length);
    std::memcpy(&out_[start_ + 4], &length, sizeof length);
  }

 private:
  std::string& out_;
  std::size_t start_;
  bool has_options_ = false;
};

}  // namespace

PcapngWriter::PcapngWriter(Options options) : options_(std::move(options)) {
  start_section();
  interface_for(options_.sample_rate);
}

void PcapngWriter::start_section() {
  rates_.clear();
  BlockBuilder block(pending_, pcapng::kSectionBlock);
  block.add(pcapng::kByteOrderMagic);
  block.add(std::uint16_t{1});  // Version 1.0.
  block.add(std::uint16_t{0});
  block.add(std::int64_t{-1});  // The section's length is not known.
  block.add_option(pcapng::kApplicationOption, options_.application);
  block.finish();
}

std::uint32_t PcapngWriter::interface_for(std::uint32_t sample_rate) {
  const auto known = std::find(rates_.begin(), rates_.end(), sample_rate);
  if (known != rates_.end()) return static_cast<std::uint32_t>(known - rates_.begin());
  if (rates_.size() == kRatesPerSection) start_section();
  BlockBuilder block(pending_, pcapng::kInterfaceBlock);
  block.add(static_cast<std::uint16_t>(options_.link));
  block.add(std::uint16_t{0});
  block.add(options_.snap_length);
  block.add_option(pcapng::kInterfaceNameOption, options_.interface);
  block.add_option(pcapng::kCommentOption,
                   std::string(pcapng::kRateComment) + std::to_string(sample_rate));
  block.add_option(pcapng::kTimeResolutionOption, "\x09");  // Nanoseconds.
  block.finish();
  rates_.push_back(sample_rate);
  return static_cast<std::uint32_t>(rates_.size() - 1);
}

void PcapngWriter::add(const Frame& frame, std::uint64_t lost) {
  const std::uint32_t interface = interface_for(frame.sample_rate);
  const auto size = static_cast<std::uint32_t>(frame.bytes.size());
  const std::uint32_t captured = std::min(size, options_.snap_length);
  const auto time = static_cast<std::uint64_t>(frame.time_ns);
  BlockBuilder block(pending_, pcapng::kPacketBlock);
  block.add(interface);
  block.add(static_cast<std::uint32_t>(time >> 32));
  block.add(static_cast<std::uint32_t>(time));
  block.add(captured);
  block.add(std::max(size, frame.wire_length));
  block.add_padded({reinterpret_cast<const char*>(frame.bytes.data()), captured});
  if (lost != 0) block.add_option(pcapng::kDropCountOption, bytes_of(lost));
  if (frame.host != HostFacts{})
    block.add_option(pcapng::kHostFactsOption, encode_facts(frame.host));
  block.finish();
}

}  // namespace edgeutils::packet
