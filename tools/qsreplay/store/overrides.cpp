#include "tools/qsreplay/store/overrides.h"

namespace edgeutils::qsreplay {
namespace {

constexpr std::string_view kOverrideNotes = "override/";

std::string override_note_key(std::string_view key) {
  return std::string(kOverrideNotes).append(key);
}

}  // namespace

void set_override(Store& store, const OverrideNote& note, std::string_view value) {
  Update update(store);
  const Sequence now = update.head().last.sequence;
  update.set(Table::overrides, {note.key, value, now});
  const auto bytes = Encoder().fixed(note.time).string(note.author).string(note.message).take();
  update.set(Table::meta, {override_note_key(note.key), bytes, now});
  update.commit();
}

bool clear_override(Store& store, std::string_view key) {
  Update update(store);
  const std::size_t before = update.count(Table::overrides);
  update.erase(Table::overrides,
               key);  // It is not read first, so that a corrupt one can be cleared.
  if (update.count(Table::overrides) == before) return false;
  update.erase(Table::meta, override_note_key(key));
  update.commit();
  return true;
}

std::vector<OverrideNote> list_overrides(const View& view) {
  std::vector<OverrideNote> notes;
  view.scan(Table::meta, kOverrideNotes, [&](const Entry& entry) {
    Decoder in(entry.value, "the note of an override");
    notes.push_back({std::string(entry.key.substr(kOverrideNotes.size())), in.fixed<Micros>(),
                     std::string(in.string()), std::string(in.string())});
  });
  return notes;
}

}  // namespace edgeutils::qsreplay
