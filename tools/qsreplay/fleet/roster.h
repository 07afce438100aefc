#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "tools/qsreplay/fleet/member.h"
#include "tools/qsreplay/fleet/tail.h"

// Both ends of the status stream, which keeps the last report of each member.
namespace edgeutils::qsreplay {

class Reporter {
 public:
  // A follower signs with `key`, if it has one, and a signed root with its own.
  Reporter(const Connection& connection, std::optional<std::string> name,
           std::optional<SigningKey> key)
      : connection_(&connection), name_(std::move(name)), key_(std::move(key)) {}

  [[nodiscard]] const std::string& name(const Store& store);
  // Call often. Reports soon after a change, and every kReportInterval without one.
  void tick(Store& store, const std::string& problem = {});
  void say_goodbye(Store& store, const std::string& divergence = {});

 private:
  void send(const Member& member, Store& store);

  const Connection* connection_;
  std::optional<std::string> name_;
  std::optional<SigningKey> key_;
  std::set<std::string> denials_;  // Those already shown to the user.
  std::string last_sent_;
  Duration looked_at_{};
  Duration sent_at_{};
};

class Roster {
 public:
  // Reads the reports that are there. The keyring is that of a signed fleet.
  Roster(const Connection& connection, std::optional<Keyring> keyring);

  // Takes in new reports. During an outage of NATS it does not throw, and members fall silent.
  void refresh();
  [[nodiscard]] std::vector<Member> members() const;  // By name.

 private:
  void load();
  void take(const Delivery& delivery, Micros arrived);
  [[nodiscard]] bool lacks_a_follower() const;

  const Connection* connection_;
  std::optional<Keyring> keyring_;
  std::optional<Tail> tail_;
  std::map<std::string, Member> members_;
  bool has_warned_ = false;
};

}  // namespace edgeutils::qsreplay
