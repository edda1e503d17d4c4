#include "core/Cancellation.h"

#include <atomic>

namespace lanelint {
namespace {
std::atomic<bool> flag = false;
} // namespace

void setCancelled(bool cancelled) { flag = cancelled; }

bool isCancelled() { return flag.load(std::memory_order_relaxed); }

} // namespace lanelint
