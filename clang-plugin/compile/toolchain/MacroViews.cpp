#include "clang-plugin/compile/toolchain/MacroViews.h"

#include "core/Text.h"

#include <clang/Lex/ExternalPreprocessorSource.h>
#include <clang/Lex/Preprocessor.h>

namespace lanelint {

using namespace clang;

namespace {

/// It is defined in the system's view, and its shadow in the user's.
constexpr StringRef kSystemView = "__lanelint_system_view";

std::string shadowOf(StringRef name) { return text("__lanelint_shadow{0}", name); }

class ViewSwapper : public PPCallbacks {
public:
  ViewSwapper(Preprocessor &preprocessor, const Macros &identity)
      : preprocessor_(preprocessor), identity_(identity) {}

  void FileChanged(SourceLocation place, FileChangeReason, SrcMgr::CharacteristicKind kind,
                   FileID) override {
    if (!lookUp(SrcMgr::isSystem(kind) ? shadowOf(kSystemView) : kSystemView.str())
             ->hasMacroDefinition())
      return;
    swap(kSystemView, place);
    for (const std::string &name : llvm::make_first_range(identity_))
      swap(name, place);
  }

private:
  /// A precompiled header's macros are loaded only when something asks.
  IdentifierInfo *lookUp(StringRef name) {
    IdentifierInfo *identifier = preprocessor_.getIdentifierInfo(name);
    if (identifier->isOutOfDate())
      preprocessor_.getExternalSource()->updateOutOfDateIdentifier(*identifier);
    return identifier;
  }

  void swap(StringRef name, SourceLocation place) {
    IdentifierInfo *own = lookUp(name);
    IdentifierInfo *shadow = lookUp(shadowOf(name));
    const MacroInfo *definition = preprocessor_.getMacroInfo(own);
    define(own, preprocessor_.getMacroInfo(shadow), place);
    define(shadow, definition, place);
  }

  void define(IdentifierInfo *name, const MacroInfo *definition, SourceLocation place) {
    if (definition) {
      // A precompiled header keeps only one of the names that share a definition.
      MacroInfo *copy = preprocessor_.AllocateMacroInfo(definition->getDefinitionLoc());
      copy->setDefinitionEndLoc(definition->getDefinitionEndLoc());
      copy->setTokens(definition->tokens(), preprocessor_.getPreprocessorAllocator());
      preprocessor_.appendDefMacroDirective(name, copy, place);
    } else if (name->hasMacroDefinition()) {
      preprocessor_.appendMacroDirective(name, new (preprocessor_.getPreprocessorAllocator())
                                                   UndefMacroDirective(place));
    }
  }

  Preprocessor &preprocessor_;
  const Macros &identity_;
};

} // namespace

Arguments macroViewFlags(const Macros &identity) {
  Arguments flags;
  for (const auto &[name, definition] : identity)
    if (definition)
      flags.push_back(text("-D{0}={1}", shadowOf(name), *definition));
  if (!identity.empty())
    flags.push_back(text("-D{0}", kSystemView));
  return flags;
}

void swapMacroViews(Preprocessor &preprocessor, const Macros &identity) {
  if (!identity.empty())
    preprocessor.addPPCallbacks(std::make_unique<ViewSwapper>(preprocessor, identity));
}

} // namespace lanelint
