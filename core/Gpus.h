// Which GPUs a file is judged for, and one report of what holds on which.
#pragma once

#include "core/Report.h"
#include "core/Target.h"
#include "core/Vocabulary.h"

namespace lanelint {

struct JudgedGpu {
  /// As the command or the user names it.
  std::string name;
  const Target *model = nullptr;
};

/// What the names of one maker's GPUs start with, such as "gfx".
llvm::StringRef familyOf(llvm::StringRef gpu);

/// What a file is judged for where nobody names a GPU.
llvm::StringRef defaultGpuOf(Dialect dialect);

/// Whether Clang compiles for this GPU when the command names none.
bool isClangsDefault(llvm::StringRef gpu);

/// Of a list with commas. The error names the nearest GPU.
llvm::Error checkGpus(llvm::StringRef list);

/// A list that was asked for decides, as does a GPU of another family than the command's. Otherwise
/// the command's GPUs do: the newest of those that share a memory model.
std::vector<JudgedGpu> chooseGpus(llvm::ArrayRef<std::string> inCommand, llvm::StringRef asked,
                                  llvm::StringRef fallback, std::vector<std::string> &notices);

/// Joins the findings of one file on several GPUs. The worst of each stands for all, and says on
/// which it holds.
void joinFindings(std::vector<Finding> &findings, llvm::ArrayRef<JudgedGpu> gpus);

} // namespace lanelint
