#include "clang-plugin/compile/preamble/Preambles.h"

#include "core/Text.h"

#include <llvm/Support/Path.h>

namespace lanelint {
namespace {

constexpr size_t kMostBytes = 128U << 20;
constexpr size_t kMostKeys = 64;

size_t sharedLength(llvm::ArrayRef<std::string> a, llvm::ArrayRef<std::string> b) {
  return std::ranges::mismatch(a, b).in1 - a.begin();
}

std::uint64_t stampOfHeaders(const FrontendJob &job) {
  std::uint64_t sum = 0;
  for (const auto &[file, contents] : *job.buffers)
    if (file != job.file)
      sum += stampOfContents(file + contents);
  return sum;
}

} // namespace

bool Preambles::isCurrent(const Preamble &preamble, const Buffers &buffers) {
  if (preamble.parent && !isCurrent(*preamble.parent, buffers))
    return false;
  const auto differs = [&](const auto &unsaved) {
    return stampOfContents(contentsOf(unsaved.first, buffers)) != unsaved.second;
  };
  const auto isNewlyEdited = [&](const auto &buffer) {
    return (preamble.files.user.contains(buffer.first) ||
            preamble.files.system.contains(buffer.first)) &&
           !preamble.unsaved.contains(buffer.first);
  };
  if (llvm::any_of(preamble.unsaved, differs) || llvm::any_of(buffers, isNewlyEdited))
    return false;
  if (!trusted_.contains(preamble.name) && areUnchanged(preamble.inputs))
    trusted_.insert(preamble.name);
  return trusted_.contains(preamble.name);
}

void Preambles::trim() {
  std::set<const Preamble *> held;
  size_t bytes = 0;
  size_t count = 0;
  entries_.remove_if([&](const Entry &entry) {
    for (const Preamble *part = entry.preamble.get(); part && held.insert(part).second;
         part = part->parent.get())
      bytes += part->data.size();
    ++count;
    // The two sides of a CUDA file stay, however large.
    return count > 2 && (bytes > kMostBytes || count > kMostKeys);
  });
  seen_.resize(std::min(seen_.size(), kMostKeys));
}

std::shared_ptr<const Preamble> Preambles::find(const FrontendJob &job, const std::string &flags,
                                                llvm::ArrayRef<Directive> directives,
                                                Preamble::Builder build) {
  Key key{flags};
  for (const Directive &directive : directives)
    key.push_back(directive.text +
                  (directive.isLocal ? llvm::sys::path::parent_path(job.file).str() : ""));
  const std::uint64_t buffers = stampOfHeaders(job);

  // How much of the key is likely to come again. An edited header ends that at the first include.
  const size_t sure =
      1 + (llvm::find_if(directives, std::mem_fn(&Directive::includes)) - directives.begin());
  size_t wanted = job.othersFollow ? 1 : 0;
  for (const auto &[earlier, itsBuffers] : seen_)
    wanted = std::max(
        wanted, std::min(sharedLength(key, earlier), itsBuffers == buffers ? key.size() : sure));
  seen_.remove({key, buffers});
  seen_.emplace_front(key, buffers);
  while (wanted > 1 && !directives[wanted - 2].includes)
    --wanted;
  // Without a directive, there are only the headers that every file of a dialect gets.
  const bool hasOwnHeaders = dialectOf(job.language) && job.language != Language::OpenCl;
  if (wanted == 1 && !hasOwnHeaders)
    wanted = 0;

  auto best = entries_.end();
  for (auto entry = entries_.begin(); entry != entries_.end(); ++entry) {
    if (sharedLength(key, entry->key) < entry->key.size())
      continue;
    if (!entry->preamble && entry->buffers == buffers && entry->key.size() <= wanted)
      wanted = 0;
    if (entry->preamble && (best == entries_.end() || entry->key.size() > best->key.size()) &&
        isCurrent(*entry->preamble, *job.buffers))
      best = entry;
  }
  std::shared_ptr<const Preamble> preamble;
  if (best != entries_.end()) {
    preamble = best->preamble;
    entries_.splice(entries_.begin(), entries_, best);
  }
  // Those headers get a part to themselves, which every other file can build on.
  for (const size_t length : {hasOwnHeaders ? std::min<size_t>(wanted, 1) : 0, wanted}) {
    if (length <= (preamble ? preamble->directives + 1 : 0))
      continue;
    const auto made = build(text("/lanelint-preambles/{0}.pch", ++built_), preamble,
                            directives.take_front(length - 1));
    entries_.push_front({Key(key.begin(), key.begin() + length), made, buffers});
    if (!made)
      break;
    trusted_.insert(made->name);
    preamble = made;
  }
  trim();
  return preamble;
}

} // namespace lanelint
