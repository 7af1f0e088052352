// A sum of doubles that is the same in any order and however it is divided among threads or processes.
//
// Every number is cut into integer digits on one fixed grid of powers of 2^48. The sum keeps the highest
// digit that any of its terms has used, and the next. So each term counts to at least 48 bits below the
// largest.
#pragma once

#include <cstdint>
#include <span>

namespace hornbeam {

class WideSum {
 public:
  void add(std::span<const double> terms) { add(terms, false); }
  void add_magnitudes(std::span<const double> terms) { add(terms, true); }
  WideSum& operator+=(const WideSum& other);

  // Infinite once a term is beyond 2^1000.
  double value() const;
  // The magnitude of the largest term.
  double largest() const { return largest_; }

 private:
  void add(std::span<const double> terms, bool magnitudes);
  void make_room_for(double term);

  __extension__ using Digit = __int128;
  Digit upper_ = 0;
  Digit lower_ = 0;
  double largest_ = 0;
  std::int64_t upper_exponent_ = -960;
};

}  // namespace hornbeam
