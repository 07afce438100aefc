// What challenge.bpf.c and the code that loads it agree on. Compiled as C and as C++.
#pragma once

// A challenged packet counts as exactly one, in the counter slots after its rule's own.
enum challenge_outcome {
  OUTCOME_PROVEN,
  OUTCOME_UNPROVEN,  // Passed all the same.
  OUTCOME_CHALLENGED,
  OUTCOME_DROPPED,
  OUTCOME_COUNT,
};

// The counter table is cut into pages, since a per-CPU value holds at most 32 KiB.
enum { COUNTER_PAGE_BITS = 10 };
