#include "clang-plugin/rewrites/vectors/TailBody.h"

#include "clang-plugin/ast/Configuration.h"
#include "clang-plugin/ast/Effects.h"
#include "clang-plugin/ast/Matchers.h"
#include "clang-plugin/rewrites/vectors/Intrinsics.h"
#include "core/Text.h"

#include <llvm/ADT/MapVector.h>

namespace lanelint {

using namespace clang;
using namespace ast;

namespace {

class Writer {
public:
  Writer(const VectorLoop &loop, std::string rest, const Variables &scope)
      : loop_(loop), rest_(std::move(rest)), scope_(scope), source_(scope.program.source),
        lane_(fresh("k")) {}

  std::string write(const std::string &first, const std::string &indent) {
    std::vector<const Stmt *> statements = statementsOf(loop_.body);
    while (!statements.empty() && advances(statements.back()))
      statements.pop_back();
    for (const Stmt *statement : statements)
      walk(statement, [&](const Stmt &part, ArrayRef<const Stmt *>) { return visit(part); });
    if (!legal_ || copies_.empty() || lanes_.size() != 1 || *lanes_.begin() > fewestLanes_)
      return "";
    std::string work;
    for (const Stmt *statement : statements)
      work += copyOf(*statement);
    if (!legal_)
      return "";
    std::string before;
    std::string after;
    std::map<std::string, std::string> afterwards;
    for (const auto &[array, copy] : copies_) {
      const std::string element =
          text("{0}[{1}{2}]", array, first.empty() ? "" : first + " + ", lane_);
      const std::string each = text("for (int {0} = 0; {0} < {1}; ++{0}) ", lane_, rest_);
      before +=
          text("{0}{1} {2}[{3}] = {{0};\n", copy.aligned ? "__attribute__((aligned(64))) " : "",
               copy.type, copy.name, loop_.step);
      // What no store covers goes back as it came.
      if (copy.read || std::cmp_less(copy.stores.size() * *lanes_.begin(), loop_.step))
        before += text("{0}{1}[{2}] = {3};\n", each, copy.name, lane_, element);
      if (!copy.stores.empty())
        afterwards[copy.name] = text("{0}{1} = {2}[{3}];\n", each, element, copy.name, lane_);
    }
    // Two of the arrays may be one, so they go back in the order of their stores.
    for (const std::string &name : storeOrder_)
      after += afterwards[name];
    const std::string all = before + work + after;
    std::string lines;
    for (StringRef left = all; !left.empty();)
      lines += indent + takeLine(left).str() + "\n";
    return lines;
  }

private:
  /// Which vectors of an unrolled step a value comes from, by their first elements.
  using Offsets = std::set<std::int64_t>;

  struct Copy {
    std::string name;
    std::string type;
    bool read = false;
    bool aligned = false;
    Offsets stores;
  };

  std::string fresh(const std::string &wanted) {
    return *names_.insert(freshName(wanted, scope_, names_)).first;
  }

  [[nodiscard]] bool advances(const Stmt *statement) const {
    const auto *update = dyn_cast<CompoundAssignOperator>(statement);
    return update && loop_.advanced.contains(variableOf(update->getLHS()));
  }

  /// The array of `array + counter`, `&array[counter]` or an advancing `array`.
  [[nodiscard]] const Expr *arrayOf(const Expr &address) const {
    if (!address.getType()->isPointerType())
      return nullptr;
    if (!loop_.counter)
      return isa<ImplicitCastExpr>(address) && loop_.advanced.contains(variableOf(&address))
                 ? bare(&address)
                 : nullptr;
    using namespace shapes;
    const StatementMatcher index =
        loop_.countsSteps ? commuted("*", theVariable(loop_.counter), constant(loop_.step))
                          : theVariable(loop_.counter);
    const StatementMatcher array = bared(someExpr("array"));
    const StatementMatcher element =
        bared(anyOf(arraySubscriptExpr(hasBase(array), hasIndex(index)),
                    cxxOperatorCallExpr(hasOverloadedOperatorName("[]"), hasArgument(0, array),
                                        hasArgument(1, index))));
    return Match(anyOf(binaryOperator(hasOperatorName("+"), hasLHS(array), hasRHS(index)),
                       unaryOperator(hasOperatorName("&"), hasUnaryOperand(element))),
                 &address, scope_.ast)
        .get("array");
  }

