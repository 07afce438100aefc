#include "tools/regexcost/sources/fail2ban_config.h"

#include <algorithm>
#include <filesystem>

#include "common/base/text.h"
#include "common/io/path.h"

namespace edgeutils::regexcost {
namespace {

constexpr std::size_t kDeepestVariable = 50;
constexpr std::size_t kMostExpandedBytes = std::size_t{1} << 20U;

// A comment takes a whole line, or starts at a ';' after a blank.
std::string_view without_ini_comment(std::string_view line) {
  if (trim(line).starts_with('#') || trim(line).starts_with(';')) return {};
  return trim(line.substr(0, std::min(line.find(" ;"), line.find("\t;"))));
}

std::string with_extension(const std::string& path, const char* extension) {
  return std::filesystem::path(path).replace_extension(extension);
}

}  // namespace

Fail2banConfig::Fail2banConfig(const SharedFile& file) {
  if (extension_of(file->name) == "local") read_if_there(with_extension(file->name, "conf"));
  if (paths_read_.insert(real_path(file->name)).second) read_with_includes(file);
}

void Fail2banConfig::read_if_there(const std::string& path) {
  std::error_code ignored;
  if (std::filesystem::is_regular_file(path, ignored) &&
      paths_read_.insert(real_path(path)).second) {
    read_with_includes(load_source(path));
  }
}

void Fail2banConfig::read_with_includes(const SharedFile& file) {
  Sections own = parse(file);
  Section includes = std::move(own["INCLUDES"]);
  own.erase("INCLUDES");
  const auto read_includes = [&](const char* when) {
    for (const Word& names : includes[when]) {
      for (const std::string_view name : split_lines(names.text)) {
        read_if_there(std::filesystem::path(file->name).parent_path() / name);
      }
    }
  };
  read_includes("before");
  for (auto& [section, options] : own) {
    for (auto& [name, values] : options)
      sections_[section][name].push_back(std::move(values.back()));
  }
  read_includes("after");
  read_if_there(with_extension(file->name, "local"));
}

Fail2banConfig::Sections Fail2banConfig::parse(const SharedFile& file) {
  const std::size_t base = next_offset_;
  files_[base] = file;
  next_offset_ += file->text.size() + 1;
  const auto offset_of = [&](std::string_view part) {
    return base + static_cast<std::size_t>(part.data() - file->text.data());
  };

  Sections sections;
  Section* section = nullptr;
  Word* value = nullptr;
  std::size_t value_indent = 0;
  for (const std::string_view line : split_lines(file->text)) {
    std::string_view content = without_ini_comment(line);
    if (content.empty()) continue;
    const std::size_t indent = offset_of(content) - offset_of(line);
    const std::size_t equals = content.find_first_of("=:");
    if (value != nullptr && indent > value_indent) {
      if (!value->text.empty()) value->push('\n', offset_of(line));
    } else if (content.starts_with('[') && content.find(']') != std::string_view::npos) {
      section = &sections[std::string(content.substr(1, content.find(']') - 1))];
      value = nullptr;
      continue;
    } else if (section != nullptr && equals != std::string_view::npos) {
      value = &(*section)[to_lower(trim(content.substr(0, equals)))].emplace_back();
      value->start = offset_of(content);
      value_indent = indent;
      content = trim(content.substr(equals + 1));
    } else {
      throw Error(locate(offset_of(content)), "this line is no option of a section",
                  "write NAME = VALUE under [Definition], and indent the further lines of a value");
    }
    for (std::size_t i = 0; i < content.size(); ++i)
      value->push(content[i], offset_of(content) + i);
  }
  return sections;
}

std::vector<std::string> Fail2banConfig::sections() const {
  std::vector<std::string> names;
  names.reserve(sections_.size());
  for (const auto& [name, options] : sections_) names.push_back(name);
  return names;
}

Location Fail2banConfig::locate(std::size_t offset) const {
  const auto& [start, file] = *std::prev(files_.upper_bound(offset));
  return file->locate(offset - start);
}

// `name` is OPTION, SECTION/OPTION, or known/OPTION for the value that `referrer` replaced.
const Word* Fail2banConfig::find(const std::string& section, const std::string& name,
                                 const Word* referrer) const {
  const std::size_t slash = name.find('/');
  const std::string scope = slash == std::string::npos ? section : name.substr(0, slash);
  const bool wants_earlier = equal_ignoring_case(scope, "known");
  for (const std::string& each :
       {wants_earlier ? section : scope, std::string("Init"), std::string("DEFAULT")}) {
    const auto options = sections_.find(each);
    if (options == sections_.end()) continue;
    const auto values = options->second.find(to_lower(name.substr(slash + 1)));
    if (values == options->second.end()) continue;
    const std::vector<Word>& all = values->second;
    if (!wants_earlier) return &all.back();
    const auto own =
        std::find_if(all.begin(), all.end(), [&](const Word& word) { return &word == referrer; });
    if (own == all.begin()) continue;
    return own == all.end() ? &all[all.size() - std::min<std::size_t>(all.size(), 2)]
                            : &*std::prev(own);
  }
  return nullptr;
}

std::optional<Word> Fail2banConfig::value(const std::string& section, const std::string& option) {
  const Word* written = find(section, option, nullptr);
  return written == nullptr ? std::nullopt : std::optional(expand(section, *written));
}

Word Fail2banConfig::expand(const std::string& section, const Word& value) {
  expanded_bytes_ += value.text.size() + 1;
  if (++depth_ > kDeepestVariable || expanded_bytes_ > kMostExpandedBytes) {
    throw Error(locate(value.start), "this option refers to itself, or expands past 1 MiB",
                "to extend an earlier file's value, write %(known/NAME)s");
  }
  Word result{.start = value.start};
  std::vector<std::size_t> open_tags;  // Tags nest, as in <mdre-<mode>>.
  const std::string& text = value.text;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::size_t offset = value.offsets[at];
    const std::size_t close =
        text.compare(at, 2, "%(") == 0 ? text.find(')', at) : std::string::npos;
    if (close != std::string::npos && text.compare(close, 2, ")s") == 0) {
      const std::string name = text.substr(at + 2, close - at - 2);
      if (const Word* found = find(section, name, &value)) {
        append_expansion(section, *found, offset, result);
      } else if (!name.starts_with("known/")) {
        undefined_.try_emplace(name, locate(offset));
        for (const char byte : std::string_view("(?:)")) result.push(byte, offset);
      }
      at = close + 1;
      continue;
    }
    if (text.compare(at, 2, "%%") == 0) ++at;
    if (text[at] == '<') open_tags.push_back(result.text.size());
    if (is_space(text[at])) open_tags.clear();
    if (text[at] == '>' && !open_tags.empty()) {
      const std::size_t open = open_tags.back();
      open_tags.pop_back();
      if (const Word* found = find(section, result.text.substr(open + 1), &value)) {
        const std::size_t reference = result.offsets[open];
        result.text.resize(open);
        result.offsets.resize(open);
        append_expansion(section, *found, reference, result);
        continue;
      }
      open_tags.clear();
    }
    result.push(text[at], offset);
  }
  --depth_;
  return result;
}

// A value that starts a line is shown where it was written, and any other where it is used.
void Fail2banConfig::append_expansion(const std::string& section, const Word& value,
                                      std::size_t reference, Word& result) {
  const Word expansion = expand(section, value);
  const bool starts_line = result.text.empty() || result.text.ends_with('\n');
  expanded_bytes_ += expansion.text.size();
  for (std::size_t i = 0; i < expansion.text.size(); ++i) {
    result.push(expansion.text[i], starts_line ? expansion.offsets[i] : reference);
  }
}

}  // namespace edgeutils::regexcost
