// The forwarder: the balance stage of the XDP chain. Each table gets a program of its own.
//
// TCP asks the bucket's current server and then its previous one; a SYN stays at the first.
// UDP has no SYN, so it asks the previous server first and new flows end at the second hop.
#include "common/xdp/stage.bpf.h"
#include "tools/bucketctl/forwarder/tunnel.bpf.h"

const volatile struct ForwarderConfig config = {};

// The loader replaces each of these two with one value that holds the whole array.
struct {
  __uint(type, BPF_MAP_TYPE_ARRAY);
  __uint(max_entries, 1);
  __uint(key_size, 4);
  __uint(value_size, 4);
} buckets SEC(".maps"), addresses SEC(".maps");

struct {
  __uint(type, BPF_MAP_TYPE_HASH);
  __uint(max_entries, 1);
  __type(key, struct WireAddress);
  __type(value, __u16);  // The server's index.
} peers SEC(".maps");

struct {
  __uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
  __uint(max_entries, 1);
  __type(key, __u32);
  __type(value, __u64[kCounterSlots]);
} counters SEC(".maps");

struct {
  __uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
  __uint(max_entries, 1);
  __type(key, __u32);
  __type(value, __u64[kServerSlots]);
} destinations SEC(".maps");

struct {
  __uint(type, BPF_MAP_TYPE_ARRAY);
  __uint(max_entries, kSeenCount);
  __type(key, __u32);
  __type(value, __u64);
} seen SEC(".maps");

static __always_inline void* value_of(void* map, __u32 key) {
  return bpf_map_lookup_elem(map, &key);
}

static __always_inline int finish(const enum Outcome outcome, int action) {
  __u64* counts = value_of(&counters, 0);
  if (counts) counts[outcome]++;
  return action;
}

static __always_inline void count_destination(__u64 server) {
  __u64* counts = value_of(&destinations, 0);
  if (counts) counts[server % kServerSlots]++;
}

// The clock is coarse, so that the shared cache line is written once a tick and not once a packet.
static __always_inline void stamp(__u32 event) {
  __u64* last = value_of(&seen, event);
  const __u64 now = bpf_ktime_get_coarse_ns();
  if (last && *last != now) *last = now;
}

static __always_inline const struct WireAddress* address_of(__u64 server) {
  const struct WireAddress* all = value_of(&addresses, 0);
  asm volatile("" : "+r"(server));  // The verifier must see the checked register used.
  return all && server < config.servers ? all + server : 0;
}

enum match { MATCH_NONE, MATCH_ADDRESS, MATCH_SERVICE };

// `high` and `low` are the two halves of the address, as they lie in a packet.
static __always_inline enum match find_vip(__u64 high, __u64 low, __u32 port, __u32 v6,
                                           __u32 kind) {
  enum match match = MATCH_NONE;
#pragma clang loop unroll(disable)
  for (__u64 i = 0; i < config.vip_count && i < kMaxVips; i++) {
    const volatile struct WireVip* vip = &config.vips[i];
    const volatile __u32* words = vip->address.words;
    if (vip->ipv6 != v6 || high != (words[0] | (__u64)words[1] << 32)) continue;
    if (v6 && low != (words[2] | (__u64)words[3] << 32)) continue;
    if (kind == FLOW_NONE) return MATCH_ADDRESS;
    if (!vip->port || vip->port == port || kind == FLOW_FRAGMENT) return MATCH_SERVICE;
    match = MATCH_ADDRESS;
  }
  return match;
}

// Where the loop is inlined, the verifier checks all that follows it once for each VIP, and may
// give up. It checks a global function only once, but the call costs a few nanoseconds.
#define MAX_INLINED_VIPS 4
__noinline enum match find_among_many_vips(__u64 high, __u64 low, __u32 port, __u32 v6,
                                           __u32 kind) {
  return find_vip(high, low, port, v6, kind);
}

static __always_inline enum match match_vip(const struct flow* flow, const int v6) {
  const __u32* words = flow->vip;
  const __u64 high = v6 ? words[0] | (__u64)words[1] << 32 : words[0];
  const __u64 low = v6 ? words[2] | (__u64)words[3] << 32 : 0;
  return config.vip_count <= MAX_INLINED_VIPS
             ? find_vip(high, low, vip_port(flow), v6, flow->kind)
             : find_among_many_vips(high, low, vip_port(flow), v6, flow->kind);
}

enum decision { TAKE, TAKE_AS_PREVIOUS, PASS_ON, PASS_ON_WITH_COOKIE };

// At the first of a bucket's two servers.
static __always_inline enum decision decide(struct xdp_md* ctx, struct flow* flow, const int v6) {
  if (flow->kind == FLOW_FRAGMENT || opens_connection(flow)) return TAKE;
  const enum claim claim = find_claim(ctx, flow, v6);
  if (claim == CLAIM_NONE || claim == CLAIM_CLOSED) return PASS_ON;
  if (claim == CLAIM_COOKIE) return config.shared_cookies ? PASS_ON_WITH_COOKIE : TAKE;
  return flow->kind == FLOW_UDP ? TAKE_AS_PREVIOUS : TAKE;
}

