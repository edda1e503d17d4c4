// Lets each thread of an elementwise kernel move a whole vector of neighbouring elements.
#include "clang-plugin/ast/Matchers.h"
#include "clang-plugin/rewrites/gpu/Elements.h"
#include "core/Text.h"
#include "passes/gpu/rules/RewriteFacts.h"

#include <llvm/ADT/MapVector.h>

namespace lanelint::gpu {

using namespace clang;
using namespace ast;

namespace {

/// `index = the thread's number`, then `work`, perhaps only `if (index < limit)`.
struct Elementwise {
  const DeclStmt *declaration = nullptr;
  const VarDecl *index = nullptr;
  const Expr *limit = nullptr;
  ArrayRef<Stmt *> replaced;
  std::vector<const Stmt *> work;
};

/// An element that is read only under a condition may not be there.
bool readsUnderCondition(const Stmt *work) {
  return anyWithin(work, [](const Stmt &part) {
    const auto *binary = dyn_cast<BinaryOperator>(&part);
    if (!isa<ConditionalOperator>(part) && !(binary && binary->isLogicalOp()))
      return false;
    const auto arraysIn = [](const Stmt *code) {
      std::set<const VarDecl *> arrays;
      for (const ArraySubscriptExpr *element : allOf<ArraySubscriptExpr>(code))
        arrays.insert(variableOf(element->getBase()));
      return arrays;
    };
    return arraysIn(&part) != arraysIn(*part.child_begin());
  });
}

std::optional<Elementwise> readKernel(const Kernel &kernel, const RewriteContext &context) {
  const auto [declaration, index] = kernel.indexOn('x');
  if (!index || context.mayChange(&kernel.body(), index) || kernel.cooperates())
    return std::nullopt;
  const ArrayRef<Stmt *> all(kernel.body().body_begin(), kernel.body().size());
  Elementwise found{declaration, index, nullptr,
                    all.drop_until([&](const Stmt *s) { return s == declaration; }).drop_front()};
  found.work.assign(found.replaced.begin(), found.replaced.end());
  using namespace shapes;
  const auto guard = [&](StringRef relation) {
    return ifStmt(plainIf(), unless(hasElse(anything())), hasThen(stmt().bind("then")),
                  hasCondition(operation(relation, theVariable(index), someExpr("limit"))));
  };
  const Stmt *first = found.work.empty() ? nullptr : found.work.front();
  if (const Match around(guard("<"), first, context.ast); around && found.work.size() == 1) {
    found.limit = around.get("limit");
    found.work = statementsOf(around.get<Stmt>("then"));
  } else if (const Match ahead(ifStmt(guard(">="), hasThen(soleStatement(returnStmt()))), first,
                               context.ast);
             ahead) {
    found.limit = ahead.get("limit");
    found.work.erase(found.work.begin());
  }
  // The work for an element must be the same if another thread does it, after other such work.
  const Variables &scope = kernel.variables();
  const auto isSeparate = [&](const Stmt *statement) {
    return !scope.setsOuterVariable(statement, found.work) &&
           llvm::none_of(gridValuesIn(statement, scope, index, found.work), [](GridValue value) {
             return value.axis == 0 && value.kind != GridValue::BlockSize;
           });
  };
  return !found.work.empty() && llvm::none_of(found.work, readsUnderCondition) &&
                 !mentions(found.limit, index) &&
                 llvm::all_of(found.work, llvm::IsaPred<Expr, DeclStmt>) &&
                 elementsIn(&kernel.body(), scope) && llvm::all_of(found.replaced, isSeparate) &&
                 llvm::all_of(all.drop_back(found.replaced.size()), llvm::IsaPred<DeclStmt>)
             ? std::optional(found)
             : std::nullopt;
}

struct Stream {
  std::string pack;
  bool reads = false;
  bool writes = false;
};

/// Without a guard, a grid that is rounded up would run past the end.
bool dividesEveryGrid(const Kernel &kernel, std::int64_t elements, const ASTContext &ast) {
  const std::vector<Placed> launches = kernel.launches();
  return !launches.empty() && llvm::all_of(launches, [&](const Placed &launch) {
    return constantOf(launchShape(launch, 0), ast).value_or(1) % elements == 0;
  });
}

std::optional<Fix> widened(const Kernel &kernel, const WidthFacts &facts,
                           const RewriteContext &context) {
  const auto shape = readKernel(kernel, context);
  // All loads move ahead of all stores, so one statement must not read what another wrote.
  if (!shape || (!facts.overlaps.empty() && shape->work.size() > 1) ||
      (!shape->limit && !dividesEveryGrid(kernel, facts.elements, context.ast)))
    return std::nullopt;
  const SourceEditor &source = context.source;
  const auto start = source.rangeOf(shape->index->getInit()->getSourceRange());
  const auto first = source.rangeOfStatement(*shape->replaced.front());
  const auto last = source.rangeOfStatement(*shape->replaced.back());
  if (!start || !first || !last)
    return std::nullopt;
  const StringRef index = shape->index->getName();
  const std::string lane = freshName("k", kernel.variables());
  const std::string step = source.indentStep(*first);
  llvm::MapVector<const VarDecl *, Stream> streams;
  std::set<const VarDecl *> usedOtherwise;
  std::string packed;
  std::string single;
  for (const Stmt *statement : shape->work) {
    std::vector<Edit> inPacks;
    std::vector<Edit> shifted;
    const auto range = source.rangeOfStatement(*statement);
    bool editable = range.has_value();
    walk(statement, [&](const Stmt &part, ArrayRef<const Stmt *> parents) {
      const auto *element = dyn_cast<ArraySubscriptExpr>(&part);
      const bool streamed = element && variableOf(element->getIdx()) == shape->index;
      const VarDecl *named = isa<DeclRefExpr>(part) ? variableOf(cast<Expr>(&part)) : nullptr;
      usedOtherwise.insert(named);
      if (!streamed && named != shape->index)
        return true;
      const auto own = source.rangeOf(part.getSourceRange());
      const VarDecl *pointer = streamed ? variableOf(element->getBase()) : nullptr;
      editable &= own && streamed == isa_and_nonnull<ParmVarDecl>(pointer);
      if (!editable)
        return false;
      const std::string position = text("{0} + {1}", index, lane);
      shifted.push_back(own->replacedBy(pointer ? text("{0}[{1}]", pointer->getName(), position)
                                                : "(" + position + ")"));
      inPacks.push_back(shifted.back());
      if (pointer) {
        Stream &stream = streams[pointer];
        stream.pack = freshName(pointer->getName().str() + "Pack", kernel.variables());
        const auto *assignment =
            parents.size() == 1 ? dyn_cast<BinaryOperator>(parents.front()) : nullptr;
        stream.reads |=
            !assignment || assignment->getOpcode() != BO_Assign || assignment->getLHS() != element;
        stream.writes |= !element->getType().isConstQualified() &&
                         (parents.empty() || !isa<ImplicitCastExpr>(parents.front()));
        inPacks.back().text = text("{0}.v[{1}]", stream.pack, lane);
      }
      return false;
    });
    if (!editable || !range)
      return std::nullopt;
    packed += step + step + excerpt(*range, inPacks, source);
    single += step + step + excerpt(*range, shifted, source);
  }

  std::string loads;
  std::string stores;
  for (const auto &[pointer, stream] : streams) {
    const QualType element = pointer->getType()->getPointeeType();
    if (stream.writes && usedOtherwise.contains(pointer))
      return std::nullopt;
    loads += text("{0}struct alignas({2} * sizeof({1})) {{ {1} v[{2}]; } {3};\n", step,
                  typeText(element, kernel.function()), facts.elements, stream.pack);
    if (stream.reads)
      loads += text("{0}{1} = *reinterpret_cast<const decltype({1}) *>({2} + {3});\n", step,
                    stream.pack, pointer->getName(), index);
    if (stream.writes)
      stores += text("{0}*reinterpret_cast<decltype({1}) *>({2} + {3}) = {1};\n", step, stream.pack,
                     pointer->getName(), index);
  }
  const std::string limit = shape->limit ? operandText(*shape->limit, source) : "";
  std::string lines =
      text("{0}#pragma unroll\n{1}for (int {2} = 0; {2} < {3}; ++{2}) {{\n{4}{1}}\n{5}}", loads,
           step, lane, facts.elements, packed, stores);
  if (shape->limit)
    lines += text(" else {{\n{0}for (int {1} = 0; {2} + {1} < {3}; ++{1}) {{\n{4}{0}}\n}", step,
                  lane, index, limit, single);
  const std::string head =
      shape->limit ? text("if ({0} + {1} <= {2}) {{", index, facts.elements, limit) : "{";
  Fix fix{text("give each thread {0} elements, and divide the grid by {0}", facts.elements),
          Safety::Safe,
          {start->replacedBy(
               text("{0} * {1}", facts.elements, operandText(*shape->index->getInit(), source))),
           TextRange{first->file, first->begin, last->end}.replacedBy(
               head + onNewLines(lines, *first, source))}};
  // The launches in a template are seen once for each instantiation.
  std::set<Edit> divided;
  bool editsEveryLaunch = !kernel.launches().empty() && !kernel.hasHiddenLaunches();
  for (const Placed &launch : kernel.launches()) {
    const Expr *grid = launchShape(launch, 0);
    const auto blocks = source.rangeOf(grid->getSourceRange());
    if (blocks && grid->getType()->isIntegerType())
      divided.insert(blocks->replacedBy(
          shape->limit ? text("({0} + {1}) / {2}", operandText(*grid, source), facts.elements - 1,
                              facts.elements)
                       : text("{0} / {1}", operandText(*grid, source), facts.elements)));
    else if (!shape->limit)
      return std::nullopt;
    else
      editsEveryLaunch = false;
  }
  addPromise(fix, text("its arrays are aligned for {0} elements and do not overlap in part",
                       facts.elements));
  kernel.promiseNoOtherLaunch(fix);
  // A grid that is rounded up would take in elements that the old one left out.
  if (shape->limit)
    addPromise(fix, text("the grid covers {0}", quote(limit)));
  // The surplus threads of a grid that stays would have indices that may wrap.
  if (!editsEveryLaunch || !kernel.promiseAlike(fix))
    fix.safety = Safety::Manual;
  llvm::append_range(fix.edits, divided);
  return fix;
}

void propose(const Finding &finding, const RewriteContext &context,
             std::vector<Candidate> &candidates) {
  const auto *facts = std::any_cast<WidthFacts>(&finding.facts);
  const auto kernel = facts ? Kernel::of(finding, context) : std::nullopt;
  // A grid that does not fit its elements is to be mended first.
  if (!kernel || llvm::any_of(context.report.findings, [&](const Finding &other) {
        return other.rule == kSimtMissingTail && other.function == finding.function;
      }))
    return;
  if (auto fix = agreed(kernel->instances(),
                        [&](const Kernel &each) { return widened(each, *facts, context); }))
    candidates.push_back(clearing(finding, std::move(*fix), kernel->body(), kernel->function(),
                                  context, "its streams move as vectors"));
}

const Registered<Rewrite> kRewrite({"widen-stream", propose});

} // namespace
} // namespace lanelint::gpu
