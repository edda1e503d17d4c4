#include "tools/lanelint/run/PerfData.h"

#include "core/Paths.h"
#include "core/Text.h"

#include <llvm/DebugInfo/Symbolize/Symbolize.h>
#include <llvm/Object/ELFObjectFile.h>
#include <llvm/Support/DataExtractor.h>

#include <linux/perf_event.h>

namespace lanelint {

using llvm::DataExtractor;
using llvm::StringRef;

namespace {

constexpr StringRef kMagic = "PERFILE2";
/// The header of a file, as opposed to that of a pipe, and the places of its fields.
constexpr std::uint64_t kHeaderBytes = 104;
constexpr std::uint64_t kAttributesAt = 24;
constexpr std::uint64_t kDataAt = 40;
/// perf's own records for `-z`.
constexpr std::uint32_t kCompressed[] = {81, 83};

struct Mapping {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
  std::uint64_t fileOffset = 0;
  StringRef program;
};

/// What the records say. They are not in the order of time, so samples are placed at the end.
class Recording {
public:
  explicit Recording(std::uint64_t sampleFields) : fields_(sampleFields) {}

  void read(std::uint32_t type, const DataExtractor &record) {
    std::uint64_t at = sizeof(perf_event_header);
    if (type == PERF_RECORD_SAMPLE) {
      skip(at, {PERF_SAMPLE_IDENTIFIER});
      const std::uint64_t address = record.getU64(&at);
      const auto process = static_cast<std::uint32_t>(record.getU64(&at));
      skip(at, {PERF_SAMPLE_TIME, PERF_SAMPLE_ADDR, PERF_SAMPLE_ID, PERF_SAMPLE_STREAM_ID,
                PERF_SAMPLE_CPU});
      const auto weight =
          static_cast<double>(fields_ & PERF_SAMPLE_PERIOD ? record.getU64(&at) : 1);
      samples_[{process, address}] += weight;
      total += weight;
    } else if (type == PERF_RECORD_FORK) {
      const std::uint32_t child = record.getU32(&at);
      if (const std::uint32_t parent = record.getU32(&at); parent != child)
        parents_[child] = parent;
    } else if (type == PERF_RECORD_MMAP || type == PERF_RECORD_MMAP2) {
      // The second kind also tells the file's identity and the protection.
      constexpr std::uint64_t kExtraBytes = 32;
      Mapping &mapping = mappings_[static_cast<std::uint32_t>(record.getU64(&at))].emplace_back();
      mapping.begin = record.getU64(&at);
      mapping.end = mapping.begin + record.getU64(&at);
      mapping.fileOffset = record.getU64(&at);
      at += type == PERF_RECORD_MMAP2 ? kExtraBytes : 0;
      mapping.program = record.getCStrRef(&at);
    }
  }

  /// By program, and by offset in its file.
  [[nodiscard]] std::map<StringRef, std::map<std::uint64_t, double>> byProgram() const {
    std::map<StringRef, std::map<std::uint64_t, double>> found;
    for (const auto &[sample, weight] : samples_)
      if (const Mapping *mapping = mappingOf(sample.first, sample.second))
        found[mapping->program][sample.second - mapping->begin + mapping->fileOffset] += weight;
    return found;
  }

  double total = 0;

private:
  void skip(std::uint64_t &at, std::initializer_list<std::uint64_t> fields) const {
    for (const std::uint64_t field : fields)
      at += fields_ & field ? sizeof(std::uint64_t) : 0;
  }

  /// A child has its parent's mappings.
  [[nodiscard]] const Mapping *mappingOf(std::uint32_t process, std::uint64_t address) const {
    for (size_t generation = 0; generation <= parents_.size(); ++generation) {
      if (const auto own = mappings_.find(process); own != mappings_.end())
        for (const Mapping &mapping : llvm::reverse(own->second))
          if (mapping.begin <= address && address < mapping.end)
            return &mapping;
      if (!parents_.contains(process))
        break;
      process = parents_.at(process);
    }
    return nullptr;
  }

