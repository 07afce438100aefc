// How a path applies to a file that has rows or several documents.
#pragma once

#include <string>
#include <vector>

#include "common/document/path.h"
#include "tools/rulecheck/input/source.h"

namespace edgeutils::rulecheck {

using document::Path;
using Matches = std::vector<Path::Match>;

struct Selection {
  std::vector<const Value*> roots;  // Values are compared only with others under the same root.
  Path path;                        // From each root.
};

// A path starts at the top of each document, except that:
//  - in JSON Lines, `.` is the list of lines and a leading `*` is each line;
//  - in a table, `name` is short for `*.name`;
//  - among several documents, a path without `*` gathers one value from each.
Selection select(const Source& source, const Path& path);

bool has_star(const Path& path);
Path joined(const Path& first, const Path& second);
Path without_first(const Path& path, std::size_t count);

// The values that a check on single values applies to: an array that was matched stands for its
// items.
std::vector<const Value*> values_or_items(const Matches& matches);

// The finding for a path that matches nothing, which shows where it goes astray.
Finding no_match(const Source& source, const Path& written, const Selection& selection);

}  // namespace edgeutils::rulecheck
