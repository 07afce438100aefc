#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/units.h"

// What a watcher has learnt, kept across restarts. The file is text:
//
//   fpscan-state 1 UNIT     the format's version, and "packet" or "request"
//   LINE...                 one sample each, in the words of its front end
//   end HASH                XXH3 of all that comes before this line, in hexadecimal
namespace edgeutils::fpscan {

class StateFile {
 public:
  StateFile(std::string path, std::string unit);

  // Hands over each line. A missing file has none. One that is damaged, or that has a line for
  // which `take` is false, gets a warning and gives false. Throws if the file cannot be written, or
  // is the state of a newer release or of the other kind of input.
  bool load(const std::function<bool(std::string_view line)>& take);

  // Often at first, so that an early restart finds something, and then once a minute.
  [[nodiscard]] bool is_due(Duration elapsed) const { return elapsed >= next_save_; }
  // A failure gets one warning, and does not stop the defence.
  void save(const std::vector<std::string>& lines, Duration elapsed);

 private:
  std::string path_;
  std::string unit_;
  Duration next_save_{};
  bool has_failed_ = false;
};

std::string to_hex(std::string_view bytes);
std::optional<std::string> from_hex(std::string_view text);

}  // namespace edgeutils::fpscan
