#include "common/cli/command.h"
#include "tools/qsreplay/commands/commands.h"
#include "tools/qsreplay/commands/crash.h"
#include "tools/qsreplay/commands/moment.h"
#include "tools/qsreplay/store/names.h"
#include "tools/qsreplay/watch/mirror.h"

namespace edgeutils::qsreplay {
namespace {

std::string parse_name(std::string_view text, const Location& where) {
  check_name(text, where);
  return std::string(text);
}

std::string parse_cohort(std::string_view text, const Location& where) {
  if (text == kEveryCohort) throw Error(where, "'all' means every cohort", "choose another name");
  return text.empty() ? "" : parse_name(text, where);
}

class CommandLine {
 public:
  CommandLine() {
    tool_.option("--db", "DIR", options_.db, "The store").environment("QSREPLAY_DB");
    tool_.example("export QSREPLAY_DB=/var/lib/qsreplay; qsreplay init", "Make a store")
        .example("qsreplay put waf/rules -m 'block the scanner' < rules.json", "Change a key")
        .example("qsreplay log --since 20:05 --until 20:15", "What changed at 20:10 UTC?")
        .example("qsreplay rollback --to 20:05", "Undo it")
        .example("ssh root qsreplay export --after 41 | qsreplay apply", "Update a replica");
    declare_writing();
    declare_reading();
    declare_history();
    declare_watch();
    declare_replication();
    declare_trust();
    declare_upkeep();
    declare_fleet();
    declare_rollout();
  }

  int run(int argc, char** argv) { return tool_.run(argc, argv); }

 private:
  Command& add(const char* name, const char* summary, Exit (*action)(const Options&)) {
    return tool_.subcommand(name, summary, [this, action] {
      if (!options_.db.empty()) {
        explain_crashes(options_.db, action == run_verify ? Exit::finding : Exit::failure);
      }
      return action(options_);
    });
  }

  void add_key(Command& command, const char* help) {
    command.operand("KEY", options_.key, help).is_required = true;
  }

  void add_value(Command& command) {
    command.operand("VALUE", options_.value, "The value; none, or -, is standard input");
    command.flag("--allow-empty", options_.allow_empty, "Accept an empty value");
  }

  void add_intent(Command& command) {
    command.option("-m,--message", "TEXT", options_.intent.message, "Why, for the record");
    command.option("--author", "NAME", options_.intent.author, "Who (default user@host)")
        .environment("QSREPLAY_AUTHOR");
  }

  void add_format(Command& command) {
    command.choice("--format", "FORMAT", options_.format,
                   {{"text", Format::text}, {"json", Format::json}}, "What to print");
  }

  void add_file(Command& command, const char* help) {
    command.operand("FILE", options_.file, help).is_required = false;
  }

  void add_nats(Command& command, const char* help) {
    NatsOptions& nats = options_.nats;
    command.option("--nats", "URL", nats.url, help);
    command
        .option("--fleet-name", "NAME", nats.fleet, parse_name,
                "Tells apart fleets that share NATS (default 'default')")
        .environment("QSREPLAY_FLEET_NAME");
    command.option("--js-domain", "NAME", nats.domain, "The JetStream domain, across leaf nodes");
    command.option("--creds", "FILE", nats.creds, "NATS credentials: a JWT and its seed")
        .environment("NATS_CREDS");
    command.option("--nkey", "KEY", nats.nkey, "A public NKey to log in with");
    command.option("--nkey-seed", "FILE", nats.nkey_seed, "The seed of --nkey");
    command.option("--user", "NAME", nats.user, "A NATS user to log in as");
    command.option("--password-file", "FILE", nats.password_file, "The password of --user");
    command.option("--token-file", "FILE", nats.token_file, "A NATS token to log in with");
    command.option("--tls-ca", "FILE", nats.tls_ca, "Use TLS, and trust these authorities");
    command.option("--tls-cert", "FILE", nats.tls_cert, "Use TLS, with this client certificate");
    command.option("--tls-key", "FILE", nats.tls_key, "The key of --tls-cert");
  }

