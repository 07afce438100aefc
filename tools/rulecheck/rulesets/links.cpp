#include "tools/rulecheck/rulesets/links.h"

#include <fmt/core.h>

#include <map>
#include <set>

#include "common/base/text.h"
#include "common/document/hcl.h"

namespace edgeutils::rulecheck {
namespace {

using rules::Rule;
using rules::Ruleset;

// Cloudflare's managed rulesets have the same id in every account.
constexpr std::string_view kManagedIds =
    "efb7b8c949ac4650a09736fc376e9aee 4814384a9e5d4991b9815dcfc25d2f1f "
    "c2e184081120413c86c3ab7e14069605 4d21379b4f9f4bb088e0729962c8b3cf "
    "70339d97bdb34195bbf054b1ebe81f76";

bool looks_like_api_id(std::string_view id) {
  return id.size() == 32 &&
         std::all_of(id.begin(), id.end(), [](char c) { return hex_value(c) >= 0; });
}

bool is_managed(std::string_view id, const Ruleset& user) {
  const std::string& phase = user.phase;
  return looks_like_api_id(id) &&
         (kManagedIds.find(id) != std::string_view::npos || phase.ends_with("_managed") ||
          phase.starts_with("ddos_") || phase == "http_request_sanitize" ||
          phase == "http_request_sbfm");
}

class LinkChecker {
 public:
  LinkChecker(const std::vector<Ruleset>& rulesets, const rules::FindingSink& sink)
      : rulesets_(rulesets), sink_(sink) {
    for (const Ruleset& ruleset : rulesets) {
      by_id_.emplace(reference_name(ruleset), &ruleset);
      for (const Rule& rule : ruleset.rules) {
        const document::Value* id = executed_id(rule);
        if (id == nullptr || id->text().empty()) continue;
        const Rule*& executor = executors_[id->text()];
        if (executor == nullptr || rule.enabled) executor = &rule;
      }
    }
  }

  void check_all() {
    for (const Ruleset& ruleset : rulesets_) {
      for (const Rule& rule : ruleset.rules) {
        if (const document::Value* id = executed_id(rule)) find_target(ruleset, rule, *id);
        if (rule.action == rules::Action::skip) check_skip(ruleset, rule);
      }
      const auto live =
          std::find_if(ruleset.rules.begin(), ruleset.rules.end(), std::mem_fn(&Rule::enabled));
      if (live != ruleset.rules.end()) {
        check_executed(*live, live->source, reference_name(ruleset), "is in");
      }
      find_cycles(ruleset);
    }
  }

 private:
  // Null if it is external, or missing and reported.
  const Ruleset* find_target(const Ruleset& user, const Rule& rule, const document::Value& id) {
    if (document::is_computed(id) || is_managed(id.text(), user)) return nullptr;
    const auto found = by_id_.find(id.text());
    if (found != by_id_.end()) return found->second;
    // Without a phase, nothing tells a custom ruleset's id from that of a managed one.
    const bool certain = !user.phase.empty() || !looks_like_api_id(id.text());
    report(rule, id, certain ? Severity::error : Severity::warning, "missing-target",
           fmt::format("rule {} names the ruleset {}, which is in none of the files given",
                       quote(rule.id), quote(id.text())),
           "correct the id, or check that ruleset's file in the same run");
    return nullptr;
  }

  void check_skip(const Ruleset& user, const Rule& rule) {
    const document::Value* parameters = rule.source.find("action_parameters");
    if (parameters == nullptr) return;
    if (const document::Value* ids = parameters->find("rulesets")) {
      for (const document::Value& id : ids->items()) {
        find_target(user, rule, id);
        check_executed(rule, id, id.text(), "skips");
      }
    }
    const document::Value* skipped = parameters->find("rules");
    if (skipped == nullptr || document::is_computed(*skipped)) return;
    for (const document::Member& member : skipped->members()) {
      check_executed(rule, member.key, member.name(), "skips rules of");
      const Ruleset* target = find_target(user, rule, member.key);
      for (const document::Value& id : member.value.items()) {
        const auto has_id = [&](const Rule& each) { return each.id == id.text(); };
        if (target == nullptr || !id.is_string() ||
            std::any_of(target->rules.begin(), target->rules.end(), has_id))
          continue;
        report(rule, id, Severity::error, "missing-target",
               fmt::format("the ruleset {} has no rule {}", quote(member.name()), quote(id.text())),
               "correct the id, or remove it");
      }
    }
  }

  void check_executed(const Rule& rule, const document::Value& at, std::string_view id,
                      std::string_view relation) {
    const auto executor = executors_.find(id);
    if (!rule.enabled || executor == executors_.end() || executor->second->enabled) return;
    report(rule, at, Severity::warning, "disabled-execute",
           fmt::format("rule {} {} the ruleset {}, which only a disabled rule executes",
                       quote(rule.id), relation, quote(id)),
           "it has no effect now; enable that rule, or disable this one too",
           {{executor->second->where, "the disabled execute rule"}});
  }

  void find_cycles(const Ruleset& ruleset) {
    if (path_.size() > kLongestExecuteChain || !visited_.insert(&ruleset).second) return;
    path_.push_back(&ruleset);
    for (const Rule& rule : ruleset.rules) {
      const document::Value* id = executed_id(rule);
      const auto target =
          id == nullptr || is_managed(id->text(), ruleset) ? by_id_.end() : by_id_.find(id->text());
      if (target == by_id_.end()) continue;
      std::string cycle;
      for (auto at = std::find(path_.begin(), path_.end(), target->second); at != path_.end();
           ++at) {
        cycle += quote(reference_name(**at)) + " -> ";
      }
      if (!cycle.empty()) {
        report(rule, *id, Severity::error, "execute-cycle",
               "rulesets execute each other without end: " + cycle + quote(id->text()),
               "remove one of these execute rules");
      }
      find_cycles(*target->second);
    }
    path_.pop_back();
  }

  void report(const Rule& rule, const document::Value& at, Severity severity, std::string id,
              std::string message, std::string hint, std::vector<RelatedPlace> related = {}) {
    sink_(rules::finding_at(
        {.where = document::where(rule.where.file, at), .related = std::move(related)}, severity,
        std::move(id), std::move(message), std::move(hint)));
  }

  const std::vector<Ruleset>& rulesets_;
  const rules::FindingSink& sink_;
  std::map<std::string_view, const Ruleset*> by_id_;
  std::map<std::string_view, const Rule*> executors_;  // An enabled one if there is any.
  std::set<const Ruleset*> visited_;
  std::vector<const Ruleset*> path_;
};

}  // namespace

void check_links(const std::vector<Ruleset>& rulesets, const rules::FindingSink& sink) {
  LinkChecker(rulesets, sink).check_all();
}

const document::Value* executed_id(const Rule& rule) {
  const document::Value* parameters = rule.source.find("action_parameters");
  return rule.action == rules::Action::execute && parameters != nullptr ? parameters->find("id")
                                                                        : nullptr;
}

bool skips_own_ruleset(const Rule& skip) {
  const document::Value* parameters = skip.source.find("action_parameters");
  return parameters == nullptr || parameters->size() == 0 || parameters->find("ruleset") != nullptr;
}

std::string_view reference_name(const Ruleset& ruleset) {
  return ruleset.id.empty() ? ruleset.name : ruleset.id;
}

}  // namespace edgeutils::rulecheck
