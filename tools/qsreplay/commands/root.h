#pragma once

#include <memory>
#include <optional>

#include "tools/qsreplay/commands/options.h"
#include "tools/qsreplay/fleet/remote.h"

namespace edgeutils::qsreplay {

// Where a command reads and writes: the root across NATS if --nats is given, and otherwise --db.
class Root {
 public:
  explicit Root(const Options& options, Access access = Access::write);

  Reply ask(const Request& request);
  void query(const Query& query, const RowVisitor& visit);
  [[nodiscard]] Keyring keyring();
  // Uses the store in `directory` from now on, if that is a root.
  void prefer(const std::string& directory);

  [[nodiscard]] const Connection* connection() const { return connection_.get(); }
  [[nodiscard]] Store* store() { return store_ ? &*store_ : nullptr; }

 private:
  Credentials credentials_;
  std::unique_ptr<Connection> connection_;
  std::optional<Store> store_;
};

}  // namespace edgeutils::qsreplay