static __always_inline int finish_kept(void) {
  stamp(kSeenKept);
  return finish(kOutcomeKept, XDP_PASS);
}

static __always_inline int finish_passed_on(const struct flow* flow) {
  if (flow->kind == FLOW_UDP) return finish(kOutcomeUdpOnward, XDP_TX);
  stamp(kSeenSecondHop);
  return finish(kOutcomeSecondHop, XDP_TX);
}

static __always_inline int from_client(struct xdp_md* ctx, const struct link* link,
                                       struct flow flow, const int v6) {
  const enum match match = match_vip(&flow, v6);
  if (match == MATCH_NONE) return finish(kOutcomeNotVip, XDP_PASS);
  if (match == MATCH_ADDRESS) return finish(kOutcomeOtherService, XDP_PASS);

  __u32 tuple[kMaxTupleWords];
  const __u64 hash = flow_hash(&config.key, tuple, write_tuple(tuple, &flow, v6));
  const __u64 index = bucket_of_hash(hash, config.buckets);
  const struct WireBucket* all = value_of(&buckets, 0);
  if (!all || index >= config.buckets) return XDP_ABORTED;
  __u32 first = all[index].current;
  __u32 second = flow.kind == FLOW_FRAGMENT ? kNoSlot : all[index].previous;
  if (flow.kind == FLOW_UDP && second != kNoSlot) {
    first = second;
    second = all[index].current;
  }

  struct wrapping with = {.from = &config.self_address,
                          .inner_length = flow.length,
                          .entropy = hash,
                          .protocol = v6 ? IPPROTO_IPV6 : IPPROTO_IPIP};
  if (first == config.self) {
    const enum decision decision = second == kNoSlot ? TAKE : decide(ctx, &flow, v6);
    if (decision == TAKE || decision == TAKE_AS_PREVIOUS) count_destination(first);
    if (decision == TAKE) return finish(kOutcomeLocal, XDP_PASS);
    if (decision == TAKE_AS_PREVIOUS) return finish_kept();
    if (decision == PASS_ON_WITH_COOKIE) with.type = GUE_COOKIE_MATCHED;
    with.next_hop = 1;
    first = second;
  }
  with.to = address_of(first);
  if (!with.to) return XDP_ABORTED;
  if (second != kNoSlot) with.hop = address_of(second);
  if (!(config.tunnel_ipv6 ? wrap(ctx, link, &with, 1) : wrap(ctx, link, &with, 0))) {
    return finish(kOutcomeNoRoom, XDP_DROP);
  }
  count_destination(first);
  // Sent all the same, since the MTU may have been raised after the table was loaded.
  if (flow.length + tunnel_size(config.tunnel_ipv6, second != kNoSlot) > config.mtu) {
    return finish(kOutcomeOverMtu, XDP_TX);
  }
  return with.next_hop ? finish_passed_on(&flow) : finish(kOutcomeForwarded, XDP_TX);
}

// A packet of the tunnel whose headers have been checked.
struct arrival {
  void* ip;
  struct gue* gue;
  void* inner;
  int size;
  struct WireAddress sender;
  __u16 sender_index;
  struct WireAddress hop;
};

static __always_inline int unwrap(struct xdp_md* ctx, const struct link* link,
                                  const struct arrival* arrival, const int v6, int as_previous) {
  void* frame = packet_start(ctx);
  if (frame + arrival->size + ETH_HLEN + VLAN_TAG_SIZE > packet_end(ctx)) return XDP_ABORTED;
  move_link(frame + arrival->size, frame, link, ether_type(v6), 0);
  if (bpf_xdp_adjust_head(ctx, arrival->size)) return XDP_ABORTED;
  return as_previous ? finish_kept() : finish(kOutcomeUnwrapped, XDP_PASS);
}

static __always_inline void send_on(struct xdp_md* ctx, const struct link* link,
                                    const struct arrival* arrival, const struct WireAddress* to,
                                    const int tunnel_v6) {
  struct udphdr* udp = (void*)arrival->gue - sizeof(*udp);
  arrival->gue->next_hop++;
  udp->check = 0;
  write_ip(arrival->ip, tunnel_v6, &config.self_address, to, bpf_ntohs(udp->len));
  void* frame = packet_start(ctx);
  if (frame + ETH_HLEN + VLAN_TAG_SIZE <= packet_end(ctx))
    move_link(frame, frame, link, link->type, 1);
}

