#include "passes/plugin/IrFacts.h"

#include "core/Lines.h"
#include "core/Paths.h"
#include "passes/gpu/evaluator/Builtins.h"
#include "passes/plugin/AccessText.h"
#include "passes/plugin/HostCommand.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Regex.h>

namespace lanelint {

using namespace llvm;

namespace {

/// The text of a file of the user's; empty if it cannot be read.
struct SourceText {
  explicit SourceText(StringRef path)
      : buffer(MemoryBuffer::getFile(path)), contents(buffer ? (*buffer)->getBuffer() : ""),
        lines(contents) {}

  [[nodiscard]] StringRef from(const Location &where) const {
    return contents.substr(lines.startOf(where.line) + std::max(where.column, 1U) - 1);
  }

  ErrorOr<std::unique_ptr<MemoryBuffer>> buffer;
  StringRef contents;
  Lines lines;
};

/// The headers of the free algorithms, whose loops count as the caller's own.
bool holdsAlgorithms(StringRef header) {
  const StringRef name = sys::path::filename(header);
  return name.contains("algo") || name.contains("numeric") || header.contains("/__algorithm/") ||
         header.contains("/__numeric/");
}

bool isStandardLibrary(StringRef mangled) {
  return any_of(ArrayRef<StringRef>{"_ZSt", "_ZNS", "_ZNKS"},
                [&](StringRef prefix) { return mangled.starts_with(prefix); });
}

class Reader {
public:
  explicit Reader(const Module &module) : main_(mainFileOf(module)) {
    for (const Function &function : module) {
      if (const DISubprogram *program = function.getSubprogram())
        classify(program->getFile());
      for (const Instruction &instruction : instructions(function))
        for (const DILocation *frame = instruction.getDebugLoc().get();
             frame && seen_.insert(frame).second; frame = frame->getInlinedAt())
          classify(frame->getFile());
    }
    for (const Function &function : module)
      for (const BasicBlock &block : function) {
        noteLoop(block);
        for (const Instruction &instruction : block)
          if (const auto *call = dyn_cast<CallBase>(&instruction);
              call && !call->getIntrinsicID() && call->getCalledFunction())
            noteCall(*call);
      }
    readLoopHeads();
  }

  void nameAccesses(const Module &module) {
    std::set<std::tuple<Location, bool, bool>> places;
    for (const Function &function : module)
      for (const Instruction &instruction : instructions(function))
        if (const DILocation *place = instruction.getDebugLoc().get();
            isa<LoadInst, StoreInst>(instruction) && place && place->getColumn() != 0 &&
            source_.userFrame(place) == place)
          places.emplace(source_.place(place), isa<StoreInst>(instruction),
                         getLoadStoreType(&instruction)->isPointerTy());
    // A line is named wholly or not at all, or one access would take the name of another.
    std::set<std::pair<std::string, unsigned>> unclear;
    for (const auto &[where, writes, isPointer] : places) {
      if (auto site = readAccess(textOf(where.file).lines[where.line], where, {writes, isPointer}))
        facts.accesses.emplace(where, std::move(*site));
      else
        unclear.emplace(where.file, where.line);
    }
    std::erase_if(facts.accesses, [&](const auto &entry) {
      return unclear.contains({entry.first.file, entry.first.line});
    });
  }

  SourceFacts facts;

private:
  const SourceText &textOf(const std::string &file) {
    return texts_.try_emplace(file, file).first->second;
  }

  void classify(const DIFile *file) {
    if (!file || !seen_.insert(file).second)
      return;
    const std::string path = canonicalPath(file->getFilename(), file->getDirectory());
    if (path != main_ && (folders_.hold(path) || systemPragma_.match(textOf(path).contents)))
      facts.systemFiles.insert(path);
  }

  /// Notes the call by which the user's code reaches a place in the library.
  void noteLibraryCall(const DILocation *place) {
    const DILocation *user = source_.userFrame(place);
    if (!user || user == place)
      return;
    while (place->getInlinedAt() != user)
      place = place->getInlinedAt();
    const DISubprogram &callee = *place->getScope()->getSubprogram();
    facts.calls.try_emplace(source_.place(user),
                            CallSite{.callee = callee.getName().split('<').first.str(),
                                     .inSystemHeader = true,
                                     .isFree = holdsAlgorithms(callee.getFilename())});
  }

