#include "tools/fpscan/command/options.h"

#include <net/if.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "common/base/text.h"
#include "common/io/fd.h"
#include "common/io/output.h"

namespace edgeutils::fpscan {

std::string Options::ruleset_name() const {
  // A watcher of packets may load into the same interface.
  const std::string base = block_sources ? "fpscan-sources" : "fpscan";
  if (name || !is_watching()) return name.value_or(base);
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  return base + "@" + host.data();
}

Format Options::output_format() const {
  return format.value_or(out::is_terminal() ? Format::text : Format::json);
}

std::string Options::command_line() const {
  std::string command = inputs[0] == "-" ? "... | fpscan" : "fpscan";
  const auto add = [&](std::string_view option, const std::string& value) {
    command.append(" ").append(option).append(" ").append(shell_quote(value));
  };
  for (const std::string& path : baselines) add("--baseline", path);
  for (const std::string& text : allow) add("--allow", text);
  for (const std::string& text : allow_filters) add("--allow-filter", text);
  if (name) add("--name", *name);
  command += input.arguments();
  if (min_pps) add("--min-pps", std::to_string(*min_pps));
  if (min_bps) add("--min-bps", std::to_string(*min_bps));
  if (target) add("--for", target_name());
  if (!log.format.empty()) add("--log-format", log.format);
  for (const Prefix& proxy : log.trusted_proxies) add("--trusted-proxy", to_string(proxy));
  if (block_sources) command += " --block-sources";
  if (decap) command += " --decap";
  for (const std::string& path : inputs) {
    if (path != "-") command += " " + shell_quote(path.starts_with('-') ? "./" + path : path);
  }
  return command;
}

std::string Options::target_name() const {
  return std::ranges::find_if(kTargetNames, [&](auto& each) { return each.second == target; })
      ->first;
}

std::string Options::input_names() const {
  return inputs.size() == 1 ? input_name(inputs[0]) : join(inputs, ", ");
}

void Options::check() const {
  const auto refuse_if = [](bool wrong, const char* option, const char* cause, const char* hint) {
    if (wrong) throw Error(option, cause, hint);
  };
  const auto reads_stdin = [](const std::vector<std::string>& paths) {
    return std::count(paths.begin(), paths.end(), "-") > 0;
  };
  refuse_if(name && trim(*name).empty(), "--name", "the name is empty", "give one, such as 'edge'");
  input.check(inputs);
  alerts.check(is_watching());
  refuse_if(hold && !is_watching(), "--hold", "only a watcher holds rules", "add --watch");
  refuse_if(state && !is_watching(), "--state", "only a watcher learns", "add --watch");
  refuse_if(state == "-" || state == "", "--state", "the state must be a file", "name one");
  refuse_if(hold && *hold < std::chrono::seconds(1), "--hold",
            "rules held under a second would flap", "use 1s or more");
  refuse_if(is_watching() && format == Format::html, "--format",
            "a report needs a whole capture, and a watch has no end",
            "save a capture, then run 'fpscan --format html FILE'");
  refuse_if(!is_live() && reads_stdin(baselines) && reads_stdin(inputs), "--baseline",
            "standard input cannot be both the baseline and the input", "name a file for one");
  if (!is_live() && reads_stdin(inputs) && isatty(STDIN_FILENO) != 0) {
    throw Error("<stdin>", "the input is a terminal",
                "name a capture, as in 'fpscan flood.pcap', or pipe one in; see 'fpscan --help'");
  }
  if (access(inputs[0].c_str(), F_OK) != 0 && if_nametoindex(inputs[0].c_str()) != 0) {
    throw Error(inputs[0], "this is an interface, not a file",
                "watch it with: fpscan -i " + shell_quote(inputs[0]));
  }
}

}  // namespace edgeutils::fpscan
