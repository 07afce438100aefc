#include <fmt/core.h>

#include <algorithm>
#include <string>
#include <unordered_map>
#include <unordered_set>

#include "common/base/text.h"
#include "common/base/units.h"
#include "common/document/parse.h"
#include "common/document/scanner.h"
#include "common/document/yaml_events.h"
#include "common/document/yaml_lookahead.h"
#include "common/document/yaml_scalar.h"
#include "common/document/yaml_simple.h"

namespace edgeutils::document {
namespace {

// What a value holds, with its aliases expanded.
struct YamlWeight {
  std::size_t values = 0;
  std::size_t bytes = 0;
  std::size_t depth = 0;
};

void weigh(const Value& value, std::size_t depth, YamlWeight& weight) {
  ++weight.values;
  weight.bytes += value.text().size();
  if (value.is_container()) weight.depth = std::max(weight.depth, depth);
  for (const Value& item : value.items()) weigh(item, depth + 1, weight);
  for (const Member& member : value.members()) {
    weigh(member.key, depth, weight);
    weigh(member.value, depth + 1, weight);
  }
}

class YamlParser {
 public:
  explicit YamlParser(Scanner in) : in_(in), events_(in_) {}

  std::vector<Value> documents() {
    std::vector<Value> all;
    for (events_.next(); events_.type() != FYET_STREAM_END; events_.next()) {
      if (events_.type() != FYET_DOCUMENT_START) continue;
      anchors_ = {};
      events_.next();
      all.push_back(node(1));
    }
    return all;
  }

 private:
  Value node(std::size_t depth) {
    if (events_.type() == FYET_ALIAS) return alias(depth);
    const Position start = events_.position();
    const std::string anchor(events_.anchor());
    in_.count_values(1, start);
    if (events_.type() != FYET_SCALAR) in_.check_depth(depth, start);
    Value result;
    switch (events_.type()) {
      case FYET_SCALAR: result = scalar(); break;
      case FYET_SEQUENCE_START: result = sequence(depth); break;
      case FYET_MAPPING_START: result = mapping(depth); break;
      default: in_.fail(Fault::syntax, start, "expected a value", "check the indentation");
    }
    result.set_position(start);
    if (!anchor.empty()) anchors_[anchor] = limited_copy(result, depth, anchored_);
    return result;
  }

  Value limited_copy(const Value& value, std::size_t depth, YamlWeight& total) const {
    total.depth = 0;
    weigh(value, depth, total);
    in_.check_depth(total.depth, events_.position());
    if (total.values <= kMaxAliasValues && total.bytes <= kMaxAliasBytes) return value;
    in_.fail(Fault::limit, events_.position(),
             fmt::format("anchors and aliases expand past the limit of {} or {}",
                         plural(kMaxAliasValues, "value"), format_size(kMaxAliasBytes)),
             "look for aliases of aliases, which multiply");
  }

  Value alias(std::size_t depth) {
    const auto anchor = anchors_.find(std::string(events_.text()));
    if (anchor == anchors_.end()) {
      in_.fail(Fault::syntax, events_.position(),
               fmt::format("the alias '*{}' has no finished anchor before it",
                           printable(events_.text())),
               "define the anchor earlier in the same document; a value cannot contain itself");
    }
    return limited_copy(anchor->second, depth, aliased_);
  }

  [[nodiscard]] Value scalar() const {
    const std::string_view text = events_.text();
    std::string_view tag = events_.tag();
    constexpr std::string_view kCore = "tag:yaml.org,2002:";
    if (tag.starts_with(kCore)) tag.remove_prefix(kCore.size());
    if (tag == "int" || tag == "float" || tag == "bool" || tag == "null") {
      return resolve_yaml_scalar(text);
    }
    switch (events_.style()) {
      case FYSS_DOUBLE_QUOTED: return Value::string(text, Quoting::escaped);
      case FYSS_SINGLE_QUOTED: return Value::string(text, Quoting::doubled);
      case FYSS_PLAIN:
        if (tag != "str" && tag != "!") return resolve_yaml_scalar(text);
        [[fallthrough]];
      default: return Value::string(text, Quoting::verbatim);
    }
  }

