#include "tools/rulecheck/input/revision.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/base/text.h"
#include "common/base/units.h"
#include "common/document/parse.h"
#include "common/io/path.h"
#include "common/process/process.h"

namespace edgeutils::rulecheck {
namespace {

constexpr std::size_t kFilesPerRun = 256;

struct GitPlace {
  std::string top;  // Where to run git.
  std::string path;
};

GitPlace git_place_of(const std::string& file) {
  const std::string target = follow_links(file);
  const std::string name(base_name(target));
  const std::string directory = real_path(parent_directory(target));
  for (std::string top = directory; !top.empty(); top.resize(top.rfind('/'))) {
    if (real_path(top + "/.git").empty()) continue;
    return {top, fmt::format(".{}/{}", directory.substr(top.size()), name)};
  }
  return {parent_directory(target), "./" + name};
}

struct GitAnswer {
  std::optional<std::string_view> content;  // Nothing if the object is missing.
  bool is_whole = true;
};

// One answer of `git cat-file --batch`: "HASH TYPE SIZE" and the content, or "NAME missing".
GitAnswer take_answer(std::string_view& answers) {
  const std::size_t end = answers.find('\n');
  if (end == std::string_view::npos) return {.is_whole = false};
  const std::string_view header = answers.substr(0, end);
  answers.remove_prefix(end + 1);
  const std::optional<std::uint64_t> size = to_unsigned(header.substr(header.rfind(' ') + 1));
  if (!size) return {};
  const std::string_view content = answers.substr(0, *size);
  answers.remove_prefix(std::min(answers.size(), content.size() + 1));
  return {content, content.size() == *size};
}

bool has_line_break(std::string_view text) { return text.find('\n') != std::string_view::npos; }

}  // namespace

std::optional<std::string> Revision::take(const std::string& path) {
  if (!fetched_.contains(path)) fetch_from(path);
  return std::move(fetched_.extract(path).mapped());
}

void Revision::fetch_from(const std::string& path) {
  const GitPlace first = git_place_of(path);
  if (has_line_break(name_ + first.path)) {
    throw Error(path, "git cannot be asked for a name with a line break", "rename it");
  }
  // On standard input, a revision cannot be mistaken for an option.
  std::string questions = name_ + "^{commit}\n";
  std::vector<std::string> asked;
  for (auto next = std::find(paths_.begin(), paths_.end(), path);
       next != paths_.end() && asked.size() < kFilesPerRun; ++next) {
    const GitPlace place = git_place_of(*next);
    if (place.top != first.top || has_line_break(place.path)) break;
    questions += fmt::format("{}:{}\n", name_, place.path);
    asked.push_back(*next);
  }
  const ProcessResult git = run_process({.argv = {"git", "-C", first.top, "cat-file", "--batch"},
                                         .in = std::string_view(questions),
                                         .out = Collect{2 * document::kMaxBytes},
                                         .err = Collect{}});
  if (!git.ending.ok()) {
    throw Error(path, fmt::format("git {}: {}", git.ending.describe(), trim(git.err)),
                "--previous-rev needs git, and files inside a repository");
  }
  std::string_view answers = git.out;
  if (!take_answer(answers).content) {
    throw Error("--previous-rev", fmt::format("git has no commit {}", quote(name_)),
                "check the name; a shallow clone may need to fetch it first");
  }
  fetched_ = {{path, std::nullopt}};
  for (const std::string& file : asked) {
    const GitAnswer answer = take_answer(answers);
    // What did not fit is asked for again. If the first did not, it is past the limit on size.
    if (!answer.is_whole && file != path) return;
    fetched_[file] = answer.content;
  }
}

}  // namespace edgeutils::rulecheck
