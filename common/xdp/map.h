// BPF maps. Every failure is an Error whose hint says what to do.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/io/fd.h"

namespace edgeutils::xdp {

struct MapShape {
  std::uint32_t type = 0;  // BPF_MAP_TYPE_*
  std::uint32_t key_size = 4;
  std::uint32_t value_size = 0;
  std::uint32_t entries = 1;
  std::uint32_t flags = 0;
};

class Map {
 public:
  explicit Map(Fd fd);
  Map(const char* name, const MapShape& shape);  // The name has at most 15 characters.

  // An array of one value that programs can only read. `bytes` must not be empty.
  static Map holding(const char* name, std::span<const std::byte> bytes);
  static Map holding(const char* name, std::string_view text);
  // The first value of an array.
  [[nodiscard]] std::string contents() const;

  [[nodiscard]] int fd() const { return fd_.get(); }
  [[nodiscard]] const MapShape& shape() const { return shape_; }

  // Keys and values have the sizes in shape(). False means that there is no such key.
  bool lookup(const void* key, void* value) const;
  void update(const void* key, const void* value) const;
  bool erase(const void* key) const;

  // For a per-CPU array whose value is 64-bit counters: each one's sum over the CPUs.
  [[nodiscard]] std::vector<std::uint64_t> sum_per_cpu(std::uint32_t key) const;

 private:
  Fd fd_;
  MapShape shape_;
};

// The values of an array made with BPF_F_MMAPABLE, shared with the kernel.
class MapMemory {
 public:
  explicit MapMemory(const Map& map);
  MapMemory(const MapMemory&) = delete;
  MapMemory& operator=(const MapMemory&) = delete;
  ~MapMemory();

  template <typename Value>
  [[nodiscard]] Value& as() const {
    return *static_cast<Value*>(address_);
  }

 private:
  std::size_t size_;
  void* address_;
};

}  // namespace edgeutils::xdp
