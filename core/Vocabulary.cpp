#include "core/Vocabulary.h"

namespace lanelint {

Vocabulary vocabularyOf(Dialect dialect) {
  if (dialect == Dialect::Ascend)
    return {.barrier = "asc_syncthreads()",
            .sharedKeyword = "__ubuf__",
            .sharedMemory = "unified buffer"};
  if (dialect == Dialect::OpenCl)
    return {.threadIndex = {"get_local_id(0)", "get_local_id(1)", "get_local_id(2)"},
            .blockIndex = {"get_group_id(0)", "get_group_id(1)", "get_group_id(2)"},
            .blockSize = {"get_local_size(0)", "get_local_size(1)", "get_local_size(2)"},
            .gridSizeX = "get_num_groups(0)",
            .barrier = "barrier(CLK_LOCAL_MEM_FENCE)",
            .sharedKeyword = "__local",
            .restrictKeyword = "restrict",
            .asyncCopy = "async_work_group_copy",
            .sharedMemory = "local memory",
            .localMemory = "scratch memory"};
  return {};
}

} // namespace lanelint
