#include "tools/regexcost/sources/gather.h"

#include <deque>
#include <set>

#include "common/base/text.h"
#include "common/io/input.h"
#include "common/io/path.h"
#include "common/process/walk.h"
#include "tools/regexcost/sources/documents.h"
#include "tools/regexcost/sources/modsecurity.h"
#include "tools/regexcost/sources/nginx.h"

namespace edgeutils::regexcost {
namespace {

SharedFile load(const std::string& path) {
  return std::make_shared<const SourceFile>(input_name(path), read_text(path, document::kMaxBytes));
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
    for (const std::string& path : sources.paths) paths_.push_back({document::Path(path)});
  }

  Harvest run() {
    for (const std::string& text : sources_.patterns) add_given(text);
    if (sources_.patterns.empty() && sources_.files.empty()) read_operand("-");
    for (const std::string& path : sources_.files) {
      is_directory(path) ? read_directory(path) : read_operand(path);
    }
    for (const WantedPath& wanted : paths_) {
      // A file that could not be parsed may be the one that has it.
      if (!wanted.found && harvest_.faults.empty()) refuse_path("--path", wanted.path);
    }
    return std::move(harvest_);
  }

 private:
  [[noreturn]] static void refuse_path(const Location& where, const document::Path& path) {
    throw Error(where, "nothing is at " + quote(path.text()),
                "give the keys from the top, as in --path 'parsers.*.regex'");
  }

  void add_given(const std::string& text) {
    if (text.empty()) throw Error("-e", "the pattern is empty", "is a variable not set?");
    const std::size_t number = harvest_.entries.size() + 1;
    const auto locate = [number, text](std::size_t offset) {
      return Location("-e", number, 1 + count_characters(text.substr(0, offset)));
    };
    harvest_.entries.push_back({"-e:" + std::to_string(number), {text, sources_.flags}, locate});
  }

  void read_operand(const std::string& path) {
    if (path.find_first_of("\\^$+(") != std::string::npos && real_path(path).empty()) {
      throw Error(path, "there is no such file", "for a pattern, write -e " + shell_quote(path));
    }
    const SharedFile file = load(path);
    if (trim(file->text).empty()) {
      throw Error(file->name, "the input is empty", "name a file with patterns, or use -e PATTERN");
    }
    if (read(file, sources_.type ? *sources_.type : type_of_operand(*file, !paths_.empty())))
      return;
    if (!paths_.empty()) refuse_path(file->name, paths_.front().path);
    throw Error(file->name, "no patterns or rulesets found",
                "say where the patterns are, as in --path 'parsers.*.regex'");
  }

  void read_directory(const std::string& path) {
    walked_ = walk_prefix(real_path(path));
    bool any = false;
    for (const std::string& file : walk(path)) any = read_if_known(file) || any;
    walked_.reset();
    if (any) return;
    throw Error(path, "no file with patterns found",
                "name the files, or say what they hold with --type or --path");
  }

  bool read_if_known(const std::string& path) {
    if (!sources_.type && !may_hold_patterns(path)) return false;
    const bool named_as_text = extension_of(path) == "conf" || document::syntax_of_path(path);
    if (!named_as_text && looks_binary(edgeutils::Input(path).peek(kBinaryProbeBytes)))
      return false;
    const SharedFile file = load(path);
    const std::optional<FileType> type =
        sources_.type ? sources_.type : type_in_directory(*file, !paths_.empty());
    return type && read(file, *type);
  }

  // Whether the file is of that type, even if it is broken.
  bool read(const SharedFile& file, FileType type) {
    switch (type) {
      case FileType::lines: read_lines(file, sources_.flags, harvest_); break;
      case FileType::modsecurity: read_with_includes(file, Dialect::modsecurity); return true;
      case FileType::nginx: read_with_includes(file, Dialect::nginx); return true;
      case FileType::json_lines: return read_document_file(file, document::Syntax::json_lines);
      case FileType::json: return read_document_file(file, document::Syntax::json);
      case FileType::yaml: return read_document_file(file, document::Syntax::yaml);
      case FileType::toml: return read_document_file(file, document::Syntax::toml);
    }
    return !trim(file->text).empty();
  }

  bool read_document_file(const SharedFile& file, document::Syntax syntax) {
    try {
      return read_documents(file, syntax, paths_, sources_.flags, harvest_);
    } catch (const Error& fault) {
      harvest_.faults.push_back(fault);
      return true;
    }
  }

  void read_with_includes(const SharedFile& file, Dialect dialect) {
    std::vector<Include> includes;
    // A pipe has no directory, and `nginx -T` has already put every file in it.
    if (real_path(file->name).empty()) return read_configuration(file, dialect, includes);
    if (is_new(file->name, dialect)) read_configuration(file, dialect, includes);
    const std::string root = configuration_root(file->name);
    for (std::size_t next = 0; next < includes.size(); ++next) {
      const Include include = includes[next];
      for (const std::string& path : files_to_read(include, root)) {
        if (is_new(path, include.dialect))
          read_configuration(load(path), include.dialect, includes);
      }
    }
  }

  // A directory is judged by itself: what its files include from elsewhere varies by machine.
  std::vector<std::string> files_to_read(const Include& include, const std::string& root) {
    std::optional<std::vector<std::string>> files = included_files(include, root);
    if (files && walked_) {
      std::erase_if(
          *files, [&](const std::string& path) { return !real_path(path).starts_with(*walked_); });
    } else if (!files && !walked_ && !include.is_optional) {
      harvest_.warnings.push_back(
          {.id = "missing-include",
           .severity = Severity::warning,
           .where = include.where,
           .message = quote(include.pattern) + " is not here, so its patterns were not checked",
           .hint = "name the directory that holds the configuration, or run this on the server"});
    }
    return files.value_or(std::vector<std::string>());
  }

  bool is_new(const std::string& path, Dialect dialect) {
    return configurations_.emplace(real_path(path), dialect).second;
  }

  void read_configuration(const SharedFile& file, Dialect dialect, std::vector<Include>& includes) {
    if (dialect == Dialect::modsecurity) return read_modsecurity(file, harvest_, includes);
    try {
      read_nginx(file, harvest_, includes);
    } catch (const Error& fault) {
      harvest_.faults.push_back(fault);
    }
  }

  const Sources& sources_;
  std::vector<WantedPath> paths_;
  std::optional<std::string> walked_;  // The directory being read: absolute, with its slash.
  std::set<std::pair<std::string, Dialect>> configurations_;  // Those read, by real path.
  Harvest harvest_;
};

}  // namespace

Harvest gather(const Sources& sources) { return Gatherer(sources).run(); }

}  // namespace edgeutils::regexcost
