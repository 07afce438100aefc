#include "common/document/json.h"

#include "common/base/json_writer.h"
#include "common/base/text.h"

namespace edgeutils::document {
namespace {

void write_value(JsonWriter& json, const Value& value) {
  switch (value.type()) {
    case Type::null: json.null(); break;
    case Type::boolean: json.value(value.is_true()); break;
    case Type::number: json.raw(is_digit(value.text().back()) ? value.text() : "null"); break;
    case Type::string: json.value(value.text()); break;
    case Type::array:
      json.begin_array();
      for (const Value& item : value.items()) write_value(json, item);
      json.end_array();
      break;
    case Type::object:
      json.begin_object();
      for (const Member& member : value.members())
        write_value(json.key(member.name()), member.value);
      json.end_object();
  }
}

}  // namespace

std::string to_json(const Value& value) {
  JsonWriter json;
  write_value(json, value);
  return json.text();
}

}  // namespace edgeutils::document
