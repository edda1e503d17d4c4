#include "core/Text.h"
#include "tools/lanelint/TextOutput.h"

#include <llvm/ADT/StringExtras.h>

namespace lanelint {
namespace {

using Row = std::vector<std::string>;

std::string placeOf(const Location &where) { return text("{0}:{1}", where.file, where.line); }

/// The first row is the heading. A cell beyond the widest column allowed just runs on.
void printTable(llvm::raw_ostream &out, llvm::ArrayRef<Row> rows) {
  constexpr size_t kWidestColumn = 48;
  if (rows.size() < 2)
    return;
  std::vector<size_t> widths(rows.front().size());
  for (const Row &row : rows)
    for (const auto [width, cell] : llvm::zip(widths, row))
      width = std::max(width, std::min(cell.size(), kWidestColumn));
  for (const Row &row : rows) {
    std::string line;
    for (const auto [width, cell] : llvm::zip(widths, row))
      line += cell + std::string(std::max(width, cell.size()) - cell.size() + 2, ' ');
    if (&row == &rows.front())
      out.changeColor(llvm::raw_ostream::SAVEDCOLOR, /*Bold=*/true);
    out << llvm::StringRef(line).rtrim();
    if (&row == &rows.front())
      out.resetColor();
    out << "\n";
  }
  out << "\n";
}

} // namespace

void printTables(llvm::raw_ostream &out, const Report &report) {
  std::vector<Row> loops{{"loop", "function", "width", "why not vectorized"}};
  for (const LoopRecord &loop : report.loops)
    loops.push_back({placeOf(loop.where), loop.function,
                     loop.vectorized ? std::to_string(loop.width) : "-", loop.reason});
  printTable(out, loops);

  std::vector<Row> kernels{{"kernel", "name", "block", "shared bytes", "remarks"}};
  for (const KernelRecord &kernel : report.kernels) {
    std::vector<std::string> remarks = kernel.assumptions;
    if (!kernel.reason.empty())
      remarks.push_back((kernel.block ? "" : "not analyzed: ") + kernel.reason);
    kernels.push_back(
        {placeOf(kernel.where), kernel.name, kernel.block ? shapeName(*kernel.block) : "-",
         kernel.block ? std::to_string(kernel.sharedBytes) : "-", llvm::join(remarks, "; ")});
  }
  printTable(out, kernels);

  std::vector<Row> accesses{
      {"access", "kernel", "expression", "kind", "bytes", "cost of a request"}};
  for (const AccessRecord &access : report.accesses)
    accesses.push_back(
        {placeOf(access.where), access.kernel, access.expression,
         text("{0} {1}", spaceName(access.space), opName(access.op)), std::to_string(access.bytes),
         access.figures ? text("{0}, ideal {1}",
                               counted(access.figures->actual,
                                       access.space == Space::Global ? "sector" : "wavefront"),
                               rounded(access.figures->ideal))
                        : "unknown: " + access.reason});
  printTable(out, accesses);
}

} // namespace lanelint
