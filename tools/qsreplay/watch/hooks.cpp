#include "tools/qsreplay/watch/hooks.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <cerrno>
#include <map>

#include "common/base/text.h"
#include "tools/qsreplay/read/reader.h"
#include "tools/qsreplay/store/clock.h"

namespace edgeutils::qsreplay {
namespace {

std::string hook_key(const Hook& hook) {
  return std::string(hook.key).append(1, '\0').append(bytes_of(hash_of(hook.command)));
}

std::string hook_lock_path(const std::string& directory) { return directory + "/hooks.lock"; }

struct flock hook_lock_range(const Hook& hook, short type) {
  struct flock range {};
  range.l_type = type;
  range.l_whence = SEEK_SET;
  range.l_start = static_cast<off_t>(checksum_of(hook_key(hook)) >> 2U);
  range.l_len = 1;
  return range;
}

bool watcher_lives(const std::string& directory, const Hook& hook) {
  const Fd file(open(hook_lock_path(directory).c_str(), O_RDONLY | O_CLOEXEC));
  struct flock range = hook_lock_range(hook, F_WRLCK);
  return fcntl(file.get(), F_OFD_GETLK, &range) == 0 && range.l_type != F_UNLCK;
}

// None if there is nothing for the hook to act on.
std::optional<Hash> expected_fingerprint(const Reader& reader, const Hook& hook) {
  if (hook.is_directory) {
    const Hash fingerprint = directory_fingerprint(reader, hook.key);
    if (fingerprint == Hash{} && hook.state == HookState::idle) return std::nullopt;
    return fingerprint;
  }
  const auto reading = reader.locate(hook.key);
  return reading ? std::optional(reader.fingerprint(*reading)) : std::nullopt;
}

Uptake uptake_of(const Hook& hook, const Hash& fingerprint) {
  const std::string command = quote(hook.command);
  const bool current = hook.state != HookState::idle && hook.digest == fingerprint;
  if (current && hook.state == HookState::succeeded) return {hook.key, Uptake::State::done, ""};
  if (current && hook.state == HookState::failed) {
    return {hook.key, Uptake::State::failed, command + " " + hook.detail};
  }
  if (hook.alive) return {hook.key, Uptake::State::waiting, command + " has not finished"};
  return {hook.key, Uptake::State::waiting,
          fmt::format("the watcher of {} has {}; start it, or use 'qsreplay watch --forget' there",
                      command, hook.stopped ? "stopped" : "died")};
}

}  // namespace

const char* name_of(HookState state) {
  constexpr std::array kNames{"idle", "running", "succeeded", "failed"};
  return kNames.at(static_cast<std::size_t>(state));
}

std::vector<Hook> list_hooks(const View& view) {
  std::vector<Hook> hooks;
  view.scan(Table::hooks, "", [&](const Entry& entry) {
    Decoder in(entry.value, "the record of a command");
    Hook hook{std::string(entry.key.substr(0, entry.key.find('\0'))),
              std::string(in.string()),
              in.choice(HookState::failed),
              in.fixed<Hash>(),
              entry.sequence,
              in.fixed<Micros>(),
              std::string(in.string()),
              in.flag()};
    hook.is_directory = !in.rest().empty() && in.flag();
    hook.alive = watcher_lives(view.directory(), hook);
    hooks.push_back(std::move(hook));
  });
  return hooks;
}

std::size_t forget_dead_hooks(Store& store, std::string_view key) {
  Update update(store);
  std::size_t count = 0;
  for (const Hook& hook : list_hooks(update)) {
    const bool is_named =
        hook.key == key || (hook.is_directory && hook.key == std::string(key) + '/');
    if (!is_named || hook.alive) continue;
    update.erase(Table::hooks, hook_key(hook));
    ++count;
  }
  if (count != 0) update.commit();
  return count;
}

Hash directory_fingerprint(const Reader& reader, std::string_view prefix) {
  Encoder listing;
  reader.locate_all(prefix, [&](const Reading& reading) {
    listing.string(reading.key).fixed(reader.fingerprint(reading));
  });
  const std::string bytes = listing.take();
  return bytes.empty() ? Hash{} : hash_of(bytes);
}

HookRecord::HookRecord(Store& store, Hook hook)
    : store_(&store),
      hook_(std::move(hook)),
      lock_(open(hook_lock_path(store.directory()).c_str(), O_RDONLY | O_CREAT | O_CLOEXEC, 0666)) {
  struct flock range = hook_lock_range(hook_, F_RDLCK);
  if (!lock_ || fcntl(lock_.get(), F_OFD_SETLK, &range) != 0) {
    throw Error(hook_lock_path(store.directory()), errno_text(errno),
                "--exec records its results, so it must be able to write to the store");
  }
  save();
  forget_dead_hooks(store, hook_.key);
}

void HookRecord::save() {
  hook_.time = now_micros();
  Encoder out;
  out.string(hook_.command).fixed(hook_.state).fixed(hook_.digest).fixed(hook_.time);
  out.string(hook_.detail).fixed(hook_.stopped).fixed(hook_.is_directory);
  Update update(*store_);
  update.set(Table::hooks, {hook_key(hook_), out.take(), hook_.sequence});
  update.commit();
}

std::vector<Uptake> list_uptakes(const View& view) {
  std::map<std::string, Uptake> worst;
  const Reader reader(view);
  for (const Hook& hook : list_hooks(view)) {
    const auto fingerprint = expected_fingerprint(reader, hook);
    if (!fingerprint) continue;
    Uptake uptake = uptake_of(hook, *fingerprint);
    if (uptake.state > worst[hook.key].state) worst[hook.key] = std::move(uptake);
  }
  view.scan(Table::overrides, "", [&](const Entry& entry) {
    const std::string key(entry.key);
    worst[key] = {key, Uptake::State::overridden, "it is overridden"};
  });
  std::vector<Uptake> uptakes;
  for (auto& [key, uptake] : worst) {
    if (uptake.state != Uptake::State::done) uptakes.push_back(std::move(uptake));
  }
  return uptakes;
}

}  // namespace edgeutils::qsreplay
