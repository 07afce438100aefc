#include "tools/qsreplay/trust/grants.h"

#include "common/base/text.h"

namespace edgeutils::qsreplay {

std::string grant_record(std::string_view name) { return std::string(kGrantRecords).append(name); }

std::string encode(const Grant& grant) {
  Encoder out;
  out.fixed(grant.key).strings(grant.prefixes).fixed(grant.may_protect).fixed(grant.may_report);
  return out.string(grant.cohort).take();
}

Grant decode_grant(std::string_view record, std::string_view bytes) {
  Decoder in(bytes, "a grant");
  return {std::string(record.substr(kGrantRecords.size())),
          in.fixed<PublicKey>(),
          in.strings(),
          in.flag(),
          in.flag(),
          std::string(in.string())};
}

std::string describe_rights(const Grant& grant) {
  std::vector<std::string> rights;
  if (!grant.prefixes.empty()) rights.push_back("writes " + join(grant.prefixes, "* ") + "*");
  if (grant.may_protect) rights.emplace_back("protects");
  if (grant.may_report) {
    rights.push_back(grant.cohort.empty() ? "follows" : "follows in cohort " + grant.cohort);
  }
  return join(rights, ", ");
}

void Keyring::add(std::string_view record, std::string_view bytes) {
  if (record == kSignersRecord) root = Signers(bytes).current();
  if (!record.starts_with(kGrantRecords)) return;
  const Grant grant = decode_grant(record, bytes);
  grants[grant.name] = grant;
}

const Grant* Keyring::holder_of(const PublicKey& key) const {
  for (const auto& [name, grant] : grants) {
    if (grant.key == key) return &grant;
  }
  return nullptr;
}

Keyring read_keyring(const View& view) {
  Keyring keyring;
  view.scan(Table::protections, kTrustRecords,
            [&](const Entry& entry) { keyring.add(entry.key, entry.value); });
  return keyring;
}

}  // namespace edgeutils::qsreplay
