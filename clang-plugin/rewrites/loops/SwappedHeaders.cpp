#include "clang-plugin/rewrites/loops/SwappedHeaders.h"

#include "clang-plugin/ast/Effects.h"

namespace lanelint::loops {

using namespace clang;

namespace {

/// `j = i + shift` becomes `i <= j - shift`.
std::optional<Headers> withSlantedStart(const LoopLevel &inner, Site &site) {
  const LoopLevel &outer = site.loop;
  Writer &write = site.write;
  Arithmetic math(site.variables);
  const Arithmetic::Range rows = math.enter(outer);
  const Polynomial shift = math.valueOf(inner.start) - rows.counter;
  if (!shift.isConstant())
    return std::nullopt;
  // The first row started there.
  math.assumeFits(rows.first + shift, inner.counter->getType());
  const std::string start = write.formula(rows.first + shift, inner.counter, math);
  const Polynomial lastRow = math.enter(inner).counter - shift;
  std::string test =
      text("{0} <= {1}", outer.counter->getName(), write.formula(lastRow, outer.counter, math));
  if (!math.proves(lastRow + 1, rows.end))
    test += " && " + write.spell(outer.test);
  return Headers{write.header(inner, {{inner.start, start}}),
                 write.header(outer, {{outer.test, test}}), !rows.first.isConstant()};
}

/// `j < i + shift` becomes `i = j - shift + 1`.
std::optional<Headers> withSlantedEnd(const LoopLevel &inner, Site &site) {
  const LoopLevel &outer = site.loop;
  Writer &write = site.write;
  Arithmetic math(site.variables);
  const Arithmetic::Range rows = math.enter(outer);
  Arithmetic inRow = math;
  const Arithmetic::Range columns = inRow.enter(inner);
  const Polynomial shift = columns.end - rows.counter;
  if (!shift.isConstant() || !ASTContext::hasSameUnqualifiedType(inner.test->getLHS()->getType(),
                                                                 inner.counter->getType()))
    return std::nullopt;
  // The last row ended there.
  const Polynomial end = rows.end - 1 + shift;
  math.assumeFits(end, inner.counter->getType());
  const std::string test =
      text("{0} < {1}", inner.counter->getName(), write.formula(end, inner.counter, math));
  const Polynomial firstRow = columns.counter - shift + 1;
  const std::string isLater = write.atMost(rows.first, firstRow, inRow);
  const std::string otherwise =
      isLater.empty() ? "" : write.formula(rows.first, outer.counter, inRow);
  inRow.assume(rows.first, firstRow);
  std::string start = write.formula(firstRow, outer.counter, inRow);
  if (!isLater.empty())
    start = text("{0} ? {1} : {2}", isLater, start, otherwise);
  return Headers{write.header(inner, {{inner.test, test}}),
                 write.header(outer, {{outer.start, start}}), /*needsRow=*/true};
}

} // namespace

std::optional<Headers> headersOf(const LoopLevel &inner, Site &site) {
  const LoopLevel &outer = site.loop;
  const bool slantedStart = mentions(inner.start, outer.counter);
  const bool slantedEnd = mentions(inner.test, outer.counter);
  if (!slantedStart && !slantedEnd)
    return Headers{site.write.header(inner), site.write.header(outer)};
  if ((slantedStart && slantedEnd) || !outer.countsUp() || !inner.countsUp() ||
      !ASTContext::hasSameType(outer.counter->getType(), inner.counter->getType()))
    return std::nullopt;
  return slantedStart ? withSlantedStart(inner, site) : withSlantedEnd(inner, site);
}

bool canRunIdle(const LoopLevel &inner, const Site &site) {
  const QualType compared = inner.test->getLHS()->getType();
  const bool isShort =
      inner.trips() ||
      (inner.countsUp() && inner.test->getOpcode() == BO_LT &&
       ((compared->isSignedIntegerType() && site.nest.ast.getIntWidth(compared) <= 32) ||
        (site.loop.countsUp() &&
         ASTContext::hasSameType(inner.counter->getType(), site.loop.counter->getType()) &&
         isSame(*inner.test->getRHS(), *site.loop.test->getRHS(), site.variables))));
  return isShort && canSpeculate(inner.start, site.variables) &&
         canSpeculate(inner.test, site.variables);
}

} // namespace lanelint::loops
