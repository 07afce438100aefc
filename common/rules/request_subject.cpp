#include "common/rules/request_subject.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "common/base/encoding.h"
#include "common/base/text.h"
#include "common/base/units.h"
#include "common/http/url_path.h"
#include "common/io/path.h"

namespace edgeutils::rules {
namespace {

using expr::Arena;
using expr::Value;
using http::Request;
using Logged = http::Field;
using Pairs = std::vector<std::pair<std::string_view, std::string_view>>;

// How a field of the language is made from a logged request.
struct Derivation {
  std::vector<Logged> needs;
  Value (*derive)(const Request& request, Logged first_needed, Arena& arena) = nullptr;
};

Value as_logged(const Request& request, Logged field, Arena& /*arena*/) {
  return Value::of_text(request[field]);
}

Value as_integer(const Request& request, Logged field, Arena& /*arena*/) {
  const auto number = to_unsigned(request[field]);
  return number ? Value::of_number(static_cast<std::int64_t>(*number)) : Value();
}

Value in_capitals(const Request& request, Logged field, Arena& arena) {
  return arena.keep_text(to_upper(request[field]));
}

Value client_of(const Request& request, Logged /*field*/, Arena& /*arena*/) {
  return request.client ? Value::of_address(*request.client) : Value();
}

Value version_of(const Request& request, Logged field, Arena& /*arena*/) {
  const std::string_view version = request[field];
  return Value::of_text(version == "HTTP/2.0" || version == "HTTP/3.0" ? version.substr(0, 6)
                                                                       : version);
}

// The "raw." fields show the path as it was sent, and the others show it normalised.
enum class Spelling : std::uint8_t { normalized, raw };

// The path, or for Logged::target the path and the query.
template <Spelling Spelled>
Value uri_of(const Request& request, Logged field, Arena& arena) {
  const std::string_view sent = request[field];
  if (Spelled == Spelling::raw) return Value::of_text(sent);
  const std::string_view path = sent.substr(0, sent.find('?'));
  std::string changed;
  if (http::normalized_path(path, changed).data() == path.data()) return Value::of_text(sent);
  return arena.keep_text(std::move(changed.append(sent.substr(path.size()))));
}

template <Spelling Spelled>
Value full_uri_of(const Request& request, Logged /*field*/, Arena& arena) {
  return arena.keep_text(fmt::format("{}://{}{}", request[Logged::scheme], request[Logged::host],
                                     uri_of<Spelled>(request, Logged::target, arena).text()));
}

template <Spelling Spelled>
Value path_extension_of(const Request& request, Logged field, Arena& arena) {
  const std::string_view name = base_name(uri_of<Spelled>(request, field, arena).text());
  const std::size_t dot = name.rfind('.');
  return dot == std::string_view::npos || dot == 0
             ? Value::of_text("")
             : arena.keep_text(to_lower(name.substr(dot + 1)));
}

Pairs pairs_in(std::string_view text, char separator) {
  Pairs pairs;
  for (const std::string_view piece : split(text, separator)) {
    const std::string_view pair = separator == ';' ? trim(piece) : piece;
    const std::size_t equals = std::min(pair.find('='), pair.size());
    if (!pair.empty())
      pairs.emplace_back(pair.substr(0, equals), pair.substr(std::min(equals + 1, pair.size())));
  }
  return pairs;
}

// Arguments, cookies, or for any other field the headers.
Pairs pairs_of(const Request& request, Logged field, Arena& arena) {
  if (field == Logged::query) return pairs_in(request[field], '&');
  Pairs pairs;
  if (field == Logged::cookies) {
    pairs = pairs_in(request[field], ';');
    for (auto& pair : pairs) pair.first = arena.keep_text(percent_decoded(pair.first)).text();
  } else {
    for (const http::Header& header : request.headers)
      pairs.emplace_back(header.name, header.value);
  }
  return pairs;
}

Value as_map(const Request& request, Logged field, Arena& arena) {
  Pairs pairs = pairs_of(request, field, arena);
  std::stable_sort(pairs.begin(), pairs.end(),
                   [](const auto& a, const auto& b) { return a.first < b.first; });
  const std::span<Value> values = arena.make<Value>(pairs.size());
  const std::span<Value> entries = arena.make<Value>(2 * pairs.size());
  std::size_t used = 0;
  for (std::size_t i = 0, first = 0; i < pairs.size(); ++i) {
    values[i] = Value::of_text(pairs[i].second);
    if (i + 1 < pairs.size() && pairs[i + 1].first == pairs[i].first) continue;
    entries[used++] = Value::of_text(pairs[i].first);
    entries[used++] = Value::of_items(values.subspan(first, i + 1 - first));
    first = i + 1;
  }
  return Value::of_items(entries.first(used));
}

template <std::size_t Side>
Value as_column(const Request& request, Logged field, Arena& arena) {
  const Pairs pairs = pairs_of(request, field, arena);
  const std::span<Value> column = arena.make<Value>(pairs.size());
  for (std::size_t i = 0; i < pairs.size(); ++i)
    column[i] = Value::of_text(std::get<Side>(pairs[i]));
  return Value::of_items(column);
}

template <Spelling Spelled>
std::map<std::string_view, Derivation> derivations_by_name() {
  return {
      {"ip.src", {{Logged::client}, client_of}},
      {"ip.src.asnum", {{Logged::asn}, as_integer}},
      {"ip.geoip.asnum", {{Logged::asn}, as_integer}},
      {"ip.src.country", {{Logged::country}, in_capitals}},
      {"ip.geoip.country", {{Logged::country}, in_capitals}},
      {"ssl",
       {{Logged::scheme},
        [](const Request& request, Logged field, Arena&) {
          return Value::of_truth(request[field] == "https");
        }}},
      {"http.host", {{Logged::host}, as_logged}},
      {"http.cookie", {{Logged::cookies}, as_logged}},
      {"http.referer", {{Logged::referrer}, as_logged}},
      {"http.user_agent", {{Logged::user_agent}, as_logged}},
      {"http.x_forwarded_for", {{Logged::forwarded_for}, as_logged}},
      {"http.request.method", {{Logged::method}, as_logged}},
      {"http.request.version", {{Logged::version}, version_of}},
      {"http.request.full_uri",
       {{Logged::scheme, Logged::host, Logged::target}, full_uri_of<Spelled>}},
      {"http.request.uri", {{Logged::target}, uri_of<Spelled>}},
      {"http.request.uri.path", {{Logged::path}, uri_of<Spelled>}},
      {"http.request.uri.path.extension", {{Logged::path}, path_extension_of<Spelled>}},
      {"http.request.uri.query", {{Logged::query}, as_logged}},
      {"http.request.uri.args", {{Logged::query}, as_map}},
      {"http.request.uri.args.names", {{Logged::query}, as_column<0>}},
      {"http.request.uri.args.values", {{Logged::query}, as_column<1>}},
      {"http.request.cookies", {{Logged::cookies}, as_map}},
      {"http.request.headers", {{Logged::method}, as_map}},
      {"http.request.headers.names", {{Logged::method}, as_column<0>}},
      {"http.request.headers.values", {{Logged::method}, as_column<1>}},
      {"http.request.timestamp.sec",
       {{Logged::time},
        [](const Request& request, Logged, Arena&) {
          return request.time
                     ? Value::of_number(request.time->time_since_epoch() / std::chrono::seconds(1))
                     : Value();
        }}},
      {"http.response.code",
       {{Logged::status},
        [](const Request& request, Logged, Arena&) { return Value::of_number(request.status); }}},
      {"cf.bot_management.ja3_hash", {{Logged::ja3}, as_logged}},
      {"cf.bot_management.ja4", {{Logged::ja4}, as_logged}},
      {"cf.bot_management.score", {{Logged::bot_score}, as_integer}},
      {"cf.tls_cipher", {{Logged::tls_cipher}, as_logged}},
      {"cf.tls_version", {{Logged::tls_version}, as_logged}},
  };
}

const Derivation& derivation_of(const expr::Field& field) {
  static const std::vector<Derivation> by_id = [] {
    auto normalized = derivations_by_name<Spelling::normalized>();
    auto raw = derivations_by_name<Spelling::raw>();
    std::vector<Derivation> all;
    for (const expr::Field& each : scheme().fields()) {
      all.push_back(each.name.starts_with("raw.") ? raw[each.name.substr(4)]
                                                  : normalized[each.name]);
    }
    return all;
  }();
  return by_id[field.id];
}

}  // namespace

bool is_logged(const expr::Field& field, const http::Coverage& coverage) {
  if (field.name.starts_with("http.request.headers") && !coverage.all_headers) return false;
  const Derivation& derivation = derivation_of(field);
  const auto recorded = [&](Logged needed) { return coverage.has(needed); };
  return derivation.derive != nullptr &&
         std::all_of(derivation.needs.begin(), derivation.needs.end(), recorded);
}

Value RequestSubject::fetch(const expr::Field& field) {
  const Derivation& derivation = derivation_of(field);
  if (derivation.derive == nullptr) return {};
  return derivation.derive(*request_, derivation.needs.front(), arena());
}

std::string first_not_logged(const expr::Node& root, const http::Coverage& coverage) {
  if (root.op == expr::Op::index || (root.op == expr::Op::call && root.text == "has_key")) {
    const std::string& map = root.children[0].text;
    const std::string& key = root.children[1].text;
    if (map == "http.request.headers") return coverage.has_header(key) ? "" : "the header " + key;
    if (map == "http.request.cookies") return coverage.has_cookie(key) ? "" : "the cookie " + key;
  }
  if (root.field != nullptr && !is_logged(*root.field, coverage)) return root.text;
  for (const expr::Node& child : root.children) {
    if (std::string missing = first_not_logged(child, coverage); !missing.empty()) return missing;
  }
  return "";
}

}  // namespace edgeutils::rules
