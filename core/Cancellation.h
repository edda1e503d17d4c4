// A worker's client may lose interest in the analysis under way. Its long steps look here and end
// early, and whatever they leave is thrown away.
#pragma once

namespace lanelint {

/// Any thread may call these.
void setCancelled(bool cancelled);
bool isCancelled();

} // namespace lanelint
