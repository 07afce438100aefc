#include "common/io/line_reader.h"

#include <algorithm>
#include <cstring>

#include "common/base/text.h"

namespace edgeutils {

LineReader::LineReader(Input& input, std::size_t line_limit)
    : input_(&input), line_limit_(line_limit), buffer_((128U << 10) + kPadding, '\0') {}

std::optional<std::string_view> LineReader::next() {
  while (!find_line_end() && !ended_) fill();
  if (start_ == end_) return std::nullopt;
  terminated_ = scanned_ < end_;
  std::string_view line(buffer_.data() + start_, scanned_ - start_);
  start_ = scanned_ = std::min(scanned_ + 1, end_);
  if (line.ends_with('\r')) line.remove_suffix(1);
  return ++line_number_ == 1 ? checked_first_line(line) : line;
}

std::string_view LineReader::checked_first_line(std::string_view line) const {
  const bool is_whole_input =
      start_ == end_ && (ended_ || input_->file_position() == input_->file_size());
  if (lone_cr_ == LoneCr::refused && is_whole_input && trim(line).find('\r') != std::string::npos) {
    throw Error(where(), "the input is one line, since a CR alone does not end a line",
                "convert it with: tr '\\r' '\\n'");
  }
  return without_bom(line);
}

bool LineReader::wait(Duration timeout) {
  if (find_line_end() || ended_) return true;
  const auto started = std::chrono::steady_clock::now();
  while (input_->wait(timeout - (std::chrono::steady_clock::now() - started))) {
    fill();
    if (find_line_end() || ended_) return true;
  }
  return false;
}

bool LineReader::find_line_end() {
  const void* newline = std::memchr(buffer_.data() + scanned_, '\n', end_ - scanned_);
  scanned_ = newline ? static_cast<const char*>(newline) - buffer_.data() : end_;
  if (scanned_ - start_ > line_limit_) {
    throw Error({input_->name(), line_number_ + 1},
                "the line is longer than the limit of " + format_size(line_limit_),
                "check that this is a text file with LF or CRLF line ends");
  }
  return newline != nullptr;
}

void LineReader::fill() {
  if (start_ > 0) {
    std::memmove(buffer_.data(), buffer_.data() + start_, end_ - start_);
    end_ -= start_;
    scanned_ -= start_;
    start_ = 0;
  }
  if (end_ + kPadding == buffer_.size()) buffer_.resize(2 * end_ + kPadding);
  const std::size_t count = input_->read(buffer_.data() + end_, buffer_.size() - kPadding - end_);
  end_ += count;
  ended_ = count == 0;
  if (line_number_ == 0 && is_utf16({buffer_.data(), end_})) convert_utf16();
}

void LineReader::convert_utf16() {
  buffer_ =
      decode_text(buffer_.substr(0, end_) + input_->read_all(kDefaultTextLimit), input_->name());
  end_ = buffer_.size();
  buffer_.resize(end_ + kPadding);
  scanned_ = 0;
  ended_ = true;
}

}  // namespace edgeutils
