#include "common/cli/command.h"
#include "common/cli/log_options.h"
#include "tools/cmsketch/rate/rate.h"
#include "tools/cmsketch/stored.h"
#include "tools/cmsketch/top.h"

namespace edgeutils::cmsketch {
namespace {

void declare_keys(Command& command, KeyOptions& keys) {
  command.option("-f,--fields", "LIST", keys.fields,
                 "Key on these fields, such as 1,7 or 12- (default the whole line)");
  command.option("-d,--delimiter", "TEXT", keys.delimiter, parse_delimiter,
                 "What separates fields (default runs of blanks and tabs)");
  command.flag("--csv", keys.csv, "Read CSV: honour quotes, and take header names as fields");
  command.flag("--header", keys.header, "Take the first line of each file as a header");
  command.option("--path", "LIST", keys.paths, "Read JSON Lines, and key on paths such as a.b");
  command.option("--log-fields", "LIST", keys.log_fields,
                 "Read an access log, and key on fields such as ip.src,http.request.uri.path");
  declare_log_options(command, keys.log);
  command.option("--regex", "PATTERN", keys.regex, "Key on what this RE2 pattern captures");
  command.option("--prefix", "V4,V6", keys.prefix, parse_prefix_lengths,
                 "Group addresses by these prefix lengths, such as 24,48");
  command.option("--weight", "FIELD", keys.weight, "Sum this field or path in place of lines");
}

void declare_size(Command& command, SizeOptions& size) {
  command.option("--error", "SHARE", size.error, parse_share,
                 "Overestimate by at most this share of the total (default 0.034%)");
  command.option("--confidence", "SHARE", size.confidence, parse_share,
                 "With at least this probability (default 98%)");
  command.option("--memory", "SIZE", size.memory, parse_size,
                 "Use the largest sketch that fits in this much (default 1.5M; for rate, 3M)");
}

void declare_text_or_json(Command& command, Format& format) {
  command.choice("--format", "FORMAT", format, {{"text", Format::text}, {"json", Format::json}},
                 "What to print");
}

void refuse_counting_options(const Command& top) {
  for (const char* option :
       {"--fields", "--delimiter", "--csv", "--header", "--path", "--log-fields", "--log-format",
        "--trusted-proxy", "--regex", "--prefix", "--weight", "--error", "--confidence", "--memory",
        "--every"}) {
    if (top.given(option)) {
      throw Error(option, "a sketch is already counted", "leave this out, or give it to 'build'");
    }
  }
}

void declare_top(Command& root, TopOptions& options) {
  Command& top = root.subcommand("top", "Print the most frequent keys", [&] {
    if (options.from_sketch) refuse_counting_options(*root.find_subcommand("top"));
    return run_top(options);
  });
  top.bounded("-k,--top", "N", options.rows, 1, kMaxRows, "Print this many keys (default 10)");
  top.flag("--bounds", options.bounds, "Add the guaranteed lower and upper count");
  top.option("--every", "DURATION", options.every, "Redraw this often, for a live stream");
  top.flag("--sketch", options.from_sketch, "Read sketches in place of lines");
  top.choice("--format", "FORMAT", options.format,
             {{"text", Format::text}, {"table", Format::table}, {"json", Format::json}},
             "What to print (default table on a terminal, otherwise text)");
  declare_keys(top, options.keys);
  declare_size(top, options.size);
  top.inputs(options.paths);
  top.example("cmsketch top -f 1 access.log", "The busiest clients");
  top.example("cmsketch top --log-fields ip.src,http.request.uri.path access.log",
              "Who asks for what, in any web server's log");
  top.example("cmsketch top -f 1 --prefix 24,48 --weight 10 access.log.*.gz", "Networks by bytes");
  top.example("tail -F access.log | cmsketch top -f 7 --every 1s", "The busiest paths, live");
}

void declare_rate(Command& root, RateOptions& options) {
  Command& rate = root.subcommand("rate", "Print keys that are certainly over a rate limit",
                                  [&] { return run_rate(options); });
  rate.option("--over", "N", options.limit, parse_count, "The most that a key may have in a window")
      .required();
  rate.option("--window", "DURATION", options.window, "The sliding window (default 10s)");
  rate.option("--time", "FIELD", options.keys.time,
              "Take times from this field or path (default the wall clock, or with --log-fields "
              "the log's)");
  rate.option("--hold", "DURATION", options.hold,
              "Release a key this long after its last offence (default 1m in a ruleset, else one "
              "window)");
  rate.choice("--format", "FORMAT", options.format,
              {{"text", Format::text}, {"json", Format::json}, {"ruleset", Format::ruleset}},
              "What to print");
  rate.option("--name", "NAME", options.name, "The ruleset's name (default cmsketch)");
  rate.force(options.guards, {kClockGuard});
  declare_keys(rate, options.keys);
  declare_size(rate, options.size);
  rate.inputs(options.paths);
  rate.example("cmsketch rate -f 1 --time 4 --window 10s --over 500 access.log",
               "Who went over 500 requests in 10 seconds?");
  rate.example(
      "tail -F access.log | cmsketch rate -f 1 --over 500 --format ruleset | xdpgen load eth0",
      "Block them as it happens (not behind a proxy: see the manual)");
}

void declare_build(Command& root, BuildOptions& options) {
  Command& build = root.subcommand("build", "Save a sketch", [&] { return run_build(options); });
  build.option("-o,--output", "FILE", options.output, "Write here (default standard output)");
  declare_keys(build, options.keys);
  declare_size(build, options.size);
  build.inputs(options.paths);
  build.example("cmsketch build -f 1 -o monday.cms access.log", "Keep a day's clients");
}

void declare_merge(Command& root, MergeOptions& options) {
  Command& merge = root.subcommand("merge", "Add up sketches", [&] { return run_merge(options); });
  merge.option("-o,--output", "FILE", options.output, "Write here (default standard output)");
  merge.bounded("--expect", "N", options.expected, 1, UINT32_MAX,
                "Fail unless exactly this many built sketches are in the sum");
  merge.inputs(options.paths, "Files of one or more sketches");
  merge.example("cmsketch merge --expect 7 -o week.cms day-*.cms", "A week from its days");
}

void declare_query(Command& root, QueryOptions& options) {
  Command& query = root.subcommand("query", "Estimate keys, never below the truth",
                                   [&] { return run_query(options); });
  query.flag("--bounds", options.bounds, "Add the guaranteed lower and upper count");
  declare_text_or_json(query, options.format);
  query.operand("SKETCH", options.sketch, "A sketch file");
  query.operand("KEY", options.keys, "Keys to look up (default the lines of standard input)");
  query.example("cmsketch query monday.cms 203.0.113.7", "How often did this client come?");
}

void declare_info(Command& root, InfoOptions& options) {
  Command& info = root.subcommand("info", "Show a sketch's size, total and error bound",
                                  [&] { return run_info(options); });
  declare_text_or_json(info, options.format);
  info.inputs(options.paths, "Files of one or more sketches");
  info.example("cmsketch build -f 1 access.log | cmsketch info", "How many distinct clients?");
}

}  // namespace
}  // namespace edgeutils::cmsketch

int main(int argc, char** argv) {
  using namespace edgeutils::cmsketch;
  TopOptions top;
  RateOptions rate;
  BuildOptions build;
  MergeOptions merge;
  QueryOptions query;
  InfoOptions info;
  edgeutils::Command command("cmsketch",
                             "Heavy hitters and rates from any stream, in fixed memory");
  declare_top(command, top);
  declare_rate(command, rate);
  declare_build(command, build);
  declare_merge(command, merge);
  declare_query(command, query);
  declare_info(command, info);
  command.example("cmsketch top -f 1 access.log", "The busiest clients");
  command.example("tail -F access.log | cmsketch rate -f 1 --window 10s --over 500",
                  "Clients that go over a limit");
  command.example("cat host-*.cms | cmsketch merge --expect 30 | cmsketch top --sketch",
                  "The busiest clients of a fleet");
  return command.run(argc, argv);
}