static __always_inline int serve(struct xdp_md* ctx, const struct link* link,
                                 const struct arrival* arrival, const int tunnel_v6, const int v6) {
  struct flow flow = {};
  if (!read_flow(&flow, v6, arrival->inner, packet_end(ctx))) {
    return finish(kOutcomeBadTunnel, XDP_DROP);
  }
  // Anything else would be a way round the drop stage to the server's own addresses.
  if (match_vip(&flow, v6) != MATCH_SERVICE) return finish(kOutcomeUnknownVip, XDP_DROP);

  struct gue* gue = arrival->gue;
  int as_previous = 0;
  if (gue->hop_count && gue->next_hop == 0) {
    const enum decision decision = decide(ctx, &flow, v6);
    if (decision == PASS_ON || decision == PASS_ON_WITH_COOKIE) {
      const __u16* hop = bpf_map_lookup_elem(&peers, &arrival->hop);
      if (!hop) return finish(kOutcomeStranger, XDP_DROP);
      count_destination(*hop);
      if (decision == PASS_ON_WITH_COOKIE) gue->type = GUE_COOKIE_MATCHED;
      send_on(ctx, link, arrival, &arrival->hop, tunnel_v6);
      return finish_passed_on(&flow);
    }
    as_previous = decision == TAKE_AS_PREVIOUS;
  } else if (gue->hop_count && gue->next_hop == 1 && flow.kind == FLOW_TCP) {
    // Data can overtake the making of its socket on the current server, above all with SYN
    // cookies. This server would answer it with a reset, so the packet goes back.
    const enum claim claim = find_claim(ctx, &flow, v6);
    if (claim == CLAIM_NONE || (claim != CLAIM_SOCKET && gue->type == GUE_COOKIE_MATCHED)) {
      count_destination(arrival->sender_index);
      send_on(ctx, link, arrival, &arrival->sender, tunnel_v6);
      return finish(kOutcomeReturned, XDP_TX);
    }
    as_previous = 1;
  }
  return unwrap(ctx, link, arrival, v6, as_previous);
}

static __always_inline int from_tunnel(struct xdp_md* ctx, const struct link* link, void* ip,
                                       const int v6) {
  if (!v6 != !config.tunnel_ipv6) return finish(kOutcomeStranger, XDP_DROP);
  struct arrival arrival = {.ip = ip, .gue = ip + ip_size(v6) + sizeof(struct udphdr)};
  copy_address(arrival.sender.words, source_of(ip, v6), v6);
  const __u16* sender = bpf_map_lookup_elem(&peers, &arrival.sender);
  if (!sender) return finish(kOutcomeStranger, XDP_DROP);
  arrival.sender_index = *sender;

  // An inner packet is longer than a hop, so this much is there with or without one.
  if (ip + tunnel_size(v6, 1) > packet_end(ctx)) return finish(kOutcomeBadTunnel, XDP_DROP);
  const struct gue* gue = arrival.gue;
  const __u8 hops = gue->hop_count;
  if (hops > 1 || gue->flags || gue->words != 1 + hops * address_size(v6) / 4) {
    return finish(kOutcomeBadTunnel, XDP_DROP);
  }
  copy_address(arrival.hop.words, (const __u32*)(gue + 1), v6);
  arrival.size = hops ? tunnel_size(v6, 1) : tunnel_size(v6, 0);
  arrival.inner = ip + arrival.size;
  if (gue->protocol == IPPROTO_IPIP) return serve(ctx, link, &arrival, v6, 0);
  if (gue->protocol == IPPROTO_IPV6) return serve(ctx, link, &arrival, v6, 1);
  return finish(kOutcomeBadTunnel, XDP_DROP);
}

static __always_inline int handle(struct xdp_md* ctx, const struct link* link, void* ip,
                                  const int v6) {
  if (is_tunnel(v6, ip, packet_end(ctx))) return from_tunnel(ctx, link, ip, v6);
  struct flow flow = {};
  if (!read_flow(&flow, v6, ip, packet_end(ctx))) return finish(kOutcomeNotVip, XDP_PASS);
  return from_client(ctx, link, flow, v6);
}

SEC("xdp")
int bucketctl_fwd(struct xdp_md* ctx) {
  // Most packets take one of these two copies of from_client(), which the compiler strips of all
  // that they cannot need.
  __be16* type = packet_start(ctx) + 2 * ETH_ALEN;
  void* end = packet_end(ctx);
  if ((void*)(type + 1) <= end) {
    const struct link untagged = {0, *type};
    struct flow flow;
    if (untagged.type == ether_type(0) && read_plain_tcp(&flow, 0, type + 1, end)) {
      return from_client(ctx, &untagged, flow, 0);
    }
    if (untagged.type == ether_type(1) && read_plain_tcp(&flow, 1, type + 1, end)) {
      return from_client(ctx, &untagged, flow, 1);
    }
  }
  struct link link;
  void* ip = read_link(&link, packet_start(ctx), packet_end(ctx));
  if (ip && link.type == ether_type(0)) return handle(ctx, &link, ip, 0);
  if (ip && link.type == ether_type(1)) return handle(ctx, &link, ip, 1);
  return finish(kOutcomeNotVip, XDP_PASS);
}

// The kernel offers bpf_tcp_check_syncookie only under a licence compatible with its own.
char LICENSE[] SEC("license") = "Dual MIT/GPL";
