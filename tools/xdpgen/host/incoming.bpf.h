// For the XDP programs that read tables.bpf.h.
#pragma once

#include "tools/xdpgen/host/tables.bpf.h"

// False unless the frame has a TCP or UDP header. `packet` must be zeroed.
CHECKED_ONCE int read_incoming(struct xdp_md* ctx, struct packet* packet) {
  void* start = (void*)(long)ctx->data;
  void* end = (void*)(long)ctx->data_end;
  return packet && read_link(packet, start, end) && read_ip(packet, start, end) &&
         has_ports(packet);
}
