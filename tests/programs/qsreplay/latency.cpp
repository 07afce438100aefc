// Times one change at a time until the last of 20 readers has it, three ways in turn, and prints
// "NAME MEDIAN_MS P99_MS" for each.
//   qsreplay-latency ROUNDS NATS_URL ETCD_PORT REPLICA_DIRECTORY...
// The fleet is signed: it reads writer.key and root.key.pub from the working directory.
#include <arpa/inet.h>
#include <fmt/core.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <algorithm>
#include <list>
#include <map>
#include <thread>

#include "common/base/encoding.h"
#include "common/time/timestamp.h"
#include "tools/qsreplay/fleet/remote.h"
#include "tools/qsreplay/fleet/tail.h"
#include "tools/qsreplay/read/reader.h"
#include "tools/qsreplay/store/commit_mark.h"

namespace edgeutils::qsreplay {
namespace {

constexpr Duration kGiveUp = std::chrono::seconds(30);

// From the request over NATS until the value can be read from every replica's file.
class FleetTrial {
 public:
  FleetTrial(const NatsOptions& nats, std::span<char*> directories)
      : connection_(nats),
        credentials_{SigningKey("writer.key"), {read_public_key("root.key.pub")}} {
    for (const char* directory : directories) replicas_.emplace_back(directory);
  }

  void run(const std::string& value) {
    ask_root(connection_, credentials_, {.key = "k", .value = value});
    const Duration deadline = monotonic_clock() + kGiveUp;
    for (Replica& replica : replicas_) {
      while (!replica.reads(value)) {
        if (monotonic_clock() > deadline) throw std::runtime_error("a replica is stuck");
        replica.commits.wait();
      }
    }
  }

 private:
  struct Replica {
    explicit Replica(const char* directory) : store(directory, Access::read), commits(directory) {}
    bool reads(std::string_view value) {
      const View view(store);
      const auto reading = Reader(view).get("k");
      return reading && reading->value == value;
    }
    Store store;
    CommitWaiter commits;
  };

  Connection connection_;
  Credentials credentials_;
  std::list<Replica> replicas_;
};

// A publish to a stream with three copies, until each consumer holds it in memory.
class JetStreamTrial {
 public:
  JetStreamTrial(NatsOptions nats, std::size_t readers) {
    nats.fleet = "bare";
    subject_ = nats.subject("log");
    const Connection& writer = connections_.emplace_back(nats);
    const std::string name = nats.stream("log");
    const char* subjects = subject_.c_str();
    jsStreamConfig config;
    jsStreamConfig_Init(&config);
    config.Name = name.c_str();
    config.Subjects = &subjects;
    config.SubjectsLen = 1;
    config.Replicas = 3;
    jsOptions patient;
    jsOptions_Init(&patient);
    patient.Wait = 30'000;
    writer.check(js_AddStream(nullptr, writer.jetstream(), &config, &patient, nullptr), "add");
    nats_Sleep(2000);  // Until every server knows of it.
    while (tails_.size() < readers) tails_.emplace_back(connections_.emplace_back(nats), "log", 0);
  }

  void run(const std::string& value) {
    const Connection& writer = connections_.front();
    writer.check(js_Publish(nullptr, writer.jetstream(), subject_.c_str(), value.data(),
                            static_cast<int>(value.size()), nullptr, nullptr),
                 "publish");
    for (Tail& tail : tails_) {
      while (!tail.next(kGiveUp)) continue;
    }
  }

 private:
  std::string subject_;
  std::list<Connection> connections_;
  std::list<Tail> tails_;
};

// A put until each watcher holds it in memory, through the JSON gateway of etcd's gRPC API.
class EtcdTrial {
 public:
  EtcdTrial(std::uint16_t port, std::size_t readers) : writer_(dial(port)) {
    while (watchers_.size() < readers) {
      post(watchers_.emplace_back(dial(port)), "watch", R"({"create_request":{"key":"aw=="}})");
      read_until(watchers_.back(), "created");
    }
  }

  void run(const std::string& value) {
    const std::string encoded = encode_base64(value);
    post(writer_, "kv/put", fmt::format(R"({{"key":"aw==","value":"{}"}})", encoded));
    read_until(writer_, "raft_term");
    for (const Fd& watcher : watchers_) read_until(watcher, encoded);
  }

 private:
  static Fd dial(std::uint16_t port) {
    Fd peer(socket(AF_INET, SOCK_STREAM, 0));
    const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
    const int on = 1;
    setsockopt(peer.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    if (connect(peer.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
      throw std::runtime_error("cannot reach etcd");
    }
    return peer;
  }

  static void post(const Fd& peer, std::string_view path, std::string_view body) {
    write_all(peer.get(),
              fmt::format("POST /v3/{} HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: {}\r\n\r\n{}",
                          path, body.size(), body),
              "etcd");
  }

  static void read_until(const Fd& peer, std::string_view text) {
    std::array<char, 4096> buffer{};
    for (std::string seen; seen.find(text) == std::string::npos;) {
      const std::size_t size = wait_readable(peer.get(), kGiveUp)
                                   ? read_some(peer.get(), buffer.data(), buffer.size(), "etcd")
                                   : 0;
      if (size == 0) throw std::runtime_error("etcd said only: " + seen);
      seen.append(buffer.data(), size);
    }
  }

  Fd writer_;
  std::vector<Fd> watchers_;
};

void measure_latency(std::span<char*> words) {
  const NatsOptions nats{.url = words[1]};
  const std::span<char*> replicas = words.subspan(3);
  JetStreamTrial jetstream(nats, replicas.size());
  FleetTrial fleet(nats, replicas);
  EtcdTrial etcd(static_cast<std::uint16_t>(std::stoul(words[2])), replicas.size());

  std::map<std::string, std::vector<double>> samples;
  for (unsigned round = 0; round < std::stoul(words[0]); ++round) {
    const std::string value = fmt::format("{:0100}", round);
    const auto time = [&](const char* name, auto& trial) {
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
      const Duration start = monotonic_clock();
      trial.run(value);
      samples[name].push_back(to_seconds(monotonic_clock() - start) * 1000);
    };
    time("qsreplay", fleet);
    time("jetstream", jetstream);
    time("etcd", etcd);
  }
  for (auto& [name, times] : samples) {
    std::sort(times.begin(), times.end());
    fmt::print("{} {:.2f} {:.2f}\n", name, times[times.size() / 2], times[times.size() * 99 / 100]);
  }
}

}  // namespace
}  // namespace edgeutils::qsreplay

int main(int argc, char** argv) try {
  if (argc < 5) return 2;
  edgeutils::qsreplay::measure_latency({argv + 1, argv + argc});
  return 0;
} catch (const std::exception& error) {
  fmt::print(stderr, "qsreplay-latency: {}\n", error.what());
  return 1;
}
