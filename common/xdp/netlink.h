// Asks the kernel for a whole table over netlink.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string_view>

namespace edgeutils::xdp {

// Visits the body of each entry. Returns 0 or an errno value.
int dump_netlink(int protocol, std::uint16_t type, std::span<const std::byte> query,
                 const std::function<void(std::string_view)>& visit);

}  // namespace edgeutils::xdp
