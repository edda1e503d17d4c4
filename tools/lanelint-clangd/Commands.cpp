#include "tools/lanelint-clangd/Commands.h"

#include "clang-plugin/client/Installation.h"
#include "clang-plugin/compile/Frontend.h"
#include "clang-plugin/compile/flags/ClangCommand.h"
#include "core/Paths.h"
#include "core/SettingsFile.h"
#include "tools/lanelint/inputs/Includers.h"

#include <clang/Tooling/CompilationDatabase.h>
#include <llvm/Support/Path.h>

namespace lanelint {

using llvm::StringRef;
namespace tooling = clang::tooling;

namespace {

/// The `Heuristic` of the command that clangd makes up where there is no database.
constexpr StringRef kMadeUp = "clangd fallback";
/// What that command takes a `.h` file for.
constexpr StringRef kAnyHeader = "-xobjective-c++-header";

/// The words of `these` that `those` lack, as often as they lack them.
Arguments without(llvm::ArrayRef<std::string> these, llvm::ArrayRef<std::string> those) {
  std::multiset<StringRef> unmatched(those.begin(), those.end());
  Arguments left;
  for (const std::string &word : these) {
    if (const auto match = unmatched.find(word); match != unmatched.end())
      unmatched.erase(match);
    else
      left.push_back(word);
  }
  return left;
}

/// The flags of a mangled command, without those that only stand for the compiler's name and place.
Arguments ownFlags(llvm::ArrayRef<std::string> mangled, llvm::ArrayRef<std::string> given) {
  Arguments flags;
  for (const StringRef word :
       mangled.drop_front().take_until([](StringRef w) { return w == "--"; }))
    if (!word.starts_with("--driver-mode=") && !word.starts_with("-resource-dir=") &&
        word != kAnyHeader && (!word.starts_with("--target=") || llvm::is_contained(given, word)))
      flags.push_back(word.str());
  return flags;
}

Subject subjectOf(const tooling::CompileCommand &entry, const std::string &file) {
  Subject subject{{canonicalPath(entry.Directory), file, entry.CommandLine}};
  CompileCommand &command = subject.command;
  if (canonicalPath(entry.Filename, entry.Directory) == file)
    command.nameFile(entry.Filename, entry.Directory);
  const std::string model = canonicalPath(entry.Filename, entry.Directory);
  if (model != file) {
    subject.throughIncluder = entry.Heuristic.empty();
    // A source file has a language of its own.
    if (isHeader(file))
      command.writtenFor = model;
    return subject;
  }
  if (entry.Heuristic == kMadeUp) {
    command.arguments.front() = "";
    std::erase(command.arguments, kAnyHeader);
  }
  if (!isHeader(file))
    return subject;
  const std::vector<CompileCommand> siblings = siblingsOf(command);
  if (const CompileCommand *includer =
          Includers().find(file, llvm::to_vector(llvm::make_pointer_range(siblings)))) {
    command.writtenFor = includer->file;
    subject.throughIncluder = true;
  } else if (entry.Heuristic == kMadeUp && StringRef(contentsOf(file, {})).contains("__global__")) {
    command.arguments.insert(command.arguments.begin() + 1, "-xcuda");
  }
  return subject;
}

/// Empty for a command that clangd understands as it is.
Arguments translate(const CompileCommand &command, const ServerOptions &options) {
  const auto build = llvm::expectedToOptional(interpret(command));
  if (!build ||
      (!dialectOf(build->language.value_or(Language::Cxx)) && build->compiler != Compiler::Nvcc))
    return {};
  const Settings settings =
      llvm::expectedToOptional(loadNearestSettings(llvm::sys::path::parent_path(command.file)))
          .value_or(Settings());
  Arguments words = llvm::expectedToOptional(
                        clangCommand(command, {installedHeaders(), options.cudaPath, settings.gpu}))
                        .value_or(Arguments());
  if (words.empty())
    return words;
  Arguments warnings;
  if (build->compiler != Compiler::Nvcc)
    llvm::copy_if(command.arguments, std::back_inserter(warnings),
                  [](StringRef word) { return word.starts_with("-W") && !word.contains(','); });
  // Clang has no notion of a CUDA header.
  if (isHeader(command.file))
    warnings.insert(warnings.end(), {"-Wno-pragma-once-outside-header", "-Wno-unused-function",
                                     "-Wno-unused-const-variable"});
  words.insert(words.end() - 1, warnings.begin(), warnings.end());
  return words;
}

} // namespace

Subject adaptCommand(tooling::CompileCommand &command, StringRef file, const ServerOptions &options,
                     llvm::function_ref<void(tooling::CompileCommand &)> mangle) {
  if (command.CommandLine.empty()) {
    mangle(command);
    return {};
  }
  Subject subject = subjectOf(command, canonicalPath(file));
  Arguments &arguments = subject.command.arguments;
  const Arguments translated = translate(subject.command, options);
  if (!translated.empty()) {
    command.CommandLine = translated;
    command.Filename = command.CommandLine.back() = file;
  } else if (canonicalPath(command.Filename, command.Directory) != subject.command.file) {
    command = tooling::transferCompileCommand(std::move(command), file);
  }
  // clangd would replace a guess with the command of whichever open file includes this one.
  if (subject.throughIncluder)
    command.Heuristic.clear();

  const Arguments given = command.CommandLine;
  mangle(command);
  const Arguments flags = ownFlags(command.CommandLine, given);
  if (translated.empty()) {
    arguments.resize(1);
    llvm::append_range(arguments, flags);
  } else {
    Arguments removed = without(given, command.CommandLine);
    llvm::erase_if(removed,
                   [](StringRef word) { return !word.starts_with('-') || word.size() < 3; });
    arguments = without(arguments, removed);
    llvm::append_range(arguments, without(flags, given));
  }
  return subject;
}

} // namespace lanelint
