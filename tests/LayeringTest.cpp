// Includes point one way: tools, clang-plugin, passes, core.
#include "tests/support/Support.h"

namespace lanelint {
namespace {

TEST(Layering, IncludesPointOneWay) {
  const std::map<std::string, std::vector<std::string>> forbidden{
      {"core",
       {"\"passes/", "\"clang-plugin/", "\"tools/", "<clang/", "<llvm/IR/", "<llvm/Analysis/"}},
      {"passes", {"\"clang-plugin/", "\"tools/", "<clang/"}},
      {"clang-plugin", {"\"tools/"}},
      {"clang-plugin/client", {"\"clang-plugin/compile/", "\"passes/", "<clang/"}},
      {"tools", {"<llvm/IR/"}},
      {"tools/lanelint", {"<clang/"}}};
  for (const auto &[layer, prefixes] : forbidden) {
    const std::vector<std::string> files = sourceFiles(layer, {".h", ".cpp"});
    EXPECT_FALSE(files.empty());
    for (const std::string &file : files)
      for (const std::string &prefix : prefixes)
        EXPECT_FALSE(llvm::StringRef(readFile(sourcePath(file))).contains("#include " + prefix))
            << file << " includes " << prefix;
  }
}

} // namespace
} // namespace lanelint
