#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tools/qsreplay/trust/signers.h"

namespace edgeutils::qsreplay {

// What the holder of a key may do in a signed fleet.
struct Grant {
  std::string name;  // The author of its writes, and the name of its reports.
  PublicKey key{};
  std::vector<std::string> prefixes{};  // Of the keys that it may write.
  bool may_protect = false;             // It may change protection, and force a write past it.
  bool may_report = false;
  std::string cohort{};  // That its reports must have.
};

[[nodiscard]] std::string grant_record(std::string_view name);
[[nodiscard]] std::string encode(const Grant& grant);  // Without the name.
[[nodiscard]] Grant decode_grant(std::string_view record, std::string_view bytes);
// Such as "writes waf/*, follows in cohort canary".
[[nodiscard]] std::string describe_rights(const Grant& grant);

// Everyone whom a signed database knows.
struct Keyring {
  PublicKey root{};
  std::map<std::string, Grant, std::less<>> grants;

  void add(std::string_view record, std::string_view bytes);  // A record under kTrustRecords.
  [[nodiscard]] const Grant* holder_of(const PublicKey& key) const;
};
[[nodiscard]] Keyring read_keyring(const View& view);

}  // namespace edgeutils::qsreplay
