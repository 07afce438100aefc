#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

// The right message depends on what the directory is for, so these leave it to the caller.
namespace edgeutils {

// As mkdir -p, and durable on return. False, with errno set, on failure.
[[nodiscard]] bool make_directories(const std::string& path, mode_t mode);

// Makes the names that were added, renamed or removed in it durable. False, with errno set, if the
// device fails. One that we may not read, or on a file system without this call, is passed over.
bool sync_directory(const std::string& path);

// Sorted, without "." and "..". None if the directory cannot be read.
[[nodiscard]] std::vector<std::string> names_in(const std::string& directory);

}  // namespace edgeutils
