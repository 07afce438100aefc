#include "tools/pipesafe/lint/lint.h"

#include <unistd.h>

#include <algorithm>
#include <set>

#include "common/base/text.h"
#include "common/io/diagnostics.h"
#include "common/io/input.h"
#include "common/io/path.h"
#include "common/process/walk.h"
#include "tools/pipesafe/lint/words.h"

namespace edgeutils::pipesafe {
namespace {

constexpr std::uint64_t kLargestLintedFile = std::uint64_t{16} << 20U;

class Linter {
 public:
  explicit Linter(const LintOptions& options)
      : options_(&options), findings_(options.format), known_(options.known) {}

  void check_operand(const std::string& path) {
    surviving_errors([&] {
      if (!is_directory(path)) {
        check_file(path, true);
        return;
      }
      for (const std::string& file :
           walk(path, [this](const auto& inner) { return enters(inner); })) {
        surviving_errors([&] { check_file(file, false); });
      }
    });
  }

  Exit finish() {
    findings_.finish();
    if (worst_ != Exit::ok) known_.cancel_update();
    known_.finish();
    return std::max(worst_, findings_.status());
  }

 private:
  void surviving_errors(const std::function<void()>& step) {
    try {
      step();
    } catch (const Error& error) {
      worst_ = std::max(worst_, report(error));
    }
  }

  bool enters(const std::string& directory) {
    if (base_name(directory) == "node_modules") return false;
    if (access(directory.c_str(), R_OK | X_OK) == 0) return true;
    worst_ = report(Error(directory, "cannot read this directory", "check its permissions"));
    return false;
  }

  void check_file(const std::string& path, bool asked_for) {
    Input input(path, Input::Bytes::exact);
    // The directory may say what a file is, also when the path given leaves it out.
    const std::string full_path =
        asked_for && path != "-" && !path.starts_with('/') ? real_path(".") + '/' + path : path;
    const std::string_view start = without_bom(input.peek(kBinaryProbeBytes));
    std::optional<FileKind> kind =
        asked_for && options_->kind ? options_->kind : kind_by_name(full_path, start);
    if (!kind && !asked_for) return;
    if (!seen_.insert(real_path(path)).second && !asked_for) return;  // A link to a file checked.

    std::string text;
    if (kind || !looks_binary(start)) {
      text =
          replace_all(decode_text(input.read_all(kLargestLintedFile), input.name()), "\r\n", "\n");
      if (!kind) kind = kind_by_name(full_path, text);
      if (!kind) kind = kind_by_content(path, text);
    }
    if (!kind) {
      warn(input.name(), "skipped: it is of no kind that holds shell code",
           "if it is, give --type");
      return;
    }
    report_hazards(input.name(), text, check_text(text, *kind));
  }

  void report_hazards(const std::string& name, std::string_view text, Hazards hazards) {
    std::size_t line_start = 0;  // Hazards come in order, so each line is counted once.
    std::size_t lines_before = 0;
    for (Hazard& hazard : hazards) {
      const std::vector<std::string>& silenced = options_->silenced;
      if (std::find(silenced.begin(), silenced.end(), hazard.rule) != silenced.end()) continue;
      Location where = locate(name, text.substr(line_start), hazard.begin - line_start);
      where.line += lines_before;
      lines_before = where.line - 1;
      line_start = text.substr(0, hazard.begin).rfind('\n') + 1;
      Finding finding{.id = std::string(hazard.rule),
                      .where = std::move(where),
                      .message = std::move(hazard.message),
                      .hint = std::move(hazard.hint),
                      .excerpt = excerpt_at(text, hazard.begin,
                                            std::max(hazard.end, hazard.begin + 1) - hazard.begin)};
      if (!known_.accepts(finding)) findings_.add(std::move(finding));
    }
  }

  const LintOptions* options_;
  FindingReport findings_;
  KnownFindings known_;
  std::set<std::string> seen_;
  Exit worst_ = Exit::ok;
};

}  // namespace

void add_rule_ids(std::string_view list, const Location& where, std::vector<std::string>& ids) {
  const std::vector<std::string> known(rule::kAll.begin(), rule::kAll.end());
  for (const std::string_view id : split(list, ',')) {
    if (std::find(known.begin(), known.end(), id) == known.end()) {
      throw Error(where, quote(id) + " is not a rule", suggest(id, known));
    }
    ids.emplace_back(id);
  }
}

Exit lint(const LintOptions& options) {
  Linter linter(options);
  for (const std::string& path : options.paths) linter.check_operand(path);
  return linter.finish();
}

}  // namespace edgeutils::pipesafe
