#pragma once

#include <cstdint>
#include <optional>

#include "common/packet/frame.h"
#include "tools/fpscan/input/double_count.h"
#include "tools/fpscan/input/flow_template.h"
#include "tools/fpscan/input/record.h"

// What the values of one flow record mean. Times and sampling rates are left to the caller.
namespace edgeutils::fpscan {

// The packets from the source to the destination. `packets` is 0 if the record counts none.
Record forward_record(const FlowValues& values);
// Their answers, if the record covers both directions.
std::optional<Record> reverse_record(const FlowValues& values, const Record& forward);
// The packet that the record holds the start of, if any. It points into the record.
std::optional<packet::Frame> sampled_frame(const FlowValues& values);

Sighting observation_of(const FlowValues& values);
// How many packets each sampled one stands for, if the record says.
std::optional<std::uint32_t> stated_sampling_rate(const FlowValues& values);

}  // namespace edgeutils::fpscan
