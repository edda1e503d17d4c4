#include "clang-plugin/checks/ascend/BufferFaults.h"

#include "clang-plugin/checks/ascend/Wording.h"
#include "core/RuleIds.h"

namespace lanelint::ascend {
namespace {

using Kind = VectorEvent::Kind;
using Events = std::vector<const VectorEvent *>;

/// How many events are searched on one side of a copy.
constexpr size_t kLongestWindow = 512;

class Judge {
public:
  Judge(const VectorTrace &trace, const VectorInterpreter &interpreter)
      : events_(trace.events), isExact_(trace.isExact), interpreter_(interpreter) {}

  std::vector<Finding> run() {
    for (const auto [index, event] : llvm::enumerate(events_))
      if (event.kind == Kind::Buffer) {
        std::uint64_t &bytes = buffers_[event.start];
        bytes = std::max(bytes, llvm::alignTo(event.bytes, kBufferAlignment));
      } else if (event.site.call && event.kind >= Kind::Address) {
        reportAlignment(event);
      } else if (event.site.call && !event.isConditional && !checkRoom(event) && isExact_) {
        checkTail(index);
      }
    return std::move(findings_);
  }

private:
  /// One cause has one finding: for a tail, the surest in each function.
  void add(Finding finding) {
    const auto known = llvm::find_if(findings_, [&](const Finding &other) {
      return other.rule == finding.rule &&
             (finding.rule == kSimdMissingTail ? other.function == finding.function
                                               : other.where == finding.where);
    });
    if (known == findings_.end())
      findings_.push_back(std::move(finding));
    else if (finding.level > known->level)
      *known = std::move(finding);
  }

  [[nodiscard]] std::string nameOf(HostAddress address) const {
    const llvm::StringRef name = interpreter_.nameOf(address.object);
    return name.empty() ? "its buffer" : quote(name);
  }

  /// The end of the largest array or tensor that holds an address.
  [[nodiscard]] std::optional<HostAddress> endOfBuffer(HostAddress address) const {
    std::optional<HostAddress> end;
    for (const auto &[start, bytes] :
         llvm::make_range(buffers_.lower_bound({address.object, 0}), buffers_.upper_bound(address)))
      if (address < start + bytes)
        end = std::max(end.value_or(start), start + bytes);
    return end;
  }

  void reportAlignment(const VectorEvent &event) {
    if (!misaligned_.insert(event.site.call).second)
      return;
    const std::string callee = calleeName(event.site);
    const auto report = [&](std::string message, std::string evidence, std::string advice) {
      add(findingAt(event.site, kSimdMisalignedAccess, Level::Error, std::move(message),
                    std::move(evidence), std::move(advice)));
    };
    if (event.kind == Kind::Address)
      report(text("{0} needs an address in the unified buffer that is a multiple of 32", callee),
             text("it is given one that lies {0} past such a multiple",
                  counted(static_cast<double>(event.start.offset % kBufferAlignment), "byte")),
             isVectorFunction(*event.site.function)
                 ? "keep offsets to multiples of 32 bytes, or use asc_load and asc_store, or "
                   "LoadUnAlign and StoreUnAlign"
                 : "start each row and each part of the buffer at a multiple of 32 bytes");
    else if (event.kind == Kind::Size)
      report(text("{0} moves only whole blocks of 32 bytes", callee),
             text("it is asked for {0} bytes, which leaves {1} over", event.bytes,
                  event.bytes % kBufferAlignment),
             "use DataCopyPad, or asc_copy_gm2ub_align and asc_copy_ub2gm_align, which take any "
             "size");
    else
      report(text("{0} needs rows that start 32 bytes apart in the unified buffer, or a multiple "
                  "of that",
                  callee),
             text("they are {0} bytes apart", event.bytes),
             text("give each row {0} bytes", llvm::alignTo(event.bytes, kBufferAlignment)));
  }

  /// Returns whether it reports a write past the end of an array or a tensor.
  bool checkRoom(const VectorEvent &event) {
    const auto end = event.kind == Kind::Store || event.kind == Kind::CopyIn
                         ? endOfBuffer(event.start)
                         : std::nullopt;
    if (!end || event.end() <= *end)
      return false;
    const std::uint64_t excess = event.end().offset - end->offset;
    const bool lacksMask = event.kind == Kind::Store && excess < kVectorBytes;
    add(findingAt(event.site, lacksMask ? kSimdMissingTail : kSimtOutOfBounds, Level::Error,
                  text("{0} writes {1} past the end of {2}", calleeName(event.site),
                       elementsIn(excess, event), nameOf(event.start)),
                  text("it writes {0} where {1} have room", elementsIn(event.bytes, event),
                       (event.bytes - excess) / event.elementBytes),
                  lacksMask ? kMaskAdvice : "enlarge the buffer, or work in smaller tiles"));
    return true;
  }

  /// The events of one side of an event that touch the same object, up to the next that `stops`
  /// accepts. Empty if code without a model may touch its bytes in that time.
  [[nodiscard]] Events window(size_t index, int direction,
                              llvm::function_ref<bool(const VectorEvent &)> stops) const {
    const VectorEvent &own = events_[index];
    Events found;
    for (size_t at = index + direction, seen = 0; at < events_.size(); at += direction) {
      const VectorEvent &other = events_[at];
      if (++seen > kLongestWindow)
        return {};
      if (other.start.object != own.start.object)
        continue;
      if (other.kind == Kind::Unknown && endOfBuffer(other.start) == endOfBuffer(own.start))
        return {};
      found.push_back(&other);
      if (stops(other))
        break;
    }
    return found;
  }

