#pragma once

#include <optional>
#include <string>

#include "tools/qsreplay/write/request.h"

// Changes to who signs and who may write. They are made only on the root itself, never over NATS.
namespace edgeutils::qsreplay {

// Makes a copy the root, which signs with `key` from now on. A new key is recorded in the log,
// vouched for by `voucher`. Returns the store's sequence.
Reply install_signing_key(Store& store, const Intent& intent, const SigningKey& key,
                          const SigningKey& voucher);

// Records the grant, in place of any of that name.
Reply set_grant(Store& store, const Intent& intent, const Grant& grant);
Reply remove_grant(Store& store, const Intent& intent, const std::string& name);

}  // namespace edgeutils::qsreplay
