#include "tools/lanelint/output/html/Markup.h"

#include "core/Text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/Unicode.h>

namespace lanelint::html {

using llvm::StringRef;

namespace {

/// Takes one character that is not plain ASCII, or one stray byte, off `rest`.
std::string takeUnusual(StringRef &rest) {
  const llvm::UTF8 *next = rest.bytes_begin();
  llvm::UTF32 code = 0;
  if (llvm::convertUTF8Sequence(&next, rest.bytes_end(), &code, llvm::strictConversion) !=
      llvm::conversionOK) {
    rest = rest.drop_front();
    return "\uFFFD";
  }
  const StringRef character = rest.take_front(next - rest.bytes_begin());
  rest = rest.drop_front(character.size());
  const int point = static_cast<int>(code);
  if (llvm::sys::unicode::isPrintable(point) && !llvm::sys::unicode::isFormatting(point))
    return character.str();
  return text("&lt;U+{0}&gt;", llvm::utohexstr(code, /*LowerCase=*/false, code > 0xFFFF ? 6 : 4));
}

/// The start of the character that holds this byte.
size_t characterAt(StringRef line, size_t offset) {
  offset = std::min(offset, line.size());
  for (int back = 0;
       back < 3 && offset > 0 && offset < line.size() && (line[offset] & 0xC0) == 0x80; ++back)
    --offset;
  return offset;
}

} // namespace

std::string escaped(StringRef words) {
  std::string markup;
  while (!words.empty()) {
    const char c = words.front();
    if (!llvm::isPrint(c) && c != '\t') {
      markup += takeUnusual(words);
      continue;
    }
    if (StringRef("<>&\"").contains(c))
      markup += "&#" + std::to_string(int{c}) + ";";
    else
      markup += c;
    words = words.drop_front();
  }
  return markup;
}

std::string codeOf(StringRef line, size_t start, size_t end) {
  constexpr size_t kLongest = 400;
  line = line.rtrim("\r\n");
  start = characterAt(line, start);
  const size_t first =
      line.size() > kLongest && start > kLongest / 2 ? characterAt(line, start - kLongest / 8) : 0;
  const size_t last = characterAt(line, first + kLongest);
  end = std::clamp(characterAt(line, end), start, last);
  std::string markup = (first > 0 ? "…" : "") + escaped(line.take_front(start).substr(first));
  if (end > start)
    markup += "<mark>" + escaped(line.slice(start, end)) + "</mark>";
  return markup + escaped(line.take_front(last).substr(end)) + (last < line.size() ? "…" : "");
}

std::string codeRow(size_t number, StringRef code, StringRef attributes) {
  return text("<div{0}{1}{2}>{3}</div>", number == 0 ? "" : text(R"( data-n="{0}")", number),
              attributes.empty() ? "" : " ", attributes, code);
}

} // namespace lanelint::html