  /// Notes the loads and stores that an address goes to, itself or through a pointer that it
  /// initializes. Further vectors of an unrolled step lie at constant offsets, here in bytes.
  void noteUses(const Expr *address, std::int64_t offset, std::int64_t elementBytes, Copy &copy) {
    const Stmt *user = scope_.parentOf(address);
    const auto *sum = dyn_cast<BinaryOperator>(user);
    const auto *declared = dyn_cast<DeclStmt>(user);
    const auto *call = dyn_cast<CallExpr>(user);
    const auto operation = call ? intrinsicOf(*call) : std::nullopt;
    const auto moved =
        sum && sum->getOpcode() == BO_Add && settingsOf(sum->getRHS(), scope_).empty()
            ? constantOf(sum->getRHS(), scope_.ast)
            : std::nullopt;
    if (isa<CastExpr, ParenExpr>(user)) {
      noteUses(cast<Expr>(user), offset, elementBytes, copy);
    } else if (moved && sum->getType()->isPointerType() && std::abs(*moved) < loop_.step) {
      noteUses(sum, offset + *moved * bytesOf(sum->getType()->getPointeeType()), elementBytes,
               copy);
    } else if (declared && declared->isSingleDecl()) {
      const auto *pointer = cast<VarDecl>(declared->getSingleDecl());
      legal_ &= scope_.isScalar(pointer) && !scope_.isWrittenIn(pointer, nullptr);
      for (const Expr *use : legal_ ? scope_.usesIn(pointer, nullptr) : std::vector<const Expr *>())
        noteUses(use, offset, elementBytes, copy);
    } else if (operation && operation->kind != Intrinsic::Lanewise) {
      const std::int64_t lanes = operation->bytes / elementBytes;
      const std::int64_t element = offset / elementBytes;
      legal_ &= offset >= 0 && offset % operation->bytes == 0 && element + lanes <= loop_.step;
      lanes_.insert(lanes);
      accesses_[call] = {element, copy.name};
      copy.aligned |= operation->isAligned;
      copy.read |= operation->kind == Intrinsic::Load;
      if (operation->kind == Intrinsic::Store)
        copy.stores.insert(element);
    } else {
      legal_ = false;
    }
  }

  [[nodiscard]] std::int64_t bytesOf(QualType type) const {
    return type->isIncompleteType() ? 1 : scope_.ast.getTypeSizeInChars(type).getQuantity();
  }

  void noteArray(const Expr &address, const Expr &array) {
    const auto range = source_.rangeOf(address.getSourceRange());
    const std::string name = operandText(array, source_);
    const QualType element = address.getType()->getPointeeType();
    legal_ &= range && !name.empty() && element->isArithmeticType() &&
              isRepeatable(&array, scope_) && !mentions(&array, loop_.counter) &&
              configurableTypesOf(&array, scope_).empty();
    if (!range || !legal_)
      return;
    Copy &copy = copies_[name];
    if (copy.name.empty()) {
      std::string word;
      llvm::copy_if(name, std::back_inserter(word),
                    [](char c) { return llvm::isAlnum(c) || c == '_'; });
      copy = {fresh(word + "_tail"), typeText(element, scope_.ast)};
    }
    noteUses(&address, 0, bytesOf(element), copy);
    edits_.push_back(range->replacedBy(copy.name));
  }

  /// Lists what the body may hold.
  bool visit(const Stmt &part) {
    const auto *expression = dyn_cast<Expr>(&part);
    if (const Expr *array = expression ? arrayOf(*expression) : nullptr) {
      noteArray(*expression, *array);
      return false;
    }
    const VarDecl *variable = isa<DeclRefExpr>(part) ? variableOf(&part) : nullptr;
    const auto *call = dyn_cast<CallExpr>(&part);
    const auto *binary = dyn_cast<BinaryOperator>(&part);
    const auto *unary = dyn_cast<UnaryOperator>(&part);
    const auto *element = dyn_cast<ArraySubscriptExpr>(&part);
    if (const auto operation = call ? intrinsicOf(*call) : std::nullopt) {
      fewestLanes_ = std::min(fewestLanes_, operation->lanes);
    } else if (call) {
      legal_ &= isRepeatable(call, scope_);
    } else if (binary) {
      // Integer vectors have 64-bit lanes as far as the operators know.
      legal_ &= !binary->isAssignmentOp() ||
                (variableOf(binary->getLHS()) && !isa<Expr>(scope_.parentOf(binary)));
      if (const auto *vector = binary->getType()->getAs<VectorType>();
          vector && binary->getOpcode() != BO_Assign) {
        legal_ &= vector->getElementType()->isFloatingType() || binary->isBitwiseOp();
        fewestLanes_ = std::min<std::int64_t>(fewestLanes_, vector->getNumElements());
      }
    } else if (unary) {
      legal_ &= !unary->isIncrementDecrementOp() && unary->getOpcode() != UO_AddrOf;
    } else if (element) {
      legal_ &= !element->getBase()->getType()->isVectorType();
    } else if (variable) {
      legal_ &= variable != loop_.counter && !loop_.advanced.contains(variable);
    } else {
      legal_ &= isa<DeclStmt, DeclRefExpr, CastExpr, ParenExpr, MemberExpr, CXXThisExpr, FullExpr,
                    IntegerLiteral, FloatingLiteral, UnaryExprOrTypeTraitExpr>(part);
    }
    return true;
  }

