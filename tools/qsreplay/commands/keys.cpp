#include <algorithm>
#include <filesystem>

#include "common/base/text.h"
#include "common/io/diagnostics.h"
#include "common/io/output.h"
#include "tools/qsreplay/commands/commands.h"
#include "tools/qsreplay/commands/output.h"
#include "tools/qsreplay/store/names.h"
#include "tools/qsreplay/write/signing.h"

namespace edgeutils::qsreplay {
namespace {

// The root opens the file again for every change, so a pipe will not do.
SigningKey read_root_key(const std::string& path) {
  SigningKey key(path);
  std::error_code ignored;
  if (std::filesystem::is_regular_file(path, ignored) && !key.path().starts_with("/dev/fd/"))
    return key;
  throw Error(path, "the root's key must be a regular file", "save it where it can stay");
}

SigningKey choose_voucher(const View& view, const SigningKey& key, const Options& options) {
  if (options.voucher) return SigningKey(*options.voucher);
  if (Signers(view).current() == key.public_key()) return key;
  try {
    return root_key(view).value_or(key);
  } catch (const Error& error) {
    warn(error.where(), error.cause() + "; only replicas that --trust the new key will follow it");
    return key;
  }
}

void require_trusted_key(const View& view, const SigningKey& key) {
  const std::vector<PublicKey>& trusted = view.head().trusted;
  if (Signers(view).current() == key.public_key() ||
      std::ranges::find(trusted, key.public_key()) != trusted.end() ||
      (trusted.empty() && !view.head().is_signed)) {
    return;
  }
  throw Refusal(key.path(), "this replica does not trust that key",
                "give the key that signs the log, or one that was named with --trust");
}

void list_grants(const Options& options) {
  Store store(options.directory(), Access::read);
  const Keyring keyring = read_keyring(View(store));
  for (const auto& [name, grant] : keyring.grants) {
    out::print("{}\t{}\t{}\n", printable(name), key_text(grant.key),
               printable(describe_rights(grant)));
  }
}

}  // namespace

Exit run_keygen(const Options& options) {
  forbid(options.file == "-" || options.file.empty(), "--output", "a key is written only to a file",
         "name one");
  out::line(key_text(write_key_pair(options.file)));
  return Exit::ok;
}

Exit run_init(const Options& options) {
  std::optional<SigningKey> key;
  if (options.signing_key) key = read_root_key(*options.signing_key);
  const Hash id = random_id();
  // Marked as signed from the start, so that no write can slip in before the key is recorded.
  if (!Store::create(options.directory(), id, Role::root, {.is_signed = key.has_value()})) {
    throw Refusal(options.directory(), "there is a store here already",
                  key ? "it was left as it is; 'qsreplay sign' makes it sign"
                      : "it was left as it is; see 'qsreplay status'");
  }
  if (key) {
    Store store(options.directory(), Access::write);
    install_signing_key(store, options.authored_intent(), *key, *key);
  }
  out::line(hex(id));
  return Exit::ok;
}

Exit run_sign(const Options& options) {
  const SigningKey key = read_root_key(options.signing_key.value_or(""));
  Store store(options.directory(), Access::write);
  if (View(store).head().role != Role::root) {
    throw Refusal(store.directory(), "this is a replica, which signs nothing",
                  "run this on the root; if that is lost, use 'qsreplay promote --signing-key'");
  }
  const SigningKey voucher = choose_voucher(View(store), key, options);
  return acknowledge(install_signing_key(store, options.authored_intent(), key, voucher));
}

Exit run_promote(const Options& options) {
  Store store(options.directory(), Access::write);
  const Head before = View(store).head();
  if (before.role == Role::root) {
    note("this copy is the root already");
    return Exit::ok;
  }
  require_full_copy(View(store), "be promoted");
  if (options.signing_key) {
    const SigningKey key = read_root_key(*options.signing_key);
    require_trusted_key(View(store), key);
    install_signing_key(store, options.authored_intent(), key, key);
  } else if (before.is_signed || !before.trusted.empty()) {
    throw Refusal(
        store.directory(), "this log is signed, so promotion needs a trusted key",
        "give --signing-key with the root's key, or with one that was named with --trust");
  } else {
    Update update(store);
    update.edit_head().role = Role::root;
    update.commit();
  }
  note(fmt::format("this copy is the root from sequence {}; the old root must take no more writes",
                   before.last.sequence));
  return Exit::ok;
}

Exit run_grant(const Options& options) {
  const bool may_report = options.follow || options.cohort;
  const bool has_rights = may_report || options.may_protect || !options.writable.empty();
  if (!options.name) {
    forbid(has_rights || options.remove, "grant", "NAME is missing",
           "name the writer or the follower");
    list_grants(options);
    return Exit::ok;
  }
  check_size("the name", options.name->size(), kMaxAuthorSize, "NAME");
  check_key(*options.name, "NAME");
  Store store(options.directory(), Access::write);
  if (options.remove) {
    forbid(has_rights || options.public_key, "--remove", "it takes only NAME",
           "leave out the rest");
    return acknowledge(remove_grant(store, options.authored_intent(), *options.name));
  }
  forbid(!options.public_key, "grant", "FILE is missing",
         "give the .pub file from 'qsreplay keygen'");
  forbid(!has_rights, "grant", "this would allow nothing",
         "give --write PREFIX, --protect or --follow");
  for (const std::string& prefix : options.writable) check_prefix(prefix, "--write");
  return acknowledge(
      set_grant(store, options.authored_intent(),
                {*options.name, read_public_key(options.public_key.value_or("")), options.writable,
                 options.may_protect, may_report, options.cohort.value_or("")}));
}

}  // namespace edgeutils::qsreplay