  void noteCall(const CallBase &call) {
    const DILocation *place = call.getDebugLoc().get();
    const StringRef callee = call.getCalledFunction()->getName();
    if (place && place->getLine() != 0)
      noteLibraryCall(place);
    if (isStandardLibrary(callee) && source_.userFrame(place))
      facts.calls.try_emplace(source_.place(place),
                              CallSite{.callee = functionName(callee), .inSystemHeader = true});
  }

  void noteLoop(const BasicBlock &block) {
    const auto [start, end] = loopClosedBy(block);
    if (!start || start->getLine() == 0)
      return;
    if (source_.userFrame(start) != start) {
      noteLibraryCall(start);
      return;
    }
    const Location where = source_.place(start);
    const Location last = source_.place(end);
    facts.statements.try_emplace(
        where, Statement{.kind = Statement::Kind::Loop,
                         .where = where,
                         .head = {where, where},
                         .whole = {where, last.file == where.file ? std::max(where, last) : where},
                         .function = start->getScope()->getSubprogram()->getName().str()});
  }

  /// A loop that sets no counter, straight after another, takes up where that one left off.
  void readLoopHeads() {
    const Regex resumes(R"(^(for *\( *;|while *\())");
    const Regex counts(R"(^for *\([^;=]*[^;=A-Za-z0-9_]([A-Za-z_][A-Za-z0-9_]*) *=)");
    const Statement *previous = nullptr;
    for (Statement &loop : make_second_range(facts.statements)) {
      const StringRef head = textOf(loop.where.file).from(loop.where).split('\n').first;
      loop.isRemainder = previous && previous->function == loop.function &&
                         previous->whole.end < loop.where && resumes.match(head);
      if (SmallVector<StringRef> parts; counts.match(head, &parts))
        loop.counter = parts[1];
      previous = &loop;
    }
  }

  const std::string main_;
  const SystemFolders folders_{hostArguments()};
  const Regex systemPragma_{"^ *# *pragma +(GCC|clang) +system_header", Regex::Newline};
  const SourceMap source_{facts};
  DenseSet<const MDNode *> seen_;
  std::map<std::string, SourceText> texts_;
};

} // namespace

std::string mainFileOf(const Module &module) {
  std::string named = canonicalPath(module.getSourceFileName());
  // `opt` may run in another folder than the compiler did.
  for (const Function &function : module)
    if (const DISubprogram *program = function.getSubprogram();
        program && program->getUnit() && !sys::fs::exists(named))
      return canonicalPath(program->getUnit()->getFilename(), program->getUnit()->getDirectory());
  return named;
}

std::pair<const DILocation *, const DILocation *> loopClosedBy(const BasicBlock &block) {
  const Instruction *end = block.getTerminator();
  const MDNode *id = end ? end->getMetadata(LLVMContext::MD_loop) : nullptr;
  const auto operand = [&](unsigned index) {
    return id && id->getNumOperands() > index ? dyn_cast_or_null<DILocation>(id->getOperand(index))
                                              : nullptr;
  };
  return {operand(1), operand(2)};
}

SourceFacts readSourceFacts(const Module &module) { return Reader(module).facts; }

SourceFacts readLoopFacts(const Module &module) {
  Reader reader(module);
  reader.nameAccesses(module);
  return std::move(reader.facts);
}

KernelFactsByName readKernelFacts(const Module &module, const SourceMap &source) {
  KernelFactsByName kernels;
  for (const Function &function : module) {
    DISubprogram *program = function.getSubprogram();
    if (!program || !isKernel(function))
      continue;
    if (const Location where =
            source.place(DILocation::get(module.getContext(), program->getLine(), 1, program)))
      kernels[function.getName().str()] = {functionName(function.getName()), where};
  }
  return kernels;
}

} // namespace lanelint
