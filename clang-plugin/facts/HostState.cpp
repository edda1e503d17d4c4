#include "clang-plugin/facts/HostState.h"

#include <algorithm>

namespace lanelint {

void HostState::join(HostState other) {
  if (!alive) {
    *this = std::move(other);
  } else if (other.alive) {
    const auto [ours, theirs] = std::ranges::mismatch(conditions, other.conditions);
    // The first condition that only one of them has is where they parted.
    TermRef wentOurWay = Term::unknown("");
    if (ours != conditions.end())
      wentOurWay = *ours;
    else if (theirs != other.conditions.end())
      wentOurWay = Term::negation(*theirs);
    conditions.erase(ours, conditions.end());
    for (auto &[address, alternative] : other.memory) {
      const auto [entry, added] = memory.try_emplace(address, alternative);
      HostValue &value = entry->second;
      if (added || value.number == alternative.number)
        continue;
      value.number = Term::make(Term::Op::Select, {wentOurWay, value.number, alternative.number});
      value.functions.insert_range(alternative.functions);
      if (value.address != alternative.address)
        value.address.reset();
    }
  }
}

} // namespace lanelint
