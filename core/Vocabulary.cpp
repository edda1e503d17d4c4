#include "core/Vocabulary.h"

#include <llvm/ADT/STLExtras.h>

namespace lanelint {

using llvm::StringRef;

namespace {

struct Word {
  Dialect dialect;
  StringRef cuda;
  StringRef own;
};

using enum Dialect;
constexpr Word kWords[] = {
    {Hip, "__shfl_down_sync(0xffffffff, ", "__shfl_down("},
    {Ascend, "__shfl_down_sync(0xffffffff, ", "asc_shfl_down("},
    {Ascend, "__syncthreads", "asc_syncthreads"},
    {Ascend, "__shared__", "__ubuf__"},
    {Ascend, "atomicAdd", "asc_atomic_add"},
    {Ascend, "shared memory", "unified buffer"},
    {OpenCl, "threadIdx.x", "get_local_id(0)"},
    {OpenCl, "threadIdx.y", "get_local_id(1)"},
    {OpenCl, "threadIdx.z", "get_local_id(2)"},
    {OpenCl, "blockIdx.x", "get_group_id(0)"},
    {OpenCl, "blockIdx.y", "get_group_id(1)"},
    {OpenCl, "blockDim.x", "get_local_size(0)"},
    {OpenCl, "blockDim.y", "get_local_size(1)"},
    {OpenCl, "blockDim.z", "get_local_size(2)"},
    {OpenCl, "gridDim.x", "get_num_groups(0)"},
    {OpenCl, "__syncthreads()", "barrier(CLK_LOCAL_MEM_FENCE)"},
    {OpenCl, "__shared__", "__local"},
    {OpenCl, "__restrict__", "restrict"},
    {OpenCl, "__clz", "clz"},
    {OpenCl, "__umulhi", "mul_hi"},
    {OpenCl, "1ull", "1ul"},
    {OpenCl, "shared memory", "local memory"},
    {OpenCl, "local memory", "scratch memory"},
    {OpenCl, "with __pipeline_memcpy_async", "with async_work_group_copy"},
};

} // namespace

std::string translated(StringRef words, Dialect dialect) {
  std::string result;
  while (!words.empty()) {
    const auto *const word = llvm::find_if(
        kWords, [&](const Word &w) { return w.dialect == dialect && words.starts_with(w.cuda); });
    const bool found = word != std::end(kWords);
    result += found ? word->own : words.take_front();
    words = words.drop_front(found ? word->cuda.size() : 1);
  }
  return result;
}

bool isUntranslatable(StringRef code, Dialect dialect) {
  const std::string own = translated(code, dialect);
  return dialect != Cuda &&
         llvm::any_of(llvm::ArrayRef<StringRef>{"_sync(0xffffffff", "__activemask", "__pipeline"},
                      [&](StringRef word) { return StringRef(own).contains(word); });
}

} // namespace lanelint
