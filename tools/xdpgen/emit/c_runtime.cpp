#include "tools/xdpgen/emit/c_runtime.h"

#include "common/packet/view.h"

namespace edgeutils::xdpgen::emit {

static_assert(packet::kMaxVlanTags == 4 && packet::kMaxExtensionHeaders == 6,
              "kCOpening says so too");

const std::string_view kCOpening = R"(/* An XDP program written by xdpgen. It needs no header files:
 *   clang -O2 -target bpf -c rules.c -o rules.o
 *   ip link set dev eth0 xdp object rules.o section xdp
 */
typedef unsigned char u8;
typedef unsigned int u32;
typedef unsigned long long u64;
typedef long long s64;

#define INLINE static inline __attribute__((always_inline))
/* Stops the compiler from rewriting a value in ways that the verifier cannot follow. */
#define OPAQUE(value) asm volatile("" : "+r"(value))

enum { XDP_DROP = 1, XDP_PASS = 2 };
enum { ICMP = 1, TCP = 6, UDP = 17, ICMPV6 = 58 };
enum { MAX_VLAN_TAGS = 4, MAX_EXTENSION_HEADERS = 6 };

struct xdp_md {
  u32 data, data_end;
};
)";

const std::string_view kCParser = R"(
struct packet {
  struct xdp_md *context;
  u32 ip_offset, transport_offset;
  u32 ip_src[4], ip_dst[4];
  u32 transport; /* The protocol if its header is there, and else 0. */
  u32 name_end;  /* The offset after the name in a DNS question, or 0. */
  u64 name_dots; /* Bit N is set if that name has a dot N characters before its last. */
  FIELDS
};

INLINE u32 be8(const u8 *at) { return at[0]; }
INLINE u32 be16(const u8 *at) { return at[0] << 8 | at[1]; }
INLINE u32 be32(const u8 *at) { return be16(at) << 16 | be16(at + 2); }

/* No header that we parse starts past 16 KiB; the mask shows the verifier so. */
INLINE const u8 *frame_at(const struct packet *p, u64 offset) {
  OPAQUE(offset);
  const u8 *at = (const u8 *)(long)p->context->data + (offset & 0x3fff);
  OPAQUE(at);
  return at;
}

/* Declares `name` as the `size` bytes at `offset`, or runs `otherwise` if they are not there. */
#define NEED(name, offset, size, otherwise) \
  const u8 *name = frame_at(p, offset);     \
  if (name + size > (const u8 *)(long)p->context->data_end) otherwise

INLINE int parse_ipv4(struct packet *p) {
  NEED(ip, p->ip_offset, 20, return 0);
  KEEP_IPV4_FIELDS(ip)
  p->ip_src[0] = be32(ip + 12);
  p->ip_dst[0] = be32(ip + 16);
  p->transport_offset = p->ip_offset + p->ip_hdr_len;
  return ip[0] >> 4 == 4 && p->ip_hdr_len >= 20;
}

INLINE int parse_ipv6(struct packet *p) {
  NEED(ip, p->ip_offset, 40, return 0);
  KEEP_IPV6_FIELDS(ip)
  p->ip_proto = ip[6];
#pragma unroll
  for (int word = 0; word < 4; word++) {
    p->ip_src[word] = be32(ip + 8 + 4 * word);
    p->ip_dst[word] = be32(ip + 24 + 4 * word);
  }
  p->transport_offset = p->ip_offset + 40;
#pragma unroll
  for (int depth = 0; depth < MAX_EXTENSION_HEADERS; depth++) {
    if (p->ip_frag_offset != 0) break;
    if (p->ip_proto != 0 && p->ip_proto != 43 && p->ip_proto != 44 && p->ip_proto != 60) break;
    NEED(header, p->transport_offset, 8, break);
    if (p->ip_proto == 44) {
      p->ip_frag_offset = be16(header + 2) >> 3;
      p->ip_fragmented |= (be16(header + 2) & 0xfff9) != 0;
    }
    p->transport_offset += p->ip_proto == 44 ? 8 : 8 + 8 * header[1];
    p->ip_proto = header[0];
  }
  return ip[0] >> 4 == 6;
}

INLINE void parse_transport(struct packet *p) {
  if (p->ip_frag_offset != 0) return;
  if (p->ip_proto == TCP) {
    NEED(tcp, p->transport_offset, 20, return);
    KEEP_TCP_FIELDS(tcp)
  } else if (p->ip_proto == UDP) {
    NEED(udp, p->transport_offset, 8, return);
    KEEP_UDP_FIELDS(udp)
  } else if (p->ip_proto == (p->ip_version == 4 ? ICMP : ICMPV6)) {
    NEED(icmp, p->transport_offset, 4, return);
    KEEP_ICMP_FIELDS(icmp)
    KEEP_ICMPV6_FIELDS(icmp)
  } else {
    return;
  }
  p->transport = p->ip_proto;
}

