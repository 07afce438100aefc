#include "tools/regexcost/report/json_line.h"

#include "common/base/json_writer.h"
#include "common/base/text.h"
#include "tools/regexcost/report/explain.h"

namespace edgeutils::regexcost {
namespace {

// JSON cannot hold bytes, so outside UTF mode each is written as the character of its number.
std::string as_characters(const std::string& text, bool utf) {
  if (utf) return text;
  std::string characters;
  for (const char byte : text) append_utf8(characters, static_cast<unsigned char>(byte));
  return characters;
}

void write_stage(JsonWriter& json, const Stage& stage, bool utf) {
  json.member("prefix", as_characters(stage.prefix, utf))
      .member("pump", as_characters(stage.pump, utf));
}

void write_witness(JsonWriter& json, const Analysis& analysis, const Witness& worst) {
  const bool utf = analysis.utf;
  // `witness` has room for one pump, and must be slow by itself. So it pumps the last stage, and
  // has the others in its prefix.
  Witness simple = analysis.one_pump.value_or(worst);
  const Stage last = simple.input.stages.back();
  simple.input.stages.pop_back();
  const std::string lead = Input{simple.input.stages, last.prefix}.text(GrowthEstimator::kFewPumps);
  json.key("witness").begin_object();
  write_stage(json, {lead, last.pump}, utf);
  json.member("suffix", as_characters(simple.input.suffix, utf));
  json.member("encoding", utf ? "utf-8" : "latin-1");
  if (analysis.shortest > 0) json.member("min_bytes", analysis.shortest);
  json.end_object();
  if (worst.input.stages.size() == 1) return;
  json.key("staged_witness").begin_object().key("stages").begin_array();
  for (const Stage& stage : worst.input.stages) {
    write_stage(json.begin_object(), stage, utf);
    json.end_object();
  }
  json.end_array().member("suffix", as_characters(worst.input.suffix, utf)).end_object();
}

void write_cost(JsonWriter& json, const Cost& cost) {
  json.key("cost").begin_object().member("bytes", cost.bytes).key("steps");
  if (cost.steps < 1e15) {
    json.value(static_cast<std::uint64_t>(cost.steps));
  } else {
    json.value(std::min(cost.steps, 1e308));
  }
  json.member("measured", cost.measured).end_object();
}

void write_analysis(JsonWriter& json, const Analysis& analysis) {
  if (analysis.invalid) json.member("reason", analysis.invalid->reason);
  if (!analysis.gave_up.empty()) json.member("reason", analysis.gave_up);
  if (analysis.degree == kUnknown) return;
  write_cost(json, analysis.cost);
  if (analysis.degree == kLinear) json.member("proven", analysis.proven);
  if (analysis.degree == kLinear || !analysis.witness) return;
  write_witness(json, analysis, *analysis.witness);
  json.member("restarts", analysis.restarts).key("guilty").begin_array();
  for (const Node& repeat : analysis.guilty) {
    json.begin_array().value(repeat.span.begin).value(repeat.span.end).end_array();
  }
  json.end_array();
}

}  // namespace

std::string json_line(const Entry& entry, const Verdict& verdict,
                      const std::vector<Objection>& found, std::string_view status,
                      std::size_t rank) {
  JsonWriter json;
  json.begin_object().member("id", entry.id).member("pattern", entry.pattern.text);
  json.member("flags", to_string(entry.pattern.flags));
  json.member("growth", growth_name(verdict.analysis.degree)).member("re2", !verdict.re2.rejection);
  if (verdict.re2.rejection) {
    json.member("re2_reason", verdict.re2.rejection->reason);
  } else {
    json.member("re2_instructions", verdict.re2.program_size);
  }
  json.member("engine", entry.engine == Engine::re2 ? "re2" : "pcre2").member("status", status);
  if (!entry.real_engine.empty()) json.member("stands_in_for", entry.real_engine);
  json.key("findings").begin_array();
  for (const Objection& objection : found) json.value(problem_name(objection.problem));
  const Location where = entry.locate(guilty_span(entry, verdict).begin);
  json.end_array()
      .member("file", where.file)
      .member("line", where.line)
      .member("column", where.column);
  write_analysis(json, verdict.analysis);
  if (const std::optional<Fix>& fix = verdict.fix) {
    json.key("fix").begin_object().member("kind", fix->kind).member("pattern", fix->pattern);
    write_cost(json.member("growth", growth_name(fix->degree)), fix->cost);
    json.end_object();
  }
  if (const std::optional<CorpusCost>& corpus = verdict.corpus) {
    json.key("corpus").begin_object().member("rank", rank).member("steps", corpus->steps);
    json.member("matches", corpus->matches).member("worst_line", corpus->worst_line);
    json.member("worst_steps", corpus->worst_steps).member("stopped", corpus->stopped).end_object();
  }
  return json.end_object().text();
}

}  // namespace edgeutils::regexcost
