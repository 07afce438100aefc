#include "tools/qsreplay/fleet/responder.h"

#include "tools/qsreplay/write/request.h"

namespace edgeutils::qsreplay {

Responder::Responder(const Connection& connection, const std::string& subject, const char* queue,
                     Answer answer)
    : connection_(&connection),
      answer_(std::move(answer)),
      subscription_(connection.subscribe(subject, queue)),
      thread_([this](const std::stop_token& stop) { run(stop); }) {}

void Responder::run(const std::stop_token& stop) const {
  constexpr std::chrono::milliseconds kReceiveSlice(100);
  while (!stop.stop_requested()) {
    Message message;
    std::string reply;
    try {
      message = connection_->receive(subscription_.get(), kReceiveSlice);
      if (message) reply = answer_(payload_of(message));
    } catch (const Error& error) {
      reply = encode(error);
      if (!message) std::this_thread::sleep_for(kReceiveSlice);
    }
    // The asker picks the subject of the answer. Only an inbox will do, or it could use this
    // process to publish where it may not.
    const char* sender = message ? natsMsg_GetReply(message.get()) : nullptr;
    if (sender != nullptr && std::string_view(sender).starts_with("_"))
      connection_->publish(sender, reply);
  }
  nats_ReleaseThreadMemory();
}

}  // namespace edgeutils::qsreplay
