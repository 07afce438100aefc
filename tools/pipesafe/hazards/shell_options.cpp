#include "tools/pipesafe/hazards/shell_options.h"

#include "common/io/path.h"
#include "tools/pipesafe/hazards/words.h"

namespace edgeutils::pipesafe {
namespace {

void apply_named_option(std::string_view name, bool on, ShellOptions& options, OptionsRead& read) {
  if (name == "errexit") options.errexit = on;
  if (name != "pipefail") return;
  read.sets_pipefail = on;
  if (on) {
    options.pipefail = Pipefail::on;
  } else if (options.pipefail == Pipefail::on) {
    options.pipefail = Pipefail::turned_off;
  }
}

// Whether ssh or su is given only a host or a user, and so starts a login shell.
bool gives_no_command(const Invocation& call) {
  std::size_t operands = 0;
  for (std::size_t i = 0; i < call.arguments.size(); ++i) {
    if (call.is("ssh") && listed(call.arguments[i], "-i -o -p -l -F -J")) {
      ++i;
    } else if (!call.arguments[i].starts_with('-')) {
      ++operands;
    }
  }
  return operands <= 1 && !call.has("-c");
}

}  // namespace

OptionsRead apply_options(std::span<const std::string_view> arguments, ShellOptions& options) {
  OptionsRead read;
  std::size_t& next = read.first_operand;
  while (next < arguments.size()) {
    const std::string_view flags = arguments[next];
    if (!flags.starts_with('-') && !flags.starts_with('+')) break;
    ++next;
    if (flags == "--" || flags == "-") return read;
    if (flags.starts_with("--")) continue;
    const bool on = flags.front() == '-';
    for (const char flag : flags) {
      if (flag == 'e') options.errexit = on;
      if (flag == 'c') read.runs_string = true;
      if (flag == 's') read.reads_stdin = true;
      if ((flag == 'o' || flag == 'O') && next < arguments.size()) {
        apply_named_option(arguments[next++], on, options, read);
      }
    }
  }
  read.stray_pipefail = any_listed(arguments.subspan(next), "pipefail");
  return read;
}

std::optional<ShellOptions> shell_named(std::string_view program, bool sh_has_pipefail) {
  const std::string_view name = base_name(program);
  if (!listed(name, "sh dash posh bash ash ksh ksh93 mksh zsh")) return std::nullopt;
  return ShellOptions{.has_pipefail = name == "sh" ? sh_has_pipefail : !listed(name, "dash posh")};
}

std::optional<ShellOptions> shell_reading_stdin(const Invocation& call, bool sh_has_pipefail) {
  std::span<const std::string_view> arguments = call.arguments;
  std::optional<ShellOptions> options = shell_named(call.name, sh_has_pipefail);
  const bool logs_in = call.is("ssh su");
  if (logs_in || call.is("docker podman kubectl oc lxc incus")) {
    for (; !options && !arguments.empty(); arguments = arguments.subspan(1)) {
      std::string_view words = arguments.front();  // Such as 'bash -s'.
      options = shell_named(take_word(words), true);
    }
    if (!options && logs_in && gives_no_command(call)) return ShellOptions{};
  }
  if (!options) return std::nullopt;
  const OptionsRead read = apply_options(arguments, *options);
  const bool has_script_file = read.first_operand < arguments.size() && !read.reads_stdin;
  return read.runs_string || has_script_file ? std::nullopt : options;
}

bool image_sh_has_pipefail(std::string_view image) {
  std::string_view families =
      "alpine busybox wolfi chainguard fedora centos rockylinux almalinux amazonlinux oraclelinux "
      "/ubi redhat opensuse archlinux curlimages/";
  while (!families.empty()) {
    if (mentions(image, take_word(families))) return true;
  }
  const std::string_view name = base_name(image);
  return listed(name.substr(0, name.find_first_of(":@")), "docker bash caddy");
}

}  // namespace edgeutils::pipesafe