  void add_trust(Command& command, const char* help) {
    command.option("--trust", "FILE", options_.trust, help);
  }

  void add_remote_read(Command& command, const char* help = "Ask the root through NATS, not --db") {
    add_nats(command, help);
    add_trust(command, "With --nats, take only answers that follow from this public key");
  }

  void add_remote(Command& command, const char* help = "Write through NATS, not to --db") {
    add_remote_read(command, help);
    command
        .option("--signing-key", "FILE", options_.signing_key,
                "With --nats, sign the request with this key")
        .environment("QSREPLAY_SIGNING_KEY");
  }

  void add_replica_settings(Command& command) {
    command.option("--cohort", "NAME", options_.cohort, parse_cohort,
                   "The replica's cohort from now on");
    add_trust(command, "From now on, refuse a log that does not follow from this public key");
    command.option("--only", "PREFIX", options_.only,
                   "A new replica keeps only the keys that start with this");
  }

  void add_prune(Command& command) {
    command.flag("--prune", options_.prune, "Delete the keys under the prefix that have no file");
  }

  void declare_writing() {
    const std::vector<std::string> guards{kProtectedGuard, kRolloutGuard};
    Command& init = add("init", "Make an empty store, the root of a new database", run_init);
    init.option("--signing-key", "FILE", options_.signing_key,
                "Sign the log with the key in this file");
    init.example("qsreplay init --db /var/lib/qsreplay", "Prints the database's id");

    Command& put = add("put", "Set a key, and print the change's sequence", run_put);
    Command& del = add("del", "Delete a key", run_del);
    add_key(put, "The key to set");
    add_key(del, "The key to delete");
    add_value(put);
    put.flag("--each", options_.each,
             "Store each changed document of a stream; a KEY that ends in / gains its name");
    for (Command* command : {&put, &del}) {
      command->option("--if-seq", "N", options_.if_sequence,
                      "Refuse if the key has changed since sequence N; 0 if it must not exist");
      add_intent(*command);
      command->force(options_.intent.guards, guards);
      add_remote(*command);
    }
    put.example("qsreplay put waf/rules -m 'block the scanner' < rules.json", "Store a file")
        .example("xdpgen sample eth0 | fpscan --watch | qsreplay put --each floods/edge1",
                 "Store a stream");
    del.example("qsreplay del waf/old-rules -m 'unused since May'", "Delete a key");

    Command& import = add("import", "Set many keys from JSON Lines, all or none", run_import);
    add_file(import, "Lines of key and value; none, or -, is standard input");
    import.flag("--allow-empty", options_.allow_empty, "Accept empty values");
    add_intent(import);
    import.force(options_.intent.guards, guards);
    import.example(R"(echo '{"key":"a","value":"1"}' | qsreplay import)", "Set a to 1");

    Command& sync = add("sync", "Make the keys under a prefix equal to a directory", run_sync);
    sync.operand("DIR", options_.dir, "The files").is_required = true;
    sync.operand("PREFIX", options_.key, "What each key starts with, before a slash").is_required =
        true;
    add_prune(sync);
    sync.flag("--dry-run", options_.dry_run, "Print the diff, and change nothing");
    add_format(sync);
    add_intent(sync);
    sync.force(options_.intent.guards, {kProtectedGuard, kRolloutGuard, kEmptyGuard, kPruneGuard});
    add_remote(sync);
    sync.example("qsreplay sync conf nginx/ --prune --dry-run", "What would change?")
        .example("qsreplay sync conf nginx/ --prune -m 'release 12'", "Change it, all or none");
  }

  void declare_reading() {
    Command& get = add("get", "Print a key's value; exit 1 if there is none", run_get);
    get.operand("KEY", options_.key, "The key to read");
    get.option("--at", "SEQ|TIME", options_.at, parse_moment, "The value at that moment");
    get.flag("--batch", options_.batch, "Read keys from standard input, and answer each on a line");
    get.example("qsreplay get waf/rules --at 20:10", "The value at 20:10 UTC");

    Command& list = add("list", "Print the keys, in order", run_list);
    list.operand("PREFIX", options_.key, "Only keys that start with this");
    list.flag("--values", options_.values, "Print the values instead");
    list.example("qsreplay list waf/ --format json", "Keys and values, as import reads them");
    for (Command* command : {&get, &list}) {
      command->option("--cohort", "NAME", options_.cohort, parse_cohort,
                      "Read as that cohort does");
      add_format(*command);
      add_remote_read(*command);
    }
  }

