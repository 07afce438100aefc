// What sample.bpf.c and its readers agree on. Each reader has a tap of its own, so a look with
// tcpdump, or a restart, never takes the samples from a running detector.
#pragma once

#include <linux/types.h>

enum { SAMPLE_TAPS = 4, SAMPLE_BYTES = 256, SAMPLE_RING_BYTES = 1 << 22 };

struct sample_control {
  __u32 generation;         // Changed after a rate is, so that each CPU draws afresh.
  __u32 rate[SAMPLE_TAPS];  // 0 for a tap that is not in use.
};

struct sample_cpu {
  __u64 lost[SAMPLE_TAPS];
  __u32 countdown;  // Packets until the first tap is due.
  __u32 generation;
  __u32 left[SAMPLE_TAPS];  // Packets after that until each tap is due.
};

// As packet::HostFacts.
enum { CONNECTION_UNKNOWN, CONNECTION_NONE, CONNECTION_MEMBER };
enum { SERVICE_UNKNOWN, SERVICE_NONE, SERVICE_ERROR, SERVICE_SERVED };
struct sample_facts {
  __u8 connection;
  __u8 service;
  __u16 client_age;
  __u16 handshakes;
  __u16 answered;
  __u16 unanswered;
};

struct sample_record {
  __u64 time;  // CLOCK_MONOTONIC.
  __u32 length;
  __u32 rate;
  __u8 bytes[SAMPLE_BYTES];
  struct sample_facts facts;  // Last, since the stage of an older xdpgen ends before it.
};
