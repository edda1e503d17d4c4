#include "core/Report.h"

#include "core/NotAnalyzed.h"
#include "core/Text.h"

#include <llvm/ADT/STLExtras.h>

#include <set>

namespace lanelint {
namespace {

template <typename T> void moveInto(std::vector<T> &to, std::vector<T> &from) {
  to.insert(to.end(), std::make_move_iterator(from.begin()), std::make_move_iterator(from.end()));
}

/// Sorts by `key`, and of the items with one key keeps that with the least `rank`.
template <typename T, typename Key, typename Rank>
void keepBest(std::vector<T> &items, Key key, Rank rank) {
  llvm::stable_sort(items, [&](const T &a, const T &b) {
    return key(a) != key(b) ? key(a) < key(b) : rank(a) < rank(b);
  });
  items.erase(llvm::unique(items, [&](const T &a, const T &b) { return key(a) == key(b); }),
              items.end());
}

/// A fix to a header stands only if every source file that has the finding offers it.
void keepAgreedFixes(std::vector<Finding> &findings, std::vector<std::string> &notices) {
  std::map<FindingKey, std::vector<Finding *>> copies;
  for (Finding &finding : findings)
    copies[finding.key()].push_back(&finding);
  for (const std::vector<Finding *> &all : llvm::make_second_range(copies)) {
    const auto hasEdits = [](const Finding *finding) {
      return !finding->fixes.empty() && !finding->fixes.front().edits.empty();
    };
    const bool hadEdits = llvm::any_of(all, hasEdits);
    for (const Finding *other : llvm::drop_begin(all))
      keepAgreed(all.front()->fixes, other->fixes);
    for (Finding *other : llvm::drop_begin(all))
      keepAgreed(other->fixes, all.front()->fixes);
    if (hadEdits && !hasEdits(all.front()))
      notices.push_back(
          text("fixes to {0} were withheld, because the builds that read it do not agree",
               all.front()->where.file));
  }
}

/// A template that one source file instantiates is analyzed, whatever the others say.
void dropInstantiatedTemplates(std::vector<KernelRecord> &kernels) {
  std::set<Location> analyzed;
  for (const KernelRecord &kernel : kernels)
    if (kernel.block)
      analyzed.insert(kernel.where);
  llvm::erase_if(kernels, [&](const KernelRecord &kernel) {
    return !kernel.block && !llvm::StringRef(kernel.name).contains('<') &&
           analyzed.contains(kernel.where);
  });
}

/// A header's loop that one source file lost has a verdict if another gave it one.
void dropCoveredGaps(std::vector<Finding> &findings, llvm::ArrayRef<LoopRecord> loops) {
  std::set<Location> lost;
  std::set<Location> judged;
  for (const LoopRecord &loop : loops)
    if (!loop.reason.is(Reason::ProducesNoCode) && !loop.reason.is(Reason::NeverInstantiated))
      (loop.analyzed ? judged : lost).insert(loop.where);
  llvm::erase_if(findings, [&](const Finding &finding) {
    return finding.rule == kSimdNotAnalyzed && lost.contains(finding.where) &&
           judged.contains(finding.where);
  });
}

} // namespace

llvm::StringRef statusName(FileStatus status) {
  return std::array{"analyzed", "partial", "failed"}[llvm::to_underlying(status)];
}

llvm::StringRef spaceName(Space space) { return space == Space::Global ? "global" : "shared"; }

llvm::StringRef opName(AccessOp op) {
  return std::array{"load", "store", "atomic"}[llvm::to_underlying(op)];
}

llvm::StringRef rooflineName(Roofline side) {
  return std::array{"memory", "compute", "either", ""}[llvm::to_underlying(side)];
}

std::string explained(const Reason &reason, bool analyzed) {
  return (analyzed ? "" : "not analyzed: ") + reason.sentence();
}

std::string shapeName(const Shape &shape) {
  if (shape[2] != 1)
    return text("{0}x{1}x{2}", shape[0], shape[1], shape[2]);
  return shape[1] != 1 ? text("{0}x{1}", shape[0], shape[1]) : std::to_string(shape[0]);
}

void Report::append(Report other) {
  moveInto(files, other.files);
  moveInto(findings, other.findings);
  moveInto(accesses, other.accesses);
  moveInto(branches, other.branches);
  moveInto(loops, other.loops);
  moveInto(kernels, other.kernels);
  moveInto(launches, other.launches);
  moveInto(kernelLoops, other.kernelLoops);
  moveInto(notices, other.notices);
  moveInto(headers, other.headers);
  moveInto(rulesLeftOut, other.rulesLeftOut);
}

void Report::normalize() {
  const auto first = [](const auto &) { return 0; };
  keepBest(
      files, [](const FileRecord &f) { return std::tie(f.path); },
      [](const FileRecord &f) { return -static_cast<int>(f.status); });
  dropCoveredGaps(findings, loops);
  keepAgreedFixes(findings, notices);
  keepBest(
      findings, [](const Finding &f) { return std::tie(f.where, f.rule); },
      [](const Finding &f) {
        return std::tuple(-static_cast<int>(f.level), -f.severity, -f.waste);
      });
  keepBest(
      accesses,
      [](const AccessRecord &a) {
        return std::tie(a.where, a.kernel, a.space, a.op, a.bytes, a.launch, a.expression, a.reason,
                        a.gpu);
      },
      first);
  keepBest(
      loops, [](const LoopRecord &l) { return std::tie(l.where); },
      [](const LoopRecord &l) {
        return std::tuple(!l.analyzed, l.reason.is(Reason::ProducesNoCode), l.vectorized);
      });
  for (std::vector<SiteRecord> *sites : {&launches, &kernelLoops})
    keepBest(
        *sites, [](const SiteRecord &s) { return std::tie(s.where); },
        [](const SiteRecord &s) {
          return std::tuple(!s.reason.empty(), s.reason.is(Reason::NeverInstantiated), s.analyzed);
        });
  dropInstantiatedTemplates(kernels);
  keepBest(
      kernels,
      [](const KernelRecord &k) {
        return std::tie(k.where, k.name, k.block, k.gpu, k.resources.dynamicSharedBytes,
                        k.microseconds);
      },
      first);
  for (std::vector<std::string> *texts : {&notices, &headers, &rulesLeftOut})
    keepBest(*texts, [](const std::string &words) { return std::tie(words); }, first);
}

void Report::keepPlaces(llvm::function_ref<bool(const Location &)> wanted) {
  const auto unwanted = [&](const auto &item) { return !wanted(item.where); };
  llvm::erase_if(findings, unwanted);
  llvm::erase_if(accesses, unwanted);
  llvm::erase_if(loops, unwanted);
  llvm::erase_if(kernels, unwanted);
  llvm::erase_if(launches, unwanted);
  llvm::erase_if(kernelLoops, unwanted);
}

void Report::renameFiles(llvm::function_ref<std::string(llvm::StringRef)> rename) {
  const auto move = [&](Location &where) { where.file = rename(where.file); };
  for (FileRecord &file : files)
    file.path = rename(file.path);
  for (std::string &header : headers)
    header = rename(header);
  for (Finding &finding : findings) {
    move(finding.where);
    llvm::for_each(finding.related, move);
    for (Fix &fix : finding.fixes)
      for (Edit &edit : llvm::concat<Edit>(fix.edits, fix.triedEdits))
        edit.file = rename(edit.file);
  }
  for (AccessRecord &access : accesses) {
    move(access.where);
    move(access.launch);
  }
  for (LoopRecord &loop : loops)
    move(loop.where);
  for (SiteRecord &site : llvm::concat<SiteRecord>(launches, kernelLoops))
    move(site.where);
  for (KernelRecord &kernel : kernels) {
    move(kernel.where);
    move(kernel.launch);
  }
}

} // namespace lanelint
