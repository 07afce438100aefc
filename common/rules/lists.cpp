#include "common/rules/lists.h"

#include <fmt/core.h>

#include "common/base/text.h"
#include "common/base/units.h"
#include "common/document/list_line.h"
#include "common/document/parse.h"
#include "common/io/input.h"

namespace edgeutils::rules {
namespace {

using expr::AddressRange;

// A line of dashes, or a bracket of a JSON array. The path "/" is an entry.
bool is_decoration(std::string_view line) {
  const auto has_meaning = [](char c) {
    return is_alnum(c) || c == ':' || c == '/' || static_cast<signed char>(c) < 0;
  };
  return std::none_of(line.begin(), line.end(), has_meaning);
}

bool is_comment(std::string_view line) {
  return line.starts_with('#') || line.starts_with(';') || line.starts_with("//") ||
         is_decoration(line) || line.starts_with('!') || line.starts_with(R"({"type":"metadata")");
}

// The words of a line before any comment, with "a - b" as one.
std::vector<std::string> list_words(std::string_view line) {
  std::string text(line.substr(0, std::min(line.find('#'), line.find(" //"))));
  for (char& c : text) {
    if (std::string_view(",;\"'|{}[]").find(c) != std::string_view::npos) c = ' ';
  }
  text = replace_all(replace_all(text, " - ", "-"), "-", "..");
  const std::vector<std::string_view> words = split_words(text);
  return {words.begin(), words.end()};
}

// Adds what the line lists, and says whether it lists addresses at all.
bool read_address_line(std::string_view line, const Location& where,
                       std::vector<AddressRange>& ranges) {
  if (const auto range = expr::to_address_range(line)) {
    ranges.push_back(*range);
    return true;
  }
  constexpr std::string_view kJsonStart = R"({"cidr":)";
  if (line.starts_with(kJsonStart)) line.remove_prefix(kJsonStart.size());
  const std::vector<std::string> words = list_words(line);
  std::vector<AddressRange> found;
  for (const std::string& word : words) {
    const auto range = expr::to_address_range(word);
    if (!range) break;
    found.push_back(*range);
  }
  if (found.size() == 2 && found[0].first == found[0].last && found[1].first == found[1].last) {
    // DShield's columns are the first address, the last, and the prefix length.
    const auto prefix = words.size() > 2 ? to_prefix(words[0] + '/' + words[2]) : std::nullopt;
    if (!prefix || prefix->last() != found[1].last) {
      throw Error(where, "two addresses on a line could be two hosts or one range",
                  "put each host on its own line, or write a range as FIRST-LAST");
    }
    found = {{prefix->address, prefix->last()}};
  }
  ranges.insert(ranges.end(), found.begin(), found.end());
  return !found.empty();
}

// A line above the entries that does not look like a mistyped address.
bool is_title(std::string_view line) {
  const auto* first = std::find_if(line.begin(), line.end(), is_alnum);
  return first != line.end() && is_alpha(*first) && line.find("::") == std::string_view::npos;
}

// The cell of a table's row that holds an address, or else the whole row.
std::string_view address_cell(std::string_view row) {
  for (std::string_view rest = row; !rest.empty();) {
    const std::string_view cell = rest.substr(0, rest.find_first_of(",;\t\""));
    if (expr::to_address_range(trim(cell))) return trim(cell);
    rest.remove_prefix(std::min(rest.size(), cell.size() + 1));
  }
  return row;
}

// Also AS13335.
std::optional<std::int64_t> list_integer(std::string_view entry) {
  if (to_lower(entry).starts_with("as")) entry.remove_prefix(2);
  const auto number = to_unsigned(entry);
  if (!number || *number > INT64_MAX) return std::nullopt;
  return static_cast<std::int64_t>(*number);
}

void add_plain_entry(expr::ValueSet& set, std::string_view entry) {
  set.strings.emplace_back(entry);
  if (const auto number = list_integer(entry)) set.integers.push_back({*number, *number});
}

// A list holds one kind of value: addresses if it has any.
expr::SharedSet of_one_kind(expr::ValueSet set) {
  if (!set.addresses.empty()) set.strings.clear();
  if (set.integers.size() != set.strings.size()) set.integers.clear();
  return expr::share(std::move(set));
}

Error too_many_entries(const Location& where) {
  return {where, fmt::format("more than {} entries", format_integer(kMaxListEntries)),
          "merge neighbouring prefixes, or split the list"};
}

Error not_an_address(const Location& where, std::string_view entry, std::string hint) {
  return {where, quote(entry) + " is not an address, a prefix or a range", std::move(hint)};
}

}  // namespace

expr::SharedSet parse_list(std::string_view text, const std::string& file) {
  constexpr std::size_t kMostTitles = 4;
  expr::ValueSet set;
  Location where(file);
  std::optional<Error> stray;
  std::size_t entries = 0;
  bool titled = false;
  for (const std::string_view whole : split_lines(text)) {
    ++where.line;
    const std::string_view line = trim(without_bom(whole));
    if (line.empty() || is_comment(line)) continue;
    if (++entries > kMaxListEntries) throw too_many_entries(where);
    if (read_address_line(line, where, set.addresses)) continue;
    if (titled && read_address_line(address_cell(line), where, set.addresses)) continue;
    add_plain_entry(set, document::without_trailing_comment(line));
    const bool title = set.addresses.empty() && entries <= kMostTitles && is_title(line);
    titled = titled || title;
    if (!stray && !title)
      stray = not_an_address(where, line, "correct the line, or start it with #");
  }
  if (entries == 0) {
    throw Error(file, "the list has no entries", "check that its download did not fail");
  }
  if (!set.addresses.empty() && stray) throw Error(*stray);
  return of_one_kind(std::move(set));
}

expr::SharedSet list_of_values(std::span<const document::Value> entries, const std::string& file) {
  if (entries.size() > kMaxListEntries) throw too_many_entries(document::where(file, entries[0]));
  expr::ValueSet set;
  const document::Value* stray = nullptr;
  for (const document::Value& entry : entries) {
    if (!entry.is_string() && !entry.is_number()) {
      throw Error(document::where(file, entry), "a list can hold only strings and numbers",
                  "write each entry like \"192.0.2.0/24\"");
    }
    auto range = expr::to_address_range(entry.text());
    if (!range) range = expr::to_address_range(replace_all(entry.text(), "-", ".."));
    if (range) {
      set.addresses.push_back(*range);
    } else {
      add_plain_entry(set, entry.text());
      if (stray == nullptr) stray = &entry;
    }
  }
  if (!set.addresses.empty() && stray != nullptr) {
    throw not_an_address(document::where(file, *stray), stray->text(),
                         "the list's other entries are; correct or remove this one");
  }
  return of_one_kind(std::move(set));
}

void add_list(expr::Lists& lists, std::string_view name_and_file, const Location& where) {
  if (name_and_file.starts_with('$')) name_and_file.remove_prefix(1);
  const std::size_t equals = name_and_file.find('=');
  const std::string_view name = name_and_file.substr(0, equals);
  const auto allowed = [](char c) { return is_alnum(c) || c == '_' || c == '.'; };
  if (equals == std::string_view::npos || name.empty() ||
      !std::all_of(name.begin(), name.end(), allowed)) {
    throw Error(where, quote(name_and_file) + " is not NAME=FILE",
                "write it like bad=drop.txt; a name has letters, digits and _");
  }
  const std::string path(name_and_file.substr(equals + 1));
  lists[std::string(name)] = parse_list(read_text(path), input_name(path));
}

}  // namespace edgeutils::rules
