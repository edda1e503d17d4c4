#include "clang-plugin/client/AscendKeywords.h"

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Regex.h>

namespace lanelint {

using llvm::StringRef;

namespace {

constexpr size_t kNowhere = std::string::npos;

/// `__ubuf__` marks pointers into the unified buffer, and arrays in it. An array's becomes a macro
/// of the same length, which is defined as `__shared__`.
void respellBuffers(std::string &source) {
  const StringRef keyword = "__ubuf__";
  const llvm::Regex declaresObject(
      R"(^((__attribute__ *\(\([^;]*\)\)|alignas *\([^;()]*\)|<[^;<>]*>|[[:alnum:]_:[:space:]])+)[[;])");
  constexpr size_t kLongestHead = 200;
  for (size_t at = source.find(keyword); at != kNowhere; at = source.find(keyword, at + 1)) {
    const StringRef before = StringRef(source).take_front(at);
    const size_t opener = before.find_last_of("(,;{}<\n");
    const StringRef lineEnd = before.take_front(opener == kNowhere ? 0 : opener + 1).rtrim();
    const bool isParameter =
        lineEnd.ends_with("(") || lineEnd.ends_with("<") ||
        (lineEnd.ends_with(",") && !lineEnd.rsplit('\n').second.contains("//"));
    if (!isParameter && !before.substr(opener + 1).contains("typedef") &&
        !before.substr(opener + 1).contains('=') &&
        declaresObject.match(StringRef(source).substr(at + keyword.size(), kLongestHead)))
      source.replace(at, keyword.size(), "__ubsh__");
  }
}

/// `__aicore__` stands for `__device__`, which Clang refuses beside `__global__`.
void respellEntries(std::string &source) {
  const StringRef keyword = "__aicore__";
  for (size_t at = source.find(keyword); at != kNowhere; at = source.find(keyword, at + 1))
    if (StringRef(source).take_front(at).rtrim().ends_with("__global__") ||
        StringRef(source).substr(at + keyword.size()).ltrim().starts_with("__global__"))
      source.replace(at, keyword.size(), "__vector__");
}

} // namespace

void respellAscendKeywords(std::string &source) {
  respellBuffers(source);
  respellEntries(source);
}

} // namespace lanelint
