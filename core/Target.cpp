#include "core/Target.h"

#include "core/Embedded.h"
#include "core/Text.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>
#include <llvm/Support/Path.h>
#include <yaml-cpp/yaml.h>

namespace lanelint {
namespace {

/// "0-3,20-23" as a mask.
LaneMask readLanes(llvm::StringRef ranges) {
  LaneMask mask = 0;
  llvm::SmallVector<llvm::StringRef> parts;
  ranges.split(parts, ',');
  for (const llvm::StringRef part : parts) {
    const auto [from, to] = part.split('-');
    mask |= llvm::maskTrailingOnes<LaneMask>(std::stoi(to.str()) + 1) &
            llvm::maskTrailingZeros<LaneMask>(std::stoi(from.str()));
  }
  return mask;
}

Target::Phases readPhases(const YAML::Node &widths) {
  Target::Phases phases;
  for (const auto &width : widths)
    for (const auto &phase : width.second)
      phases[width.first.as<unsigned>()].push_back(readLanes(phase.as<std::string>()));
  return phases;
}

/// A file may be `like` another, whose keys it takes where it has none of its own.
YAML::Node loadTarget(const EmbeddedFile &file) {
  YAML::Node node = YAML::Load(file.text.str());
  const std::string base = text("targets/{0}.yaml", node["like"].as<std::string>(""));
  for (const EmbeddedFile &other : embeddedRules())
    if (other.name == base)
      for (const auto &entry : loadTarget(other))
        if (const auto key = entry.first.as<std::string>(); !node[key])
          node[key] = entry.second;
  return node;
}

/// What a GPU's own `rates` lack is taken from those of the GPU that was measured.
Rates readRates(const YAML::Node &own) {
  static const YAML::Node measured =
      loadTarget(*llvm::find_if(embeddedRules(), [](const EmbeddedFile &file) {
        return llvm::sys::path::stem(file.name) == kDefaultGpu;
      }))["rates"];
  const auto field = [&](const char *key) { return own && own[key] ? own[key] : measured[key]; };
  const auto rate = [&](const char *key) { return field(key).as<double>(); };
  Rates::Source source = Rates::Source::Borrowed;
  if (own)
    source = own["measured"] ? Rates::Source::Measured : Rates::Source::Published;
  return {.board = field("board").as<std::string>(),
          .source = source,
          .processors = rate("processors"),
          .gigahertz = rate("gigahertz"),
          .floatLanes = rate("float-lanes") * rate("issue-efficiency"),
          .integerLanes = rate("integer-lanes"),
          .doubleLanes = rate("double-lanes"),
          .specialLanes = rate("special-lanes"),
          .linesPerCycle = rate("l1-lines"),
          .l2ReadBytes = rate("l2-read-bytes"),
          .l2WriteBytes = rate("l2-write-bytes"),
          .atomicSectors = rate("atomic-sectors"),
          .l1RequestCycles = rate("l1-request-cycles"),
          .l2LineCycles = rate("l2-line-cycles"),
          .mergedLines = rate("merged-lines"),
          .dramBytes = rate("dram-terabytes") * rate("dram-efficiency") * 1e3 / rate("gigahertz"),
          .dramUnitBytes = field("dram-unit-bytes").as<unsigned>(),
          .l1Bytes = rate("l1-kilobytes") * 1024,
          .l2Bytes = rate("l2-megabytes") * rate("l2-efficiency") * 1024 * 1024,
          .sharedLatency = rate("shared-latency"),
          .l1Latency = rate("l1-latency"),
          .l2Latency = rate("l2-latency"),
          .dramLatency = rate("dram-latency"),
          .dramService = rate("dram-service"),
          .blockLatency = rate("block-latency"),
          .dispatchCycles = rate("dispatch-cycles"),
          .atomicCycles = rate("atomic-cycles"),
          .sharedFloatAtomicCycles = rate("shared-float-atomic-cycles"),
          .launchMicroseconds = rate("launch-microseconds"),
          .copyMicroseconds = rate("copy-microseconds"),
          .hostBytesPerMicrosecond = rate("host-gigabytes") * 1e3};
}

Target readTarget(const EmbeddedFile &file) {
  const YAML::Node node = loadTarget(file);
  const YAML::Node global = node["global"];
  const YAML::Node shared = node["shared"];
  const YAML::Node registers = node["registers"];
  Target target{.name = llvm::sys::path::stem(file.name).str(),
                .aliases = node["aliases"].as<std::vector<std::string>>(),
                .unmeasured = node["unmeasured"].as<bool>(false),
                .warpSize = node["warp-size"].as<unsigned>(),
                .maxBlockThreads = node["max-block-threads"].as<unsigned>(),
                .vectorCores = node["vector-cores"].as<unsigned>(0),
                .maxResidentThreads = node["max-resident-threads"].as<unsigned>(),
                .maxResidentBlocks = node["max-resident-blocks"].as<unsigned>(),
                .barriers = node["barriers"].as<unsigned>(0),
                .registers = {registers["per-processor"].as<unsigned>(),
                              registers["per-thread"].as<unsigned>(),
                              registers["unit"].as<unsigned>(),
                              registers["partitions"].as<unsigned>()},
                .rates = readRates(node["rates"]),
                .copiesAsynchronously = node["asynchronous-copies"].as<bool>(),
                .lineBytes = global["line-bytes"].as<unsigned>(),
                .maxAccessBytes = node["max-access-bytes"].as<unsigned>(),
                .sectorBytes = global["sector-bytes"].as<unsigned>(),
                .sectorName = global["sector-name"].as<std::string>("sector"),
                .unalignedGlobal = global["unaligned"].as<bool>(false),
                .banks = shared["banks"].as<unsigned>(),
                .bankBytes = shared["bank-bytes"].as<unsigned>(),
                .sharedBytesPerProcessor = shared["bytes-per-processor"].as<unsigned>(),
                .reservedSharedBytes = shared["reserved-per-block"].as<unsigned>(),
                .sharedUnitBytes = shared["unit-bytes"].as<unsigned>(),
                .phases = readPhases(shared["phases"]),
                .storePhases = readPhases(shared["store-phases"]),
                .idealByPhases = shared["ideal"].as<std::string>("bytes") == "phases",
                .loadPairing = shared["load-pairing"].as<std::vector<unsigned>>()};
  if (const YAML::Node depth = node["max-block-depth"])
    target.maxBlockDepth = depth.as<unsigned>();
  if (const YAML::Node peaks = node["peaks"])
    target.peaks = {peaks["board"].as<std::string>(), peaks["terabytes"].as<double>(),
                    peaks["float-teraflops"].as<double>(), peaks["double-teraflops"].as<double>()};
  target.maxGlobalAccessBytes = global["max-access-bytes"].as<unsigned>(target.maxAccessBytes);
  target.finestBytes = global["finest-bytes"].as<unsigned>(target.sectorBytes);
  target.sharedBytesPerBlock =
      shared["bytes-per-block"].as<unsigned>(target.sharedBytesPerProcessor);
  target.storePhases.insert(target.phases.begin(), target.phases.end());
  return target;
}

} // namespace

llvm::ArrayRef<Target> allTargets() {
  static const std::vector<Target> targets = [] {
    std::vector<Target> read;
    for (const EmbeddedFile &file : embeddedRules())
      if (file.name.starts_with("targets/"))
        read.push_back(readTarget(file));
    return read;
  }();
  return targets;
}

std::string plainGpuName(llvm::StringRef name) {
  llvm::StringRef number = name;
  if (number.consume_front("sm_") || number.consume_front("compute_") ||
      number.consume_front("lto_"))
    return "sm_" + number.rtrim("af").str();
  return name.split(':').first.str();
}

llvm::Expected<const Target &> findTarget(llvm::StringRef name) {
  const std::string plain = plainGpuName(name);
  std::vector<std::string> names;
  for (const Target &target : allTargets()) {
    if (target.name == plain || llvm::is_contained(target.aliases, plain))
      return target;
    names.push_back(target.name);
  }
  for (const Target &target : allTargets())
    llvm::append_range(names, target.aliases);
  return unknownName("GPU", name, names);
}

std::string caveatOf(const Target &target) {
  return text("the model of {0} comes from published descriptions, and was not measured",
              target.name);
}

llvm::StringRef unitName(llvm::StringRef gpu, bool global) {
  if (!global)
    return "wavefront";
  const auto *const found =
      llvm::find_if(allTargets(), [&](const Target &t) { return t.name == gpu; });
  return found == allTargets().end() ? "sector" : llvm::StringRef(found->sectorName);
}

} // namespace lanelint
