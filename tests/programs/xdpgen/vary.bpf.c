// Gives a packet new addresses, ports and length, and hands it to the program in the first
// slot. Repeating one packet would measure only warm caches and a perfect branch predictor.
#include "common/xdp/stage.bpf.h"

char LICENSE[] SEC("license") = "Dual MIT/GPL";

enum { IP = 14, STATE = 64 };

SEC("xdp")
int vary(struct xdp_md* ctx) {
  __u8* frame = (__u8*)(long)ctx->data;
  if (frame + STATE + 8 > (__u8*)(long)ctx->data_end) return XDP_ABORTED;
  const __u64 state = *(__u64*)(frame + STATE) += 0x9e3779b97f4a7c15;
  __u64 a = (state ^ state >> 31) * 0xbf58476d1ce4e5b9;
  a ^= a >> 29;
  const __u64 b = a * 0x94d049bb133111eb;
  const __u16 length = __builtin_bswap16(64 + (a >> 54));
  if (frame[IP] == 0x45) {
    *(__u16*)(frame + IP + 2) = length;
    *(__u32*)(frame + IP + 12) = a;
    *(__u32*)(frame + IP + 16) = 0x12c6 | (__u32)(a >> 32) << 16;  // 198.18.0.0/16
    *(__u32*)(frame + IP + 20) = b >> 32;
    *(__u32*)(frame + IP + 28) = b;  // TCP's acknowledgement number.
  } else {
    *(__u16*)(frame + IP + 4) = length;
    *(__u64*)(frame + IP + 8) = (a & ~0xffULL) | 0x2a;  // 2a00::/8
    *(__u32*)(frame + IP + 40) = b >> 32;
  }
  bpf_tail_call_static(ctx, &chain_slots, 0);
  return XDP_ABORTED;
}

SEC("xdp")
int empty(struct xdp_md* ctx) {
  (void)ctx;
  return XDP_PASS;
}
