#include "clang-plugin/hosts/Host.h"

#include "core/NotAnalyzed.h"
#include "core/Paths.h"
#include "core/SettingsFile.h"
#include "core/Text.h"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <clang/Serialization/ASTReader.h>
#include <llvm/Support/Path.h>

namespace lanelint {

using namespace clang;

namespace {

std::string directoryOf(const SourceManager &sources) {
  SmallString<256> directory(".");
  sources.getFileManager().makeAbsolutePath(directory);
  return canonicalPath(directory);
}

/// The engine reads no precompiled header, so it includes the header that one was made from.
void includePrecompiled(const CompilerInstance &compiler, CompileCommand &command) {
  const PreprocessorOptions &options = compiler.getPreprocessorOpts();
  if (options.ImplicitPCHInclude.empty() || !compiler.getASTReader())
    return;
  const std::string header =
      canonicalPath(compiler.getASTReader()->getOriginalSourceFile(), command.directory);
  // clangd's preamble is made from the file itself, and CMake names the header too.
  if (header != command.file && llvm::none_of(options.Includes, [&](StringRef named) {
        return canonicalPath(named, command.directory) == header;
      }))
    command.arguments.insert(command.arguments.begin(), {"-include", header});
}

} // namespace

std::string mainFileOf(const SourceManager &sources) {
  const OptionalFileEntryRef main = sources.getFileEntryRefForID(sources.getMainFileID());
  return main ? canonicalPath(main->getName(), directoryOf(sources)) : "";
}

llvm::Expected<Request> requestFor(CompilerInstance &compiler) {
  const SourceManager &sources = compiler.getSourceManager();
  Request request{.command = {directoryOf(sources), mainFileOf(sources),
                              compiler.getInvocation().getCC1CommandLine()},
                  .fromFrontend = true};
  if (request.command.file.empty())
    return failure("it is not a file");
  if (const auto main = sources.getFileEntryRefForID(sources.getMainFileID()))
    request.command.nameFile(main->getName(), request.command.directory);
  includePrecompiled(compiler, request.command);
  request.buffers[request.command.file] = sources.getBufferData(sources.getMainFileID());
  if (auto error = loadNearestSettings(llvm::sys::path::parent_path(request.command.file))
                       .moveInto(request.settings))
    return error;
  return request;
}

FileID HostPlaces::fileOf(const std::string &path) const {
  // An editor's buffer need not be on disk, nor be known by its canonical name.
  if (path == mainFileOf(sources_))
    return sources_.getMainFileID();
  const OptionalFileEntryRef file = sources_.getFileManager().getOptionalFileRef(path);
  return file ? sources_.translateFile(*file) : FileID();
}

SourceLocation HostPlaces::locationOf(const Location &where) const {
  const FileID file = fileOf(where.file);
  return file.isValid() && where
             ? sources_.translateLineCol(file, where.line, std::max(where.column, 1U))
             : SourceLocation();
}

CharSourceRange HostPlaces::rangeOf(const Finding &finding) const {
  const SourceLocation begin = locationOf(finding.where);
  if (finding.length == 0)
    return CharSourceRange::getTokenRange(begin);
  return CharSourceRange::getCharRange(begin, locationOf({finding.where.file, finding.where.line,
                                                          finding.where.column + finding.length}));
}

std::vector<FixItHint> HostPlaces::hintsOf(const Fix &fix) const {
  std::vector<FixItHint> hints;
  for (const Edit &edit : fix.edits) {
    const FileID file = fileOf(edit.file);
    if (file.isInvalid() || edit.offset + edit.length > sources_.getBufferData(file).size())
      return {};
    hints.push_back(FixItHint::CreateReplacement(
        CharSourceRange::getCharRange(sources_.getComposedLoc(file, edit.offset),
                                      sources_.getComposedLoc(file, edit.offset + edit.length)),
        edit.text));
  }
  return hints;
}

std::string describe(const Fix &fix) {
  return text("fix ({0}): {1}{2}{3}", safetyName(fix.safety), fix.summary(),
              fix.code.empty() ? "" : "\n", StringRef(fix.code).rtrim());
}

std::string shortfallOf(const Report &report) {
  const FileRecord &file = report.files.front();
  if (file.status == FileStatus::Analyzed || llvm::any_of(report.findings, isNotAnalyzed))
    return "";
  return text("lanelint did not analyze {0}this file: {1}",
              file.status == FileStatus::Partial ? "all of " : "", file.reason);
}

} // namespace lanelint
