// The tables of `lanelint report`: loops, kernels and accesses.
#include "core/Target.h"
#include "core/Text.h"
#include "tools/lanelint/output/TextOutput.h"

#include <llvm/ADT/StringExtras.h>

namespace lanelint {
namespace {

Table loopTable(const Report &report) {
  Table table{"Loops", {"loop", "function", "width", "why not vectorized"}};
  for (const LoopRecord &loop : report.loops)
    table.rows.push_back({loop.where,
                          {loop.function, loop.vectorized ? std::to_string(loop.width) : "-",
                           explained(loop.reason, loop.analyzed)}});
  return table;
}

/// The launches and the loops of device code that were not judged with a kernel.
Table unjudgedTable(const Report &report) {
  Table table{"Not judged with a kernel", {"place", "function", "kind", "why not judged"}};
  for (const auto &[kind, sites] :
       {std::pair("launch", &report.launches), {"loop", &report.kernelLoops}})
    for (const SiteRecord &site : *sites)
      if (!site.reason.empty())
        table.rows.push_back(
            {site.where, {site.function, kind, explained(site.reason, site.analyzed)}});
  return table;
}

/// The cell with the number of its footnote, which is added if it is new.
std::string footnoted(Table &table, llvm::StringRef cell, llvm::StringRef subject,
                      llvm::StringRef reason) {
  if (reason.empty())
    return cell.str();
  const std::string note = text("{0}: {1}", subject, reason);
  const size_t index = llvm::find(table.footnotes, note) - table.footnotes.begin();
  if (index == table.footnotes.size())
    table.footnotes.push_back(note);
  return text("{0} [{1}]", cell, index + 1);
}

std::string sharedMemoryOf(const KernelRecord &kernel) {
  const std::optional<std::uint64_t> &dynamic = kernel.resources.dynamicSharedBytes;
  if (dynamic == 0U)
    return std::to_string(kernel.sharedBytes);
  return text("{0}+{1}", kernel.sharedBytes, dynamic ? std::to_string(*dynamic) : "unknown");
}

std::string occupancyOf(const Resources &used) {
  if (!used.occupancy)
    return "unknown";
  const bool limited = *used.occupancy < 1 && !used.limits.empty();
  return text("{0}{1}%{2}", used.isBound() ? "at most " : "", rounded(100 * *used.occupancy),
              limited ? text(" ({0})", llvm::join(used.limits, ", ")) : "");
}

std::string intensityOf(const Intensity &intensity) {
  if (!intensity.requested)
    return "unknown";
  const auto figure = [](double value) {
    return value > 0 && value < 1 ? text("{0:f2}", value) : rounded(value);
  };
  std::string words = figure(*intensity.requested);
  if (intensity.distinct && figure(*intensity.distinct) != words)
    words += " to " + figure(*intensity.distinct);
  return intensity.side == Roofline::Unknown
             ? words
             : text("{0}, {1}", words, rooflineName(intensity.side));
}

std::string timeOf(const KernelRecord &kernel) {
  return text("{0}, {1}", kernel.microseconds ? rounded(*kernel.microseconds) + " us" : "unknown",
              resourceName(kernel.bound));
}

Table kernelTable(const Report &report) {
  Table table{"Kernels",
              {"kernel", "name", "block", "registers", "spills", "shared", "occupancy",
               "ops/byte, bound", "time, limit"}};
  std::set<llvm::StringRef> gpus;
  for (const KernelRecord &kernel : report.kernels)
    if (!kernel.gpu.empty())
      gpus.insert(kernel.gpu);
  if (gpus.size() > 1)
    table.headings.insert(table.headings.begin() + 2, "gpu");
  const auto count = [](std::optional<unsigned> value, const char *otherwise) {
    return value ? std::to_string(*value) : otherwise;
  };
  for (const KernelRecord &kernel : report.kernels) {
    const Resources &used = kernel.resources;
    std::vector<std::string> cells{kernel.name};
    if (gpus.size() > 1)
      cells.push_back(kernel.gpu.empty() ? "-" : kernel.gpu);
    if (kernel.block)
      cells.insert(
          cells.end(),
          {shapeName(*kernel.block),
           footnoted(table, count(used.registers, "unknown"), "registers and spills", used.source),
           count(used.spillBytes, "-"), sharedMemoryOf(kernel), occupancyOf(used),
           footnoted(table, intensityOf(kernel.intensity), "operations per byte",
                     kernel.intensity.reason),
           footnoted(table, timeOf(kernel), "time", kernel.timeReason)});
    cells.resize(table.headings.size() - 1, "-");
    std::vector<std::string> remarks = kernel.assumptions;
    if (!kernel.reason.empty())
      remarks.push_back(explained(kernel.reason, kernel.block.has_value()));
    table.rows.push_back({kernel.where, std::move(cells), llvm::join(remarks, "; ")});
  }
  return table;
}

Table accessTable(const Report &report) {
  Table table{"Accesses", {"access", "kernel", "expression", "kind", "bytes", "cost of a request"}};
  const bool oneGpu =
      llvm::all_equal(llvm::map_range(report.accesses, std::mem_fn(&AccessRecord::gpu)));
  if (!oneGpu)
    table.headings.insert(table.headings.begin() + 2, "gpu");
  // Launches that agree share a row.
  std::set<std::pair<Location, std::vector<std::string>>> shown;
  for (const AccessRecord &access : report.accesses) {
    std::vector<std::string> cells{access.kernel, access.expression,
                                   text("{0} {1}", spaceName(access.space), opName(access.op)),
                                   std::to_string(access.bytes), costOf(access)};
    if (!oneGpu)
      cells.insert(cells.begin() + 1, access.gpu);
    if (shown.emplace(access.where, cells).second)
      table.rows.push_back({access.where, std::move(cells)});
  }
  return table;
}

/// A cell beyond the widest column allowed just runs on.
void printTable(llvm::raw_ostream &out, const Table &table) {
  constexpr size_t kWidestColumn = 48;
  std::vector<std::vector<std::string>> lines{table.headings};
  for (const Table::Row &row : table.rows) {
    lines.push_back({printable(text("{0}:{1}", row.where.file, row.where.line))});
    llvm::append_range(lines.back(), llvm::map_range(row.cells, printable));
  }
  std::vector<size_t> widths(table.headings.size());
  for (const std::vector<std::string> &cells : lines)
    for (const auto [width, cell] : llvm::zip(widths, cells))
      width = std::max(width, std::min(cell.size(), kWidestColumn));
  const auto aligned = [&](llvm::ArrayRef<std::string> cells) {
    std::string line;
    for (const auto [width, cell] : llvm::zip(widths, cells))
      line += cell + std::string(std::max(width, cell.size()) - cell.size() + 2, ' ');
    return llvm::StringRef(line).rtrim().str();
  };
  out.changeColor(llvm::raw_ostream::SAVEDCOLOR, /*Bold=*/true) << aligned(lines.front());
  out.resetColor() << "\n";
  for (const auto [row, cells] : llvm::zip(table.rows, llvm::drop_begin(lines))) {
    out << aligned(cells) << "\n";
    if (!row.remark.empty())
      out << "  " << printable(row.remark) << "\n";
  }
  for (const auto [index, note] : llvm::enumerate(table.footnotes))
    out << text("[{0}] {1}\n", index + 1, printable(note));
  out << "\n";
}

} // namespace

std::string costOf(const AccessRecord &access) {
  if (!access.figures)
    return "unknown: " + access.reason;
  return text("{0}, ideal {1}",
              counted(access.figures->actual, unitName(access.gpu, access.space == Space::Global)),
              rounded(access.figures->ideal));
}

std::vector<Table> tablesOf(const Report &report) {
  std::vector<Table> tables{loopTable(report), kernelTable(report), accessTable(report),
                            unjudgedTable(report)};
  llvm::erase_if(tables, [](const Table &table) { return table.rows.empty(); });
  return tables;
}

void printTables(llvm::raw_ostream &out, const Report &report) {
  for (const Table &table : tablesOf(report))
    printTable(out, table);
}

} // namespace lanelint
