#include "tools/qsreplay/store/store.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <cerrno>

#include "common/io/directory.h"
#include "tools/qsreplay/store/commit_mark.h"

namespace edgeutils::qsreplay {
namespace {

bool has_data_file(const std::string& directory) {
  struct stat file {};
  if (stat((directory + "/data.mdb").c_str(), &file) == 0) return file.st_size > 0;
  return errno == EACCES;  // The attempt to open it then reports the permission.
}

[[noreturn]] void throw_no_store(const std::string& directory) {
  throw Error(directory, "there is no store here",
              "make one with 'qsreplay init', or a replica with 'qsreplay apply' or 'follow'");
}

const std::string& existing_store(const std::string& directory) {
  if (!has_data_file(directory)) throw_no_store(directory);
  return directory;
}

}  // namespace

Store::Store(const std::string& directory, Access access)
    : environment_(existing_store(directory), access) {
  Txn txn(environment_, Access::read);
  if (!txn.has_tables()) throw_no_store(directory);
  txn.open_tables(false);
  txn.commit();

  const Hash id = View(*this).head().id;
  const Sequence marked = read_commit_mark(directory, id).value_or(0);
  const Sequence last = View(*this).head().last.sequence;
  if (last < marked) {
    throw Damage(directory,
                 fmt::format("the store has gone back from sequence {} to {}; if you restored a "
                             "backup, delete its file last-commit",
                             marked, last));
  }
}

bool Store::exists(const std::string& directory) {
  if (!has_data_file(directory)) return false;
  Environment environment(directory, Access::read);
  return Txn(environment, Access::read).has_tables();
}

bool Store::create(const std::string& directory, const Hash& id, Role role, Head settings) {
  if (!make_directories(directory, 0777)) {
    throw Error(directory, errno_text(errno), "choose a directory that you can create");
  }
  Environment environment(directory, Access::write);
  settings.id = id;
  settings.last = settings.base = {0, id, 0};
  settings.role = role;
  Update update(environment, settings);
  if (update.txn_.has_tables()) return false;
  update.txn_.open_tables(true);
  write_commit_mark(directory, id, 0);  // Waiters need the file from the moment the store exists.
  update.commit();
  sync_directory(directory);
  return true;
}

void require_full_copy(const View& view, std::string_view action) {
  if (!view.head().is_partial()) return;
  throw Refusal(view.directory(),
                fmt::format("this replica was made with {}, so it cannot {}",
                            view.head().cache_size != 0 ? "--cache" : "--only", action),
                "use the root or a full replica");
}

std::string base_key(Table table, std::string_view key) {
  return std::string(1, static_cast<char>(table)).append(key);
}

}  // namespace edgeutils::qsreplay
