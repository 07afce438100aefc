// The table as a document, which bucketctl-table(5) describes.
#pragma once

#include <string>

#include "common/document/value.h"
#include "tools/bucketctl/table/table.h"

namespace edgeutils::bucketctl {

// The newest. A table without sites is written in format 1, which every release reads.
inline constexpr int kTableFormat = 2;

// Throws an Error at the offending value unless the result keeps Table's invariants.
Table table_from_json(const document::Value& root, const std::string& file);

// One line, without a newline.
std::string table_to_json(const Table& table);

// The one table in a file, or the last of a stream.
Table read_table(const std::string& path);

}  // namespace edgeutils::bucketctl
