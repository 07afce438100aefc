#include "tools/qsreplay/cache/local_socket.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>
#include <future>
#include <list>

#include "common/base/text.h"

namespace edgeutils::qsreplay {
namespace {

constexpr const char* kSocketName = "cache.sock";
constexpr Duration kStopPoll = std::chrono::milliseconds(200);
constexpr timeval kSocketPatience{10, 0};

void limit_waits(const Fd& socket) {
  for (const int option : {SO_RCVTIMEO, SO_SNDTIMEO}) {
    setsockopt(socket.get(), SOL_SOCKET, option, &kSocketPatience, sizeof kSocketPatience);
  }
}

// `attach` is bind or connect. On failure, returns no descriptor and sets errno.
Fd open_socket(const std::string& directory, int (*attach)(int, const sockaddr*, socklen_t)) {
  // A socket's address is too short for many paths, so it goes through a descriptor.
  const Fd parent(open(directory.c_str(), O_PATH | O_CLOEXEC));
  sockaddr_un address{AF_UNIX, {}};
  fmt::format_to(&address.sun_path[0], "/proc/self/fd/{}/{}", parent.get(), kSocketName);
  Fd opened(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  limit_waits(opened);
  if (attach(opened.get(), std::bit_cast<const sockaddr*>(&address), sizeof address) != 0)
    return {};
  return opened;
}

bool send_packet(const Fd& peer, std::string_view payload) {
  const std::string packet = Encoder().string(payload).take();
  for (std::string_view rest = packet; !rest.empty();) {
    const ssize_t sent = send(peer.get(), rest.data(), rest.size(), MSG_NOSIGNAL);
    if (sent < 0) return false;
    rest.remove_prefix(sent);
  }
  return true;
}

bool receive_packet(const Fd& peer, std::string& payload) {
  std::uint32_t size = 0;
  if (recv(peer.get(), &size, sizeof size, MSG_WAITALL) != sizeof size) return false;
  if (size == 0 || size > kMaxValueSize + 1) return false;
  payload.resize(size);
  return recv(peer.get(), payload.data(), size, MSG_WAITALL) == size;
}

}  // namespace

// The answer is the value or the cause of a failure, and then a byte that is 1 for a value.
void CacheClient::fetch(const ValueRef& ref, std::string& value) {
  if (cache_ && cache_->find(ref, value)) {
    cache_->count_read(ValueSource::cache);
    return;
  }
  if (!follower_) follower_ = open_socket(directory_, connect);
  std::string cause = "this replica's follower does not answer";
  if (follower_ && send_packet(follower_, encode(ref)) && receive_packet(follower_, value)) {
    const bool found = value.back() == 1;
    value.pop_back();
    if (found && ref.matches(value)) return;
    cause = found ? "the value that came does not match its digest" : value;
  }
  follower_.close();
  throw NotCached(directory_,
                  fmt::format("{} exists but is not cached, and {}", quote(ref.key), cause),
                  "check 'qsreplay follow' here, NATS, and the root or a full replica");
}

CacheListener::CacheListener(const std::string& directory, Fetch fetch) : fetch_(std::move(fetch)) {
  const std::string path = directory + "/" + kSocketName;
  unlink(path.c_str());
  socket_ = open_socket(directory, bind);
  if (!socket_ || listen(socket_.get(), SOMAXCONN) != 0) {
    throw Error(path, errno_text(errno), "a caching replica needs a socket in its directory");
  }
  thread_ = std::jthread([this](const std::stop_token& stop) { accept_readers(stop); });
}

void CacheListener::accept_readers(const std::stop_token& stop) const {
  constexpr std::size_t kMostReaders = 256;  // Any more wait for their turn.
  std::list<std::future<void>> readers;
  while (!stop.stop_requested()) {
    readers.remove_if([](const auto& reader) {
      return reader.wait_for(Duration{}) == std::future_status::ready;
    });
    if (readers.size() == kMostReaders) {
      readers.front().wait_for(std::chrono::milliseconds(1));
    } else if (wait_readable(socket_.get(), kStopPoll)) {
      Fd reader(accept4(socket_.get(), nullptr, nullptr, SOCK_CLOEXEC));
      if (!reader) continue;
      readers.push_back(std::async(
          std::launch::async,
          [this, stop, peer = std::move(reader)]() mutable { answer(Fd(std::move(peer)), stop); }));
    }
  }
}

void CacheListener::answer(const Fd& reader, const std::stop_token& stop) const {
  limit_waits(reader);
  for (std::string question; !stop.stop_requested();) {
    if (!wait_readable(reader.get(), kStopPoll)) continue;
    if (!receive_packet(reader, question)) return;
    std::string reply;
    try {
      Decoder in(question, "a reader's question");
      reply = fetch_(decode_value_ref(in)) + '\1';
    } catch (const Error& error) {
      reply = error.cause() + '\0';
    }
    if (!send_packet(reader, reply)) return;
  }
}

}  // namespace edgeutils::qsreplay
