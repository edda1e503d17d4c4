#include "tests/passes/gpu/Patterns.h"

#include <vector>

namespace lanelint {

using llvm::StringRef;

namespace {

/// Takes `{a|b|c}` off the front of a pattern.
std::vector<std::string> takeChoices(StringRef &pattern) {
  std::vector<std::string> choices(1);
  pattern = pattern.drop_front();
  for (int depth = 0; depth > 0 || pattern.front() != '}'; pattern = pattern.drop_front()) {
    const char next = pattern.front();
    depth += (next == '{') - (next == '}');
    if (next == '|' && depth == 0)
      choices.emplace_back();
    else
      choices.back() += next;
  }
  pattern = pattern.drop_front();
  return choices;
}

} // namespace

void Patterns::startProgram(unsigned number) {
  number_ = number;
  hostile_ = between(1, 100) <= 48;
  bindings_.clear();
}

std::string Patterns::expand(StringRef pattern) {
  std::string code;
  while (!pattern.empty()) {
    if (pattern.consume_front("$")) {
      code += std::to_string(number_);
    } else if (!pattern.consume_front("@")) {
      code += pattern.front();
      pattern = pattern.drop_front();
    } else if (pattern.consume_front("!")) {
      const std::vector<std::string> choices = takeChoices(pattern);
      code += expand(choices[breaks() ? between(1, static_cast<int>(choices.size()) - 1) : 0]);
    } else if (pattern.starts_with("{")) {
      const std::vector<std::string> choices = takeChoices(pattern);
      code += expand(choices[between(0, static_cast<int>(choices.size()) - 1)]);
    } else {
      code += expand(bindings_.at(pattern.front()));
      pattern = pattern.drop_front();
    }
  }
  return code;
}

std::string Patterns::traceMacro(StringRef destination) {
  return "#ifdef OTHER_BUILD\n#define TRACE$(value) " + destination.str() +
         " += (value)\n#else\n#define TRACE$(value)\n#endif\n";
}

} // namespace lanelint
