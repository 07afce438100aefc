// Raw messages on a test's own nats-server. A message is a line with its Qsreplay-Log header, which
// may be empty, and then its payload.
//   qsreplay-nats last URL                 prints the last message of the default fleet's log
//   qsreplay-nats publish URL SUBJECT      sends the message on standard input
//   qsreplay-nats tap URL SUBJECT N        prints the payload of the Nth message to come
//   qsreplay-nats request URL SUBJECT      sends the payload on standard input; prints the answer
//   qsreplay-nats forward URL FROM TO      passes requests on, and their answers back
// tap and forward say "listening" on standard error when they are.
#include <fmt/core.h>

#include <vector>

#include "common/io/input.h"
#include "tools/qsreplay/fleet/log_mark.h"
#include "tools/qsreplay/fleet/responder.h"

namespace edgeutils::qsreplay {
namespace {

constexpr Duration kPatience = std::chrono::minutes(2);

void print_last(const Connection& connection) {
  const Message message = log_message_at(connection, connection.stream_info("log")->State.LastSeq);
  fmt::print("{}\n{}", header_of(message, kLogMarkHeader), payload_of(message));
}

void publish_input(const Connection& connection, const std::string& subject) {
  const std::string input = read_bytes("-");
  const std::string mark = input.substr(0, input.find('\n'));
  const std::string payload = input.substr(mark.size() + 1);
  natsMsg* made = nullptr;
  natsMsg_Create(&made, subject.c_str(), nullptr, payload.data(), static_cast<int>(payload.size()));
  const Message message(made);
  if (!mark.empty()) natsMsgHeader_Set(made, kLogMarkHeader, mark.c_str());
  connection.check(js_PublishMsg(nullptr, connection.jetstream(), made, nullptr, nullptr),
                   "publish");
}

void say_listening(const Connection& connection) {
  natsConnection_Flush(connection.raw());
  fmt::print(stderr, "listening\n");
}

std::string ask(const Connection& connection, const std::string& subject,
                std::string_view payload) {
  const Message answer = connection.request(subject, payload, kPatience);
  return std::string(answer ? payload_of(answer) : "");
}

void run(const std::vector<std::string>& words) {
  const std::string& verb = words.at(0);
  const Connection connection({.url = words.at(1)});
  if (verb == "last") {
    print_last(connection);
  } else if (verb == "publish") {
    publish_input(connection, words.at(2));
  } else if (verb == "request") {
    fmt::print("{}", ask(connection, words.at(2), read_bytes("-")));
  } else if (verb == "tap") {
    const auto subscription = connection.subscribe(words.at(2));
    say_listening(connection);
    Message message;
    for (int left = std::stoi(words.at(3)); left > 0; --left) {
      message = connection.receive(subscription.get(), kPatience);
    }
    fmt::print("{}", payload_of(message));
  } else {
    const Responder forwarder(connection, words.at(2), nullptr, [&](std::string_view payload) {
      return ask(connection, words.at(3), payload);
    });
    say_listening(connection);
    std::this_thread::sleep_for(kPatience);
  }
}

}  // namespace
}  // namespace edgeutils::qsreplay

int main(int argc, char** argv) try {
  edgeutils::qsreplay::run({argv + 1, argv + argc});
  return 0;
} catch (const std::exception& error) {
  fmt::print(stderr, "qsreplay-nats: {}\n", error.what());
  return 1;
}
