#include "tools/rulecheck/replay/request_tests.h"

#include <fmt/core.h>

#include <map>

#include "common/base/text.h"
#include "common/document/syntax.h"
#include "common/io/fd.h"
#include "common/rules/request_subject.h"
#include "tools/rulecheck/replay/engine.h"
#include "tools/rulecheck/values/wording.h"

namespace edgeutils::rulecheck {
namespace {

using http::Field;

constexpr Timestamp kTestTime{std::chrono::hours(24)};
constexpr std::uint64_t kMostRepeats = 1'000'000;

// One test's request: what its URL and headers imply, and any field that it states outright.
class WrittenRequest final : public rules::RequestSubject {
 public:
  WrittenRequest(const document::Value& test, std::string file)
      : test_(test), file_(std::move(file)) {
    check_keys();
    for (const Field field :
         {Field::time, Field::user_agent, Field::referrer, Field::cookies, Field::forwarded_for}) {
      request_.set(field, "");
    }
    request_.time = kTestTime;
    request_.set(Field::method, keep(to_upper(text("method", "GET"))));
    request_.set(Field::version, "HTTP/1.1");
    request_.set(Field::client, text("ip", "192.0.2.1"));
    request_.client = edgeutils::to_address(request_[Field::client]);
    if (!request_.client)
      fail(*test.find("ip"), "this is not an address", "write it like 192.0.2.1");
    read_url(text("url", ""));
    read_headers();
    read_fields();
    reset(request_);
  }

  [[nodiscard]] std::string lacking(const expr::Node& root) const {
    std::string first;
    expr::visit(root, [&](const expr::Node& node) {
      if (!first.empty() || node.field == nullptr || stated_.contains(node.field)) return;
      first = rules::first_not_logged(node, {.fields = request_.fields, .all_headers = true});
    });
    return first;
  }

  [[nodiscard]] std::string_view text(std::string_view key, std::string_view otherwise) const {
    const document::Value* value = test_.find(key);
    if (value != nullptr && !value->is_container()) return value->text();
    if (value == nullptr && !otherwise.empty()) return otherwise;
    fail(value == nullptr ? test_ : *value, fmt::format("a test needs \"{}\" as text", key),
         R"(the least is {"url": "/admin", "expect": "block"})");
  }

  [[noreturn]] void fail(const document::Value& at, std::string cause, std::string hint) const {
    throw Error(document::where(file_, at), std::move(cause), std::move(hint));
  }

 private:
  expr::Value fetch(const expr::Field& field) override {
    const auto found = stated_.find(&field);
    return found == stated_.end() ? RequestSubject::fetch(field) : found->second;
  }

  void check_keys() const {
    const std::vector<std::string> keys{"name",   "method", "url",    "ip",  "headers",
                                        "fields", "repeat", "expect", "rule"};
    for (const document::Member& member : test_.members()) {
      if (std::count(keys.begin(), keys.end(), member.name()) > 0) continue;
      fail(member.key, "unknown key " + quote(member.name()), suggest(member.name(), keys));
    }
  }

  void read_url(std::string_view url) {
    std::string_view host = "example.com";
    request_.set(Field::scheme, url.starts_with("http://") ? "http" : "https");
    if (url.starts_with("http://") || url.starts_with("https://")) {
      url.remove_prefix(url.find("//") + 2);
      host = url.substr(0, url.find_first_of("/?"));
      url.remove_prefix(host.size());
      if (!url.starts_with('/')) url = keep('/' + std::string(url));
    }
    if (!url.starts_with('/'))
      fail(*test_.find("url"), "this is not a URL", "start it with / or https://");
    request_.set(Field::host, host.ends_with(']') ? host : host.substr(0, host.rfind(':')));
    request_.set(Field::target, url);
    request_.set(Field::path, url.substr(0, url.find('?')));
    request_.set(Field::query, url.substr(std::min(url.size(), request_[Field::path].size() + 1)));
  }

  void read_headers() {
    static const std::map<std::string_view, Field> kWithAField{
        {"cookie", Field::cookies},
        {"host", Field::host},
        {"referer", Field::referrer},
        {"user-agent", Field::user_agent},
        {"x-forwarded-for", Field::forwarded_for}};
    for (const document::Member& header : members("headers")) {
      const std::string_view name = keep(to_lower(header.name()));
      std::vector<std::string> values;
      for (const document::Value& value :
           header.value.is_array() ? header.value.items() : std::span(&header.value, 1)) {
        request_.headers.push_back({name, value.text()});
        values.emplace_back(value.text());
      }
      const auto field = kWithAField.find(name);
      if (field != kWithAField.end())
        request_.set(field->second, keep(join(values, name == "cookie" ? "; " : ", ")));
    }
  }

  void read_fields() {
    for (const document::Member& member : members("fields")) {
      const expr::Field* field = rules::scheme().find(member.name());
      if (field == nullptr) {
        const std::string guess = did_you_mean(member.name(), rules::scheme().names());
        fail(member.key, "unknown field " + quote(member.name()),
             guess.empty() ? "edgeutils-rules(7) lists the fields" : guess);
      }
      stated_[field] = value_of(member.value, field->type);
    }
  }

