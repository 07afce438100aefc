// What the forwarder in the kernel and its loader share. Compiled as C and as C++.
#pragma once

#include <linux/types.h>

#include "tools/bucketctl/table/hash.h"

enum {
  kGuePort = 19523,  // GLB's.
  kMaxVips = 64,
  kServerSlots = 4096,
  kNoSlot = 0xffff,
};

// In network order. IPv4 takes the first word and leaves the others zero.
struct WireAddress {
  __u32 words[4];
};

struct WireVip {
  struct WireAddress address;
  __u16 port;  // In network order; zero is every port.
  __u16 ipv6;
};

struct WireBucket {
  __u16 current;
  __u16 previous;  // Or kNoSlot.
};

// Constant for the life of a program, so that the verifier removes the branches not taken.
struct ForwarderConfig {
  struct HashKey key;
  __u32 buckets;
  __u32 servers;
  __u32 self;
  __u32 mtu;
  __u32 tunnel_ipv6;
  __u32 shared_cookies;  // Other servers' SYN cookies pass this server's check too.
  struct WireAddress self_address;
  __u64 vip_count;
  struct WireVip vips[kMaxVips];
};

// Every packet counts as exactly one. Counters outlive upgrades: add new ones at the end.
enum Outcome {
  kOutcomeNotVip,
  kOutcomeOtherService,
  kOutcomeLocal,
  kOutcomeForwarded,
  kOutcomeOverMtu,
  kOutcomeUnwrapped,
  kOutcomeSecondHop,
  kOutcomeUdpOnward,
  kOutcomeKept,
  kOutcomeReturned,
  kOutcomeStranger,
  kOutcomeBadTunnel,
  kOutcomeUnknownVip,
  kOutcomeNoRoom,
  kOutcomeCount,
};
enum { kCounterSlots = 32 };

// Keys of the map that holds when each last happened, on CLOCK_MONOTONIC.
enum { kSeenSecondHop, kSeenKept, kSeenCount };
