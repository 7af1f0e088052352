// The colours of every picture. Classes take Okabe and Ito's palette and amounts a ramp after viridis, both
// of which people with any common colour blindness can tell apart.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace hornbeam {

struct Colour {
  std::uint32_t rgb = 0;
  std::string hex() const;
  bool operator==(const Colour&) const = default;
};

inline constexpr Colour kInk{0x1f2933};
inline constexpr Colour kMuted{0x5f6b76};
inline constexpr Colour kFaint{0xb9c0c7};
inline constexpr Colour kHairline{0xe6e9ec};
inline constexpr Colour kPaper{0xffffff};
inline constexpr Colour kBlue{0x0072b2};
inline constexpr Colour kVermilion{0xd55e00};
inline constexpr Colour kOtherClasses{0x9aa3ab};

// `from` at 0 and `to` at 1.
Colour mix(Colour from, Colour to, double part);

// Light for the lowest amount (0), dark for the highest (1).
Colour ramp(double position);

// The n-th of seven distinct colours; grey after that.
Colour series_colour(std::size_t position);

class ClassColours {
 public:
  // Where classes outnumber colours, those of the highest priority get one and the rest share grey. Of two
  // classes the second gets the warm colour, unless the first is clearly the rare event.
  explicit ClassColours(std::span<const double> priorities);

  Colour operator[](std::size_t position) const { return colours_[position]; }
  // Of two classes, the one with the warm colour.
  std::size_t event() const { return colours_.front() == kVermilion ? 0 : 1; }
  // The leading class's colour, fading to a neutral as its lead shrinks.
  Colour blend(std::span<const double> shares) const;

 private:
  std::vector<Colour> colours_;
};

}  // namespace hornbeam
