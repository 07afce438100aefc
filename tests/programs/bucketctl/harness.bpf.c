// BPF_PROG_TEST_RUN repeats on the packet as the last run left it. This harness undoes the
// wrapping, gives the packet another flow, and then enters the program under test, in slot 0.
#include "common/xdp/stage.bpf.h"

const volatile struct {
  __u32 length;       // Of the client's frame.
  __u32 port_offset;  // Of its source port.
  __u32 ether_type;
} frame = {};

SEC("xdp")
int harness(struct xdp_md* ctx) {
  long length = (long)ctx->data_end - (long)ctx->data;
  asm volatile("" : "+r"(length));  // Or clang subtracts the pointers in 32 bits, which is refused.
  bpf_xdp_adjust_head(ctx, length - frame.length);
  void* data = (void*)(long)ctx->data;
  if (data + 64 > (void*)(long)ctx->data_end) return XDP_ABORTED;
  *(__u16*)(data + 12) = frame.ether_type;
  __u32* ports = data + frame.port_offset;
  *ports = (*ports & 0xffff0000) | (__u16)(*ports + 1);
  bpf_tail_call_static(ctx, &chain_slots, 0);
  return XDP_ABORTED;
}

SEC("xdp")
int empty(struct xdp_md* ctx __attribute__((unused))) { return XDP_PASS; }

char LICENSE[] SEC("license") = "Dual MIT/GPL";
