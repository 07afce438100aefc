#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/error.h"

namespace edgeutils::qsreplay {

static_assert(std::endian::native == std::endian::little, "the formats are little-endian");

template <typename T>
[[nodiscard]] T load(const char* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

template <typename T>
[[nodiscard]] std::string_view bytes_of(const T& value) {
  return {static_cast<const char*>(static_cast<const void*>(&value)), sizeof value};
}

// The bytes are damaged, or of a newer format.
class Undecodable : public Error {
 public:
  using Error::Error;
};

// Builds a record: numbers as they lie in memory, strings after a 32-bit length.
class Encoder {
 public:
  template <typename T>
  Encoder& fixed(const T& value) {
    bytes_ += bytes_of(value);
    return *this;
  }
  Encoder& string(std::string_view text) {
    fixed(static_cast<std::uint32_t>(text.size()));
    bytes_ += text;
    return *this;
  }
  Encoder& strings(const std::vector<std::string>& texts) {
    fixed(static_cast<std::uint32_t>(texts.size()));
    for (const std::string& text : texts) string(text);
    return *this;
  }
  [[nodiscard]] std::string take() { return std::move(bytes_); }

 private:
  std::string bytes_;
};

// Reads what Encoder wrote. Throws Undecodable, naming `what`, instead of reading past the end.
class Decoder {
 public:
  Decoder(std::string_view bytes, const char* what) : rest_(bytes), what_(what) {}

  [[nodiscard]] std::string_view bytes(std::size_t count) {
    require(count <= rest_.size());
    const std::string_view taken(rest_.data(), count);
    rest_.remove_prefix(count);
    return taken;
  }
  template <typename T>
  [[nodiscard]] T fixed() {
    return load<T>(bytes(sizeof(T)).data());
  }
  // For an enumeration of one byte that runs from 0 to `last`.
  template <typename T>
  [[nodiscard]] T choice(T last) {
    const auto number = fixed<std::uint8_t>();
    require(number <= static_cast<std::uint8_t>(last));
    return static_cast<T>(number);
  }
  [[nodiscard]] bool flag() { return choice(true); }
  [[nodiscard]] std::string_view string() { return bytes(fixed<std::uint32_t>()); }
  [[nodiscard]] std::vector<std::string> strings() {
    std::vector<std::string> texts;
    for (auto left = fixed<std::uint32_t>(); left > 0; --left) texts.emplace_back(string());
    return texts;
  }
  [[nodiscard]] std::string_view rest() const { return rest_; }

  void require(bool condition) const {
    if (!condition) fail();
  }

 private:
  [[noreturn]] void fail() const;

  std::string_view rest_;
  const char* what_;
};

}  // namespace edgeutils::qsreplay
