#include "common/rules/embedded_lists.h"

#include "common/base/text.h"
#include "common/rules/lists.h"

namespace edgeutils::rules {

expr::Lists embedded_lists(const document::Value& ruleset, const std::string& file) {
  constexpr const char* kShape = R"(write "lists": {"bad": ["192.0.2.0/24"]})";
  const document::Value* all = ruleset.find("lists");
  if (all == nullptr) return {};
  if (!all->is_object())
    throw Error(document::where(file, *all), "\"lists\" must be an object", kShape);
  expr::Lists lists;
  for (const document::Member& list : all->members()) {
    if (list.value.items().empty()) {
      throw Error(document::where(file, list.value),
                  "the list " + quote(list.name()) + " needs an array of entries", kShape);
    }
    lists.emplace(list.name(), list_of_values(list.value.items(), file));
  }
  return lists;
}

document::Value lists_document(const expr::Lists& lists) {
  document::Value all = document::Value::object();
  for (const auto& [name, set] : lists) {
    document::Value& entries = all.set(name, document::Value::array());
    for (const expr::AddressRange& range : set->addresses) {
      entries.push_back(document::Value::string(expr::to_string(range)));
    }
    for (const std::string& entry : set->strings) entries.push_back(document::Value::string(entry));
  }
  return all;
}

}  // namespace edgeutils::rules