  expr::Value value_of(const document::Value& given, expr::Type type) {
    using expr::Scalar;
    std::vector<expr::Value> items;
    if (type.map ? given.is_object() : type.arrays > 0 && given.is_array()) {
      for (const document::Value& item : given.items())
        items.push_back(value_of(item, type.element()));
      for (const document::Member& entry : given.members()) {
        items.insert(items.end(),
                     {expr::Value::of_text(entry.name()), value_of(entry.value, type.element())});
      }
      return lasting_.keep_items(items);
    }
    if (type.is(Scalar::boolean) && given.is_boolean())
      return expr::Value::of_truth(given.is_true());
    if (type.is(Scalar::integer) && given.as_integer())
      return expr::Value::of_number(*given.as_integer());
    if (type.is(Scalar::string) && given.is_string()) return expr::Value::of_text(given.text());
    const auto address = edgeutils::to_address(given.text());
    if (type.is(Scalar::address) && address) return lasting_.keep_address(*address);
    fail(given, "this field has type " + to_string(type), "give a value of that type");
  }

  [[nodiscard]] std::span<const document::Member> members(std::string_view key) const {
    const document::Value* object = test_.find(key);
    if (object == nullptr) return {};
    if (!object->is_object())
      fail(*object, fmt::format("\"{}\" must be an object", key), "map each name to its value");
    return object->members();
  }

  std::string_view keep(std::string_view text) { return lasting_.keep_text(text).text(); }

  const document::Value& test_;
  std::string file_;
  http::Request request_;
  std::map<const expr::Field*, expr::Value> stated_;
  expr::Arena lasting_;
};

Verdict expected_verdict(const WrittenRequest& request, const document::Value& test) {
  const std::string word = to_lower(request.text("expect", ""));
  if (word == "pass" || word == "allow") return Verdict::pass;
  if (word == "block") return Verdict::block;
  if (word.ends_with("challenge")) return Verdict::challenge;
  if (word == "respond" || word == "redirect") return Verdict::respond;
  request.fail(*test.find("expect"), quote(word) + " is no verdict",
               suggest(word, {"pass", "block", "challenge", "respond"}));
}

std::vector<const document::Value*> tests_in(const std::vector<document::Value>& documents) {
  std::vector<const document::Value*> tests;
  for (const document::Value& root : documents) {
    const document::Value& list = root.find("tests") == nullptr ? root : *root.find("tests");
    for (const document::Value& test : list.is_array() ? list.items() : std::span(&list, 1))
      tests.push_back(&test);
  }
  return tests;
}

// Runs the test on a fresh `engine`, and gives a finding if it fails.
std::optional<Finding> run_test(const document::Value& test, const std::string& file,
                                Engine& engine) {
  WrittenRequest request(test, file);
  const Verdict expected = expected_verdict(request, test);
  std::uint64_t repeats = 1;
  if (const document::Value* repeat = test.find("repeat")) {
    repeats = parse_unsigned(repeat->text(), document::where(file, *repeat), 1, kMostRepeats);
  }
  engine.mark_untested([&](const expr::Node& root) { return request.lacking(root); }, true, false);
  Outcome outcome;
  for (; repeats > 0; --repeats) outcome = engine.run(request, nullptr, kTestTime);

  const std::string_view rule = request.text("rule", "*");
  const bool by_that_rule = rule == "*" || (outcome.rule != nullptr && outcome.rule->id == rule);
  if (outcome.verdict == expected && by_that_rule) return std::nullopt;
  Finding finding{.id = "test-failed",
                  .where = document::where(file, test),
                  .message = fmt::format(
                      "test {} expects {}{}, but gets {}",
                      quote(request.text("name", request.text("url", ""))), to_string(expected),
                      rule == "*" ? "" : " from rule " + quote(rule), to_string(outcome.verdict)),
                  .hint =
                      "correct the rule or the test; a rule is left out if the test's \"fields\" "
                      "lack one that it needs"};
  if (outcome.rule != nullptr) {
    finding.related.push_back({outcome.rule->where, "decided by rule " + quote(outcome.rule->id)});
  }
  return finding;
}

}  // namespace

void run_request_tests(const std::string& path, const std::vector<rules::Ruleset>& rulesets,
                       const rules::FindingSink& sink) {
  const std::string file = input_name(path);
  const std::vector<document::Value> documents = document::parse_file(path);
  const std::vector<const document::Value*> tests = tests_in(documents);
  if (tests.empty())
    throw Error(file, "holds no test", "rulecheck-rulesets(7) shows how to write one");
  std::vector<RuleTally> never_tested;
  for (const document::Value* test : tests) {
    Engine engine(rulesets);
    if (std::optional<Finding> failure = run_test(*test, file, engine)) sink(std::move(*failure));
    if (test == tests.front()) never_tested = engine.tallies();
    for (std::size_t i = 0; i < never_tested.size(); ++i) {
      if (engine.tallies()[i].untested.empty()) never_tested[i].untested.clear();
    }
  }
  for (const RuleTally& tally : never_tested) {
    if (tally.untested.empty()) continue;
    sink(rules::finding_at(
        {.where = tally.rule->where}, Severity::warning, "untested-rule",
        fmt::format("rule {} is untested: no test gives {}", quote(tally.rule->id), tally.untested),
        "state it under \"fields\" in a test, or give the list with --list"));
  }
}

}  // namespace edgeutils::rulecheck
