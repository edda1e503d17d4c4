#include "tools/lanelint/output/Diff.h"

#include "core/Text.h"

#include <llvm/ADT/STLExtras.h>

namespace lanelint {

using llvm::StringRef;

namespace {

/// For `patch`, only LF ends a line.
std::vector<StringRef> linesOf(StringRef contents) {
  std::vector<StringRef> lines;
  while (!contents.empty()) {
    lines.push_back(contents.take_front(std::min(contents.find('\n'), contents.size()) + 1));
    contents = contents.drop_front(lines.back().size());
  }
  return lines;
}

/// Myers's shortest edit script. `furthest[d][k]` is how far into `a` one gets with `d` changes, of
/// which `k` are removals.
std::vector<DiffRow> compare(llvm::ArrayRef<StringRef> a, llvm::ArrayRef<StringRef> b) {
  std::vector<std::vector<size_t>> furthest;
  const auto adds = [&](size_t d, size_t k) {
    return k == 0 || (k < d && furthest[d - 1][k - 1] < furthest[d - 1][k]);
  };
  const auto startOf = [&](size_t d, size_t k) -> size_t {
    if (d == 0)
      return 0;
    return adds(d, k) ? furthest[d - 1][k] : furthest[d - 1][k - 1] + 1;
  };
  for (bool done = false; !done;) {
    const size_t d = furthest.size();
    furthest.emplace_back();
    for (size_t k = 0; k <= d && !done; ++k) {
      size_t x = startOf(d, k);
      while (x < a.size() && x + d - 2 * k < b.size() && a[x] == b[x + d - 2 * k])
        ++x;
      furthest[d].push_back(x);
      done = x == a.size() && x + d - 2 * k == b.size();
    }
  }
  std::vector<DiffRow> rows;
  size_t k = furthest.back().size() - 1;
  for (size_t d = furthest.size(); d-- > 0;) {
    const size_t start = startOf(d, k);
    for (size_t x = furthest[d][k]; x > start; --x)
      rows.push_back({' ', a[x - 1]});
    if (d > 0 && adds(d, k)) {
      rows.push_back({'+', b[start + d - 2 * k - 1]});
    } else if (d > 0) {
      rows.push_back({'-', a[start - 1]});
      --k;
    }
  }
  std::ranges::reverse(rows);
  return rows;
}

} // namespace

std::vector<Hunk> hunksOf(llvm::ArrayRef<StringRef> before, llvm::ArrayRef<StringRef> after) {
  const std::vector<DiffRow> all = compare(before, after);
  const llvm::ArrayRef<DiffRow> rows = all;
  std::vector<Hunk> hunks;
  Hunk next;
  bool wasShown = false;
  for (const auto [index, row] : llvm::enumerate(rows)) {
    const bool shown = llvm::any_of(rows.take_front(index + kDiffContext + 1)
                                        .drop_front(std::max(index, kDiffContext) - kDiffContext),
                                    [](const DiffRow &near) { return near.mark != ' '; });
    if (shown && !wasShown)
      hunks.push_back(next);
    if (shown)
      hunks.back().rows.push_back(row);
    wasShown = shown;
    next.oldSkipped += row.mark != '+' ? 1 : 0;
    next.newSkipped += row.mark != '-' ? 1 : 0;
  }
  return hunks;
}

std::string unifiedDiff(StringRef path, StringRef before, StringRef after) {
  // The tab lets a name have spaces.
  std::string diff = text("--- {0}{1}\n+++ {0}{1}\n", path, path.contains(' ') ? "\t" : "");
  for (const Hunk &hunk : hunksOf(linesOf(before), linesOf(after))) {
    const auto rangeOf = [&](size_t skipped, char absent) {
      const auto count =
          llvm::count_if(hunk.rows, [&](const DiffRow &row) { return row.mark != absent; });
      return text("{0},{1}", skipped + (count > 0 ? 1 : 0), count);
    };
    diff += text("@@ -{0} +{1} @@\n", rangeOf(hunk.oldSkipped, '+'), rangeOf(hunk.newSkipped, '-'));
    for (const DiffRow &row : hunk.rows)
      diff += text("{0}{1}{2}", row.mark, row.line,
                   row.line.ends_with('\n') ? "" : "\n\\ No newline at end of file\n");
  }
  return diff;
}

} // namespace lanelint
