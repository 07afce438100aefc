#include "tools/qsreplay/stream/frame.h"

#include <fmt/core.h>

#include "tools/qsreplay/store/change.h"
#include "tools/qsreplay/store/encoding.h"

namespace edgeutils::qsreplay {
namespace {

constexpr std::string_view kStreamMagic = "qsreplay";
constexpr std::size_t kFrameHeaderSize = 12;
constexpr std::size_t kLargestPayload = kMaxValueSize + (std::size_t{1} << 20U);

// The length has its own check, or a damaged one would leave a reader waiting for ever.
std::string frame_header(FrameKind kind, std::uint32_t size) {
  std::string header = Encoder().fixed(static_cast<std::uint32_t>(kind)).fixed(size).take();
  return header.append(bytes_of(static_cast<std::uint32_t>(checksum_of(header))));
}

bool fill_to(std::string& buffer, std::size_t size, std::string_view& bytes,
             std::uint64_t& offset) {
  const std::string_view taken = bytes.substr(0, size - buffer.size());
  buffer += taken;
  bytes.remove_prefix(taken.size());
  offset += taken.size();
  return buffer.size() == size;
}

}  // namespace

void append_preamble(std::string& out, bool is_signed) {
  out.append(kStreamMagic).append(bytes_of(is_signed ? kSignedStreamFormat : std::uint32_t{1}));
}

void append_frame(std::string& out, FrameKind kind, std::string_view payload) {
  out += frame_header(kind, static_cast<std::uint32_t>(payload.size()));
  out += payload;
  out += bytes_of(checksum_of(payload));
}

BadStream FrameReader::damaged(std::string_view cause) const {
  return {name_, fmt::format("the log stream is damaged at byte {}: {}", frame_start_, cause),
          "whole transactions before that were kept; export again, and not through a terminal"};
}

void FrameReader::read_preamble() const {
  if (const auto format = load<std::uint32_t>(&header_[kStreamMagic.size()]);
      format == 0 || format > kSignedStreamFormat) {
    throw Undecodable(
        name_,
        fmt::format("the log stream has format {}; this qsreplay reads formats 1 and {}", format,
                    kSignedStreamFormat),
        "use a newer qsreplay");
  }
}

void FrameReader::read_header() {
  const auto size = load<std::uint32_t>(&header_[4]);
  if (size > kLargestPayload || header_ != frame_header(FrameKind{header_[0]}, size)) {
    throw damaged("a frame's header does not match its checksum");
  }
  body_size_ = size + sizeof(std::uint64_t);
  body_.reserve(body_size_);
}

std::optional<Frame> FrameReader::take(std::string_view& bytes) {
  if (body_size_ == 0) {
    if (header_.empty()) frame_start_ = offset_;
    const bool whole = fill_to(header_, kFrameHeaderSize, bytes, offset_);
    const bool preamble = kStreamMagic.starts_with(header_.substr(0, kStreamMagic.size()));
    if (frame_start_ == 0 && !preamble) {
      throw BadStream(name_, "this is not a qsreplay log stream",
                      "give the output of 'qsreplay export'");
    }
    if (!whole) return std::nullopt;
    if (preamble) {
      read_preamble();
      header_.clear();
      return Frame{};
    }
    read_header();
  }
  if (!fill_to(body_, body_size_, bytes, offset_)) return std::nullopt;

  Frame frame{FrameKind{header_[0]}, std::exchange(body_, {})};
  const std::size_t size = std::exchange(body_size_, 0) - sizeof(std::uint64_t);
  const auto checksum = load<std::uint64_t>(&frame.payload[size]);
  frame.payload.resize(size);
  if (checksum != checksum_of(frame.payload)) throw damaged("a frame does not match its checksum");
  header_.clear();
  return frame;
}

}  // namespace edgeutils::qsreplay
