#pragma once

#include <map>
#include <string>
#include <string_view>

#include "tools/qsreplay/fleet/responder.h"
#include "tools/qsreplay/store/change.h"

// Requests to the root, and its replies, go in parts if they are larger than a message.
namespace edgeutils::qsreplay {

inline constexpr std::size_t kLargestReply = std::size_t{256} << 20U;

// Sends it once: if the answer is lost, only the log can say whether a change was made.
[[nodiscard]] std::string exchange_with_root(const Connection& connection, std::string_view topic,
                                             std::string_view request, bool changes_something);

// The root's end, to be given to a Responder. `answer` sees only whole requests.
class PartAssembler {
 public:
  PartAssembler(const Connection& connection, Responder::Answer answer)
      : connection_(&connection), answer_(std::move(answer)) {}

  std::string operator()(std::string_view part);

 private:
  struct Unfinished {
    std::string bytes;
    Duration touched{};
  };
  void keep(const Hash& id, std::string bytes);

  const Connection* connection_;
  Responder::Answer answer_;
  std::map<Hash, Unfinished> unfinished_;  // Requests that are coming in, and replies going out.
};

}  // namespace edgeutils::qsreplay
