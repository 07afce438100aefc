#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tools/qsreplay/store/store.h"

// A directory of files as keys, for `sync` and `rollout --dir`.
namespace edgeutils::qsreplay {

inline constexpr const char* kEmptyGuard = "empty";
inline constexpr const char* kPruneGuard = "prune";

// The files below `directory`, each under `prefix` and its relative path, packed as changes are.
[[nodiscard]] std::string pack_directory(const std::string& directory, const std::string& prefix);

struct Difference {
  std::string_view key;
  std::optional<Entry> before;
  std::optional<std::string_view> after;
};

// The changes that make the keys under `prefix` equal to `packed`, in key order. Keys that have no
// file are deleted only with `prune`. The result points into `packed` and the view.
[[nodiscard]] std::vector<Difference> compare_with_files(const View& view, std::string_view prefix,
                                                         std::string_view packed, bool prune);

struct Objection {
  const char* guard;
  std::string cause;
};

// Looks for signs that a directory is not the one that was meant, or is only half made.
class SyncReview {
 public:
  explicit SyncReview(std::string_view packed);
  void add(const Difference& difference);
  [[nodiscard]] std::vector<Objection> objections() const;

 private:
  std::size_t files_;
  std::size_t added_ = 0;
  std::size_t deleted_ = 0;
  std::string emptied_;  // The first key whose file has become empty.
};

}  // namespace edgeutils::qsreplay
