// Kubernetes manifests, Compose files, and Ansible's playbooks and tasks.
#include "common/base/text.h"
#include "tools/pipesafe/hazards/words.h"
#include "tools/pipesafe/lint/formats.h"
#include "tools/pipesafe/lint/placeholders.h"
#include "tools/pipesafe/lint/yaml_scripts.h"

namespace edgeutils::pipesafe {
namespace {

using document::Value;

Host container_host(std::string_view image) {
  return {.sh_has_pipefail = image_sh_has_pipefail(image),
          .how_to_set_pipefail = "start it with `set -o pipefail`, under bash or ash"};
}

// Checks every `command` and `args`, in containers, probes, hooks and custom resources alike.
void check_containers(const Value& node, std::string_view image, YamlScripts& scripts) {
  if (child(node, "image").is_string()) image = child(node, "image").text();
  std::vector<Snippet> words = scripts.words(child(node, "command"));
  for (Snippet& word : scripts.words(child(node, "args"))) words.push_back(std::move(word));
  check_command_line(words, container_host(image), scripts.hazards);
  for (const Value& item : node.items()) check_containers(item, image, scripts);
  for (const document::Member& member : node.members())
    check_containers(member.value, image, scripts);
}

// A string is split into words as a shell would, but nothing in it is run or expanded.
std::vector<Snippet> command_words(const Snippet& line) { return split_quoted(line, " \t\n"); }

void check_ansible_task(const Value& task, const Value& module, bool uses_shell,
                        YamlScripts& scripts) {
  const Value& code = module.is_object() ? child(module, "cmd") : module;
  if (!code.is_string()) return;
  Placeholders placeholders;
  Snippet script = placeholders.replace_all_between(scripts.snippet(code), "{{", "}}");
  // Which shell /bin/sh is depends on the managed host.
  const Host host{
      .sh_has_pipefail = true,
      .how_to_set_pipefail = "start it with `set -o pipefail`, and give `executable: /bin/bash`"};
  std::string_view program =
      child(module.is_object() ? module : child(task, "args"), "executable").text();
  const std::optional<ShellOptions> options = shell_named(program.empty() ? "sh" : program, true);
  Hazards found;
  if (!uses_shell) {
    check_command_line(command_words(script), host, found);
  } else if (options) {
    check_snippet(script, *options, host, found);
  }
  const bool may_fail =
      task.find("failed_when") != nullptr || task.find("ignore_errors") != nullptr;
  std::erase_if(found, [&](const Hazard& hazard) {
    return hazard.rule == rule::kUnreadable ? mentions(code.text(), "{%")
                                            : may_fail && hazard.rule == rule::kHiddenFailure;
  });
  placeholders.restore_hints(found);
  scripts.hazards.insert(scripts.hazards.end(), found.begin(), found.end());
}

}  // namespace

void check_kubernetes(const Value& root, YamlScripts& scripts) {
  check_containers(root, "", scripts);
}

void check_compose(const Value& root, YamlScripts& scripts) {
  for (const document::Member& service : child(root, "services").members()) {
    std::vector<Snippet> words;
    for (const std::string_view key : {"entrypoint", "command"}) {
      const Value& given = child(service.value, key);
      for (const Snippet& word :
           given.is_string() ? command_words(scripts.snippet(given)) : scripts.words(given)) {
        words.push_back(without_doubling(word, "$"));
      }
    }
    const std::size_t first = scripts.hazards.size();
    check_command_line(words, container_host(child(service.value, "image").text()),
                       scripts.hazards);
    Placeholders().restore_hints(std::span(scripts.hazards).subspan(first), "$$");
  }
}

void check_ansible(const Value& root, YamlScripts& scripts) {
  for (const Value& task : root.items()) {
    for (const document::Member& member : task.members()) {
      std::string_view name = member.name();
      if (name.starts_with("ansible.")) name.remove_prefix(name.rfind('.') + 1);
      if (listed(name, "tasks pre_tasks post_tasks handlers block rescue always")) {
        check_ansible(member.value, scripts);
      } else if (listed(name, "shell raw command")) {
        check_ansible_task(task, member.value, name != "command", scripts);
      }
    }
  }
}

}  // namespace edgeutils::pipesafe
