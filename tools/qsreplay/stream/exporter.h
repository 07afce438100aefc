#pragma once

#include <string>

#include "tools/qsreplay/trust/seal.h"

namespace edgeutils::qsreplay {

// Writes the log stream a piece at a time, so that no View stays open while a slow reader drains.
class Exporter {
 public:
  explicit Exporter(Sequence after) : after_(after) {}
  // Starts with a snapshot of the present, and so leaves out all history.
  [[nodiscard]] static Exporter from_snapshot();

  // About a megabyte of the log, after a whole snapshot if the log does not reach back enough.
  // Empty if there is nothing new. The piece that catches up ends with an end frame.
  [[nodiscard]] std::string next(const View& view);

  [[nodiscard]] const Position& position() const { return position_; }
  [[nodiscard]] bool in_transaction() const { return in_transaction_; }

 private:
  void append_origin(const View& view, std::string& out);
  void append_snapshot(const View& view, ExportStart start, std::string& out);

  Sequence after_;
  Position position_;
  std::optional<bool> started_as_signed_;
  bool wants_snapshot_ = false;
  bool in_transaction_ = false;
};

}  // namespace edgeutils::qsreplay
