#include <unistd.h>

#include "common/io/input.h"
#include "common/io/output.h"
#include "tools/qsreplay/cache/value_cache.h"
#include "tools/qsreplay/commands/commands.h"
#include "tools/qsreplay/fleet/daemons.h"
#include "tools/qsreplay/store/commit_mark.h"
#include "tools/qsreplay/store/names.h"
#include "tools/qsreplay/stream/applier.h"
#include "tools/qsreplay/stream/exporter.h"

namespace edgeutils::qsreplay {
namespace {

// Commits whenever the input pauses, so a live stream shows at once and a backlog in few steps.
bool apply_all(Input& input, Applier& applier) {
  std::string buffer(std::size_t{256} << 10U, '\0');
  bool got_any = false;
  while (const std::size_t size = input.read(buffer.data(), buffer.size())) {
    got_any = true;
    applier.feed({buffer.data(), size});
    if (applier.batch_is_full() || !input.wait({})) applier.commit();
  }
  return got_any;
}

void apply_stream(Input& input, Applier& applier) {
  bool got_any = false;
  try {
    got_any = apply_all(input, applier);
  } catch (const Error&) {
    applier.commit();
    throw;
  }
  applier.commit();
  if (applier.ended_cleanly()) return applier.finish();
  Store* store = applier.store();
  const Sequence reached = store != nullptr ? View(*store).head().last.sequence : 0;
  throw Error(input.name(), got_any ? "the log stream is cut short" : "the log stream is empty",
              fmt::format("whole transactions were kept; go on with 'qsreplay export --after {}'",
                          reached));
}

ReplicaSettings replica_settings(const Options& options) {
  for (const std::string& prefix : options.only) check_key(prefix, "--only");
  forbid(options.cache_size &&
             (options.cache_size < kSmallestCache || options.cache_size > kLargestCache),
         "--cache", "the size is out of range", "give one from 4K to 1T, such as 64M");
  return {options.cohort, options.read_trusted_keys(), options.only, options.cache_size};
}

}  // namespace

Exit run_export(const Options& options) {
  if (out::is_terminal()) {
    throw Error({}, "the log stream is binary, and standard output is a terminal",
                "pipe it to 'qsreplay apply' or a file; 'qsreplay log' is for people");
  }
  Store store(options.directory(), Access::read);
  CommitWaiter commits(store.directory());
  Exporter exporter(options.sequence);
  for (bool more = true; more;) {
    std::string piece;
    {
      const View view(store);
      piece = exporter.next(view);
      more = exporter.position() != view.head().last;
    }
    out::write(piece);
    out::flush();
    if (!more && options.follow) more = commits.wait(STDOUT_FILENO);
  }
  return Exit::ok;
}

Exit run_apply(const Options& options) {
  Input input(options.file);
  Applier applier(options.directory(), replica_settings(options), input.name());
  try {
    apply_stream(input, applier);
  } catch (const Error& error) {
    if (applier.refuses(error) && applier.store() != nullptr)
      record_refusals(*applier.store(), 1, error.cause());
    throw;
  }
  return Exit::ok;
}

Exit run_serve(const Options& options) {
  serve(options.directory(), options.required_nats(),
        {options.accept_writes, options.replicas, options.name});
  return Exit::ok;
}

Exit run_follow(const Options& options) {
  follow(options.directory(), options.required_nats(),
         {replica_settings(options), options.name, options.read_signing_key()});
  return Exit::ok;
}

}  // namespace edgeutils::qsreplay
