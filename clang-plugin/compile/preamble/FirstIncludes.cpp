#include "clang-plugin/compile/preamble/FirstIncludes.h"

#include "core/Paths.h"
#include "core/Text.h"

#include <clang/Lex/DependencyDirectivesScanner.h>
#include <clang/Lex/Lexer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/VirtualFileSystem.h>

namespace lanelint {

using namespace clang;
namespace scan = dependency_directives_scan;

namespace {

constexpr size_t kMostDepth = 4;

struct Opening {
  /// Including it a second time does nothing.
  bool guarded = false;
  /// The header in quotes that it includes before all else; empty if there is none.
  std::string first;
};

/// Whether the conditional that starts the directives ends them too, and has no other side.
bool isOneConditional(ArrayRef<scan::Directive> directives) {
  int depth = 0;
  for (const auto [index, directive] : llvm::enumerate(directives)) {
    const scan::DirectiveKind kind = directive.Kind;
    depth +=
        static_cast<int>(llvm::is_contained({scan::pp_if, scan::pp_ifdef, scan::pp_ifndef}, kind));
    if (depth == 1 &&
        llvm::is_contained({scan::pp_else, scan::pp_elif, scan::pp_elifdef, scan::pp_elifndef},
                           kind))
      return false;
    if (kind == scan::pp_endif)
      --depth;
    if (depth == 0)
      return index + 1 < directives.size() && directives[index + 1].Kind == scan::pp_eof;
  }
  return false;
}

/// Whether there are only blanks and comments between two offsets.
bool isBlank(StringRef source, unsigned begin, unsigned end, const LangOptions &language) {
  Lexer lexer(SourceLocation::getFromRawEncoding(1), language, source.begin(),
              source.begin() + begin, source.end());
  Token token{};
  lexer.LexFromRawLexer(token);
  return token.getLocation().getRawEncoding() - 1 >= end;
}

Opening openingOf(StringRef source, const LangOptions &language) {
  SmallVector<scan::Token> tokens;
  SmallVector<scan::Directive> all;
  if (scanSourceForDependencyDirectives(source, tokens, all))
    return {};
  const auto word = [&](const scan::Directive &directive) {
    return directive.Tokens.size() > 2
               ? source.substr(directive.Tokens[2].Offset, directive.Tokens[2].Length)
               : "";
  };
  Opening opening;
  size_t guard = 0;
  if (all.size() > 1 && all[0].Kind == scan::pp_pragma_once)
    guard = 1;
  else if (all.size() > 2 && all[0].Kind == scan::pp_ifndef && all[1].Kind == scan::pp_define &&
           word(all[0]) == word(all[1]) && isOneConditional(all))
    guard = 2;
  // The scanner passes over code and most pragmas, which must not come before what it found.
  const auto follows = [&](size_t index) {
    const unsigned end = index == 0 ? 0 : all[index - 1].Tokens.back().getEnd();
    return isBlank(source, end, all[index].Tokens.front().Offset, language);
  };
  opening.guarded = guard == 1 || (guard == 2 && follows(0));
  if (StringRef name = guard < all.size() ? word(all[guard]) : "";
      name.consume_front("\"") && name.consume_back("\"") && all[guard].Kind == scan::pp_include &&
      llvm::all_of(llvm::seq(guard + 1), follows))
    opening.first = name;
  return opening;
}

} // namespace

std::vector<Directive> firstIncludes(StringRef file, StringRef source, llvm::vfs::FileSystem &files,
                                     const LangOptions &language) {
  std::vector<Directive> includes;
  std::string name = openingOf(source, language).first;
  SmallString<256> path(file);
  for (size_t depth = 0; !name.empty() && depth < kMostDepth; ++depth) {
    llvm::sys::path::remove_filename(path);
    llvm::sys::path::append(path, name);
    const auto header = files.getBufferForFile(path);
    const Opening opening = header ? openingOf((*header)->getBuffer(), language) : Opening();
    if (name.starts_with('/') || path.find_first_of("\"\n\\") != StringRef::npos)
      break;
    // Files in different folders reach a header by different ways.
    const std::string folder = canonicalPath(llvm::sys::path::parent_path(path));
    path = text("{0}/{1}", folder, llvm::sys::path::filename(path));
    if (opening.guarded)
      includes.insert(includes.begin(),
                      {.text = text("#include \"{0}\"\n", path), .includes = true});
    name = opening.first;
  }
  return includes;
}

} // namespace lanelint
