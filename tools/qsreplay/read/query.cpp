#include "tools/qsreplay/read/query.h"

#include <algorithm>
#include <deque>

#include "tools/qsreplay/read/files.h"
#include "tools/qsreplay/read/flip_detector.h"
#include "tools/qsreplay/read/reader.h"
#include "tools/qsreplay/store/names.h"

namespace edgeutils::qsreplay {
namespace {

constexpr std::uint8_t kQueryFormat = 1;

Row row_of(const Reading& reading) {
  return {{reading.source, reading.key, reading.value, reading.sequence}};
}

Row row_of(std::string_view key, const std::optional<Entry>& entry) {
  if (!entry) return {{Table::data, key, std::nullopt}};
  return {{Table::data, key, entry->value, entry->sequence}};
}

void query_value(const View& view, const Query& query, const RowVisitor& visit) {
  check_key(query.key, "KEY");
  if (query.since) {
    const auto entry = entry_at(view, query.key, resolve(view, *query.since));
    if (entry) visit(row_of(query.key, entry));
    return;
  }
  const Reader reader(view, query.cohort);
  if (const auto reading = reader.get(query.key)) visit(row_of(*reading));
}

void query_keys(const View& view, const Query& query, const RowVisitor& visit) {
  const Reader reader(view, query.cohort);
  reader.require_any_kept(query.key);
  reader.locate_all(query.key, [&](const Reading& reading) {
    visit(query.kind == Query::Kind::list ? row_of(reader.fetch(reading))
                                          : row_of(reading.key, std::nullopt));
  });
}

void query_log(const View& view, const Query& query, const RowVisitor& visit) {
  // A bound that is older than the log is no error here.
  const auto sequence_of = [&](const Moment& moment, std::int64_t before) -> Sequence {
    return moment.is_time ? sequence_at(view, moment.number - before) + before : moment.number;
  };
  const Sequence first = query.since ? sequence_of(*query.since, 1) : 0;
  const Sequence last = query.until ? sequence_of(*query.until, 0) : UINT64_MAX;
  FlipDetector detector;
  std::deque<Row> held;
  view.scan_log(view.head().base.sequence, [&](const Block& block) {
    block.for_each([&](const Change& change) {
      if (!selects(query.key, user_key(change))) return;
      const bool flips =
          change.table == Table::data && detector.flips(change, block.provenance.action);
      if (change.sequence < first || change.sequence > last) return;
      if (!query.last_count) return visit({change, block.provenance, flips});
      held.push_back({change, block.provenance, flips});
      if (held.size() > *query.last_count) held.pop_front();
    });
    return block.last < last;
  });
  for (const Row& row : held) visit(row);
}

void query_diff(const View& view, const Query& query, const RowVisitor& visit) {
  const Sequence from = resolve(view, query.since.value_or(Moment{}));
  const Sequence to = query.until ? resolve(view, *query.until) : view.head().last.sequence;
  KeyStates before = keys_changed(view, std::min(from, to), std::max(from, to));
  std::erase_if(before, [&](const auto& state) { return !state.first.starts_with(query.key); });
  KeyStates after = before;
  recall(view, from, before);
  recall(view, to, after);
  for (const auto& [key, old] : before) {
    const Row first = row_of(key, old);
    const Row second = row_of(key, after[key]);
    if (first.change.value == second.change.value) continue;
    visit(first);
    visit(second);
  }
}

void query_sync(const View& view, const Query& query, const RowVisitor& visit) {
  for (const Difference& each : compare_with_files(view, query.key, query.files, query.prune)) {
    visit(row_of(each.key, each.before));
    visit({{Table::data, each.key, each.after}});
  }
}

void encode_moment(Encoder& out, const std::optional<Moment>& moment) {
  out.fixed(moment.has_value());
  if (moment) out.fixed(moment->is_time).fixed(moment->number);
}

std::optional<Moment> decode_moment(Decoder& in) {
  if (!in.flag()) return std::nullopt;
  const Moment moment{in.flag(), in.fixed<std::int64_t>()};
  in.require(moment.number != INT64_MIN);
  return moment;
}

}  // namespace

std::string_view user_key(const Change& change) {
  if (change.table != Table::protections) return change.key.substr(0, change.key.find('\0'));
  return change.key.starts_with(kTrustRecords) ? "" : change.key.substr(0, change.key.size() - 1);
}

void run_query(const View& view, const Query& query, const RowVisitor& visit) {
  using Kind = Query::Kind;
  check_prefix(query.key, "PREFIX");
  if (query.since || query.kind == Kind::log) require_full_copy(view, "show history");
  if (query.kind == Kind::sync) require_full_copy(view, "be compared with a directory");
  switch (query.kind) {
    case Kind::get: return query_value(view, query, visit);
    case Kind::list:
    case Kind::keys: return query_keys(view, query, visit);
    case Kind::log: return query_log(view, query, visit);
    case Kind::diff: return query_diff(view, query, visit);
    case Kind::sync: return query_sync(view, query, visit);
    case Kind::trust:
      return view.scan(Table::protections, kTrustRecords,
                       [&](const Entry& entry) { visit(row_of(entry.key, entry)); });
  }
}

std::string encode(const Query& query) {
  Encoder out;
  out.fixed(kQueryFormat).fixed(query.kind).string(query.key);
  encode_moment(out, query.since);
  encode_moment(out, query.until);
  out.fixed(query.last_count.has_value()).fixed(query.last_count.value_or(0));
  out.fixed(query.cohort.has_value()).string(query.cohort.value_or(""));
  return out.string(query.files).fixed(query.prune).take();
}

Query decode_query(std::string_view bytes) {
  Decoder in(bytes, "a query");
  in.require(in.fixed<std::uint8_t>() == kQueryFormat);
  Query query{in.choice(Query::Kind::trust), std::string(in.string()), decode_moment(in),
              decode_moment(in)};
  const bool has_count = in.flag();
  if (const auto count = in.fixed<std::uint64_t>(); has_count) query.last_count = count;
  const bool has_cohort = in.flag();
  if (const std::string_view cohort = in.string(); has_cohort) query.cohort = cohort;
  query.files = in.string();
  query.prune = in.flag();
  return query;
}

std::string encode(const Row& row) {
  const auto& [change, provenance, flips] = row;
  Encoder out;
  out.fixed(change.table).string(change.key).string(change.value.value_or(""));
  out.fixed(change.sequence).fixed(provenance.action).fixed(provenance.forced);
  out.fixed(provenance.time).string(provenance.author).string(provenance.message);
  return out.fixed(flips).fixed(change.value.has_value()).take();
}

Row decode_row(Decoder& in) {
  Row row{{in.choice(Table::overrides), in.string(), in.string(), in.fixed<Sequence>()},
          {in.choice(Action::sync), in.flag(), in.fixed<Micros>(), in.string(), in.string()},
          in.flag()};
  if (!in.flag()) row.change.value.reset();
  return row;
}

}  // namespace edgeutils::qsreplay
