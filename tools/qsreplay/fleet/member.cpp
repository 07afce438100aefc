#include "tools/qsreplay/fleet/member.h"

#include <sys/utsname.h>

#include "common/io/path.h"

namespace edgeutils::qsreplay {
namespace {

constexpr std::uint8_t kMemberFormat = 1;

}  // namespace

Member describe_member(const View& view, std::string name) {
  const Head& head = view.head();
  return {std::move(name), head.cohort, head.role, head.id, head.last, list_uptakes(view)};
}

std::string encode(const Member& member) {
  Encoder out;
  out.fixed(kMemberFormat).string(member.name).string(member.cohort).fixed(member.role);
  out.fixed(member.id).fixed(member.last).fixed(member.stopped).fixed(member.diverged);
  out.string(member.problem).fixed(static_cast<std::uint32_t>(member.uptakes.size()));
  for (const Uptake& uptake : member.uptakes) {
    out.string(uptake.key).fixed(uptake.state).string(uptake.detail);
  }
  return out.take();
}

Member decode_member(std::string_view bytes) {
  Decoder in(bytes, "a replica's report");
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
  return member;
}

std::string default_member_name(const std::string& directory) {
  utsname system{};
  uname(&system);
  const Hash digest = hash_of(real_path(directory));
  return std::string(system.nodename) + "-" + hex(digest).substr(0, 6);
}

}  // namespace edgeutils::qsreplay
