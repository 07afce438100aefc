#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <utility>

namespace edgeutils::regexcost {

// The analysis of one pattern cannot go on; what() is the reason shown beside `unknown`.
class GaveUp : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// A budget counted in operations, never in time, so that every machine stops at the same point.
class Budget {
 public:
  Budget(std::uint64_t allowed, std::string reason) : left_(allowed), reason_(std::move(reason)) {}

  void spend(std::uint64_t amount) {
    if (amount > left_) {
      left_ = 0;
      throw GaveUp(reason_);
    }
    left_ -= amount;
  }
  void reduce_to(std::uint64_t most) { left_ = left_ < most ? left_ : most; }
  [[nodiscard]] std::uint64_t left() const { return left_; }

 private:
  std::uint64_t left_;
  std::string reason_;
};

}  // namespace edgeutils::regexcost
