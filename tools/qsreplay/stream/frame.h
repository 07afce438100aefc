#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "common/base/error.h"

// The envelope of the log stream: see qsreplay-stream(5).
namespace edgeutils::qsreplay {

inline constexpr std::uint32_t kSignedStreamFormat = 2;  // Unsigned streams have format 1.

// The bytes are not the stream that an exporter wrote.
class BadStream : public Error {
 public:
  using Error::Error;
};

enum class FrameKind : char {
  preamble = 'q',  // The start of a stream, which may come in place of any frame.
  origin = 'O',
  block = 'B',
  snapshot = 'S',
  entries = 'D',
  snapshot_end = 'Z',
  end = 'E',
};

struct Frame {
  FrameKind kind = FrameKind::preamble;
  std::string payload;
};

void append_preamble(std::string& out, bool is_signed = false);
void append_frame(std::string& out, FrameKind kind, std::string_view payload);

// Takes a stream in pieces of any size, and gives frames whose checksums match.
class FrameReader {
 public:
  explicit FrameReader(std::string name) : name_(std::move(name)) {}

  // Consumes `bytes` up to the end of the next frame; none if they run out first.
  std::optional<Frame> take(std::string_view& bytes);
  [[nodiscard]] bool between_frames() const { return header_.empty(); }
  [[nodiscard]] const std::string& name() const { return name_; }
  // An error about the frame in hand.
  [[nodiscard]] BadStream damaged(std::string_view cause) const;

 private:
  void read_preamble() const;
  void read_header();

  std::string name_;
  std::uint64_t offset_ = 0;  // Bytes consumed.
  std::uint64_t frame_start_ = 0;
  std::string header_;
  std::string body_;
  std::size_t body_size_ = 0;  // The payload and its checksum; 0 until the header is whole.
};

}  // namespace edgeutils::qsreplay
