#pragma once

#include <memory>
#include <optional>
#include <string>

#include "common/base/guards.h"
#include "common/io/fd.h"
#include "tools/pipesafe/run/spool.h"

namespace edgeutils::pipesafe {

// The file behind -o. Use it only while holding the destination's DestinationLock.
class TargetFile {
 public:
  TargetFile(std::string real_path, std::optional<mode_t> mode)
      : path_(std::move(real_path)), mode_(mode) {}

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] Fd open_present() const;  // Closed if there is no file yet.

  // Beside the file, under a hidden name that has `role` in it and the same ending.
  [[nodiscard]] std::unique_ptr<Spool> make_spool(std::string_view role) const;
  // Gives the spool the present file's owner, mode and extended attributes.
  void copy_attributes(const Spool& spool, const Guards& guards) const;
  // Gives an open file the mode of --file-mode, if there is one.
  void apply_mode(int fd) const;
  void replace_with(Spool& spool) const;  // Atomic, and durable on return.

  // Keeps the present file under a second name, so that it can be put back even on a full disk.
  void set_aside() const;
  [[nodiscard]] bool is_set_aside() const;
  // If nothing was set aside, there was no file, and so there is none again.
  void put_back() const;
  void drop_set_aside() const;

 private:
  [[nodiscard]] std::string sibling(std::string_view role) const;
  void make_durable() const;

  std::string path_;
  std::optional<mode_t> mode_;
};

// Throws a usage Error for a directory, a device or a pipe.
void require_replaceable(const std::string& file);

}  // namespace edgeutils::pipesafe