  /// Of the accesses that cover a copy's bytes from the first on, the one that reaches furthest.
  static const VectorEvent *lastToCover(const VectorEvent &copy, Events accesses, Kind kind) {
    std::erase_if(accesses, [&](const VectorEvent *each) {
      return each->kind != kind || !each->overlaps(copy.start, copy.end());
    });
    llvm::sort(accesses, [](const auto *a, const auto *b) { return a->start < b->start; });
    const VectorEvent *last = nullptr;
    for (const VectorEvent *access : accesses) {
      if (access->start > (last ? last->end() : copy.start))
        return nullptr;
      if (!last || access->end() > last->end())
        last = access;
    }
    return last && last->lastBytes == kVectorBytes && !last->isConditional ? last : nullptr;
  }

  void checkTail(size_t index) {
    const VectorEvent &event = events_[index];
    const auto repeats = [&](const VectorEvent &other) {
      return other.kind == event.kind && other.overlaps(event.start, event.end());
    };
    if (event.kind == Kind::CopyOut)
      checkCoverage(event, window(index, -1, repeats), Kind::Store);
    else if (event.kind == Kind::CopyIn)
      checkCoverage(event, window(index, 1, repeats), Kind::Load);
    else if (event.kind == Kind::Reduction)
      checkReduction(event, window(index, -1, [](const VectorEvent &) { return false; }));
  }

  void checkCoverage(const VectorEvent &copy, const Events &nearby, Kind kind) {
    const VectorEvent *last = lastToCover(copy, nearby, kind);
    if (!last || !last->site.call || last->end() == copy.end())
      return;
    const bool stores = kind == Kind::Store;
    const std::string data =
        text("the copy at {0} moves {1}", placeOf(copy.site).brief(), elementsIn(copy.bytes, copy));
    if (last->end() > copy.end()) {
      if (stores && last->end().offset - copy.end().offset < kVectorBytes)
        reportUnmasked(*last, copy, nearby, data);
      return;
    }
    const std::uint64_t rest = copy.end().offset - last->end().offset;
    // Bytes that are only passed through need no load.
    const bool isPassedOn = !stores && llvm::any_of(nearby, [&](const VectorEvent *other) {
      return other->kind == Kind::CopyOut && other->overlaps(last->end(), copy.end());
    });
    if (rest < kVectorBytes && !isPassedOn)
      add(findingAt(last->site, kSimdMissingTail, stores ? Level::Error : Level::Warning,
                    text("the vector loop leaves {0} {1}", theLast(rest, copy),
                         stores ? "unwritten" : "unread"),
                    text("{0}, and the loop takes only whole vectors of {1}", data,
                         kVectorBytes / copy.elementBytes),
                    kMaskAdvice));
  }

  /// What a store writes past the data does harm only if other data lies there.
  void reportUnmasked(const VectorEvent &store, const VectorEvent &copy, const Events &before,
                      const std::string &data) {
    const auto isBeyond = [&](const VectorEvent &other, Kind kind) {
      return other.kind == kind && other.overlaps(copy.end(), store.end());
    };
    const auto later = events_.drop_front(&copy - events_.data()).take_front(kLongestWindow);
    if (llvm::any_of(later, [&](const VectorEvent &each) { return isBeyond(each, Kind::CopyOut); }))
      return;
    const bool harms = llvm::any_of(before, [&](const VectorEvent *other) {
      return isBeyond(*other, Kind::CopyIn) && other->start >= copy.end() && other < &store;
    });
    add(findingAt(store.site, kSimdMissingTail, harms ? Level::Warning : Level::Note,
                  text("the last store has no mask, and writes {0} past the data",
                       elementsIn(store.end().offset - copy.end().offset, copy)),
                  text("{0}; {1}", data,
                       harms ? "other data was copied in right behind them"
                             : "nothing was seen to lie behind them"),
                  kMaskAdvice));
  }

  void checkReduction(const VectorEvent &reduction, const Events &before) {
    const auto input = llvm::find_if(before, [&](const VectorEvent *other) {
      return other->kind == Kind::CopyIn && other->overlaps(reduction.start, reduction.start + 1);
    });
    if (input == before.end() || (*input)->end() >= reduction.end() ||
        llvm::any_of(before,
                     [&](const VectorEvent *other) {
                       return other->kind == Kind::Store &&
                              other->overlaps((*input)->end(), reduction.end());
                     }) ||
        std::any_of(before.begin(), input, [&](const VectorEvent *other) {
          return other->kind == Kind::CopyIn && other->overlaps((*input)->end(), reduction.end());
        }))
      return;
    add(findingAt(reduction.site, kSimdMissingTail, Level::Error,
                  text("{0} takes in {1} from past the end of the data", calleeName(reduction.site),
                       elementsIn(reduction.end().offset - (*input)->end().offset, reduction)),
                  text("the copy at {0} moves {1}, and no mask leaves out the rest of the last "
                       "vector",
                       placeOf((*input)->site).brief(), elementsIn((*input)->bytes, **input)),
                  kMaskAdvice));
  }

  llvm::ArrayRef<VectorEvent> events_;
  bool isExact_;
  const VectorInterpreter &interpreter_;
  /// The bytes of the largest that starts at each address.
  std::map<HostAddress, std::uint64_t> buffers_;
  std::set<const clang::CallExpr *> misaligned_;
  std::vector<Finding> findings_;
};

} // namespace

std::vector<Finding> findBufferFaults(const VectorTrace &trace,
                                      const VectorInterpreter &interpreter) {
  return Judge(trace, interpreter).run();
}

} // namespace lanelint::ascend
