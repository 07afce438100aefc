#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/error.h"
#include "common/time/timestamp.h"
#include "tools/cmsketch/keys/key_options.h"

namespace edgeutils::cmsketch {

// The pieces of one record that the options ask for. They last until the next split.
struct Pieces {
  std::vector<std::string_view> key;
  std::string_view weight;
  std::string_view time;
  std::string_view time_and_more;        // The same, and any later fields in which it may go on.
  std::optional<Timestamp> parsed_time;  // In place of `time`, if the splitter has read it.
};

// Why a line is not counted.
enum class Fault : std::uint8_t {
  empty,
  no_field,
  not_json,
  not_csv,
  not_access_log,
  no_request,
  no_client,
  no_match,
  address,
  weight,
  time,
  coarse_time,
};
inline constexpr std::size_t kFaultCount = static_cast<std::size_t>(Fault::coarse_time) + 1;

struct Split {
  Split(Fault why) : fault(why) {}
  static Split done() { return Split(true); }
  static Split no_record() {
    return Split(false);
  }  // A header, or a line of a record that goes on.

  bool is_record = true;
  std::optional<Fault> fault;

 private:
  explicit Split(bool record) : is_record(record) {}
};

// Takes apart the lines of one file, in order.
class Splitter {
 public:
  virtual ~Splitter() = default;

  // LineReader::kPadding readable bytes must follow `line`.
  virtual Split split(std::string_view line, Pieces& pieces) = 0;
  // Appends a piece to a key of several, with a separator unless it is the first.
  virtual void append_piece(std::string& key, std::string_view piece, bool first) const;
  // Throws if the file ended where it should not have.
  virtual void finish() {}
};

// These check the options; `file` is for errors.
std::unique_ptr<Splitter> column_splitter(const KeyOptions& options, const std::string& file);
std::unique_ptr<Splitter> json_splitter(const KeyOptions& options);
std::unique_ptr<Splitter> log_splitter(const KeyOptions& options);

inline void Splitter::append_piece(std::string& key, std::string_view piece, bool first) const {
  if (!first) key += ' ';
  key += piece;
}

}  // namespace edgeutils::cmsketch
