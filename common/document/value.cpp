#include "common/document/value.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <string>
#include <utility>

#include "common/document/huge_pages.h"
#include "common/document/scanner.h"

namespace edgeutils::document {
namespace {

template <typename Whole>
std::optional<Whole> whole_number(const Value& value, double least) {
  if (!value.is_number()) return std::nullopt;
  const std::string_view digits = value.text();
  Whole whole = 0;
  const auto [stop, status] = std::from_chars(digits.begin(), digits.end(), whole);
  if (stop == digits.end()) return status == std::errc{} ? std::optional(whole) : std::nullopt;
  constexpr double kLargestExact = 0x1p53;
  const double real = value.as_number();
  if (real != std::trunc(real) || real < least || real > kLargestExact) return std::nullopt;
  return static_cast<Whole>(real);
}

// Two overlapping words do for up to 16 bytes, and are much quicker than a call of memcpy.
void copy_short_text(std::string_view text, char* target) {
  const auto copy_ends = [&](std::size_t word) {
    std::memcpy(target, text.data(), word);
    std::memcpy(target + text.size() - word, text.data() + text.size() - word, word);
  };
  if (text.size() >= 8) return copy_ends(8);
  if (text.size() >= 4) return copy_ends(4);
  if (text.size() >= 2) return copy_ends(2);
  if (!text.empty()) copy_ends(1);
}

template <typename Child>
void free_children(void* data, std::size_t size, std::size_t capacity) {
  std::destroy_n(static_cast<Child*>(data), size);
  std::allocator<Child>().deallocate(static_cast<Child*>(data), capacity);
}

}  // namespace

template <typename Child>
Child* Value::allocate(std::size_t size, std::size_t capacity) {
  Child* data = std::allocator<Child>().allocate(capacity);
  prefer_huge_pages(data, capacity * sizeof(Child));
  fields_.storage.heap = {data, static_cast<std::uint32_t>(size),
                          static_cast<std::uint32_t>(capacity)};
  fields_.on_heap = true;
  return data;
}

template <typename Child>
Value Value::container(Type type, std::span<Child> moved, std::size_t capacity) {
  Value result;
  result.fields_.type = type;
  if (capacity == 0) return result;
  std::uninitialized_move(moved.begin(), moved.end(),
                          result.allocate<Child>(moved.size(), capacity));
  return result;
}

template <typename Child>
Child& Value::add_child(Type wanted, Child child) {
  const std::span<Child> old = children<Child>(wanted);
  if (old.empty() || old.size() == fields_.storage.heap.capacity) {
    Value grown = container(wanted, old, std::max<std::size_t>(2, 2 * old.size()));
    grown.set_position(position());
    *this = std::move(grown);
  }
  Heap& heap = fields_.storage.heap;
  return *std::construct_at(static_cast<Child*>(heap.data) + heap.size++, std::move(child));
}

void Value::release() noexcept {
  const Heap& heap = fields_.storage.heap;
  switch (type()) {
    case Type::array: free_children<Value>(heap.data, heap.size, heap.capacity); break;
    case Type::object: free_children<Member>(heap.data, heap.size, heap.capacity); break;
    default: free_children<char>(heap.data, heap.size, heap.capacity);
  }
}

Value::Value(Type type, std::string_view text) {
  fields_.type = type;
  if (text.size() > sizeof(Storage)) {
    text.copy(allocate<char>(text.size(), text.size()), text.size());
    return;
  }
  copy_short_text(text, fields_.storage.small.data());
  fields_.small_size = static_cast<std::uint8_t>(text.size());
}

Value::Value(const Value& other) : Value(other.type(), other.text()) {
  fields_.position = other.position();
  fields_.quoting = other.quoting();
  fields_.cell = other.is_cell();
  if (other.size() == 0) return;
  const std::size_t size = other.size();
  if (is_array()) std::uninitialized_copy_n(other.items().data(), size, allocate<Value>(0, size));
  if (is_object()) {
    std::uninitialized_copy_n(other.members().data(), size, allocate<Member>(0, size));
  }
  fields_.storage.heap.size = fields_.storage.heap.capacity;  // Only now are they there to destroy.
}

Value& Value::operator=(const Value& other) {
  if (this != &other) *this = Value(other);
  return *this;
}

Value& Value::operator=(Value&& other) noexcept {
  Value taken(std::move(other));  // `other` may be one of our own children.
  std::swap(fields_, taken.fields_);
  return *this;
}

Value Value::boolean(bool truth) { return {Type::boolean, truth ? "true" : "false"}; }
Value Value::unsigned_integer(std::uint64_t number) { return number_text(std::to_string(number)); }
Value Value::number_text(std::string_view digits) { return {Type::number, digits}; }

Value Value::string(std::string_view text, Quoting quoting) {
  Value result(Type::string, text);
  result.fields_.quoting = quoting;
  return result;
}

Value Value::cell(std::string_view text, Quoting quoting) {
  Value result = string(text, quoting);
  result.fields_.cell = true;
  if (!text.empty() && json_number_length(text) == text.size()) {
    result.fields_.type = Type::number;
  } else if (equal_ignoring_case(text, "true") || equal_ignoring_case(text, "false")) {
    result.fields_.type = Type::boolean;
  }
  return result;
}

Value Value::array(std::span<Value> moved_items) {
  return container(Type::array, moved_items, moved_items.size());
}

Value Value::object(std::span<Member> moved_members) {
  return container(Type::object, moved_members, moved_members.size());
}

double Value::as_number() const {
  if (!is_number()) return 0;
  const std::string_view digits = text();
  double real = 0;
  if (std::from_chars(digits.begin(), digits.end(), real).ec == std::errc{}) return real;
  return std::strtod(std::string(digits).c_str(), nullptr);  // Rounds to zero or infinity.
}

std::optional<std::int64_t> Value::as_integer() const {
  return whole_number<std::int64_t>(*this, -0x1p53);
}

std::optional<std::uint64_t> Value::as_unsigned() const {
  return whole_number<std::uint64_t>(*this, 0);
}

Value& Value::push_back(Value item) { return add_child(Type::array, std::move(item)); }

const Member* Value::find_member(std::string_view key) const {
  for (const Member& member : members()) {
    if (member.name() == key) return &member;
  }
  return nullptr;
}

const Value* Value::find(std::string_view key) const {
  const Member* member = find_member(key);
  return member != nullptr ? &member->value : nullptr;
}

Value* Value::find(std::string_view key) {
  for (Member& member : members()) {
    if (member.name() == key) return &member.value;
  }
  return nullptr;
}

Value& Value::set(std::string_view key, Value value) {
  if (Value* existing = find(key)) return *existing = std::move(value);
  return append({string(key), std::move(value)});
}

Value& Value::append(Member member) { return add_child(Type::object, std::move(member)).value; }

std::string_view describe(Type type) {
  constexpr std::array<std::string_view, 6> kNames = {"null",     "a boolean", "a number",
                                                      "a string", "an array",  "an object"};
  return kNames.at(static_cast<std::size_t>(type));
}

}  // namespace edgeutils::document
