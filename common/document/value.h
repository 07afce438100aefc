// The tree that every structured file is read into, whatever its syntax.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace edgeutils::document {

// Both count from 1, and columns count characters, not bytes. Zero on a value built by a program.
struct Position {
  std::uint32_t line = 0;
  std::uint32_t column = 0;

  friend bool operator==(Position, Position) = default;
  friend bool operator<(Position a, Position b) {
    return a.line != b.line ? a.line < b.line : a.column < b.column;
  }
};

enum class Type : std::uint8_t { null, boolean, number, string, array, object };

// How a string was written, which SourceMap needs to find its characters in the file.
enum class Quoting : std::uint8_t {
  escaped,   // "a\tb" in JSON, TOML and YAML
  verbatim,  // unquoted text, and YAML's block scalars
  literal,   // TOML's 'text'
  doubled,   // YAML's 'it''s' and CSV's "a ""b"""
};

struct Member;

// A JSON value that knows where it stood. It takes 32 bytes, and text of up to 16 needs no more.
//
// Objects keep the order of their keys, and numbers keep their digits, so a document that is read,
// edited and written again changes only where it was edited. Copies are deep. As with std::vector,
// growing a container invalidates pointers to its children, and moving a value invalidates views of
// its text. Asking for the wrong type is safe and gives an empty answer.
class Value {
 public:
  Value() = default;  // null
  Value(const Value& other);
  Value(Value&& other) noexcept : fields_(other.fields_) { other.fields_ = {}; }
  Value& operator=(const Value& other);
  Value& operator=(Value&& other) noexcept;
  ~Value() {
    if (fields_.on_heap) release();
  }

  static Value boolean(bool truth);
  static Value unsigned_integer(std::uint64_t number);
  static Value number_text(std::string_view digits);  // JSON's syntax, or inf, -inf or nan.
  static Value string(std::string_view text, Quoting quoting = Quoting::escaped);
  // Text from a format without types: a number or a boolean if it reads as one, else a string.
  static Value cell(std::string_view text, Quoting quoting = Quoting::verbatim);
  static Value array(std::span<Value> moved_items = {});
  static Value object(std::span<Member> moved_members = {});  // The keys must differ.

  [[nodiscard]] Type type() const { return fields_.type; }
  [[nodiscard]] bool is_null() const { return type() == Type::null; }
  [[nodiscard]] bool is_boolean() const { return type() == Type::boolean; }
  [[nodiscard]] bool is_number() const { return type() == Type::number; }
  [[nodiscard]] bool is_string() const { return type() == Type::string; }
  [[nodiscard]] bool is_array() const { return type() == Type::array; }
  [[nodiscard]] bool is_object() const { return type() == Type::object; }
  [[nodiscard]] bool is_container() const { return is_array() || is_object(); }

  [[nodiscard]] bool is_cell() const { return fields_.cell; }  // So it may be meant as a string.

  [[nodiscard]] Position position() const { return fields_.position; }
  void set_position(Position position) { fields_.position = position; }
  [[nodiscard]] Quoting quoting() const { return fields_.quoting; }

  // A string's characters, a number's digits, "true" or "false" (a cell keeps its case).
  [[nodiscard]] std::string_view text() const {
    if (!fields_.on_heap) return {fields_.storage.small.data(), fields_.small_size};
    if (is_container()) return {};
    return {static_cast<const char*>(fields_.storage.heap.data), fields_.storage.heap.size};
  }
  [[nodiscard]] bool is_true() const {
    return is_boolean() && (text()[0] == 't' || text()[0] == 'T');
  }
  [[nodiscard]] double as_number() const;
  // Empty unless this is a whole number in range; 1.0 and 1e3 are whole.
  [[nodiscard]] std::optional<std::int64_t> as_integer() const;
  [[nodiscard]] std::optional<std::uint64_t> as_unsigned() const;

  // The number of items or members.
  [[nodiscard]] std::size_t size() const {
    return fields_.on_heap && is_container() ? fields_.storage.heap.size : 0;
  }

  [[nodiscard]] std::span<const Value> items() const { return children<Value>(Type::array); }
  [[nodiscard]] std::span<Value> items() { return children<Value>(Type::array); }
  Value& push_back(Value item);  // Makes an array of anything else first.

  [[nodiscard]] std::span<const Member> members() const;
  [[nodiscard]] std::span<Member> members();
  // Lookups scan the members, which is fastest up to dozens; MemberIndex serves wider objects.
  [[nodiscard]] const Member* find_member(std::string_view key) const;
  [[nodiscard]] const Value* find(std::string_view key) const;
  [[nodiscard]] Value* find(std::string_view key);
  // Replaces in place or appends. Makes an object of anything else first.
  Value& set(std::string_view key, Value value);
  Value& append(Member member);  // As set(), for a key known to be new.

 private:
  struct Heap {
    void* data;
    std::uint32_t size;
    std::uint32_t capacity;
  };
  union Storage {
    std::array<char, sizeof(Heap)> small;
    Heap heap;
  };
  struct Fields {
    Storage storage{};
    Position position;
    Type type = Type::null;
    Quoting quoting = Quoting::escaped;
    std::uint8_t small_size = 0;
    bool on_heap = false;
    bool cell = false;
  };

  Value(Type type, std::string_view text);

  template <typename Child>
  [[nodiscard]] std::span<Child> children(Type wanted) const {
    if (type() != wanted || !fields_.on_heap) return {};
    return {static_cast<Child*>(fields_.storage.heap.data), fields_.storage.heap.size};
  }
  template <typename Child>
  Child* allocate(std::size_t size, std::size_t capacity);
  template <typename Child>
  static Value container(Type type, std::span<Child> moved, std::size_t capacity);
  template <typename Child>
  Child& add_child(Type wanted, Child child);
  void release() noexcept;

  Fields fields_;
};

struct Member {
  Value key;  // A string, with its own position.
  Value value;

  [[nodiscard]] std::string_view name() const { return key.text(); }
};

inline std::span<const Member> Value::members() const { return children<Member>(Type::object); }
inline std::span<Member> Value::members() { return children<Member>(Type::object); }

// Equality as in JSON Schema: positions and the order of keys do not count, and 1 equals 1.0.
bool operator==(const Value& a, const Value& b);
std::size_t hash_value(const Value& value);  // Equal values hash alike.

// For messages: "null", "a boolean", "a number", "a string", "an array", "an object".
std::string_view describe(Type type);

}  // namespace edgeutils::document
