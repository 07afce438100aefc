#include "common/http/binding.h"

#include <algorithm>
#include <array>

#include "common/base/text.h"

namespace edgeutils::http {
namespace {

using Kind = Binding::Kind;

struct KnownNames {
  std::string_view names;  // In lower case, separated by blanks.
  Kind kind;
  std::optional<Field> field;
};

constexpr auto kVariables = std::to_array<KnownNames>({
    {"time_local time_iso8601", Kind::fallback, Field::time},
    {"msec", Kind::field, Field::time},
    {"remote_addr", Kind::field, Field::client},
    {"realip_remote_addr proxy_protocol_addr", Kind::fallback, Field::client},
    {"request", Kind::request_line, {}},
    {"request_method", Kind::field, Field::method},
    {"host", Kind::field, Field::host},
    {"server_name", Kind::fallback, Field::host},
    {"scheme", Kind::field, Field::scheme},
    {"https", Kind::https, {}},
    {"request_url", Kind::url, {}},
    {"request_uri", Kind::field, Field::target},
    {"uri document_uri", Kind::fallback, Field::path},
    {"args query_string", Kind::fallback, Field::query},
    {"server_protocol", Kind::field, Field::version},
    {"status", Kind::field, Field::status},
    {"ssl_protocol", Kind::field, Field::tls_version},
    {"ssl_cipher", Kind::field, Field::tls_cipher},
    {"ja3 ja3_hash ssl_ja3_hash http_ssl_ja3_hash", Kind::field, Field::ja3},
    {"ja4 ssl_ja4 http_ssl_ja4", Kind::field, Field::ja4},
    {"geoip_country_code geoip2_data_country_code", Kind::field, Field::country},
    {"body_bytes_sent", Kind::field, Field::bytes},
    {"bytes_sent", Kind::fallback, Field::bytes},
    {"connection", Kind::field, Field::connection},
    {"connection_requests", Kind::field, Field::connection_requests},
});

constexpr auto kJsonKeys = std::to_array<KnownNames>({
    // Names that people choose, and Caddy's.
    {"time timestamp @timestamp ts", Kind::fallback, Field::time},
    {"client_ip clientip", Kind::field, Field::client},
    {"remote_ip client ip", Kind::fallback, Field::client},
    {"method verb request_type", Kind::field, Field::method},
    {"vhost", Kind::fallback, Field::host},
    {"url request_url", Kind::field, Field::target},
    {"path", Kind::fallback, Field::path},
    {"query request_query", Kind::fallback, Field::query},
    {"proto protocol request_proto http_version", Kind::field, Field::version},
    {"user_agent user-agent useragent agent ua", Kind::header, Field::user_agent},
    {"referer referrer http_referrer", Kind::header, Field::referrer},
    {"cookie cookies", Kind::header, Field::cookies},
    {"x_forwarded_for x-forwarded-for forwarded_for xff", Kind::header, Field::forwarded_for},
    {"status_code response_status", Kind::field, Field::status},
    {"bytes size", Kind::fallback, Field::bytes},
    {"country", Kind::field, Field::country},
    {"asn", Kind::field, Field::asn},
    // Cloudflare Logpush.
    {"edgestarttimestamp", Kind::field, Field::time},
    {"edgeendtimestamp", Kind::fallback, Field::time},
    {"clientrequestmethod", Kind::field, Field::method},
    {"clientrequesthost", Kind::field, Field::host},
    {"clientrequestscheme", Kind::field, Field::scheme},
    {"clientrequesturi", Kind::field, Field::target},
    {"clientrequestpath", Kind::fallback, Field::path},
    {"clientrequestprotocol", Kind::field, Field::version},
    {"clientrequestuseragent", Kind::header, Field::user_agent},
    {"clientrequestreferer", Kind::header, Field::referrer},
    {"edgeresponsestatus", Kind::field, Field::status},
    {"edgeresponsebytes", Kind::fallback, Field::bytes},
    {"ja3hash", Kind::field, Field::ja3},
    {"clientsslprotocol", Kind::field, Field::tls_version},
    {"clientsslcipher", Kind::field, Field::tls_cipher},
    {"clientcountry", Kind::field, Field::country},
    {"clientasn", Kind::field, Field::asn},
    {"botscore", Kind::field, Field::bot_score},
    // Envoy, as Envoy Gateway, Istio and Contour name its values.
    {"start_time", Kind::fallback, Field::time},
    {"downstream_remote_address", Kind::field, Field::client},
    {":authority authority", Kind::field, Field::host},
    {":method", Kind::field, Field::method},
    {":path x-envoy-origin-path x-envoy-original-path", Kind::field, Field::target},
    {"response_code", Kind::field, Field::status},
    {"connection_id", Kind::field, Field::connection},
    // Traefik.
    {"startutc", Kind::field, Field::time},
    {"startlocal", Kind::fallback, Field::time},
    {"clienthost", Kind::field, Field::client},
    {"clientaddr", Kind::fallback, Field::client},
    {"requestmethod", Kind::field, Field::method},
    {"requesthost", Kind::field, Field::host},
    {"requestscheme", Kind::field, Field::scheme},
    {"requestpath", Kind::field, Field::target},
    {"requestprotocol", Kind::field, Field::version},
    {"downstreamstatus", Kind::field, Field::status},
    {"downstreamcontentsize", Kind::field, Field::bytes},
    {"tlscipher", Kind::field, Field::tls_cipher},
    // Google's load balancer, besides those above.
    {"remoteip", Kind::field, Field::client},
    {"responsesize", Kind::field, Field::bytes},
    {"requesturl", Kind::url, {}},
});

constexpr auto kW3cFields = std::to_array<KnownNames>({
    {"date timestamp", Kind::fallback, Field::time},
    {"timestamp(ms)", Kind::field, Field::time},
    {"c-ip", Kind::field, Field::client},
    {"cs-method", Kind::field, Field::method},
    {"x-host-header cs-host", Kind::field, Field::host},
    {"cs(host)", Kind::fallback, Field::host},  // CloudFront has the distribution's name here.
    {"cs-protocol cs-uri-scheme", Kind::field, Field::scheme},
    {"cs-uri", Kind::field, Field::target},
    {"cs-uri-stem cs-uri-path", Kind::field, Field::path},
    {"cs-uri-query", Kind::field, Field::query},
    {"cs-version cs-protocol-version", Kind::field, Field::version},
    {"x-forwarded-for", Kind::header, Field::forwarded_for},
    {"sc-status", Kind::field, Field::status},
    {"sc-bytes", Kind::field, Field::bytes},
    {"ssl-protocol", Kind::field, Field::tls_version},
    {"ssl-cipher", Kind::field, Field::tls_cipher},
    {"c-country", Kind::field, Field::country},
    {"asn", Kind::field, Field::asn},
});

struct HeaderField {
  std::string_view name;
  Field field;
};
constexpr auto kHeaderFields = std::to_array<HeaderField>({
    {"user-agent", Field::user_agent},
    {"referer", Field::referrer},
    {"cookie", Field::cookies},
    {"x-forwarded-for", Field::forwarded_for},
    {"host", Field::host},
});

template <typename Table>
std::optional<Binding> look_up(const Table& table, std::string_view name) {
  for (const KnownNames& row : table) {
    const std::vector<std::string_view> names = split_words(row.names);
    if (std::find(names.begin(), names.end(), name) == names.end()) continue;
    Binding binding{row.kind, row.field, {}};
    for (const HeaderField& header : kHeaderFields) {
      if (row.kind == Kind::header && header.field == row.field) binding.name = header.name;
    }
    return binding;
  }
  return std::nullopt;
}

Binding bind_header(const std::string& name) { return {Kind::header, field_of_header(name), name}; }

}  // namespace

std::optional<Field> field_of_header(std::string_view lower_case_name) {
  for (const HeaderField& header : kHeaderFields) {
    if (header.name == lower_case_name) return header.field;
  }
  return std::nullopt;
}

Binding bind_variable(std::string_view nginx_name) {
  const std::string name = to_lower(nginx_name);
  if (std::optional<Binding> known = look_up(kVariables, name)) return *known;
  if (name.starts_with("http_")) return bind_header(replace_all(name.substr(5), "_", "-"));
  if (name == "content_type") return bind_header("content-type");
  if (name == "content_length") return bind_header("content-length");
  if (name.starts_with("cookie_")) return {Kind::cookie, {}, std::string(nginx_name.substr(7))};
  return {};
}

Binding bind_json_key(std::string_view key) {
  if (key == "ClientXRequestedWith") return bind_header("x-requested-with");
  if (std::optional<Binding> known = look_up(kJsonKeys, to_lower(key))) return *known;
  constexpr std::string_view kTraefikHeader = "request_";  // As in "request_User-Agent".
  if (key.size() > kTraefikHeader.size() && key.starts_with(kTraefikHeader) &&
      key[kTraefikHeader.size()] != to_lower(key[kTraefikHeader.size()])) {
    return bind_header(to_lower(key.substr(kTraefikHeader.size())));
  }
  return bind_variable(key);
}

Binding bind_w3c_field(std::string_view name) {
  const std::string lower = to_lower(name);
  if (std::optional<Binding> known = look_up(kW3cFields, lower)) return *known;
  if (!lower.starts_with("cs(") || !lower.ends_with(')')) return {};
  return bind_header(lower.substr(3, lower.size() - 4));
}

}  // namespace edgeutils::http