  Value sequence(std::size_t depth) {
    Value items = Value::array();
    for (events_.next(); events_.type() != FYET_SEQUENCE_END; events_.next()) {
      items.push_back(node(depth + 1));
    }
    return items;
  }

  Value key(std::size_t depth) {
    Value written = node(depth);
    if (written.is_string()) return written;
    // To YAML, {{ name }} is a mapping whose key is a mapping without values.
    if (written.is_object() &&
        std::all_of(written.members().begin(), written.members().end(),
                    [](const Member& member) { return member.value.is_null(); })) {
      in_.fail(Fault::syntax, written.position(), "a key is a list or a mapping, not text",
               "put a template such as {{ name }} in quotes");
    }
    Value name = yaml_key(written);
    // Keys inside keys would double their backslashes at each level.
    constexpr std::size_t kLongestKey = 1024;
    if (written.is_container() && name.text().size() > kLongestKey) {
      in_.fail(Fault::limit, written.position(),
               "a key that is a collection is longer than the limit of 1 KiB", "make it text");
    }
    return name;
  }

  Value mapping(std::size_t depth) {
    std::vector<Member> members;
    std::vector<Value> merged;
    Value merge_key;
    for (events_.next(); events_.type() != FYET_MAPPING_END; events_.next()) {
      const bool merges =
          events_.type() == FYET_SCALAR && events_.style() == FYSS_PLAIN && events_.text() == "<<";
      Value name = key(depth + 1);
      events_.next();
      Value value = node(depth + 1);
      if (merges) {
        add_merge_sources(std::move(value), name.position(), merged);
        if (!merge_key.is_null()) in_.repeated_key(merge_key, name);
        merge_key = std::move(name);
      } else {
        members.push_back({std::move(name), std::move(value)});
      }
    }
    Value object = in_.make_object(members);
    if (!merged.empty()) merge_into(object, merged);
    return object;
  }

  void add_merge_sources(Value value, Position where, std::vector<Value>& sources) const {
    for (Value& source : value.is_array() ? value.items() : std::span(&value, 1)) {
      if (!source.is_object()) {
        in_.fail(Fault::syntax, where,
                 fmt::format("'<<' merges mappings, and this is {}", describe(source.type())),
                 "give it an alias of a mapping, or a list of those");
      }
      sources.push_back(std::move(source));
    }
  }

  // The mapping's own keys win, then those of earlier sources.
  static void merge_into(Value& object, std::vector<Value>& sources) {
    std::unordered_set<std::string> present;
    for (const Member& member : object.members()) present.emplace(member.name());
    for (Value& source : sources) {
      for (Member& member : source.members()) {
        if (present.emplace(member.name()).second) object.append(std::move(member));
      }
    }
  }

  Scanner in_;
  YamlEvents events_;
  std::unordered_map<std::string, Value> anchors_;
  YamlWeight anchored_;
  YamlWeight aliased_;
};

// JSON is YAML too, and our parser reads it ten times as fast and in a tenth of the memory.
std::optional<Value> parse_if_json(std::string_view text, const ParseOptions& options) {
  if (!text.starts_with('{') && !text.starts_with('[')) return std::nullopt;
  const std::size_t listed = options.duplicates != nullptr ? options.duplicates->size() : 0;
  try {
    return parse_json(text, options);
  } catch (const ParseError& error) {
    if (error.fault() == Fault::limit) throw;
    if (options.duplicates != nullptr) options.duplicates->resize(listed);
    return std::nullopt;
  }
}

}  // namespace

std::vector<Value> parse_yaml(std::string_view text, const ParseOptions& options) {
  const Scanner in(text, options, kMaxYamlOrTomlBytes);
  std::vector<Value> documents;
  if (in.at_end()) return documents;
  if (std::optional<Value> json = parse_if_json(text, options)) {
    documents.push_back(std::move(*json));
    return documents;
  }
  check_yaml_lookahead(in);
  const std::size_t listed = options.duplicates != nullptr ? options.duplicates->size() : 0;
  if (std::optional<std::vector<Value>> simple = parse_simple_yaml(in)) return std::move(*simple);
  if (options.duplicates != nullptr) options.duplicates->resize(listed);
  return YamlParser(in).documents();
}

}  // namespace edgeutils::document
