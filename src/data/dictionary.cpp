#include "hornbeam/dictionary.h"

#include <algorithm>
#include <bit>

namespace hornbeam {

std::vector<std::string> Dictionary::take_texts() {
  slots_ = std::vector<Slot>();
  return std::exchange(texts_, {});
}

std::int32_t Dictionary::add(Slot& slot, const Summary& summary, std::string_view text) {
  texts_.emplace_back(text);
  slot = {summary.head, summary.tail, summary.size, static_cast<std::int32_t>(texts_.size() - 1)};
  return slot.code;
}

void Dictionary::grow() {
  constexpr std::size_t kFewestSlots = 8;
  const auto old = std::exchange(slots_, std::vector<Slot>(std::max(kFewestSlots, 2 * slots_.size())));
  shift_ = std::countl_zero(static_cast<std::uint64_t>(slots_.size())) + 1;
  for (const Slot& slot : old) {
    if (slot.code < 0) continue;
    std::size_t at = home({slot.head, slot.tail, slot.size});
    while (slots_[at].code >= 0) at = (at + 1) & (slots_.size() - 1);
    slots_[at] = slot;
  }
}

}  // namespace hornbeam
