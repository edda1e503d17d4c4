#include "clang-plugin/compile/KernelStrings.h"

#include "clang-plugin/compile/TextScan.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

namespace lanelint {

using llvm::StringRef;

namespace {

constexpr StringRef kKeyword = "__global__";

/// What stands between the quotes of one literal.
struct Body {
  StringRef text;
  bool isRaw = false;
};

/// Each escape becomes its character and a blank, or two blanks. The blank of a quote stays outside
/// the quotes.
void unescape(llvm::MutableArrayRef<char> text) {
  bool isQuoted = false;
  for (size_t index = 0; index + 1 < text.size(); ++index) {
    if (text[index] != '\\')
      continue;
    text[index++] = ' ';
    if (text[index] == 'n' || text[index] == 't' || text[index] == 'r')
      text[index] = ' ';
    if (text[index] == '"' && std::exchange(isQuoted, !isQuoted))
      std::swap(text[index - 1], text[index]);
  }
}

void addIfKernel(StringRef source, llvm::ArrayRef<Body> bodies, bool isBuilt,
                 std::vector<KernelString> &found) {
  const auto *first =
      llvm::find_if(bodies, [](const Body &body) { return body.text.contains(kKeyword); });
  if (first == bodies.end() ||
      llvm::none_of(bodies, [](const Body &body) { return body.text.contains('{'); }))
    return;
  std::string masked = source.str();
  std::ranges::replace_if(masked, [](char c) { return c != '\n' && c != '\r'; }, ' ');
  for (const auto &[text, isRaw] : bodies) {
    char *start = masked.data() + (text.data() - source.data());
    llvm::copy(text, start);
    if (!isRaw)
      unescape({start, text.size()});
  }
  found.push_back({first->text.data() - source.data() + first->text.find(kKeyword),
                   std::move(masked), isBuilt});
}

/// Takes a literal from the start of `rest`, which is a quote.
StringRef takePythonBody(StringRef &rest) {
  const StringRef quote = rest.take_front(rest.starts_with(std::string(3, rest.front())) ? 3 : 1);
  rest = rest.drop_front(quote.size());
  size_t length = 0;
  while (length < rest.size() && !rest.substr(length).starts_with(quote) &&
         (quote.size() > 1 || rest[length] != '\n'))
    length += rest[length] == '\\' ? 2 : 1;
  const StringRef body = rest.take_front(length);
  rest = rest.substr(length + quote.size());
  return body;
}

} // namespace

bool isPythonWithKernels(StringRef source) {
  return source.contains(kKeyword) &&
         llvm::Regex("(load_inline|RawKernel|RawModule|SourceModule)[[:space:]]*\\(").match(source);
}

std::vector<KernelString> kernelStringsInPython(StringRef source) {
  std::vector<KernelString> found;
  std::vector<Body> bodies;
  bool isBuilt = false;
  int depth = 0;
  const auto endString = [&](StringRef after) {
    static const llvm::Regex kFormats(R"(^\)?[[:space:]]*(%|\.(format|replace|substitute)))");
    if (!bodies.empty())
      addIfKernel(source, std::exchange(bodies, {}),
                  std::exchange(isBuilt, false) || kFormats.match(after.take_front(64)), found);
  };
  for (StringRef rest = source; !rest.empty();) {
    const char next = rest.front();
    if (next == '#') {
      rest = rest.drop_until([](char c) { return c == '\n'; });
      continue;
    }
    const StringRef word = rest.take_while(llvm::isAlnum);
    if (const StringRef after = rest.drop_front(word.size());
        word.size() <= 2 && (after.starts_with("\"") || after.starts_with("'"))) {
      const bool isTemplate =
          source.take_front(rest.data() - source.data()).rtrim().ends_with("Template(");
      rest = after;
      bodies.push_back({takePythonBody(rest), word.contains_insensitive('r')});
      isBuilt |= isTemplate || word.contains_insensitive('f');
      continue;
    }
    // Inside brackets, literals on several lines are joined.
    if (next == '\n' ? depth == 0 : !llvm::isSpace(next) && next != '\\')
      endString(rest);
    depth += static_cast<int>(StringRef("([{").contains(next)) -
             static_cast<int>(StringRef(")]}").contains(next));
    rest = rest.drop_front(rest.starts_with("\\\n") ? 2 : std::max<size_t>(1, word.size()));
  }
  endString("");
  return found;
}

std::vector<KernelString> kernelStringsInCxx(StringRef source) {
  std::vector<KernelString> found;
  if (!source.contains(kKeyword) || !llvm::Regex("nvrtc|jitify").match(source))
    return found;
  for (const std::vector<StringRef> &literals : scanStringLiterals(source)) {
    std::vector<Body> bodies;
    for (const StringRef literal : literals) {
      const auto [prefix, inside] = literal.drop_back().split('"');
      const size_t delimiter = prefix.ends_with("R") ? inside.find('(') + 1 : 0;
      bodies.push_back({inside.drop_front(delimiter).drop_back(delimiter), delimiter != 0});
    }
    addIfKernel(source, bodies, /*isBuilt=*/false, found);
  }
  return found;
}

} // namespace lanelint
