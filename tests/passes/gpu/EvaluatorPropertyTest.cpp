// Random kernels, whose figures are also worked out by running every thread in plain C++.
#include "passes/gpu/evaluator/MemoryCost.h"
#include "tests/support/Support.h"

#include <random>

namespace lanelint {
namespace {

struct Thread {
  unsigned x;
  unsigned y;
  unsigned k;
};

struct Formula {
  std::string source;
  std::function<unsigned(const Thread &)> value;
};

class Generator {
public:
  explicit Generator(unsigned seed) : random_(seed) {}

  unsigned below(unsigned limit) { return random_() % limit; }

  Formula formula(unsigned depth) {
    if (depth == 0) {
      const unsigned which = below(4);
      if (which == 0)
        return {"threadIdx.y", [](const Thread &t) { return t.y; }};
      if (which == 1)
        return {"k", [](const Thread &t) { return t.k; }};
      return {"threadIdx.x", [](const Thread &t) { return t.x; }};
    }
    const Formula a = formula(depth - 1);
    const Formula b = formula(below(depth));
    const unsigned c = 1 + below(33);
    const auto make = [&](const char *pattern, unsigned (*op)(unsigned, unsigned, unsigned)) {
      return Formula{text(pattern, a.source, b.source, c),
                     [=](const Thread &t) { return op(a.value(t), b.value(t), c); }};
    };
    switch (below(8)) {
    case 0:
      return make("({0} * {2}u + {1})",
                  [](unsigned x, unsigned y, unsigned n) { return x * n + y; });
    case 1:
      return make("({0} / {2}u + {1})",
                  [](unsigned x, unsigned y, unsigned n) { return x / n + y; });
    case 2:
      return make("({0} % {2}u * 8u)", [](unsigned x, unsigned, unsigned n) { return x % n * 8; });
    case 3:
      return make("({0} ^ {1})", [](unsigned x, unsigned y, unsigned) { return x ^ y; });
    case 4:
      return make("({0} << {2} % 6)", [](unsigned x, unsigned, unsigned n) { return x << n % 6; });
    case 5:
      return make("min({0}, {1} + {2}u)",
                  [](unsigned x, unsigned y, unsigned n) { return std::min(x, y + n); });
    case 6:
      return make("({0} & 1u ? {1} : {2}u)",
                  [](unsigned x, unsigned y, unsigned n) { return (x & 1) != 0 ? y : n; });
    default:
      return make("unsigned(int({0} - {2}u) >> 1)", [](unsigned x, unsigned, unsigned n) {
        return static_cast<unsigned>(static_cast<int>(x - n) >> 1);
      });
    }
  }

private:
  std::mt19937 random_;
};

/// Its loop is not unrolled, because that would regroup the lanes of the last iterations.
struct Kernel {
  Shape block;
  Space space;
  unsigned bytes;
  Formula index;
  Formula guard;
  Formula trips;

  [[nodiscard]] std::string source(size_t number) const {
    const std::map<unsigned, const char *> types{
        {1, "char"}, {2, "short"}, {4, "int"}, {8, "double"}};
    return text("__global__ void k{0}(volatile {1} *data) {{ __shared__ volatile {1} tile[4096]; "
                "_Pragma(\"unroll 1\") for (unsigned k = 0; k <= {2} % 5u; ++k) if ({3} % 4u != "
                "1u) {4}[{5} % 4096u] = 1; } "
                "void run{0}() {{ k{0}<<<1, dim3({6}, {7})>>>(({1} *)malloc(1)); }\n",
                number, types.at(bytes), trips.source, guard.source,
                space == Space::Shared ? "tile" : "data", index.source, block[0], block[1]);
  }

  [[nodiscard]] Figures simulate() const {
    Figures sum;
    for (unsigned first = 0; first < volume(block); first += 32) {
      auto looping =
          llvm::maskTrailingOnes<LaneMask>(std::min<unsigned>(32, volume(block) - first));
      for (unsigned k = 0; looping != 0; ++k) {
        WarpRequest request{space, AccessOp::Store, bytes};
        forEachLane(looping, [&](unsigned lane) {
          const Thread thread{(first + lane) % block[0], (first + lane) / block[0], k};
          if (k > trips.value(thread) % 5)
            looping &= ~(LaneMask{1} << lane);
          else if (guard.value(thread) % 4 != 1)
            request.active |= LaneMask{1} << lane;
          request.addresses[lane] = index.value(thread) % 4096 * bytes;
        });
        const Figures cost = requestCost(request, llvm::cantFail(findTarget("sm_90")));
        sum = {sum.actual + cost.actual, sum.ideal + cost.ideal};
      }
    }
    return sum;
  }
};

TEST(EvaluatorProperty, AgreesWithRunningEveryThread) {
  constexpr std::array<Shape, 6> kBlocks{
      {{32, 1, 1}, {100, 1, 1}, {16, 16, 1}, {8, 5, 1}, {3, 40, 1}, {64, 2, 1}}};
  Generator generate(20260101);
  std::vector<Kernel> kernels;
  std::string source;
  while (kernels.size() < 200) {
    kernels.push_back({kBlocks[generate.below(kBlocks.size())],
                       generate.below(2) == 0 ? Space::Global : Space::Shared,
                       1U << generate.below(4), generate.formula(3), generate.formula(1),
                       generate.formula(1)});
    source += kernels.back().source(kernels.size());
  }
  std::map<unsigned, Figures> predicted;
  for (const AccessRecord &access : analyzeText("random.cu", source).accesses) {
    const Figures mean = access.figures.value_or(Figures());
    predicted[access.where.line].actual += mean.actual * access.requests;
    predicted[access.where.line].ideal += mean.ideal * access.requests;
  }
  for (const auto [index, kernel] : llvm::enumerate(kernels)) {
    SCOPED_TRACE(kernel.source(index + 1));
    const Figures truth = kernel.simulate();
    EXPECT_NEAR(predicted[index + 1].actual, truth.actual, 0.01);
    EXPECT_NEAR(predicted[index + 1].ideal, truth.ideal, 0.01);
  }
}

} // namespace
} // namespace lanelint
