// rulecheck.toml: checks by glob. See rulecheck.toml(5).
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/io/glob.h"
#include "tools/rulecheck/checks/checks.h"
#include "tools/rulecheck/checks/schema_finder.h"
#include "tools/rulecheck/schema/schema.h"

namespace edgeutils::rulecheck {

inline constexpr std::string_view kPolicyName = "rulecheck.toml";

struct PolicyGlob {
  std::string text;
  Glob glob;
  Location where;
};

struct PolicyBlock {
  std::vector<PolicyGlob> files;  // None means every input, standard input included.
  Checks checks;
  bool only_relaxes = true;  // Then a glob that matches nothing hides no check.
};

struct Policy {
  std::string file;  // Empty if there is no policy.
  std::string text;
  std::string directory;  // Absolute, with a slash at the end.
  std::vector<PolicyGlob> excluded;
  std::vector<SchemaDirectory> schema_directories;
  FinderOptions finder;
  std::vector<PolicyBlock> blocks;

  // These take a path from `directory`, which is empty for an input that has none.
  [[nodiscard]] bool excludes(std::string_view path, bool is_directory = false) const;
  [[nodiscard]] Checks checks_for(std::string_view path) const;
  // Whether a glob picks this file out, and not just everything in a directory.
  [[nodiscard]] bool names(std::string_view path) const;
};

// The absolute path of an existing directory, with a slash at the end.
std::string real_directory(const std::string& path);

// The nearest policy file from the working directory upward.
std::optional<std::string> find_policy();
Policy read_policy(const std::string& path);

}  // namespace edgeutils::rulecheck
