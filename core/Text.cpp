#include "core/Text.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <cmath>

namespace lanelint {

std::string rounded(double value) {
  const bool whole = std::abs(value) >= 100 || std::abs(value - std::round(value)) < 0.05;
  return whole ? std::to_string(std::llround(value)) : text("{0:f1}", value);
}

std::string counted(double count, llvm::StringRef noun) {
  const std::string number = rounded(count);
  return text("{0} {1}{2}", number, noun, number == "1" ? "" : "s");
}

std::string listed(llvm::ArrayRef<std::string> items) {
  if (items.size() < 2)
    return items.empty() ? "" : items.front();
  return llvm::join(items.drop_back(), ", ") + " and " + items.back();
}

std::string quote(llvm::StringRef name) { return text("'{0}'", name); }

llvm::StringRef takeLine(llvm::StringRef &source) {
  const llvm::StringRef line = source.take_front(source.find_first_of("\r\n"));
  source = source.drop_front(line.size());
  source.consume_front("\r");
  source.consume_front("\n");
  return line;
}

llvm::Error unknownName(llvm::StringRef kind, llvm::StringRef name,
                        llvm::ArrayRef<std::string> valid) {
  if (valid.empty())
    return failure("unknown {0} '{1}'", kind, name);
  // A name that holds the typed word ("aliasing") is nearer than any respelling.
  const auto distance = [&](llvm::StringRef candidate) {
    return std::pair(!candidate.contains_insensitive(name),
                     candidate.edit_distance_insensitive(name));
  };
  const std::string &nearest = *llvm::min_element(
      valid, [&](const std::string &a, const std::string &b) { return distance(a) < distance(b); });
  const auto [apart, edits] = distance(nearest);
  const bool far = apart && 3 * edits > name.size();
  return failure("unknown {0} '{1}'; did you mean '{2}'?{3}", kind, name, nearest,
                 far && valid.size() > 1 ? " The choices are " + listed(valid) : "");
}

} // namespace lanelint
