#include "tools/lanelint/inputs/CompiledSources.h"

#include "core/Paths.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

namespace lanelint {

using llvm::StringRef;

namespace {

constexpr unsigned kMostResponseFiles = 64;

constexpr StringRef kMakesNoCode[] = {"-E",
                                      "--preprocess",
                                      "-M",
                                      "-MM",
                                      "--generate-dependencies",
                                      "-###",
                                      "--dryrun",
                                      "-dryrun",
                                      "--help",
                                      "--generate-nonsystem-dependencies",
                                      "--version",
                                      "-dumpversion",
                                      "-dumpmachine",
                                      "-fsyntax-only"};

/// The word after one of these may look like a source, and is none.
constexpr StringRef kNamesAFile[] = {"-o",
                                     "--output-file",
                                     "-MF",
                                     "--dependency-output",
                                     "-MT",
                                     "-MQ",
                                     "-include",
                                     "--pre-include",
                                     "--dependency-target-name",
                                     "-imacros",
                                     "-include-pch",
                                     "-Xclang",
                                     "-dumpbase",
                                     "--options-file",
                                     "-optf",
                                     "-ccbin",
                                     "--compiler-bindir",
                                     "-T"};

/// A response file that cannot be read is left for the compiler to complain of.
Arguments expand(llvm::ArrayRef<std::string> command) {
  Arguments words = command.vec();
  unsigned files = 0;
  for (auto word = words.begin(); word != words.end();) {
    const auto inner = word->starts_with('@') && ++files <= kMostResponseFiles
                           ? expectedToOptional(readResponseFile(word->substr(1), ""))
                           : std::nullopt;
    word = inner ? words.insert(words.erase(word), inner->begin(), inner->end()) : word + 1;
  }
  return words;
}

/// What CMake, Meson and Autoconf compile for their own ends.
bool isProbe(StringRef file) {
  const std::string path = canonicalPath(file);
  const StringRef name = llvm::sys::path::filename(path);
  return name.starts_with("conftest.") || name.starts_with("cmake_pch.") ||
         llvm::any_of(llvm::ArrayRef<StringRef>{"/CMakeFiles/CMakeTmp/",
                                                "/CMakeFiles/CMakeScratch/", "/CompilerIdC",
                                                "/meson-private/"},
                      [&](StringRef folder) { return StringRef(path).contains(folder); });
}

} // namespace

std::vector<std::string> compiledSources(llvm::ArrayRef<std::string> command) {
  const Arguments expanded = expand(command);
  std::vector<std::string> sources;
  StringRef language = "none";
  for (llvm::ArrayRef<std::string> words = expanded; !words.empty();) {
    StringRef word = words.consume_front();
    if (llvm::is_contained(kMakesNoCode, word))
      return {};
    if (llvm::is_contained(kNamesAFile, word) && !words.empty()) {
      words = words.drop_front();
    } else if (word.consume_front("-x")) {
      language =
          word.empty() && !words.empty() ? StringRef(words.consume_front()) : word.ltrim('=');
    } else if (!word.starts_with('-') &&
               (language == "none"
                    ? sourceLanguage(word).has_value()
                    : llvm::is_contained({"c", "c++", "cu", "cuda", "hip", "cl", "asc"},
                                         language)) &&
               llvm::sys::fs::is_regular_file(word) && !isProbe(word)) {
      sources.push_back(word.str());
    }
  }
  return sources;
}

} // namespace lanelint
