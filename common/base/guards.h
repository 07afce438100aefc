#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "common/base/error.h"

namespace edgeutils {

// The guards that the user lifted with --force=GUARD, or with bare --force.
class Guards {
 public:
  void lift(std::string_view guard) { named_.emplace_back(guard); }
  void lift_all() { all_ = true; }
  // Bare --force is good for one change, never for a stream: call this after that change.
  void end_blanket_force() { all_ = false; }

  [[nodiscard]] bool lifted(std::string_view guard) const;

  // Throws a Refusal that names the guard and the way past it, unless the guard is lifted.
  void refuse_unless_lifted(std::string_view guard, const Location& where, const std::string& cause,
                            const std::string& hint) const;

 private:
  std::vector<std::string> named_;
  bool all_ = false;
};

}  // namespace edgeutils