  void declare_history() {
    Command& log = add("log", "Print the changes, oldest first", run_log);
    log.operand("KEY", options_.key, "Only this key; if it ends in /, the keys below it");
    log.option("--since", "SEQ|TIME", options_.since, parse_moment, "Start here");
    log.option("--until", "SEQ|TIME", options_.until, parse_moment, "End here");
    log.option("-n,--last", "N", options_.last_count, "Only the last N");
    log.flag("--values", options_.values, "With --format json, include the values");
    add_format(log);
    add_remote_read(log);
    log.example("qsreplay log --since 20:05 --until 20:15", "What changed at 20:10 UTC?");

    Command& diff = add("diff", "Show what differs between two moments", run_diff);
    const auto moment_into = [](std::optional<Moment>& target) {
      return [&target](std::string_view text, const Location& where) {
        target = parse_moment(text, where);
      };
    };
    diff.operand_handler("A", moment_into(options_.since), "A sequence or a time");
    diff.operand_handler("B", moment_into(options_.until),
                         "Another; give it before a PREFIX (default now)")
        .is_required = false;
    diff.operand("PREFIX", options_.key, "Only keys that start with this");
    diff.flag("--exit-code", options_.exit_code, "Exit 1 if anything differs");
    add_format(diff);
    add_remote_read(diff);
    diff.example("qsreplay diff 15m", "What differs from a quarter of an hour ago")
        .example("qsreplay diff 15m now waf/", "The same, for some keys");

    Command& rollback = add("rollback", "Put back the values of an earlier moment", run_rollback);
    rollback.operand("KEY", options_.key, "Only this key; if it ends in /, the keys below it");
    rollback.option("--to", "SEQ|TIME", options_.at, parse_moment, "The moment to go back to")
        .required();
    add_intent(rollback);
    rollback.force(options_.intent.guards, {kFailedValueGuard});
    add_remote(rollback);
    rollback.example("qsreplay rollback --to 41 waf/rules", "Undo its changes after sequence 41");
  }

  void declare_watch() {
    Command& watch = add("watch", "Print the current values, and then each change", run_watch);
    watch.operand("PREFIX", options_.key,
                  "Only keys that start with this; for --exec without --dir, one whole key");
    watch.flag("--values", options_.values, "Print only the values, one on each line");
    watch.option("--exec", "CMD", options_.exec, "Run CMD with each value on its standard input");
    watch.option("--dir", "DIR", options_.dir,
                 "Keep DIR equal to the keys, and run --exec after each change");
    watch.option("--on-delete", "CMD", options_.on_delete, "With --exec, run CMD if the key goes");
    watch.option("--timeout", "DURATION", options_.timeout,
                 "The longest a command may run (default 1m)");
    watch.flag("--latest", options_.latest, "When behind, skip to each key's newest value");
    watch.flag("--once", options_.once, "Stop after the current values");
    watch.flag("--forget", options_.forget,
               "Stop rollouts waiting for the key's stopped watchers, and exit");
    watch.force(options_.intent.guards, {kOccupiedGuard});
    add_format(watch);
    watch.example("qsreplay watch --values floods/ | xdpgen load eth0", "Enforce shared rules")
        .example("qsreplay watch app --exec \"pipesafe run -o app.conf --then 'nginx -s reload'\"",
                 "Keep a file and its service current")
        .example("qsreplay watch nginx/ --dir /etc/nginx/fleet --exec 'nginx -s reload'",
                 "The same for a directory");
  }

