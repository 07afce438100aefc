#include "tools/qsreplay/read/files.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "common/base/text.h"
#include "common/io/input.h"
#include "tools/qsreplay/store/names.h"

namespace edgeutils::qsreplay {
namespace {

namespace fs = std::filesystem;

using FileContents = std::map<std::string_view, std::string_view>;

// Every replica can read every value, so a link must not bring in a file from elsewhere.
void require_file_within(const fs::directory_entry& entry, const fs::path& top) {
  if (!entry.is_regular_file()) {
    throw Error(entry.path().string(), "this is not a file, a directory, or a link to a file",
                "nothing was changed; remove it, or put a copy in its place");
  }
  if (entry.is_symlink() && *fs::canonical(entry).lexically_relative(top).begin() == "..") {
    throw Error(entry.path().string(), "this link leads outside the directory",
                "nothing was changed; remove it, or put a copy in its place");
  }
}

std::map<std::string, std::string> paths_by_key(const std::string& directory,
                                                const std::string& prefix) try {
  std::map<std::string, std::string> paths;
  const fs::path top = fs::canonical(directory);
  for (fs::recursive_directory_iterator entry(directory), end; entry != end; ++entry) {
    if (entry->path().filename() == ".git") {
      entry.disable_recursion_pending();
    } else if (entry->is_symlink() || !entry->is_directory()) {
      require_file_within(*entry, top);
      paths[prefix + entry->path().lexically_relative(directory).string()] = entry->path();
    }
  }
  return paths;
} catch (const fs::filesystem_error& error) {
  throw Error(error.path1().empty() ? directory : error.path1().string(), error.code().message(),
              "nothing was changed; give a directory that can be read to its depth");
}

FileContents unpack_files(std::string_view packed) {
  FileContents files;
  for (Decoder in(packed, "a directory"); !in.rest().empty();) {
    const Change change = read_change(in, 0);
    files[change.key] = change.value.value_or("");
  }
  return files;
}

}  // namespace

std::string pack_directory(const std::string& directory, const std::string& prefix) {
  std::string packed;
  for (const auto& [key, path] : paths_by_key(directory, prefix)) {
    check_key(key, path);
    append_change(packed, {Table::data, key, read_bytes(path, kMaxValueSize)});
    check_size("the content of the directory", packed.size(), kMaxValueSize, directory);
  }
  return packed;
}

std::vector<Difference> compare_with_files(const View& view, std::string_view prefix,
                                           std::string_view packed, bool prune) {
  FileContents files = unpack_files(packed);
  std::vector<Difference> differences;
  view.scan(Table::data, prefix, [&](const Entry& entry) {
    const auto file = files.extract(entry.key);
    if (file.empty() && prune) differences.push_back({entry.key, entry, std::nullopt});
    if (!file.empty() && file.mapped() != entry.value) {
      differences.push_back({entry.key, entry, file.mapped()});
    }
  });
  for (const auto& [key, content] : files) {
    check_key(key, "DIR");
    Decoder(key, "a directory").require(key.starts_with(prefix));
    differences.push_back({key, std::nullopt, content});
  }
  std::ranges::sort(differences, {}, &Difference::key);
  return differences;
}

SyncReview::SyncReview(std::string_view packed) : files_(unpack_files(packed).size()) {}

void SyncReview::add(const Difference& difference) {
  const auto& [key, before, after] = difference;
  if (!before) ++added_;
  if (!after) ++deleted_;
  if (before && after && after->empty() && emptied_.empty()) emptied_ = key;
}

std::vector<Objection> SyncReview::objections() const {
  if (files_ == 0) return {{kEmptyGuard, "the directory has no files"}};
  std::vector<Objection> objections;
  if (!emptied_.empty()) {
    objections.push_back(
        {kEmptyGuard, fmt::format("the file of {} has become empty", quote(emptied_))});
  }
  const std::size_t existing = files_ - added_ + deleted_;
  if (deleted_ > 1 && deleted_ * 3 > existing) {
    objections.push_back({kPruneGuard, fmt::format("this would delete {} of {}", deleted_,
                                                   plural(existing, "key"))});
  }
  return objections;
}

}  // namespace edgeutils::qsreplay
