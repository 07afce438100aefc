#include "tools/qsreplay/fleet/member.h"

#include <sys/utsname.h>

#include <algorithm>

#include "common/base/text.h"
#include "common/io/path.h"
#include "tools/qsreplay/store/clock.h"
#include "tools/qsreplay/trust/log_check.h"

namespace edgeutils::qsreplay {
namespace {

constexpr std::uint8_t kMemberFormat = 1;

Digest report_digest(std::string_view subject, std::string_view report) {
  return digest_of({"qsreplay report", subject, report});
}

Member decode_member(Decoder& in) {
  in.require(in.fixed<std::uint8_t>() == kMemberFormat);
  Member member{std::string(in.string()), std::string(in.string()), in.choice(Role::replica),
                in.fixed<Hash>(), in.fixed<Position>()};
  member.stopped = in.flag();
  member.diverged = in.flag();
  member.problem = in.string();
  for (auto left = in.fixed<std::uint32_t>(); left > 0; --left) {
    member.uptakes.push_back(
        {std::string(in.string()), in.choice(Uptake::State::overridden), std::string(in.string())});
  }
  member.knows_shares = !in.rest().empty();
  if (!member.knows_shares) return member;
  member.has_signed_log = in.flag();
  member.only = in.strings();
  member.refusal = in.string();
  return member;
}

}  // namespace

Member describe_member(const View& view, std::string name) {
  const Head& head = view.head();
  Member member{std::move(name), head.cohort, head.role, head.id, head.last, list_uptakes(view)};
  member.has_signed_log = head.is_signed;
  member.only = head.only;
  const Refusals refusals = read_refusals(view);
  if (now_micros() - refusals.time < to_micros(std::chrono::hours(24))) {
    member.refusal = "refused at " + format_micros(refusals.time) + ": " + refusals.cause;
  }
  return member;
}

std::string encode(const Member& member) {
  Encoder out;
  out.fixed(kMemberFormat).string(member.name).string(member.cohort).fixed(member.role);
  out.fixed(member.id).fixed(member.last).fixed(member.stopped).fixed(member.diverged);
  out.string(member.problem).fixed(static_cast<std::uint32_t>(member.uptakes.size()));
  for (const Uptake& uptake : member.uptakes) {
    out.string(uptake.key).fixed(uptake.state).string(uptake.detail);
  }
  return out.fixed(member.has_signed_log).strings(member.only).string(member.refusal).take();
}

std::string sign_report(std::string report, std::string_view subject, const SigningKey& key,
                        Micros now) {
  report += bytes_of(now);
  return report.append(bytes_of(key.sign(report_digest(subject, report))));
}

Member read_report(std::string_view bytes, std::string_view subject, Micros arrived,
                   const std::optional<Keyring>& keyring) {
  Decoder in(bytes, "a replica's report");
  Member member = decode_member(in);
  member.heard = arrived;
  if (!keyring) return member;

  const auto found = keyring->grants.find(member.name);
  const Grant* grant = found != keyring->grants.end() ? &found->second : nullptr;
  member.uses_granted_name = grant != nullptr || member.role == Role::root;
  if (member.role == Role::replica && (grant == nullptr || !grant->may_report)) {
    member.doubt = "it has no grant to follow";
  } else if (in.rest().size() != sizeof(Micros) + sizeof(Signature)) {
    member.doubt = "its report is not signed";
  } else {
    const auto sent = in.fixed<Micros>();
    const Digest digest = report_digest(subject, bytes.substr(0, bytes.size() - sizeof(Signature)));
    if (!is_signed_by(member.role == Role::root ? keyring->root : grant->key, digest,
                      in.fixed<Signature>())) {
      member.doubt = "its report is signed with the wrong key";
    } else if (member.role == Role::replica && member.cohort != grant->cohort) {
      member.doubt = "its cohort is not the one that was granted";
    } else {
      member.heard = std::clamp<Micros>(sent, 0, arrived);
      return member;
    }
  }
  if (!member.cohort.empty()) member.doubt += "; it claims the cohort " + quote(member.cohort);
  member.cohort.clear();
  return member;
}

std::string default_member_name(const std::string& directory) {
  utsname system{};
  uname(&system);
  const Hash digest = hash_of(real_path(directory));
  return std::string(system.nodename) + "-" + hex(digest).substr(0, 6);
}

}  // namespace edgeutils::qsreplay
