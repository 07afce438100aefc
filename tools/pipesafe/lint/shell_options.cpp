#include "tools/pipesafe/lint/shell_options.h"

#include "common/io/path.h"
#include "tools/pipesafe/lint/words.h"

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
