// Decides what to send next. It knows nothing of processes, so tests give it a function.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "tools/rulecheck/probe/samples.h"

namespace edgeutils::rulecheck::probe {

struct Outcome {
  enum class Kind : std::uint8_t { answered, overran, failed };
  Kind kind = Kind::answered;
  std::string description{};  // It completes "the command ...", as "timed out after 1s" does.
  std::string errors{};       // What it wrote to standard error.
};

using Handler = std::function<Outcome(const ProbeRequest&)>;

struct Bounds {
  std::size_t requests = 3000;
  std::size_t overruns = 30;
};

struct BadShape {
  std::string name;
  Location where;  // The line of the log that it was made from.
  ProbeRequest request;
  Outcome outcome;
  bool reduced = false;  // False if the search stopped first.
};

struct SearchResult {
  enum class End : std::uint8_t {
    complete,
    never_answered,
    no_answer,
    request_bound,
    overrun_bound
  };
  End end = End::complete;
  Outcome plain_outcome;  // For never_answered and no_answer.
  std::vector<BadShape> bad;
  std::vector<BadShape> unrepeated;  // Went wrong once, and not again.
  std::size_t requests = 0;
  std::size_t shapes_tried = 0;
  std::size_t shapes_skipped = 0;  // They contain a request that was already found bad.
  std::size_t shapes = 0;
};

// Common headers are added to the first two samples. The first of those two that is
// answered as it stands is the plain request, sent again after each failure and at the end.
[[nodiscard]] SearchResult search(const std::vector<Sample>& samples, const Handler& handler,
                                  const Bounds& bounds);

}  // namespace edgeutils::rulecheck::probe
