#include "passes/source/SourceMap.h"

#include "core/Paths.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Instructions.h>

namespace lanelint {

using namespace llvm;

namespace {

/// The last entry at or before `where`, in its file, that satisfies `holds`. Entries nest, so that
/// is the innermost. None reaches further than `reach` lines.
template <typename Map, typename Holds>
const Map::mapped_type *innermost(const Map &map, const Location &where, unsigned reach,
                                  Holds holds) {
  for (auto entry = std::make_reverse_iterator(map.upper_bound(where));
       entry != map.rend() && entry->first.file == where.file &&
       where.line - entry->first.line <= reach;
       ++entry)
    if (holds(entry->second))
      return &entry->second;
  return nullptr;
}

unsigned reachOf(const Location &start, const SourceSpan &span) {
  return span.end.file == start.file && span.end.line >= start.line ? span.end.line - start.line
                                                                    : 0;
}

} // namespace

SourceMap::SourceMap(const SourceFacts &facts) : facts_(facts) {
  for (const auto &[where, statement] : facts.statements)
    statementReach_ = std::max(
        {statementReach_, reachOf(where, statement.whole), reachOf(where, statement.head)});
  for (const auto &[where, assignment] : facts.assignments)
    assignmentReach_ = std::max(assignmentReach_, reachOf(where, assignment.span));
}

const std::string &SourceMap::path(const DIFile *file) const {
  const auto [entry, added] = paths_.try_emplace(file);
  if (added && file)
    entry->second = canonicalPath(file->getFilename(), file->getDirectory());
  return entry->second;
}

const DILocation *SourceMap::userFrame(const DILocation *location) const {
  while (location &&
         (location->getLine() == 0 || facts_.systemFiles.contains(path(location->getFile()))))
    location = location->getInlinedAt();
  return location;
}

SmallVector<Frame, 2> SourceMap::frames(const DILocation *location) const {
  SmallVector<Frame, 2> found;
  for (location = userFrame(location); location; location = userFrame(location->getInlinedAt()))
    found.push_back({place(location), location->getScope()->getSubprogram()->getName().str()});
  return found;
}

unsigned SourceMap::helperFrames(const DILocation *location) const {
  SmallVector<const DILocation *> chain;
  for (location = userFrame(location); location; location = userFrame(location->getInlinedAt()))
    chain.push_back(location);
  unsigned count = 0;
  while (count + 1 < chain.size() && helpers_.passesThrough(*chain[count], *chain.back()))
    ++count;
  return count;
}

Location SourceMap::place(const DILocation *location) const {
  location = userFrame(location);
  return location ? Location{path(location->getFile()), location->getLine(), location->getColumn()}
                  : Location{};
}

Location SourceMap::place(const Instruction &instruction) const {
  return place(instruction.getDebugLoc().get());
}

const AccessSite *SourceMap::access(const Location &where, const AccessKind &kind) const {
  const std::string base = kind.address ? variableName(*getUnderlyingObject(kind.address)) : "";
  const auto fit = [&](const AccessSite &site) {
    return std::tuple(site.anchor == where, site.isPointer == kind.isPointer, site.array == base,
                      site.bytes == kind.bytes,
                      kind.isPointer ? -static_cast<int>(site.length) : 0);
  };
  const AccessSite *best = nullptr;
  const auto end = facts_.accesses.lower_bound({where.file, where.line + 1, 0});
  for (auto entry = facts_.accesses.lower_bound({where.file, where.line, 0}); entry != end;
       ++entry) {
    const AccessSite &site = entry->second;
    if ((kind.writes ? site.writes : site.reads) && (!best || fit(site) > fit(*best)))
      best = &site;
  }
  return best;
}

const CallSite *SourceMap::call(const Location &where) const {
  const auto found = facts_.calls.find(where);
  return found == facts_.calls.end() ? nullptr : &found->second;
}

const Statement *SourceMap::deciding(const Location &where) const {
  return innermost(facts_.statements, where, statementReach_, [&](const Statement &statement) {
    return statement.where == where || statement.head.contains(where);
  });
}

const OpenMpDirective *SourceMap::directiveAt(const Location &where) const {
  const auto next = facts_.directives.upper_bound(where);
  return next != facts_.directives.begin() && std::prev(next)->second.span.contains(where)
             ? &std::prev(next)->second
             : nullptr;
}

const Statement *SourceMap::loopAround(const Location &where) const {
  if (const OpenMpDirective *directive = directiveAt(where); directive && directive->loop)
    if (const auto loop = facts_.statements.find(directive->loop); loop != facts_.statements.end())
      return &loop->second;
  return innermost(facts_.statements, where, statementReach_, [&](const Statement &statement) {
    return statement.kind == Statement::Kind::Loop && statement.whole.contains(where);
  });
}

std::string SourceMap::assignedAt(const Location &where) const {
  const Assignment *found = innermost(facts_.assignments, where, assignmentReach_,
                                      [&](const Assignment &a) { return a.span.contains(where); });
  return found ? found->target : "";
}

std::string variableName(const Value &value) {
  if (isa<GlobalVariable>(value)) {
    const std::string name = demangle(value.getName());
    const StringRef last =
        name.find("::") == std::string::npos ? name : StringRef(name).rsplit("::").second;
    // A static local in C is "function.name".
    return (last.contains('.') ? last.split('.').second.split('.').first : last).str();
  }
  // Promoting a variable to registers appends ".0" and the like to its name.
  const auto [name, suffix] = value.getName().split('.');
  if (isa<Argument, AllocaInst>(value))
    return name.str();
  StringRef rest = suffix;
  rest.consume_front("addr.");
  const bool promoted = isa<PHINode>(value) && !rest.empty() && isDigit(rest.front());
  return promoted && !name.starts_with("__") && name != "retval" ? name.str() : "";
}

std::uint64_t positionOf(const Instruction &instruction) {
  std::uint64_t position = 0;
  for (const DILocation *frame = instruction.getDebugLoc().get(); frame && frame->getLine() != 0;
       frame = frame->getInlinedAt())
    position = hash_combine(position, frame->getLine(), frame->getColumn());
  return position >> 1;
}

std::string foldTemplates(StringRef name) {
  constexpr size_t kLongestName = 80;
  std::string folded = name.str();
  for (int kept = 1; kept >= 0 && folded.size() > kLongestName; --kept) {
    folded.clear();
    int depth = 0;
    for (const char c : name) {
      depth -= c == '>' && depth > 0 ? 1 : 0;
      if (depth <= kept)
        folded += c;
      if (c == '<' && depth++ == kept)
        folded += "...";
    }
  }
  return folded;
}

std::string functionName(StringRef mangled) {
  std::string name = mangled.str();
  ItaniumPartialDemangler demangler;
  if (demangler.partialDemangle(name.c_str()))
    return name;
  const std::unique_ptr<char, decltype(&std::free)> plain(
      demangler.getFunctionName(nullptr, nullptr), &std::free);
  return plain ? plain.get() : name;
}

} // namespace lanelint
