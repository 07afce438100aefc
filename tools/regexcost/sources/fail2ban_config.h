// fail2ban's configuration: INI files as Python's configparser reads them, laid over each other.
#pragma once

#include <map>
#include <optional>
#include <set>

#include "tools/regexcost/sources/entry.h"

namespace edgeutils::regexcost {

// The offsets in its Words count through all of the files that were read, as if they were one.
class Fail2banConfig {
 public:
  // Reads the file together with its [INCLUDES] and the .local file of each. Throws Error.
  explicit Fail2banConfig(const SharedFile& file);

  [[nodiscard]] std::vector<std::string> sections() const;
  // The option's value with each %(name)s and <name> replaced, or nothing if it is not set. A
  // <name> that is no option stays, as <HOST> does. Throws Error if the value refers to itself.
  std::optional<Word> value(const std::string& section, const std::string& option);
  // The %(name)s that were not defined, and where each was first used. They were taken as empty.
  [[nodiscard]] const std::map<std::string, Location>& undefined() const { return undefined_; }

  [[nodiscard]] Location locate(std::size_t offset) const;

 private:
  // Each option's values, from the first file that sets it to the last, which is the one in force.
  using Section = std::map<std::string, std::vector<Word>>;
  using Sections = std::map<std::string, Section>;

  void read_with_includes(const SharedFile& file);
  void read_if_there(const std::string& path);
  Sections parse(const SharedFile& file);
  [[nodiscard]] const Word* find(const std::string& section, const std::string& name,
                                 const Word* referrer) const;
  Word expand(const std::string& section, const Word& value);
  void append_expansion(const std::string& section, const Word& value, std::size_t reference,
                        Word& result);

  std::map<std::size_t, SharedFile> files_;  // By the offset at which each starts.
  std::size_t next_offset_ = 0;
  std::set<std::string> paths_read_;
  Sections sections_;
  std::map<std::string, Location> undefined_;
  std::size_t depth_ = 0;
  std::size_t expanded_bytes_ = 0;
};

}  // namespace edgeutils::regexcost
