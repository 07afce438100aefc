#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "common/base/address.h"
#include "common/base/units.h"
#include "common/http/line_parser.h"
#include "common/rules/targets.h"
#include "tools/fpscan/alerts/alerts.h"
#include "tools/fpscan/input/feed.h"
#include "tools/fpscan/report/render.h"

namespace edgeutils::fpscan {

inline const std::vector<std::pair<std::string, std::optional<rules::Target>>> kTargetNames = {
    {"flowspec", rules::Target::flowspec},
    {"nft", rules::Target::nft},
    {"iptables", rules::Target::iptables},
    {"pcap", rules::Target::pcap}};

// The command line.
struct Options {
  // The ruleset's name: --name, or "fpscan", or for a watcher "fpscan@HOSTNAME".
  [[nodiscard]] std::string ruleset_name() const;
  [[nodiscard]] Format output_format() const;
  [[nodiscard]] bool is_live() const { return input.is_live(); }
  [[nodiscard]] bool is_watching() const { return watch || is_live(); }
  // The command that prints the same rules again. It starts with "... |" if this one read a pipe.
  [[nodiscard]] std::string command_line() const;
  [[nodiscard]] std::string target_name() const;
  [[nodiscard]] std::string input_names() const;
  // Throws if options contradict each other.
  void check() const;

  std::vector<std::string> inputs;
  std::vector<std::string> baselines;
  std::vector<std::string> allow;
  std::vector<std::string> allow_filters;
  std::optional<std::string> name;
  std::optional<Format> format;
  http::LogOptions log;
  std::optional<rules::Target> target;
  bool exit_code = false;
  bool block_sources = false;
  bool decap = false;
  InputOptions input;
  std::optional<std::uint64_t> min_pps;
  std::optional<std::uint64_t> min_bps;

  bool watch = false;
  std::optional<Duration> hold;
  AlertOptions alerts;
  std::optional<std::string> state;
};

inline constexpr Duration kDefaultHold = std::chrono::minutes(1);

}  // namespace edgeutils::fpscan
