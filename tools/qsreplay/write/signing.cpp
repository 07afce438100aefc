#include "tools/qsreplay/write/signing.h"

#include "common/base/text.h"
#include "tools/qsreplay/trust/seal.h"
#include "tools/qsreplay/write/transaction.h"

namespace edgeutils::qsreplay {

Reply install_signing_key(Store& store, const Intent& intent, const SigningKey& key,
                          const SigningKey& voucher) {
  Transaction transaction(store, intent, key);
  const View& view = transaction.view();
  Signers signers(view);
  for (const SigningKey* each : {&key, &voucher}) {
    if (!signers.has_retired(each->public_key())) continue;
    throw Refusal(each->path(), "this key has been replaced, and replicas refuse it for good",
                  "make another with 'qsreplay keygen'");
  }
  if (signers.current() == key.public_key()) {
    // A promoted replica may have compacted its history without the root's signature.
    if (!export_start(view).seal) seal_base(transaction.local(), key);
    return transaction.commit();
  }
  signers.append(key.public_key(), voucher, view.head().id);
  const Position last = view.head().last;
  const std::string seal = encode(seal_snapshot(view, last, signers, key));
  transaction.add({Table::protections, kSignersRecord, signers.bytes()});
  if (last.sequence != 0) transaction.add({Table::protections, kKeyChangeRecord, seal});
  return transaction.commit();
}

Reply set_grant(Store& store, const Intent& intent, const Grant& grant) {
  Transaction transaction(store, Action::grant, intent);
  const View& view = transaction.view();
  if (!view.head().is_signed) {
    throw Refusal(store.directory(), "this root does not sign, so it checks nobody's key",
                  "run 'qsreplay sign' first");
  }
  const Keyring keyring = read_keyring(view);
  const Grant* holder = keyring.holder_of(grant.key);
  if (grant.key == keyring.root || (holder != nullptr && holder->name != grant.name)) {
    throw Refusal(store.directory(),
                  "that key belongs to " + (holder != nullptr ? quote(holder->name) : "the root"),
                  "give each writer and follower its own, from 'qsreplay keygen'");
  }
  if (holder == nullptr || encode(*holder) != encode(grant)) {
    transaction.add({Table::protections, grant_record(grant.name), encode(grant)});
  }
  return transaction.commit();
}

Reply remove_grant(Store& store, const Intent& intent, const std::string& name) {
  Transaction transaction(store, Action::grant, intent);
  if (!transaction.view().find(Table::protections, grant_record(name))) {
    throw Refusal(store.directory(), "there is no grant to " + quote(name),
                  "'qsreplay grant' lists them");
  }
  transaction.add({Table::protections, grant_record(name), std::nullopt});
  return transaction.commit();
}

}  // namespace edgeutils::qsreplay
