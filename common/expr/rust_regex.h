// The syntax of Rust's regex crate, which Cloudflare runs over bytes, and where RE2's differs.
#pragma once

#include <string>
#include <string_view>

namespace edgeutils::expr {

struct RustRegex {
  std::string fault;       // Why Rust refuses the pattern. Nothing below is set then.
  std::string difference;  // A part that both engines take, and read differently.
  std::string for_re2;     // The pattern respelled. A part that differs keeps RE2's meaning.
  bool unicode = false;    // It sets the flag u somewhere.
};

RustRegex read_rust_regex(std::string_view source);

}  // namespace edgeutils::expr
