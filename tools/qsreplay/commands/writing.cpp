#include <climits>

#include "common/base/text.h"
#include "common/document/stream.h"
#include "tools/qsreplay/commands/commands.h"
#include "tools/qsreplay/commands/output.h"
#include "tools/qsreplay/commands/root.h"
#include "tools/qsreplay/store/clock.h"
#include "tools/qsreplay/write/import.h"
#include "tools/qsreplay/write/transaction.h"

namespace edgeutils::qsreplay {
namespace {

Exit put_each(const Options& options, Request request) {
  forbid(options.value && *options.value != "-", "--each", "it reads standard input, not VALUE",
         "pipe the documents in");
  forbid(options.if_sequence.has_value(), "--if-seq", "it is for one change, not for --each",
         "leave one of them out");
  Root root(options);
  const std::string key = request.key;
  request.only_if_changed = true;
  const auto put_document = [&](document::Document& document) {
    if (key.ends_with('/')) request.key = key + document.name();
    request.value = std::move(document.text);
    const Reply reply = root.ask(request);
    if (reply.changes == 0) return;
    request.intent.guards.end_blanket_force();
    acknowledge(reply);
  };
  return document::for_each_document("-", put_document, INT_MAX);
}

}  // namespace

Exit run_put(const Options& options) {
  Request request{.kind = Request::Kind::put,
                  .key = options.checked_key(),
                  .intent = options.authored_intent(),
                  .if_sequence = options.if_sequence};
  if (options.each) return put_each(options, std::move(request));
  Root root(options);
  request.value = options.read_value();
  return acknowledge(root.ask(request));
}

Exit run_del(const Options& options) {
  return acknowledge(Root(options).ask({.kind = Request::Kind::del,
                                        .key = options.checked_key(),
                                        .intent = options.authored_intent(),
                                        .if_sequence = options.if_sequence}));
}

Exit run_import(const Options& options) {
  Store store(options.directory(), Access::write);
  Input input(options.file);
  return acknowledge(import_lines(store, input, options.authored_intent(), options.allow_empty));
}

Exit run_sync(const Options& options) {
  if (options.dry_run) return run_sync_dry(options);
  const std::string prefix = options.directory_prefix();
  return acknowledge(Root(options).ask({.kind = Request::Kind::sync,
                                        .key = prefix,
                                        .value = pack_directory(options.dir.value_or(""), prefix),
                                        .intent = options.authored_intent(),
                                        .prune = options.prune}));
}

Exit run_rollback(const Options& options) {
  const Moment to = options.at.value_or(Moment{});
  // East of UTC, a recent local time read as UTC means yesterday, which would undo most of a day.
  if (to.day_is_guessed && now_micros() - to.number > to_micros(std::chrono::hours(9))) {
    throw Error("--to", "that time of day, in UTC, was last at " + format_micros(to.number),
                "if you mean that, give the date too; for local time add the zone: 20:10+01:00");
  }
  return acknowledge(Root(options).ask({.kind = Request::Kind::rollback,
                                        .key = options.key ? options.checked_key() : "",
                                        .intent = options.authored_intent(),
                                        .to = to}));
}

Exit run_protect(const Options& options) {
  if (options.key) {
    const auto kind = options.remove ? Request::Kind::unprotect : Request::Kind::protect;
    return acknowledge(Root(options).ask(
        {.kind = kind, .key = options.checked_prefix(), .intent = options.authored_intent()}));
  }
  forbid(options.remove, "--remove", "PREFIX is missing",
         "name one; 'qsreplay protect' lists them");
  forbid(options.nats.url.has_value(), "--nats", "the list is read from a local copy",
         "give --db in its place");
  Store store(options.directory(), Access::read);
  for (const std::string& prefix : protected_prefixes(View(store))) print_key(prefix);
  return Exit::ok;
}

}  // namespace edgeutils::qsreplay
