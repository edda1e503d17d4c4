#include "clang-plugin/checks/ascend/ArrayTails.h"

#include "clang-plugin/checks/ascend/Wording.h"
#include "core/RuleIds.h"

namespace lanelint::ascend {

using namespace clang;

namespace {

using Kind = VectorEvent::Kind;

struct Reach {
  /// The access that ends last.
  VectorEvent last;
  /// The most that one copy or one vector moves.
  std::uint64_t step = 0;

  [[nodiscard]] std::uint64_t bytes() const { return last.end().offset; }
  [[nodiscard]] bool is(long double count) const { return bytes() == count * last.elementBytes; }
};

/// Empty if the object has no access of that kind, or may have some that are not known.
std::optional<Reach> reachOf(const Trial &trial, unsigned object, Kind kind) {
  std::optional<Reach> reach;
  for (const VectorTrace &trace : llvm::make_second_range(trial.traces())) {
    if (!trace.isExact)
      return std::nullopt;
    for (const VectorEvent &event : trace.events) {
      if (event.start.object != object || (event.kind != kind && event.kind != Kind::Unknown))
        continue;
      if (event.kind == Kind::Unknown || event.isConditional || !event.site.call)
        return std::nullopt;
      const std::uint64_t step =
          std::max(kind <= Kind::Store ? kVectorBytes : event.bytes, reach ? reach->step : 0);
      reach = {!reach || event.end() > reach->last.end() ? event : reach->last, step};
    }
  }
  return reach;
}

bool reachesExactly(Trial &trial, unsigned object, Kind kind, ParameterId count) {
  const auto given = trial.block().numbers.find(count);
  const auto holds = [&] {
    const auto reach = reachOf(trial, object, kind);
    return given != trial.block().numbers.end() && reach && reach->is(given->second);
  };
  return holds() || (trial.complete() && holds());
}

struct Parameter {
  ParameterId id;
  std::string name;
  bool isPointer = false;
};

std::vector<Parameter> parametersOf(const FunctionDecl &function) {
  std::vector<Parameter> found;
  for (const ParmVarDecl *parameter : function.parameters())
    forEachScalar(parameter->getType(), function.getASTContext(), parameter->getNameAsString(),
                  [&](QualType part, std::uint64_t offset, const std::string &name) {
                    if (part->isPointerType() || part->isIntegerType())
                      found.push_back({{parameter->getFunctionScopeIndex(), offset},
                                       name,
                                       part->isPointerType()});
                  });
  return found;
}

Finding describe(const Reach &reach, const Parameter &array, const Parameter &count,
                 std::uint64_t elements, bool isSure) {
  const VectorEvent &last = reach.last;
  const std::uint64_t bytes = elements * last.elementBytes;
  const bool writes = last.kind == Kind::Store || last.kind == Kind::GlobalWrite;
  const bool stopsShort = reach.bytes() < bytes;
  const char *advice = stopsShort ? "round the division up, and give the last block or tile only "
                                    "what is left"
                                  : "give the last block or tile only what is left, with a copy "
                                    "that takes any size";
  return findingAt(last.site, kSimdMissingTail, isSure ? Level::Error : Level::Warning,
                   stopsShort ? text("{0} of {1} {2} never {3}",
                                     theLast(bytes - reach.bytes(), last), quote(array.name),
                                     bytes - reach.bytes() == last.elementBytes ? "is" : "are",
                                     writes ? "written" : "read")
                              : text("{0} {1} {2} past the end of {3}", calleeName(last.site),
                                     writes ? "writes" : "reads",
                                     elementsIn(reach.bytes() - bytes, last), quote(array.name)),
                   text("with {0} = {1}, the code reaches {2}", count.name, elements,
                        elementsIn(reach.bytes(), last)),
                   last.kind <= Kind::Store ? kMaskAdvice : advice);
}

} // namespace

std::optional<Finding> findArrayTail(VectorInterpreter &interpreter, const FunctionDecl &function,
                                     const Launch &launch, const Sizes &sizes, Trial &trial,
                                     Trial *round) {
  const std::vector<Parameter> parameters = parametersOf(function);
  const auto &numbers = trial.block().numbers;
  const auto judge = [&](const Parameter &array, Kind kind,
                         const Parameter &count) -> std::optional<Finding> {
    const unsigned object = interpreter.objectOf(array.id);
    const long double elements = numbers.at(count.id);
    auto reach = reachOf(trial, object, kind);
    if (!reach || elements < 1)
      return std::nullopt;
    const long double bytes = elements * reach->last.elementBytes;
    // A remainder is less than one step of each block. A load may pass the end of its data.
    if (std::abs(bytes - reach->bytes()) >= reach->step * trial.block().count.value_or(1) ||
        reach->bytes() > 2 * bytes || reach->bytes() < bytes / 2 ||
        (kind == Kind::Load && reach->bytes() > bytes))
      return std::nullopt;
    if (reach->bytes() < bytes)
      reach = trial.complete() ? reachOf(trial, object, kind) : std::nullopt;
    const auto argument = launch.arguments.find(array.id);
    const auto room =
        argument == launch.arguments.end() ? std::nullopt : valueOf(argument->second->bytes, sizes);
    if (!reach || reach->is(elements) ||
        (room && (reach->bytes() > bytes ? reach->bytes() <= *room : *room < bytes)))
      return std::nullopt;
    std::optional<Trial> rounded;
    if (!round) {
      VectorInterpreter::Block block = trial.block();
      block.numbers[count.id] = static_cast<long double>(reach->bytes()) / reach->last.elementBytes;
      rounded.emplace(interpreter, function, std::move(block));
    }
    if (!reachesExactly(rounded ? *rounded : *round, object, kind, count.id))
      return std::nullopt;
    return describe(*reach, array, count, static_cast<std::uint64_t>(elements),
                    room || reach->bytes() < bytes);
  };
  for (const Kind kind : {Kind::GlobalWrite, Kind::Store, Kind::GlobalRead, Kind::Load})
    for (const Parameter &array : llvm::make_filter_range(
             parameters, [](const Parameter &each) { return each.isPointer; })) {
      const auto reach = reachOf(trial, interpreter.objectOf(array.id), kind);
      const auto counts = llvm::make_filter_range(parameters, [&](const Parameter &each) {
        return !each.isPointer && numbers.contains(each.id);
      });
      if (!reach || llvm::any_of(counts, [&](const Parameter &count) {
            return reach->is(numbers.at(count.id));
          }))
        continue;
      for (const Parameter &count : counts)
        if (auto finding = judge(array, kind, count))
          return finding;
    }
  return std::nullopt;
}

} // namespace lanelint::ascend