/* False for frames that always pass: those that are not IP, and IPv6 neighbour discovery. */
INLINE int parse(struct packet *p) {
  u32 type = 0;
#pragma unroll
  for (int tags = 0; tags <= MAX_VLAN_TAGS; tags++) {
    p->ip_offset = 14 + 4 * tags;
    NEED(ethertype, p->ip_offset - 2, 2, return 0);
    type = be16(ethertype);
    if (type != 0x8100 && type != 0x88a8 && type != 0x9100) break;
  }
  if (type == 0x0800 ? !parse_ipv4(p) : type != 0x86dd || !parse_ipv6(p)) return 0;
  parse_transport(p);
  return p->transport != ICMPV6 || p->icmpv6_type < 133 || p->icmpv6_type > 137;
}
)";

const std::string_view kCReadBytes = R"(
static long (*const bpf_xdp_load_bytes)(struct xdp_md *, u32, void *, u32) = (void *)189;

/* The big-endian number in 1, 2 or 4 bytes of the frame, or -1 if they are not there. */
INLINE s64 read_bytes(const struct packet *p, u32 offset, u32 size) {
  u8 bytes[4] = {0};
  if (bpf_xdp_load_bytes(p->context, offset, bytes, size) != 0) return -1;
  return be32(bytes) >> (32 - 8 * size);
}

static u64 (*const bpf_xdp_get_buff_len)(struct xdp_md *) = (void *)188;
#define frame_length(p) bpf_xdp_get_buff_len((p)->context)
)";

const std::string_view kCParseQuestion = R"(
/* The verifier does not follow a value through the middle of a stack slot. All names then look
 * alike to it, and it checks the rules once. */
INLINE u32 untracked(u32 value) {
  volatile u32 slot[2] __attribute__((aligned(8))) = {0, value};
  return slot[1];
}

INLINE void parse_question(struct packet *p) {
  if (p->transport != UDP || (p->udp_srcport != 53 && p->udp_dstport != 53)) return;
  if (read_bytes(p, p->transport_offset + 12, 2) <= 0) return;
  u32 name = p->transport_offset + 20, at = 0;
  u64 dots = 0;
#pragma nounroll
  for (u32 labels = 0; labels < 128 && at < 255; labels++) {
    u64 length = read_bytes(p, name + at, 1);
    if (length > 63) return;
    if (length == 0) {
      p->name_end = untracked(name + at + 1);
      p->name_dots = (u64)untracked(dots >> 32) << 32 | untracked(dots);
      p->dns_qry_name_len = untracked(at == 0 ? 0 : at - 1);
      p->dns_count_labels = untracked(labels);
      return;
    }
    dots = (2 * dots + 1) << length;
    at += 1 + length;
  }
}
)";

const std::string_view kCSearchTable = R"(
INLINE s64 borrow_from(u32 a, u32 b, s64 borrow) {
  borrow += (s64)a - b;
  OPAQUE(borrow);
  return borrow >> 63;
}

/* All ones if a < b, and else 0. Without a branch, a search is one path to the verifier. */
INLINE u64 below(const u32 *a, const u32 *b, int words) {
  if (words == 1) return borrow_from(a[0], b[0], 0);
  s64 borrow = borrow_from(a[2], b[2], borrow_from(a[3], b[3], 0));
  return borrow_from(a[0], b[0], borrow_from(a[1], b[1], borrow));
}

/* `table` has 2^bits sorted ranges, each as the words of its first address and of its last. */
INLINE int in_table(const u32 *address, int words, const u32 *table, int bits) {
  u64 row = 0;
  for (int bit = bits - 1; bit >= 0; bit--) {
    u64 step = ~below(address, table + (row + (1 << bit)) * 2 * words, words);
    OPAQUE(step);
    step &= 1 << bit;
    OPAQUE(step);
    row += step;
  }
  const u32 *range = table + row * 2 * words;
  return !(below(address, range, words) | below(range + words, address, words));
}
)";

const std::string_view kCRateLimit = R"(
static u64 (*const bpf_ktime_get_ns)(void) = (void *)5;

/* A new key takes over its slot with a full allowance, so a collision never drops a packet. */
struct allowance {
  u64 key, spent_until;
};

INLINE u64 mix(u64 key, u32 word) {
  key = (key ^ word) * 0x9e3779b97f4a7c15ULL;
  return key ^ key >> 32;
}

/* Admits a packet per `cost` nanoseconds, and at once as many as fit in `period`. */
INLINE int over_rate(struct allowance *slots, u64 slot_mask, u64 key, u64 cost, u64 period) {
  struct allowance *slot = &slots[key & slot_mask];
  u64 now = bpf_ktime_get_ns();
  u64 start = slot->key == key && slot->spent_until > now ? slot->spent_until : now;
  if (start + cost > now + period) return 1;
  slot->key = key;
  slot->spent_until = start + cost;
  return 0;
}
)";

}  // namespace edgeutils::xdpgen::emit
