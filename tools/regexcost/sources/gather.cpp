#include "tools/regexcost/sources/gather.h"

#include <algorithm>

#include "common/base/text.h"
#include "common/io/input.h"
#include "common/io/path.h"
#include "common/io/walk.h"
#include "tools/regexcost/sources/documents.h"
#include "tools/regexcost/sources/modsecurity.h"
#include "tools/regexcost/sources/nginx.h"

namespace edgeutils::regexcost {
namespace {

using document::Syntax;

std::optional<FileType> type_of_syntax(std::optional<Syntax> syntax) {
  if (syntax == Syntax::json) return FileType::json;
  if (syntax == Syntax::json_lines) return FileType::json_lines;
  if (syntax == Syntax::yaml) return FileType::yaml;
  if (syntax == Syntax::toml) return FileType::toml;
  return std::nullopt;
}

std::optional<FileType> type_of_name(std::string_view path) {
  const std::string extension = extension_of(path);
  if (extension == "regex" || extension == "patterns") return FileType::lines;
  return type_of_syntax(document::syntax_of_path(path));
}

// A pattern may start with '{' or '[' too, but hardly with {" or [{".
bool looks_like_json(std::string_view text) {
  text = trim(text);
  if (text.starts_with('[')) text = trim(text.substr(1));
  return text.starts_with('{') && trim(text.substr(1)).starts_with('"');
}

std::optional<FileType> type_of_configuration(std::string_view text) {
  if (looks_like_modsecurity(text)) return FileType::modsecurity;
  return looks_like_nginx(text) ? std::optional(FileType::nginx) : std::nullopt;
}

void read_lines(const SharedFile& file, const Flags& flags, Harvest& harvest) {
  for (const std::string_view line : split_lines(file->text)) {
    if (trim(line).empty()) continue;
    const auto start = static_cast<std::size_t>(line.data() - file->text.data());
    const auto locate = [file, start](std::size_t offset) { return file->locate(start + offset); };
    harvest.entries.push_back(
        {file->name + ':' + std::to_string(locate(0).line), {std::string(line), flags}, locate});
  }
}

class Gatherer {
 public:
  explicit Gatherer(const Sources& sources) : sources_(sources) {
    for (const std::string& path : sources.paths) paths_.emplace_back(path);
  }

  Harvest run() {
    for (const std::string& text : sources_.patterns) {
      const std::size_t number = harvest_.entries.size() + 1;
      const auto locate = [number](std::size_t offset) {
        return Location("-e", number, offset + 1);
      };
      harvest_.entries.push_back({"-e:" + std::to_string(number), {text, sources_.flags}, locate});
    }
    if (sources_.patterns.empty() && sources_.files.empty()) named_file("-");
    for (const std::string& path : sources_.files) {
      if (is_directory(path)) {
        directory(path);
      } else {
        named_file(path);
      }
    }
    return std::move(harvest_);
  }

 private:
  static SharedFile load(const std::string& path) {
    std::string text = read_text(path, document::kMaxBytes);
    return std::make_shared<const SourceFile>(path == "-" ? "<stdin>" : path, std::move(text));
  }

  [[nodiscard]] FileType type_of_named(const SourceFile& file) const {
    if (const auto type = sources_.type ? sources_.type : type_of_name(file.name)) return *type;
    if (looks_like_json(file.text) || !paths_.empty()) {
      return type_of_syntax(document::syntax_of_content(file.text)).value_or(FileType::json);
    }
    // A .conf with nothing that either reader knows has no patterns; it is not a list of them.
    const bool conf = extension_of(file.name) == "conf";
    return type_of_configuration(file.text).value_or(conf ? FileType::modsecurity
                                                          : FileType::lines);
  }

  void named_file(const std::string& path) {
    const SharedFile file = load(path);
    if (trim(file->text).empty()) {
      throw Error(file->name, "the input is empty", "name a file with patterns, or use -e PATTERN");
    }
    if (read(file, type_of_named(*file))) return;
    if (!paths_.empty()) {
      throw Error(file->name, "nothing is at " + quote(join(sources_.paths, "' or '")),
                  "give the keys from the top, as in --path 'parsers.*.regex'");
    }
    throw Error(file->name, "no patterns or rulesets found",
                "say where the patterns are, as in --path 'parsers.*.regex'");
  }

  // A directory holds all sorts of files, so take only those that show what they are.
  bool found_file(const std::string& path) {
    const std::optional<FileType> by_name = type_of_name(path);
    const std::string extension = extension_of(path);
    const bool configuration = extension.empty() || extension == "conf" || extension == "nginx" ||
                               path.find("sites-") != std::string::npos;
    if (!by_name && !configuration && !sources_.type) return false;
    if (!by_name && extension != "conf" &&
        looks_binary(edgeutils::Input(path).peek(kBinaryProbeBytes)))
      return false;
    const SharedFile file = load(path);
    if (sources_.type) return read(file, *sources_.type);
    if (!by_name) {
      const std::optional<FileType> type = type_of_configuration(file->text);
      return type && read(file, *type);
    }
    const auto mentions = [&](std::string_view key) {
      return file->text.find(key) != std::string::npos;
    };
    const bool relevant = by_name == FileType::lines || !paths_.empty() || mentions("expression") ||
                          (by_name == FileType::json_lines && mentions("\"pattern\""));
    return relevant && read(file, *by_name);
  }

  void directory(const std::string& path) {
    bool any = false;
    for (const std::string& file : walk(path)) any = found_file(file) || any;
    if (!any) {
      throw Error(path, "no file with patterns found",
                  "name the files, or say what they hold with --type or --path");
    }
  }

  // Whether the file is of that type, even if it is broken.
  bool read(const SharedFile& file, FileType type) {
    const auto documents = [&](Syntax syntax) {
      return read_documents(file, syntax, paths_, sources_.flags, harvest_);
    };
    try {
      switch (type) {
        case FileType::lines:
          read_lines(file, sources_.flags, harvest_);
          return !trim(file->text).empty();
        case FileType::modsecurity: read_modsecurity(file, harvest_); break;
        case FileType::nginx: read_nginx(file, harvest_); break;
        case FileType::json_lines: return documents(Syntax::json_lines);
        case FileType::json: return documents(Syntax::json);
        case FileType::yaml: return documents(Syntax::yaml);
        case FileType::toml: return documents(Syntax::toml);
      }
    } catch (const Error& fault) {
      harvest_.faults.push_back(fault);
    }
    return true;
  }

  const Sources& sources_;
  std::vector<document::Path> paths_;
  Harvest harvest_;
};

}  // namespace

Harvest gather(const Sources& sources) { return Gatherer(sources).run(); }

}  // namespace edgeutils::regexcost
