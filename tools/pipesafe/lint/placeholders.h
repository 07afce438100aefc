// Make, Ansible and GitHub Actions replace their own expressions before the shell sees a script.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "tools/pipesafe/hazards/script.h"

namespace edgeutils::pipesafe {

// Replaces each such expression with a shell variable, and puts the expressions back in hints.
class Placeholders {
 public:
  // Gives ${NAME}, with a name made from the words of `inside`, which is a part of `expression`.
  std::string add(std::string_view expression, std::string_view inside);
  // Replaces each expression from `opener` to the next `closer`.
  Snippet replace_all_between(const Snippet& script, std::string_view opener,
                              std::string_view closer);
  // `dollar` is how this kind of file spells a $ that is meant for the shell.
  void restore_hints(std::span<Hazard> hazards, std::string_view dollar = "$") const;

 private:
  std::map<std::string, std::string, std::less<>> expressions_;  // By variable.
};

}  // namespace edgeutils::pipesafe