  void declare_replication() {
    Command& exporting = add("export", "Write the log as a stream for apply", run_export);
    exporting.option("--after", "N", options_.sequence,
                     "The sequence that the replica has (default 0)");
    exporting.flag("--follow", options_.follow, "Go on writing changes as they are made");
    exporting.example("qsreplay export > backup.qslog", "Back up a store");

    Command& apply = add("apply", "Replay a log stream into a replica", run_apply);
    add_file(apply, "The output of export; none, or -, is standard input");
    add_replica_settings(apply);
    apply.example(
        "ssh root qsreplay export --follow --after $(qsreplay status --seq) | qsreplay apply",
        "Keep a replica current");

    Command& promote = add("promote", "Make a replica the root", run_promote);
    promote.option("--signing-key", "FILE", options_.signing_key,
                   "Sign from now on with this key, which must be trusted");
    promote.example("qsreplay promote", "Take over from a root that is lost");

    Command& local = add("override", "Set a value on this copy alone, until cleared", run_override);
    add_key(local, "The key to override");
    add_value(local);
    local.flag("--clear", options_.remove, "Go back to the replicated value");
    add_intent(local);
    local.example("qsreplay override waf/enabled false -m 'root unreachable'", "Break glass");
  }

  void declare_trust() {
    Command& keygen = add("keygen", "Make a key for a root, a writer or a follower", run_keygen);
    keygen
        .option("-o,--output", "FILE", options_.file,
                "Write the key here, and its public half to FILE.pub")
        .required();
    keygen.example("qsreplay keygen -o new.key", "Prints the public key");

    Command& sign = add("sign", "Start to sign the root's log, or replace its key", run_sign);
    sign.option("--signing-key", "FILE", options_.signing_key, "The key from now on").required();
    sign.option("--vouch-with", "FILE", options_.voucher,
                "A key that replicas trust, to vouch for the new one (default the present key)");
    add_intent(sign);
    sign.example("qsreplay sign --signing-key root.key", "Start to sign")
        .example("qsreplay sign --signing-key root.key --vouch-with offline.key",
                 "Replace a key that is lost or stolen");

    Command& grant = add("grant", "Say what a key may do in a signed fleet", run_grant);
    grant.operand("NAME", options_.name,
                  "The writer, or the follower's --name; none lists the grants");
    grant.operand("FILE", options_.public_key, "Its public key");
    grant.option("--write", "PREFIX", options_.writable,
                 "It may write the keys that start with this");
    grant.flag("--protect", options_.may_protect,
               "It may change protection, and force a write past it");
    grant.flag("--follow", options_.follow, "It may report as the follower NAME");
    grant.option("--cohort", "NAME", options_.cohort, parse_cohort, "The same, in this cohort");
    grant.flag("--remove", options_.remove, "Take back all that NAME may do");
    add_intent(grant);
    grant.example("qsreplay grant ci ci.key.pub --write nginx/ --write waf/", "A writer")
        .example("qsreplay grant edge1 edge1.key.pub --cohort canary", "A follower");
  }

  void declare_upkeep() {
    Command& status =
        add("status", "Describe this copy, compare two, or list the fleet", run_status);
    status.operand("OTHER", options_.other,
                   "A copy to compare with: its directory, or its JSON status");
    status.flag("--seq", options_.sequence_only,
                "Print only the sequence; 0 if there is no store yet");
    status.flag("--fleet", options_.fleet, "List each replica's cohort, lag and hash");
    status.choice(
        "--format", "FORMAT", options_.format,
        {{"text", Format::text}, {"json", Format::json}, {"prometheus", Format::prometheus}},
        "What to print");
    add_remote_read(status, "The servers, for --fleet");
    status
        .example("ssh edge7 qsreplay status --format json | qsreplay status -", "Has it diverged?")
        .example("qsreplay status --fleet --nats nats://hub:4222", "Is every replica current?");

    add("verify", "Check every checksum, the hash chain, and the data against the log", run_verify)
        .example("qsreplay verify", "Exits 1 if the store is damaged");

    Command& compact = add("compact", "Trim old history", run_compact);
    compact.option("--older-than", "DURATION", options_.older_than, "How much history to keep")
        .required();
    compact.example("qsreplay compact --older-than 7d", "Keep a week");
  }

