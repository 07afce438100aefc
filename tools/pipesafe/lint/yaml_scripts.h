// The shell code in each kind of YAML file.
#pragma once

#include <set>

#include "common/document/source_map.h"
#include "tools/pipesafe/hazards/script.h"

namespace edgeutils::pipesafe {

// Takes scripts out of one file's documents, and collects their hazards.
class YamlScripts {
 public:
  explicit YamlScripts(std::string_view text) : map(text) {}

  [[nodiscard]] Snippet snippet(const document::Value& string);
  // The items of a list of strings.
  [[nodiscard]] std::vector<Snippet> words(const document::Value& list);
  // Gives the hazards, each tied to the start of the string that it is in.
  Hazards take_hazards();

  const document::SourceMap map;
  Hazards hazards;

 private:
  std::set<std::size_t> string_starts_;
};

// A null value if there is no such member.
[[nodiscard]] const document::Value& child(const document::Value& object, std::string_view key);

// ci.cpp
void check_workflow(const document::Value& root, YamlScripts& scripts);
void check_gitlab(const document::Value& root, YamlScripts& scripts);
// deployment.cpp
void check_kubernetes(const document::Value& root, YamlScripts& scripts);
void check_compose(const document::Value& root, YamlScripts& scripts);
void check_ansible(const document::Value& root, YamlScripts& scripts);

}  // namespace edgeutils::pipesafe
