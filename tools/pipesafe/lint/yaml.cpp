#include <algorithm>

#include "common/document/parse.h"
#include "tools/pipesafe/hazards/words.h"
#include "tools/pipesafe/lint/formats.h"
#include "tools/pipesafe/lint/yaml_scripts.h"

namespace edgeutils::pipesafe {
namespace {

using document::Value;

std::optional<FileKind> kind_of_document(const Value& root) {
  const auto any_member = [](const Value& object, const auto& test) {
    return std::any_of(object.members().begin(), object.members().end(), test);
  };
  const auto is_job = [](const document::Member& job) {
    return child(job.value, "script").is_array();
  };
  const auto is_play_or_task = [&](const Value& item) {
    return any_member(item, [](const document::Member& member) {
      return member.name().starts_with("ansible.") ||
             listed(member.name(),
                    "hosts tasks block shell raw command when register become include_tasks "
                    "import_tasks import_playbook");
    });
  };
  if (root.find("apiVersion") != nullptr) return FileKind::kubernetes;
  if (root.find("jobs") != nullptr || root.find("runs") != nullptr) return FileKind::github;
  if (any_member(root, is_job)) return FileKind::gitlab;
  if (child(root, "services").is_object()) return FileKind::compose;
  if (std::any_of(root.items().begin(), root.items().end(), is_play_or_task))
    return FileKind::ansible;
  return std::nullopt;
}

void check_document(const Value& root, FileKind kind, YamlScripts& scripts) {
  switch (kind) {
    case FileKind::github: return check_workflow(root, scripts);
    case FileKind::gitlab: return check_gitlab(root, scripts);
    case FileKind::compose: return check_compose(root, scripts);
    case FileKind::ansible: return check_ansible(root, scripts);
    default: return check_kubernetes(root, scripts);
  }
}

}  // namespace

const Value& child(const Value& object, std::string_view key) {
  static const Value nothing;
  const Value* found = object.find(key);
  return found != nullptr ? *found : nothing;
}

Snippet YamlScripts::snippet(const Value& string) {
  string_starts_.insert(map.offset_of(string.position()));
  Snippet snippet{std::string(string.text()), map.offsets_in(string, string.text().size())};
  snippet.origins.pop_back();
  return snippet;
}

std::vector<Snippet> YamlScripts::words(const Value& list) {
  std::vector<Snippet> words;
  for (const Value& item : list.items()) words.push_back(snippet(item));
  return words;
}

Hazards YamlScripts::take_hazards() {
  for (Hazard& hazard : hazards) {
    const auto next = string_starts_.upper_bound(hazard.begin);
    if (next != string_starts_.begin()) hazard.anchor = *std::prev(next);
  }
  return std::move(hazards);
}

Checked check_yaml(std::string_view text, FileKind kind) {
  YamlScripts scripts(text);
  Checked checked;
  try {
    std::vector<document::DuplicateKey> tolerated;
    for (const Value& root : document::parse_yaml(text, {.duplicates = &tolerated})) {
      const std::optional<FileKind> own = kind == FileKind::yaml ? kind_of_document(root) : kind;
      if (!own) continue;
      checked.kind = own;
      check_document(root, *own, scripts);
    }
  } catch (const document::ParseError& error) {
    const bool is_ours = kind != FileKind::yaml ||
                         (mentions(text, "steps:") && mentions(text, " run:")) ||
                         (mentions(text, "apiVersion:") && mentions(text, "command:"));
    checked.yaml_error = error;
    if (is_ours && error.fault() != document::Fault::empty) {
      const std::size_t offset =
          scripts.map.offset_of({static_cast<std::uint32_t>(error.where().line),
                                 static_cast<std::uint32_t>(error.where().column)});
      checked.kind = kind;
      scripts.hazards.push_back(
          {rule::kUnreadable, offset, offset, "cannot read this YAML: " + error.cause(),
           "the file was not checked; if it is a template, lint what it renders"});
    }
  }
  checked.hazards = scripts.take_hazards();
  return checked;
}

}  // namespace edgeutils::pipesafe
