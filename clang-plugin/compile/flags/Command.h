// Interprets a compile command: its compiler, its language and the flags that lanelint keeps.
#pragma once

#include "core/CompileCommand.h"
#include "core/Files.h"
#include "core/Vocabulary.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/Error.h>

namespace lanelint {

enum class Language : std::uint8_t { C, Cxx, Cuda, Hip, OpenCl, Ascend };
enum class Compiler : std::uint8_t { Unnamed, Clang, Gcc, Nvcc };

/// By its extension; empty for a header and for any other file.
std::optional<Language> sourceLanguage(llvm::StringRef file);
bool isHeader(llvm::StringRef file);
/// Empty for C and C++.
std::optional<Dialect> dialectOf(Language language);
/// As Clang's `-x` takes it.
const char *languageName(Language language);

struct Build {
  Compiler compiler = Compiler::Unnamed;
  /// The compiler as the command names it.
  std::string program;
  /// Empty for a header that came with no hint.
  std::optional<Language> language;
  /// The flags that shape the code, without any that write files, load code or instrument.
  Arguments clangFlags;
  /// Each is one whole option in one word, so that none can be read as another's value.
  Arguments gccFlags;
  std::vector<std::string> gpus;
  std::string cudaPath;
  /// The command optimizes less than -O2, which the flags above have in its place.
  bool raisedLevel = false;
  bool namesStandard = false;
  /// Flags that nobody knows.
  std::vector<std::string> unknownFlags;
  /// `clangFlags` are for the front end, and not for the driver.
  bool forFrontend = false;
  /// Those of nvcc's own flags that change a kernel's registers.
  Arguments nvccFlags;
  std::string rocmPath;
  /// The triple that the command names; empty for the host's.
  std::string target;
  /// With warnings in the place of errors: a fix must not cause either.
  Arguments warningFlags;
  bool hasFatalWarnings = false;
  /// It has a sanitizer's checks or a profile's counters, which the flags above leave out.
  bool isInstrumented = false;
  /// Device code may be called from other files.
  bool relocatable = false;
  /// What nvcc's `-ccbin` names.
  std::string hostCompiler;
  /// By canonical path: those that were expanded.
  std::vector<std::string> responseFiles;

  /// Takes what a flag tells of warnings and instrumentation.
  void noteDiagnosticFlag(llvm::StringRef flag);
};

/// Drops launchers, expands response files and translates nvcc's flags.
llvm::Expected<Build> interpret(const CompileCommand &command);

/// The words of a response file.
llvm::Expected<Arguments> readResponseFile(llvm::StringRef file, llvm::StringRef directory);

inline bool isPython(llvm::StringRef file) { return file.ends_with(".py"); }

} // namespace lanelint
