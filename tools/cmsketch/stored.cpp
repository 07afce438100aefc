#include "tools/cmsketch/stored.h"

#include <cmath>

#include "common/base/text.h"
#include "common/io/atomic_file.h"
#include "common/io/output.h"
#include "common/sketch/hash.h"
#include "tools/cmsketch/key_reader.h"
#include "tools/cmsketch/sketch_file.h"

namespace edgeutils::cmsketch {
namespace {

// Opened before the work, so that a bad path does not waste a long stream.
class Destination {
 public:
  explicit Destination(const std::string& path) {
    if (path != "-") {
      file_.emplace(path);
    } else if (out::is_terminal()) {
      throw Error("--output", "a sketch is binary, and standard output is a terminal",
                  "give -o FILE, or pipe it to 'cmsketch top --sketch'; with ssh, leave out -t");
    }
  }

  void save(const Summary& summary) {
    summary.warn_if_saturated();
    if (!file_) return out::write(encode_sketch(summary));
    file_->write(encode_sketch(summary));
    file_->commit();
  }

 private:
  std::optional<AtomicFile> file_;
};

void print_estimate(const Summary& summary, std::string_view given, const QueryOptions& options) {
  std::string key;
  if (!summary.prefix || !append_prefix(key, given, *summary.prefix)) key = given;
  const Bounds bounds = summary.counts.bounds(hash_key(key));
  if (options.format == Format::text) {
    print_text_row(key, bounds.upper, options.bounds ? &bounds : nullptr);
    return;
  }
  JsonWriter json = begin_json_row(key, bounds.upper);
  out::line(json.member("lower", bounds.lower).member("upper", bounds.upper).end_object().text());
}

}  // namespace

Exit run_build(const BuildOptions& options) {
  Summary summary = Summary::empty(choose_shape(options.size), options.keys);
  KeyReader reader(options.paths, options.keys);
  Destination destination(options.output);
  while (const std::optional<Batch> batch = reader.next(std::chrono::hours(1))) summary.add(*batch);
  reader.finish();
  summary.skipped = reader.skipped();
  destination.save(summary);
  return Exit::ok;
}

Exit run_merge(const MergeOptions& options) {
  Destination destination(options.output);
  const Summary sum = read_merged(options.paths);
  if (options.expected != 0 && sum.sources != options.expected) {
    throw Refusal("--expect",
                  fmt::format("expected {} sketches, but got {}", options.expected, sum.sources),
                  sum.sources < options.expected
                      ? "find the host that failed, or leave out --expect to accept a partial count"
                      : "look for a host or a file that is listed twice");
  }
  destination.save(sum);
  return Exit::ok;
}

Exit run_query(const QueryOptions& options) {
  if (options.keys.empty() && options.sketch == "-") {
    throw Error("<stdin>", "the sketch and the keys cannot both come from standard input",
                "give the keys as operands");
  }
  const Summary summary = read_merged({options.sketch});
  summary.warn_if_saturated();
  for (const std::string& key : options.keys) print_estimate(summary, key, options);
  if (!options.keys.empty()) return Exit::ok;
  Input input("-");
  LineReader lines(input);
  while (const std::optional<std::string_view> key = lines.next()) {
    if (!key->empty()) print_estimate(summary, *key, options);
    if (!lines.wait({})) out::flush();
  }
  return Exit::ok;
}

Exit run_info(const InfoOptions& options) {
  const Summary summary = read_merged(options.paths);
  const HeavyHitters& counts = summary.counts;
  const SketchShape shape = counts.shape();
  const std::size_t bytes = encode_sketch(summary).size();
  if (options.format == Format::json) {
    JsonWriter json;
    json.begin_object().member("format", kSketchVersion).member("key", summary.key);
    json.member("weighted", summary.weighted).member("sources", summary.sources);
    json.member("total", counts.total()).member("skipped", summary.skipped);
    json.member("distinct", summary.distinct_keys()).member("candidates", counts.candidates());
    json.member("width", shape.width).member("depth", shape.depth).member("bytes", bytes);
    json.member("memory_bytes", memory_of(shape)).member("max_error", counts.noise());
    json.member("error", error_of(shape)).member("confidence", confidence_of(shape));
    out::line(json.end_object().text());
    return Exit::ok;
  }
  const auto show = [](std::string_view name, const std::string& value) {
    out::print("{:<15}{}\n", name, printable(value));
  };
  show("format", std::to_string(kSketchVersion));
  show("key", summary.key);
  show("sources", format_integer(summary.sources));
  show("total", format_integer(counts.total()) + (summary.weighted ? " in weight" : " lines"));
  show("skipped lines", format_integer(summary.skipped));
  show("distinct keys",
       (counts.noise() == 0 ? "" : "about ") + format_integer(summary.distinct_keys()));
  show("size", fmt::format("{} rows of {} counters, {}; {} stored, up to {} in memory", shape.depth,
                           format_integer(shape.width), plural(counts.candidates(), "candidate"),
                           format_size(bytes), format_size(memory_of(shape))));
  show("error bound",
       counts.noise() == 0
           ? "0: every count is exact"
           : fmt::format(
                 "{} for certain; by size alone, {:.2g}% of the total with {:.4g}% confidence",
                 format_integer(counts.noise()), 100 * error_of(shape),
                 std::floor(1e4 * confidence_of(shape)) / 100));
  return Exit::ok;
}

}  // namespace edgeutils::cmsketch
