#include "common/base/text.h"
#include "common/io/diagnostics.h"
#include "common/io/output.h"
#include "tools/qsreplay/commands/commands.h"
#include "tools/qsreplay/store/clock.h"
#include "tools/qsreplay/store/names.h"
#include "tools/qsreplay/store/overrides.h"
#include "tools/qsreplay/store/verify.h"
#include "tools/qsreplay/trust/log_check.h"

namespace edgeutils::qsreplay {

Exit run_override(const Options& options) {
  const std::string key = options.checked_key();
  Store store(options.directory(), Access::write);
  if (options.remove) {
    forbid(options.value.has_value(), "--clear", "it takes no VALUE", "give only the KEY");
    if (clear_override(store, key)) return Exit::ok;
    throw Refusal(store.directory(), quote(key) + " is not overridden", "see 'qsreplay status'");
  }
  const Intent intent = options.authored_intent();
  check_size("the author", intent.author.size(), kMaxAuthorSize, "--author");
  check_size("the message", intent.message.size(), kMaxMessageSize, "--message");
  set_override(store, {key, now_micros(), intent.author, intent.message}, options.read_value());
  note(fmt::format("{} is overridden on this copy until 'qsreplay override --clear'", quote(key)));
  return Exit::ok;
}

Exit run_verify(const Options& options) {
  std::vector<std::string> faults;
  try {
    Store store(options.directory(), Access::read);
    const View view(store);
    faults = verify(view);
    if (const auto forged = faults.empty() ? first_unsigned(view) : std::nullopt) {
      faults = {fmt::format("sequence {} does not have the root's signature", *forged)};
    }
    if (faults.empty()) {
      const Head& head = view.head();
      out::print("ok: {}, {} in the log, sequence {}, hash {}\n",
                 plural(view.count(Table::data), "key"),
                 plural(head.last.sequence - head.base.sequence, "change"), head.last.sequence,
                 hex(head.last.hash));
      return Exit::ok;
    }
  } catch (const Damage& damage) {
    faults = {damage.cause()};
  }
  for (const std::string& fault : faults) out::line(printable(fault));
  out::flush();
  throw Refusal(options.directory(), "the store is damaged",
                "qsreplay(1) says under DAMAGE how to repair it");
}

Exit run_compact(const Options& options) {
  Store store(options.directory(), Access::write);
  const auto seal = [](Update& update) {
    if (update.head().role == Role::root) {
      if (const auto key = root_key(update)) seal_base(update, *key);
    } else if (update.head().is_signed && !export_start(update).seal) {
      warn({},
           "only the root can sign a snapshot, so this copy can no longer start a replica that "
           "uses --trust");
    }
  };
  const Sequence folded = compact(store, now_micros() - to_micros(options.older_than), seal);
  out::print("trimmed {}; history starts at sequence {}\n", plural(folded, "change"),
             View(store).head().base.sequence);
  return Exit::ok;
}

}  // namespace edgeutils::qsreplay
