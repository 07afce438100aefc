#include "tools/xdpgen/guards/ssh_sockets.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <string>

#include "common/base/text.h"
#include "common/base/units.h"
#include "common/io/directory.h"
#include "common/io/fd.h"
#include "common/xdp/netlink.h"

namespace edgeutils::xdpgen {
namespace {

constexpr std::uint16_t kSshPort = 22;

struct TcpSocket {
  Connection ends;
  std::uint32_t inode = 0;
};

IpAddress socket_address(int family, const void* raw) {
  const auto* bytes = static_cast<const std::uint8_t*>(raw);
  return family == AF_INET ? IpAddress::from_v4_bytes(bytes)
                           : unmapped(IpAddress::from_v6_bytes(bytes));
}

[[noreturn]] void fail_to_list(int code) {
  throw Error({}, fmt::format("cannot look for open SSH connections: {}", errno_text(code)),
              "allow netlink sockets and the tcp_diag module, or go without: --force=ssh");
}

// The kernel does the choosing, so a server's other connections cost little. Port 0 is any.
std::vector<TcpSocket> list_sockets(int state, std::uint16_t port) {
  // This older request covers both families in one walk of the table.
  inet_diag_req query{};
  query.idiag_states = 1U << state;
  query.id.idiag_sport = htons(port);
  std::vector<TcpSocket> sockets;
  const auto take = [&](std::string_view entry) {
    inet_diag_msg found{};
    std::memcpy(&found, entry.data(), std::min(entry.size(), sizeof found));
    sockets.push_back(
        {{socket_address(found.idiag_family, found.id.idiag_dst), ntohs(found.id.idiag_dport),
          socket_address(found.idiag_family, found.id.idiag_src), ntohs(found.id.idiag_sport)},
         found.idiag_inode});
  };
  const int code =
      xdp::dump_netlink(NETLINK_SOCK_DIAG, TCPDIAG_GETSOCK, as_bytes(std::span(&query, 1)), take);
  if (code != 0) fail_to_list(code);
  return sockets;
}

// Empty if it cannot be read.
std::string start_of_file(const std::string& path, std::size_t size) {
  const Fd file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  if (!file) return {};
  std::string text(size, '\0');
  text.resize(static_cast<std::size_t>(std::max<ssize_t>(read(file.get(), text.data(), size), 0)));
  return text;
}

void add_ports_of_process(const std::string& process, const std::vector<TcpSocket>& listeners,
                          std::vector<std::uint16_t>& ports) {
  for (const std::string& descriptor : names_in(process + "/fd")) {
    std::array<char, 64> target{};
    const std::string path = fmt::format("{}/fd/{}", process, descriptor);
    if (readlink(path.c_str(), target.data(), target.size() - 1) < 0) continue;
    for (const TcpSocket& listener : listeners) {
      if (fmt::format("socket:[{}]", listener.inode) == target.data()) {
        ports.push_back(listener.ends.server_port);
      }
    }
  }
}

void add_listening_ports(std::vector<std::uint16_t>& ports) {
  const std::vector<TcpSocket> listeners = list_sockets(TCP_LISTEN, 0);
  if (listeners.empty()) return;
  for (const std::string& number : names_in("/proc")) {
    if (!is_digit(number.front())) continue;
    const std::string process = "/proc/" + number;
    const std::string name = start_of_file(process + "/comm", 16);
    if (name == "sshd\n" || name == "dropbear\n") add_ports_of_process(process, listeners, ports);
  }
}

void add_configured_ports(std::vector<std::uint16_t>& ports) {
  std::vector<std::string> paths{"/etc/ssh/sshd_config"};
  for (const std::string& name : names_in("/etc/ssh/sshd_config.d")) {
    if (name.ends_with(".conf")) paths.push_back("/etc/ssh/sshd_config.d/" + name);
  }
  for (const std::string& path : paths) {
    const std::vector<std::uint16_t> found = configured_ssh_ports(start_of_file(path, 1 << 16));
    ports.insert(ports.end(), found.begin(), found.end());
  }
}

}  // namespace

std::vector<std::uint16_t> configured_ssh_ports(std::string_view text) {
  std::vector<std::uint16_t> ports;
  const std::string spaced = replace_all(text, "=", " ");
  for (const std::string_view line : split_lines(spaced)) {
    const std::vector<std::string_view> words = split_words(line);
    if (words.size() < 2) continue;
    std::string_view value = words[1];
    const std::size_t colon = value.rfind(':');
    const bool has_port = colon != std::string_view::npos && colon != 0 &&
                          (value.find(':') == colon || value[colon - 1] == ']');
    if (equal_ignoring_case(words[0], "ListenAddress") && has_port) {
      value.remove_prefix(colon + 1);
    } else if (!equal_ignoring_case(words[0], "Port")) {
      continue;
    }
    const std::uint64_t port = to_unsigned(value).value_or(0);
    if (port != 0 && port <= UINT16_MAX) ports.push_back(static_cast<std::uint16_t>(port));
  }
  return ports;
}

std::vector<Connection> find_ssh_connections(std::vector<std::uint16_t> other_ports) {
  std::vector<std::uint16_t> ports = std::move(other_ports);
  ports.push_back(kSshPort);
  add_configured_ports(ports);
  add_listening_ports(ports);
  std::sort(ports.begin(), ports.end());
  ports.erase(std::unique(ports.begin(), ports.end()), ports.end());
  std::vector<Connection> connections;
  for (const std::uint16_t port : ports) {
    for (const TcpSocket& open : list_sockets(TCP_ESTABLISHED, port)) {
      connections.push_back(open.ends);
    }
  }
  std::sort(connections.begin(), connections.end());
  return connections;
}

}  // namespace edgeutils::xdpgen
