#include "common/packet/dns.h"

#include <algorithm>

namespace edgeutils::packet {

std::string DnsQuestion::text() const {
  if (labels == 0) return std::string(kDnsRootName);
  std::string dotted(name.begin() + 1, name.end() - 1);
  std::replace(dotted.begin(), dotted.end(), '.', '\0');
  for (std::size_t at = name[0]; at < dotted.size(); at += 1U + name[at + 1]) dotted[at] = '.';
  return dotted;
}

std::optional<DnsQuestion> dns_question(Bytes message) {
  if (message.size() < kDnsHeaderSize || load_be16(&message[4]) == 0) return std::nullopt;
  const Bytes question = message.subspan(kDnsHeaderSize);
  const std::size_t limit = std::min<std::size_t>(question.size(), kLongestDnsName);
  std::uint32_t labels = 0;
  for (std::size_t at = 0; at < limit && question[at] <= kLongestDnsLabel; ++labels) {
    if (question[at] == 0) {
      return DnsQuestion{question.first(at + 1), question.subspan(at + 1), labels};
    }
    at += 1U + question[at];
  }
  return std::nullopt;
}

}  // namespace edgeutils::packet
