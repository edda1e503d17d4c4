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

Target readTarget(const EmbeddedFile &file) {
  const YAML::Node node = YAML::Load(file.text.str());
  const YAML::Node shared = node["shared"];
  Target target{.name = llvm::sys::path::stem(file.name).str(),
                .aliases = node["aliases"].as<std::vector<std::string>>(),
                .measured = node["measured"].as<bool>(),
                .warpSize = node["warp-size"].as<unsigned>(),
                .maxBlockThreads = node["max-block-threads"].as<unsigned>(),
                .maxResidentThreads = node["max-resident-threads"].as<unsigned>(),
                .maxResidentBlocks = node["max-resident-blocks"].as<unsigned>(),
                .maxAccessBytes = node["max-access-bytes"].as<unsigned>(),
                .sectorBytes = node["global"]["sector-bytes"].as<unsigned>(),
                .banks = shared["banks"].as<unsigned>(),
                .bankBytes = shared["bank-bytes"].as<unsigned>(),
                .sharedBytesPerProcessor = shared["bytes-per-processor"].as<unsigned>(),
                .reservedSharedBytes = shared["reserved-per-block"].as<unsigned>(),
                .loadPairing = shared["load-pairing"].as<std::vector<unsigned>>()};
  for (const auto &width : shared["phases"])
    for (const auto &phase : width.second)
      target.phases[width.first.as<unsigned>()].push_back(readLanes(phase.as<std::string>()));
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
  return name.str();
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

} // namespace lanelint
