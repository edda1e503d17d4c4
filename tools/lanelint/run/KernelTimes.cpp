#include "tools/lanelint/run/KernelTimes.h"

#include "core/Paths.h"
#include "core/Text.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/Support/MemoryBuffer.h>

#include <cmath>

namespace lanelint {

using llvm::StringRef;

namespace {

using Row = std::vector<std::string>;

Row cellsOf(StringRef line) {
  Row cells(1);
  bool quoted = false;
  for (const char c : line)
    if (c == '"')
      quoted = !quoted;
    else if (c == ',' && !quoted)
      cells.emplace_back();
    else
      cells.back() += c;
  for (std::string &cell : cells)
    cell = StringRef(cell).trim().str();
  return cells;
}

/// "scale" for "void ns::scale<float>(float *)".
std::string plainName(StringRef name) {
  std::string outside;
  int depth = 0;
  for (const char c : llvm::demangle(name)) {
    depth += c == '<' || c == '(' ? 1 : 0;
    if (depth == 0)
      outside += c;
    depth -= c == '>' || c == ')' ? 1 : 0;
  }
  const StringRef trimmed = StringRef(outside).trim();
  return trimmed.substr(trimmed.find_last_of(" :") + 1).str();
}

/// 0 for what is no unit of time.
double nanosecondsIn(StringRef unit) {
  return llvm::StringSwitch<double>(unit)
      .Cases({"ns", "nsec", "nsecond"}, 1)
      .Cases({"us", "μs", "µs", "usec", "usecond"}, 1e3)
      .Cases({"ms", "msec", "msecond"}, 1e6)
      .Cases({"s", "sec", "second"}, 1e9)
      .Default(0);
}

/// Where a table has its names and times. Nsight Systems puts the unit in the heading. Nsight
/// Compute has a row for each metric, or a column for each with the units in the first row.
struct Layout {
  size_t name = 0;
  size_t time = 0;
  double unit = 0;
  std::optional<size_t> metric;
  std::optional<size_t> metricUnit;

  static std::optional<Layout> of(const Row &headings) {
    const auto column = [&](llvm::ArrayRef<StringRef> names) -> std::optional<size_t> {
      const auto found = llvm::find_if(headings, [&](StringRef heading) {
        return llvm::is_contained(names, heading.split(" (").first);
      });
      return found == headings.end() ? std::nullopt
                                     : std::optional<size_t>(found - headings.begin());
    };
    const auto name = column({"Kernel Name", "Name", "Operation"});
    const auto time = column({"Total Time", "Duration", "Metric Value", kMetric});
    if (!name || !time)
      return std::nullopt;
    return Layout{*name, *time,
                  nanosecondsIn(StringRef(headings[*time]).split(" (").second.rtrim(')')),
                  column({"Metric Name"}), column({"Metric Unit"})};
  }

  static constexpr StringRef kMetric = "gpu__time_duration.sum";
};

} // namespace

llvm::Expected<KernelTimes> KernelTimes::load(const std::string &file) {
  const auto buffer = llvm::MemoryBuffer::getFile(file);
  if (!buffer)
    return failure("cannot read the profile '{0}': {1}", file, buffer.getError().message());
  StringRef rest = withoutBom((*buffer)->getBuffer());
  if (rest.contains('\0'))
    return failure("the profile '{0}' is not text in UTF-8; save it so", file);
  KernelTimes times;
  std::optional<Layout> layout;
  size_t columns = 0;
  // The program's own output and the profiler's remarks may lie around the table.
  for (unsigned line = 1; !rest.empty(); ++line) {
    Row row = cellsOf(takeLine(rest));
    if (const auto headed = Layout::of(row)) {
      // A second table tells of the same launches.
      if (times.total_ > 0)
        break;
      layout = headed;
      columns = row.size();
      continue;
    }
    if (!layout || row.size() != columns ||
        (layout->metric && row[*layout->metric] != "Duration" &&
         row[*layout->metric] != Layout::kMetric))
      continue;
    if (const double unit = nanosecondsIn(row[layout->metricUnit.value_or(layout->time)]); unit > 0)
      layout->unit = unit;
    std::string &cell = row[layout->time];
    llvm::erase(cell, ',');
    double time = 0;
    if (row[layout->name].empty())
      continue;
    if (!llvm::to_float(cell, time) || !std::isfinite(time) || time < 0 || layout->unit == 0)
      return failure("{0}:{1}: '{2}' is not a time with a known unit", file, line, cell);
    times.nanoseconds_[plainName(row[layout->name])] += time * layout->unit;
    times.total_ += time * layout->unit;
  }
  if (times.total_ == 0)
    return failure("the profile '{0}' has no kernel times; 'nsys stats -r cuda_gpu_sum -f csv' and "
                   "'ncu --csv --metrics {1}' write them",
                   file, Layout::kMetric);
  return times;
}

void KernelTimes::addShares(std::vector<Finding> &findings) const {
  for (Finding &finding : findings) {
    const auto kernel = nanoseconds_.find(plainName(finding.function));
    // The gain of dropping a copy is not a part of the kernel's time.
    if (finding.gain && kernel != nanoseconds_.end() &&
        llvm::none_of(finding.demands,
                      [](const Demand &each) { return each.resource == Resource::HostCopies; }))
      finding.runShare = kernel->second / total_ * (1 - 1 / *finding.gain);
  }
}

} // namespace lanelint
