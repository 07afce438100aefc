#include "tools/qsreplay/commands/root.h"

#include "tools/qsreplay/write/execute.h"

namespace edgeutils::qsreplay {

Root::Root(const Options& options, Access access) {
  if (options.nats.url) {
    credentials_ = {options.read_signing_key(), options.read_trusted_keys()};
    connection_ = std::make_unique<Connection>(options.nats);
  } else {
    forbid(!options.trust.empty(), "--trust", "here it checks the answers that come over NATS",
           "add --nats; a replica takes its keys from 'qsreplay apply' or 'follow'");
    store_.emplace(options.directory(), access);
  }
}

void Root::prefer(const std::string& directory) {
  if (store_ || !Store::exists(directory)) return;
  const Role role = View(store_.emplace(directory, Access::read)).head().role;
  store_.reset();
  if (role == Role::root) store_.emplace(directory, Access::write);
}

Reply Root::ask(const Request& request) {
  return store_ ? execute(*store_, request) : ask_root(*connection_, credentials_, request);
}

void Root::query(const Query& query, const RowVisitor& visit) {
  store_ ? run_query(View(*store_), query, visit)
         : query_root(*connection_, credentials_, query, visit);
}

Keyring Root::keyring() {
  Keyring keyring;
  query({.kind = Query::Kind::trust},
        [&](const Row& row) { keyring.add(row.change.key, row.change.value.value_or("")); });
  return keyring;
}

}  // namespace edgeutils::qsreplay