  /// A value must not mix the vectors of a step, for the padding starts at another lane in each.
  Offsets offsetsIn(const Stmt *value) {
    Offsets found;
    anyWithin(value, [&](const Stmt &part) {
      if (const auto access = accesses_.find(&part); access != accesses_.end())
        found.insert(access->second.first);
      if (const auto local = locals_.find(variableOf(&part)); local != locals_.end())
        found.insert(local->second.begin(), local->second.end());
      return false;
    });
    legal_ &= found.size() <= 1;
    return found;
  }

  /// The copies hide it from a load if another array is the same one and was just stored to.
  void checkOrder(const Stmt &statement) {
    const std::vector<const CallExpr *> calls = allOf<CallExpr>(&statement);
    for (const CallExpr *call : llvm::reverse(calls)) {
      const auto operation = intrinsicOf(*call);
      const auto access = accesses_.find(call);
      if (access == accesses_.end()) {
        legal_ &= !operation || operation->kind != Intrinsic::Store;
        continue;
      }
      const auto &[offset, array] = access->second;
      if (operation->kind == Intrinsic::Store) {
        lastStores_[offset] = array;
        llvm::erase(storeOrder_, array);
        storeOrder_.push_back(array);
      } else if (const auto stored = lastStores_.find(offset); stored != lastStores_.end()) {
        legal_ &= stored->second == array;
      }
    }
  }

  std::string copyOf(const Stmt &statement) {
    const auto range = source_.rangeOfStatement(statement);
    legal_ &= range.has_value();
    if (!range)
      return "";
    checkOrder(statement);
    std::string code = excerpt(*range, edits_, source_);
    if (const auto *declarations = dyn_cast<DeclStmt>(&statement)) {
      for (const Decl *declared : declarations->decls()) {
        const auto *local = dyn_cast<VarDecl>(declared);
        legal_ &= local && local->hasLocalStorage() && !local->getType()->isReferenceType();
        if (local)
          locals_[local] = offsetsIn(local->getInit());
      }
      return code;
    }
    const auto *assignment = dyn_cast<BinaryOperator>(bare(dyn_cast<Expr>(&statement)));
    const bool assigns = assignment && assignment->isAssignmentOp();
    const Offsets offsets = offsetsIn(
        assigns && assignment->getOpcode() == BO_Assign ? assignment->getRHS() : &statement);
    const VarDecl *target = assigns ? variableOf(assignment->getLHS()) : nullptr;
    if (locals_.contains(target))
      locals_[target] = offsets;
    else if (target)
      return masked(code, *target, offsets);
    return code;
  }

  /// Gives an accumulator back the lanes that lie past the end.
  std::string masked(const std::string &update, const VarDecl &total, const Offsets &offsets) {
    const std::int64_t lanes = *lanes_.begin();
    const QualType type = total.getType().getNonReferenceType();
    const auto *vector = type->getAs<VectorType>();
    legal_ &= vector && bytesOf(type) % lanes == 0 && (!offsets.empty() || lanes == loop_.step);
    if (!vector)
      return "";
    const std::string kept = fresh(total.getNameAsString() + "_kept");
    const bool byLane = std::cmp_equal(vector->getNumElements(), lanes);
    const auto part = [&](StringRef name, StringRef bytes) {
      return byLane ? text("{0}[{1}]", name, lane_)
                    : text("(({0} *)&{1})[{2}]", bytes, name, lane_);
    };
    std::string element = byLane ? lane_ : text("{0} / {1}", lane_, bytesOf(type) / lanes);
    if (!offsets.empty() && *offsets.begin() > 0)
      element += text(" + {0}", *offsets.begin());
    return text(
        "const {0} {1} = {2};\n{3}for (int {4} = 0; {4} < {5}; ++{4}) if ({6} >= {7}) {8} = {9};\n",
        typeText(type, scope_.ast), kept, total.getName(), update, lane_,
        byLane ? lanes : bytesOf(type), element, rest_, part(total.getName(), "char"),
        part(kept, "const char"));
  }

  const VectorLoop &loop_;
  std::string rest_;
  const Variables &scope_;
  const SourceEditor &source_;
  std::set<std::string> names_;
  std::string lane_;
  llvm::MapVector<std::string, Copy, std::map<std::string, unsigned>> copies_;
  /// By load or store: its first element within the step, and the name of its copy.
  std::map<const Stmt *, std::pair<std::int64_t, std::string>> accesses_;
  std::map<std::int64_t, std::string> lastStores_;
  std::vector<std::string> storeOrder_;
  std::map<const VarDecl *, Offsets> locals_;
  /// How many elements the loads and stores move, and how few lanes any operation has.
  std::set<std::int64_t> lanes_;
  std::int64_t fewestLanes_ = INT64_MAX;
  std::vector<Edit> edits_;
  bool legal_ = true;
};

} // namespace

std::string tailBody(const VectorLoop &loop, const std::string &first, const std::string &rest,
                     const std::string &indent, const Variables &scope) {
  return Writer(loop, rest, scope).write(first, indent);
}

} // namespace lanelint
