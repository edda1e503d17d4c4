// The seeds of scripts/fuzz, and the inputs with which it found a fault.
#include "tests/core/Fuzzing.h"
#include "tests/support/Support.h"

namespace lanelint {
namespace {

using Fuzzed = testing::TestWithParam<std::string>;

TEST_P(Fuzzed, IsReadOrRefused) { EXPECT_EQ(tryReader(readFile(sourcePath(GetParam()))), ""); }

INSTANTIATE_TEST_SUITE_P(Inputs, Fuzzed,
                         testing::ValuesIn(sourceFiles("tests/fixtures/fuzz", {".txt"})), testName);

} // namespace
} // namespace lanelint
