#include "hornbeam/model.h"

#include <array>

namespace hornbeam {

std::string_view name_of(Sample sample) {
  constexpr std::array kNames{"training", "out-of-bag", "cross-validated", "validation", "test"};
  return kNames.at(static_cast<std::size_t>(sample));
}

std::optional<double> Record::figure(std::string_view metric, Sample sample) const {
  for (const Figure& known : figures) {
    if (known.metric == metric && known.sample == sample) return known.value;
  }
  return std::nullopt;
}

}  // namespace hornbeam
