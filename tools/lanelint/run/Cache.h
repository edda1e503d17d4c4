// Keeps answers on disk. Whatever goes wrong here costs only time.
#pragma once

#include "clang-plugin/client/Protocol.h"

#include <atomic>

namespace lanelint {

class Cache {
public:
  /// `program` is lanelint itself. With an empty `folder`, it is the user's folder for caches.
  Cache(llvm::StringRef folder, llvm::StringRef program);
  ~Cache();
  Cache(const Cache &) = delete;
  Cache &operator=(const Cache &) = delete;

  /// The stored answer if all that it was made from is unchanged, else that of `ask`. Many threads
  /// and processes may call it at once.
  Answer answer(const Request &request, llvm::function_ref<Answer()> ask);

  /// Why nothing could be stored; empty if all went well.
  [[nodiscard]] std::string trouble() const;

private:
  [[nodiscard]] std::optional<std::string> entryFor(const Request &request) const;
  void store(const std::string &entry, const Answer &answer);

  std::string folder_;
  /// The program, and what it takes from this machine.
  std::string tool_;
  std::atomic<bool> grew_ = false;
  std::atomic<int> problem_ = 0;
};

} // namespace lanelint
