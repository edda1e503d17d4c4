#include "clang-plugin/rewrites/Inspection.h"

#include "clang-plugin/ast/CallGraph.h"
#include "clang-plugin/ast/Matchers.h"

#include <clang/AST/TypeLoc.h>

namespace lanelint {

using namespace clang;

namespace {

/// A place that is the same before and after: an offset in the old text, or a whole edit.
struct Anchor {
  std::string file;
  unsigned offset = 0;
  bool isEdit = false;

  auto operator<=>(const Anchor &) const = default;
};

Anchor anchorOf(const Inspection::Offset &place, const EditedText &edited, bool isAfter) {
  std::int64_t growth = 0;
  for (const Edit &edit : edited.edits()) {
    if (edit.file != place.file)
      continue;
    const std::int64_t within = static_cast<std::int64_t>(place.offset) - growth - edit.offset;
    if (within < 0)
      break;
    if (std::cmp_less(within, isAfter ? edit.text.size() : edit.length))
      return {place.file, edit.offset, /*isEdit=*/true};
    growth += isAfter ? static_cast<std::int64_t>(edit.text.size()) - edit.length : 0;
  }
  return {place.file, static_cast<unsigned>(place.offset - growth)};
}

/// The declarations to which a name binds at one place. Text moves within an edit, so there it is
/// those outside the edit.
struct Meaning {
  std::set<Anchor> declarations;
  Location where;
};

std::map<std::pair<Anchor, std::string>, Meaning>
meaningsIn(const Inspection &inspection, const EditedText &edited, bool isAfter) {
  std::map<std::pair<Anchor, std::string>, Meaning> meanings;
  for (const Inspection::Binding &binding : inspection.bindings) {
    const Anchor use = anchorOf(binding.use, edited, isAfter);
    const Anchor declaration = anchorOf(binding.declaration, edited, isAfter);
    if (use.isEdit && binding.isSelected)
      continue;
    Meaning &meaning = meanings[{use, binding.name}];
    meaning.where = binding.where;
    if (declaration != use)
      meaning.declarations.insert(declaration);
  }
  return meanings;
}

class BindingFinder {
public:
  explicit BindingFinder(ASTContext &ast)
      : ast_(ast), sources_(ast.getSourceManager()), locate_(sources_) {}

  std::vector<Inspection::Binding> find(const EditedText &edited) {
    using namespace ast::shapes;
    static const StatementMatcher kName =
        stmt(eachOf(expr(anyOf(declRefExpr(), memberExpr())).bind("name"),
                    explicitCastExpr(forEachDescendant(typeLoc(loc(typedefType())).bind("type")))));
    for (const FunctionDecl *function : userFunctions(ast_)) {
      const std::string file = offsetOf(function->getBody()->getBeginLoc()).file;
      if (llvm::none_of(edited.edits(), [&](const Edit &edit) { return edit.file == file; }))
        continue;
      for (const Stmt *code : ast::codeOf(*function))
        for (const ast::Match &found : ast::Match::all(kName, code, ast_)) {
          if (const auto *name = found.get<DeclRefExpr>("name"))
            add(*name->getDecl(), name->getLocation(), isa<FunctionDecl>(name->getDecl()));
          else if (const auto *field = found.get<MemberExpr>("name"))
            add(*field->getMemberDecl(), field->getMemberLoc(), !field->isImplicitAccess());
          else if (const auto alias = found.get<TypeLoc>("type")->getAs<TypedefTypeLoc>())
            add(*alias.getDecl(), alias.getNameLoc(), /*isSelected=*/false);
        }
    }
    return std::move(bindings_);
  }

private:
  [[nodiscard]] Inspection::Offset offsetOf(SourceLocation place) const {
    const auto [file, offset] = sources_.getDecomposedLoc(sources_.getFileLoc(place));
    const OptionalFileEntryRef entry = sources_.getFileEntryRefForID(file);
    return {entry ? locate_.path(entry->getName()) : "", offset};
  }

  void add(const NamedDecl &named, SourceLocation use, bool isSelected) {
    // A builtin is declared where it is first used.
    const Decl *first = named.getCanonicalDecl();
    if (!first->isImplicit() && use.isValid() && first->getLocation().isValid())
      bindings_.push_back({named.getNameAsString(), offsetOf(use), offsetOf(first->getLocation()),
                           locate_(use), isSelected});
  }

  ASTContext &ast_;
  const SourceManager &sources_;
  Locator locate_;
  std::vector<Inspection::Binding> bindings_;
};

} // namespace

Inspection inspect(const FrontendJob &job, ArrayRef<std::string> warningFlags,
                   const EditedText &edited) {
  Inspection made;
  made.complaints = parse(
      job, warningFlags, [&](ASTContext &ast) { made.bindings = BindingFinder(ast).find(edited); });
  return made;
}

std::vector<Location> regressions(const Inspection &before, const Inspection &after,
                                  const EditedText &edited) {
  std::vector<Location> places;
  const auto old = meaningsIn(before, edited, /*isAfter=*/false);
  for (const auto &[name, meaning] : meaningsIn(after, edited, /*isAfter=*/true))
    if (const auto was = old.find(name);
        was != old.end() && was->second.declarations != meaning.declarations)
      places.push_back(meaning.where);
  // Code that is copied repeats its warnings, which is no news, so an edit counts as one place.
  std::map<std::string, std::set<Location>> known;
  std::map<std::string, std::set<Location>> current;
  for (const Complaint &complaint : before.complaints)
    known[complaint.message].insert(complaint.where);
  for (const Complaint &complaint : after.complaints)
    current[complaint.message].insert(edited.backward(complaint.where));
  for (const auto &[where, message] : after.complaints)
    if (current[message].size() > known[message].size() &&
        !known[message].contains(edited.backward(where)))
      places.push_back(where);
  return places;
}

} // namespace lanelint
