#include "clang-plugin/compile/toolchain/Assembler.h"

#include "clang-plugin/compile/toolchain/Cuda.h"
#include "core/Subprocess.h"
#include "core/Text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/Support/Regex.h>

namespace lanelint {

using llvm::StringRef;

namespace {

/// Without what makes the name of a static kernel unique to its file.
std::string plainName(StringRef symbol) {
  for (const StringRef suffix : {"__intern__", ".intern.", "__static__", ".static.", "_$_"})
    symbol = symbol.split(suffix).first;
  if (symbol.starts_with("__nv_static_"))
    symbol = symbol.substr(symbol.rfind("__Z") + 1);
  return llvm::demangle(symbol);
}

void readNumber(StringRef line, StringRef after, unsigned &number) {
  if (const size_t end = line.find(after); end != StringRef::npos)
    llvm::to_integer(line.take_front(end).rtrim().rsplit(' ').second, number);
}

} // namespace

unsigned secondsUntil(Assembler::Deadline deadline) {
  const auto left =
      std::chrono::duration_cast<std::chrono::seconds>(deadline - std::chrono::steady_clock::now());
  return std::max<long>(1, left.count());
}

std::map<std::string, Assembly> parseAssemblies(StringRef output) {
  std::map<std::string, Assembly> kernels;
  std::string entry;
  StringRef described;
  for (const StringRef line : llvm::split(output, '\n')) {
    if (line.contains("Compiling entry function '"))
      entry = line.split('\'').second.split('\'').first;
    if (line.contains("Function properties for "))
      described = line.trim().rsplit(' ').second;
    if (entry.empty())
      continue;
    Assembly &kernel = kernels[entry];
    // The functions that it calls are described too.
    if (described == entry) {
      readNumber(line, "bytes stack frame", kernel.localBytes);
      readNumber(line, "bytes spill stores", kernel.spillBytes);
    }
    if (line.contains("Used ")) {
      readNumber(line, "registers", kernel.registers);
      readNumber(line, "barriers", kernel.barriers);
      readNumber(line, "bytes smem", kernel.sharedBytes);
    }
  }
  return kernels;
}

llvm::Expected<std::map<std::string, Assembly>> Assembler::run(const Arguments &flags) {
  Arguments words = command_;
  llvm::append_range(words, flags);
  auto done = runProgram(words, ptx_, secondsUntil(deadline_));
  if (!done)
    return failure("ptxas failed: {0}", toString(done.takeError()));
  if (done->status == 0)
    return parseAssemblies(done->err);
  // An older ptxas takes the same code under its own version.
  llvm::SmallVector<StringRef> parts;
  if (llvm::Regex(R"(Unsupported \.version ([0-9.]+); current version is '([0-9.]+)')")
          .match(done->err, &parts))
    if (const size_t at = ptx_.find((".version " + parts[1]).str());
        at != std::string::npos && parts[1] != parts[2]) {
      ptx_.replace(at + StringRef(".version ").size(), parts[1].size(), parts[2]);
      return run(flags);
    }
  if (StringRef(done->err).contains("Unresolved extern") && !llvm::is_contained(command_, "-c")) {
    command_.emplace_back("-c");
    return run(flags);
  }
  return failure("ptxas failed: {0}", done->complaint());
}

llvm::Expected<std::shared_ptr<Assembler>> Assembler::assemble(StringRef toolkit, std::string ptx,
                                                               StringRef gpu, const Build &build,
                                                               Deadline deadline) {
  auto made = std::make_shared<Assembler>();
  made->command_ = {toolkitProgram(toolkit, "ptxas"),
                    "-v",
                    text("-arch={0}", gpu),
                    "-o",
                    "/proc/self/fd/1",
                    "/proc/self/fd/0"};
  if (build.relocatable)
    made->command_.emplace_back("-c");
  made->ptx_ = std::move(ptx);
  made->deadline_ = deadline;
  Arguments limit;
  for (const std::string &flag : build.nvccFlags)
    if (flag.starts_with("-maxrregcount="))
      limit = {flag};
  auto kernels = made->run(limit);
  if (!kernels)
    return kernels.takeError();
  for (const auto &[symbol, assembly] : *kernels) {
    made->symbols_[plainName(symbol)] = symbol;
    made->results_[{symbol, 0}] = assembly;
  }
  return made;
}

std::optional<Assembly> Assembler::kernel(StringRef name, unsigned cap) {
  const auto symbol = symbols_.find(plainName(name));
  if (symbol == symbols_.end())
    return std::nullopt;
  const auto [result, added] = results_.try_emplace({symbol->second, cap});
  if (!added)
    return result->second;
  // The kernel's own bounds would overrule the cap.
  std::string unbounded;
  for (const StringRef line : llvm::split(ptx_, '\n'))
    if (!line.starts_with(".maxntid") && !line.starts_with(".minnctapersm") &&
        !line.starts_with(".maxnreg"))
      unbounded += line.str() + "\n";
  ptx_ = std::move(unbounded);
  const auto kernels =
      llvm::expectedToOptional(run({"-e", symbol->second, text("-maxrregcount={0}", cap)}));
  if (kernels && kernels->contains(symbol->second))
    result->second = kernels->at(symbol->second);
  return result->second;
}

} // namespace lanelint
