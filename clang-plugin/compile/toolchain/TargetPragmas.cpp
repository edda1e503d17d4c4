#include "clang-plugin/compile/toolchain/TargetPragmas.h"

#include "clang-plugin/ast/Ast.h"

#include <clang/AST/Attr.h>
#include <clang/Lex/Pragma.h>
#include <clang/Lex/Preprocessor.h>

namespace lanelint {

using namespace clang;

namespace {

std::string joined(StringRef first, StringRef second) {
  return (first + (first.empty() || second.empty() ? "" : ",") + second).str();
}

} // namespace

class TargetPragmas::Handler : public PragmaHandler {
public:
  Handler(StringRef name, TargetPragmas &pragmas) : PragmaHandler(name), pragmas_(pragmas) {}

  void HandlePragma(Preprocessor &preprocessor, PragmaIntroducer start, Token &token) override {
    auto &changes = pragmas_.changes_;
    auto &saved = pragmas_.saved_;
    const std::string before = changes.empty() ? "" : changes.back().second;
    std::string after = getName() == "reset_options" ? "" : before;
    for (preprocessor.Lex(token); token.isNot(tok::eod); preprocessor.Lex(token))
      if (token.is(tok::string_literal))
        after = joined(after, StringRef(preprocessor.getSpelling(token)).trim('"'));
    if (getName() == "push_options") {
      saved.push_back(before);
    } else if (getName() == "pop_options" && !saved.empty()) {
      after = saved.back();
      saved.pop_back();
    }
    if (after != before)
      changes.emplace_back(preprocessor.getSourceManager().getExpansionLoc(start.Loc), after);
  }

private:
  TargetPragmas &pragmas_;
};

void TargetPragmas::listen(Preprocessor &preprocessor) {
  for (const StringRef name : {"target", "push_options", "pop_options", "reset_options"})
    preprocessor.AddPragmaHandler("GCC", std::make_unique<Handler>(name, *this).release());
}

void TargetPragmas::apply(ASTContext &ast) const {
  if (empty())
    return;
  const SourceManager &sources = ast.getSourceManager();
  for (const FunctionDecl *function : userFunctions(ast)) {
    const SourceLocation place = sources.getExpansionLoc(function->getBody()->getBeginLoc());
    const auto next = llvm::partition_point(changes_, [&](const auto &change) {
      return place.isValid() && sources.isBeforeInTranslationUnit(change.first, place);
    });
    if (next == changes_.begin() || std::prev(next)->second.empty() || function->isMultiVersion())
      continue;
    const auto *own = function->getAttr<TargetAttr>();
    const std::string features = joined(std::prev(next)->second, own ? own->getFeaturesStr() : "");
    for (FunctionDecl *declaration : function->redecls()) {
      declaration->dropAttr<TargetAttr>();
      declaration->addAttr(TargetAttr::CreateImplicit(ast, features));
    }
  }
}

} // namespace lanelint
