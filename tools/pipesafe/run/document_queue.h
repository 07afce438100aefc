// Decides which documents of a stream the producer is given next.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>

namespace edgeutils::pipesafe {

// Holds, for each name, the document that was last delivered and those that have arrived since. A
// document that the producer or a check refuses must not hold up the other names, nor hide a good
// one that came just before it, so after a refusal the waiting documents are tried one at a time.
class DocumentQueue {
 public:
  void add(const std::string& name, std::string line);

  // The producer's next input: a line for each name, in order of name. Nothing if every waiting
  // document has been refused. Call settle() before adding more.
  std::optional<std::string> next_input();
  void settle(bool delivered);

  [[nodiscard]] bool has_untried() const;
  // Gives the refused documents another chance, since the cause may have lain elsewhere.
  void forget_refusals();

 private:
  struct Documents {
    std::string delivered;
    std::deque<std::string> untried;  // Oldest first.
    std::string refused;              // The newest one, if that was refused.
    bool on_trial = false;            // The last of `untried` is in the current input.
  };

  std::map<std::string, Documents> by_name_;
  bool one_at_a_time_ = false;
};

}  // namespace edgeutils::pipesafe