  std::uint64_t fields_;
  std::map<std::pair<std::uint32_t, std::uint64_t>, double> samples_;
  std::map<std::uint32_t, std::vector<Mapping>> mappings_;
  std::map<std::uint32_t, std::uint32_t> parents_;
};

void addLines(StringRef program, const std::map<std::uint64_t, double> &samples, double total,
              std::vector<Hotspot> &hotspots) {
  if (!llvm::sys::fs::is_regular_file(program))
    return;
  const auto binary = llvm::expectedToOptional(llvm::object::ObjectFile::createObjectFile(program));
  const auto *elf =
      binary ? llvm::dyn_cast<llvm::object::ELF64LEObjectFile>(binary->getBinary()) : nullptr;
  const auto segments =
      elf ? llvm::expectedToOptional(elf->getELFFile().program_headers()) : std::nullopt;
  if (!segments)
    return;
  llvm::symbolize::LLVMSymbolizer symbolizer;
  for (const auto &[offset, weight] : samples)
    for (const auto &segment : *segments) {
      if (segment.p_type != llvm::ELF::PT_LOAD || offset - segment.p_offset >= segment.p_filesz)
        continue;
      const auto inlined = llvm::expectedToOptional(
          symbolizer.symbolizeInlinedCode(program, {offset - segment.p_offset + segment.p_vaddr}));
      Hotspot spot{.share = weight / total};
      for (unsigned depth = 0; inlined && depth < inlined->getNumberOfFrames(); ++depth)
        if (const llvm::DILineInfo &frame = inlined->getFrame(depth); frame.Line != 0)
          spot.frames.push_back({canonicalPath(frame.FileName), frame.Line});
      if (!spot.frames.empty())
        hotspots.push_back(std::move(spot));
    }
}

} // namespace

bool isPerfData(const std::string &file) {
  const auto buffer =
      llvm::MemoryBuffer::getFile(file, /*IsText=*/false, /*RequiresNullTerminator=*/false);
  return buffer && (*buffer)->getBuffer().starts_with(kMagic);
}

llvm::Expected<std::vector<Hotspot>> readPerfData(const std::string &file) {
  const auto refuse = [&](StringRef reason) {
    return failure("cannot use the profile '{0}': {1}", file, reason);
  };
  const auto buffer =
      llvm::MemoryBuffer::getFile(file, /*IsText=*/false, /*RequiresNullTerminator=*/false);
  if (!buffer)
    return refuse(buffer.getError().message());
  const DataExtractor whole((*buffer)->getBuffer(), /*IsLittleEndian=*/true, sizeof(std::uint64_t));
  const auto wordAt = [&](std::uint64_t at) { return whole.getU64(&at); };
  if (wordAt(kMagic.size()) != kHeaderBytes)
    return refuse("it was written to a pipe, or is cut short; use 'perf record -o FILE'");
  const std::uint64_t fields =
      wordAt(wordAt(kAttributesAt) + offsetof(perf_event_attr, sample_type));
  const std::uint64_t size = wordAt(kDataAt + sizeof(std::uint64_t));
  StringRef data = whole.getData().substr(wordAt(kDataAt), size);
  if (data.size() != size || !(fields & PERF_SAMPLE_IP) || !(fields & PERF_SAMPLE_TID))
    return refuse("it is cut short, or its samples have no addresses");
  Recording recording(fields);
  while (!data.empty()) {
    perf_event_header header{};
    std::memcpy(&header, data.data(), std::min(sizeof header, data.size()));
    if (header.size < sizeof header || header.size > data.size())
      return refuse("a record is damaged");
    if (llvm::is_contained(kCompressed, header.type))
      return refuse("it is compressed; record it without -z");
    recording.read(header.type, DataExtractor(data.take_front(header.size), /*IsLittleEndian=*/true,
                                              sizeof(std::uint64_t)));
    data = data.drop_front(header.size);
  }
  if (recording.total == 0)
    return refuse("it has no samples");
  std::vector<Hotspot> hotspots;
  for (const auto &[program, samples] : recording.byProgram())
    addLines(program, samples, recording.total, hotspots);
  if (hotspots.empty())
    return refuse("no sample has a source line; build with -g, and leave the program where it ran");
  return hotspots;
}

} // namespace lanelint
