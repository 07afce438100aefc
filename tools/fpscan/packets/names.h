#pragma once

#include <string>

#include "tools/fpscan/packets/fields.h"

namespace edgeutils::fpscan::packets {

// What to call a vector with this description, such as "NTP reflection".
std::string name_of(const Pattern& description, const Rows& members);

}  // namespace edgeutils::fpscan::packets