  void declare_fleet() {
    Command& serve = add("serve", "Publish the root's log to NATS JetStream", run_serve);
    serve.flag("--accept-writes", options_.accept_writes, "Take writes from commands given --nats");
    serve.bounded("--replicas", "N", options_.replicas, 1, 5,
                  "Copies of a new stream (default 3 in a cluster, otherwise 1)");
    serve.example("qsreplay serve --nats nats://hub:4222 --accept-writes", "On the root");

    Command& follow = add("follow", "Keep a replica current from NATS JetStream", run_follow);
    add_replica_settings(follow);
    follow.option("--cache", "SIZE", options_.cache_size, parse_size,
                  "A new replica keeps only this much of the values, and fetches the rest");
    follow.option("--signing-key", "FILE", options_.signing_key,
                  "Sign this follower's reports with this key");
    follow.example("qsreplay follow --nats nats://hub:4222 --cohort canary", "On each server");
    for (Command* command : {&serve, &follow}) {
      command->option("--name", "NAME", options_.name,
                      "What the fleet calls this copy (default from the host)");
      add_nats(*command, "The servers, separated by commas");
    }
  }

  void declare_rollout() {
    Command& rollout = add("rollout", "Set keys one cohort at a time, or roll back", run_rollout);
    rollout.operand("KEY", options_.key, "The key to set; with --dir, the prefix");
    add_value(rollout);
    rollout.option("--dir", "DIR", options_.dir,
                   "Roll out the files of DIR as one, as sync would store them");
    add_prune(rollout);
    rollout.option("--stages", "LIST", options_.stages,
                   "Cohorts and shares in order, as in canary,10%,all");
    rollout.option("--tolerate", "N", options_.tolerate,
                   "Go on past this many failed hosts (default 0)");
    rollout.option("--health", "CMD", options_.health, "Must succeed throughout each soak");
    rollout.option("--soak", "DURATION", options_.soak,
                   "How long each stage is watched (default 30s)");
    rollout.option("--interval", "DURATION", options_.interval,
                   "Between health checks (default 1s)");
    rollout.option("--ready", "CMD", options_.ready, "Succeeds once the cohort has the value");
    rollout.option("--timeout", "DURATION", options_.timeout,
                   "The longest wait for a cohort, or for one command (default 1m)");
    rollout.flag("--resume", options_.resume, "Go on with a rollout whose command died");
    rollout.flag("--abort", options_.abort, "Roll back a rollout that has not finished");
    add_intent(rollout);
    rollout.force(options_.intent.guards, {kEmptyGuard, kPruneGuard});
    add_remote(rollout, "Hear the replicas; write through NATS unless --db is the root");
    rollout.example(
        "qsreplay rollout waf/rules --stages canary,all --health ./check "
        "--nats nats://hub:4222 < rules.json",
        "Try a value on the canaries first");

    Command& ready =
        add("ready", "Exit 0 if this copy has a change and has acted on it", run_ready);
    ready.operand("SEQ", options_.sequence, "The change's sequence");
    ready.operand("KEY", options_.key, "Consider only this key's watch --exec commands");
    ready.example("qsreplay ready \"$QSREPLAY_SEQ\" \"$QSREPLAY_KEY\"", "As a rollout's --ready");

    Command& protect = add("protect", "Make keys change only by rollout or rollback", run_protect);
    protect.operand("PREFIX", options_.key, "The keys to protect; none lists the prefixes");
    protect.flag("--remove", options_.remove, "Stop protecting PREFIX");
    add_intent(protect);
    add_remote(protect);
    protect.example("qsreplay protect waf/", "Plain put now refuses these keys");
  }

  Options options_;
  Command tool_{"qsreplay", "Keep configuration as a replayable log, and roll it out in stages"};
};

}  // namespace
}  // namespace edgeutils::qsreplay

int main(int argc, char** argv) { return edgeutils::qsreplay::CommandLine().run(argc, argv); }
