#pragma once

#include <cstdint>
#include <string_view>

// The numbers of draft-ietf-opsawg-pcapng that the reader and the writer share.
namespace edgeutils::packet::pcapng {

inline constexpr std::uint32_t kSectionBlock = 0x0a0d0d0a;
inline constexpr std::uint32_t kInterfaceBlock = 1;
inline constexpr std::uint32_t kObsoletePacketBlock = 2;
inline constexpr std::uint32_t kSimplePacketBlock = 3;
inline constexpr std::uint32_t kPacketBlock = 6;
inline constexpr std::uint32_t kByteOrderMagic = 0x1a2b3c4d;

inline constexpr std::uint16_t kEndOption = 0;
inline constexpr std::uint16_t kCommentOption = 1;
inline constexpr std::uint16_t kInterfaceNameOption = 2;
inline constexpr std::uint16_t kApplicationOption = 4;  // Of a section.
inline constexpr std::uint16_t kDropCountOption = 4;    // Of a packet.
inline constexpr std::uint16_t kTimeResolutionOption = 9;
inline constexpr std::uint16_t kTimeOffsetOption = 14;

// pcapng has no option for a sampling rate, so an interface carries it in a comment:
// "edgeutils/1 sample_rate=100". The 1 is the version of that comment; more words may follow.
inline constexpr std::string_view kCommentPrefix = "edgeutils/";
inline constexpr std::string_view kRateComment = "edgeutils/1 sample_rate=";

// A packet carries its HostFacts in an option of the range that pcapng leaves to local use: the
// bytes 'e' and 1 (the version), the connection, the service, and then the client's age and its
// three counts in 16 bits each. A later version may add to the end.
inline constexpr std::uint16_t kHostFactsOption = 0xed6e;
inline constexpr std::string_view kHostFactsMark = "e\x01";
inline constexpr std::size_t kHostFactsSize = 12;

constexpr std::uint32_t padded(std::uint32_t length) { return (length + 3) & ~3U; }

}  // namespace edgeutils::packet::pcapng
