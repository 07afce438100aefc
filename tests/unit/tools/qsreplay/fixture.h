#pragma once

#include <map>
#include <string>

#include "tests/support/testing/testing.h"
#include "tools/qsreplay/read/reader.h"
#include "tools/qsreplay/stream/applier.h"
#include "tools/qsreplay/stream/exporter.h"
#include "tools/qsreplay/write/execute.h"

namespace edgeutils::qsreplay {

using Contents = std::map<std::string, std::string>;

inline Contents contents_of(const View& view, const std::string& cohort = "") {
  Contents contents;
  Reader(view, cohort).scan("", [&](const Reading& reading) {
    contents.emplace(reading.key, reading.value);
  });
  return contents;
}

struct RootFixture {
  testing::TemporaryDirectory directory;
  bool created = Store::create(path("root"), random_id(), Role::root);
  Store root{path("root"), Access::write};

  [[nodiscard]] std::string path(const std::string& name) const {
    return directory.path() + "/" + name;
  }

  Sequence put(const std::string& key, const std::string& value) {
    return execute(root, {.key = key, .value = value}).sequence;
  }

  // One step of a rollout of `value` to canary and then all.
  void step(Request::Kind kind, const std::string& key, const std::string& value,
            std::uint32_t reached) {
    const RolloutState state{key, reached, {{"canary", "all"}}, hash_of(value)};
    execute(root, {.kind = kind, .key = key, .value = value, .rollout = state});
  }

  std::string exported(Sequence after) {
    const View view(root);
    Exporter exporter(after);
    std::string stream = exporter.next(view);
    while (exporter.position() != view.head().last) stream += exporter.next(view);
    return stream;
  }
};

}  // namespace edgeutils::qsreplay
