#include "tests/clang-plugin/rewrites/gpu/KernelGenerator.h"

#include "core/Text.h"

namespace lanelint {

TestProgram KernelGenerator::program(unsigned number) {
  startProgram(number);
  bind('A', "a, b, c, d, n");
  bind('P', "float *a, const float *b, float *c, int *d, int n");
  bind('o', "@{+|-|*}");
  bindOnce('I', isHostile() ? "@{int|unsigned|long|size_t|short|unsigned short}"
                            : "@{int|int|unsigned}");
  const int family = between(0, 9);
  if (family < 4)
    return tile();
  if (family < 5)
    return sharedStructs();
  return family < 8 ? columnWalk() : chunks();
}

/// A trap may use TRACE$, which adds to the thread's own variable `extra`.
TestProgram KernelGenerator::assemble(const char *kind, const Trap &trap, const std::string &body,
                                      const std::string &launches) {
  bind('t', trap.statements);
  const std::string macro =
      llvm::StringRef(trap.statements).contains("TRACE") ? traceMacro("extra") : "";
  return {kind,
          expand(macro + trap.definitions + "static __global__ void kernel$(@P) {\n" + body +
                 "}\nvoid launch$(float *a, const float *b, float *c, int *d, int n) {\n" +
                 launches + "}\n"),
          expand("if (n == 33 || n == 64) launch$(a, b, c, d, n);")};
}

/// A tile that is written down its columns. It has @R rows of @W elements of type @E, and the block
/// is @W by @H. One of 44 KB is swizzled, since padding would let fewer blocks share a processor.
TestProgram KernelGenerator::tile() {
  const bool isWide = breaks();
  const bool isSmall = !isWide && chance(4);
  const std::string element =
      isWide ? pick({"float", "unsigned"}) : pick({"float", "float", "unsigned", "double"});
  bind('E', element);
  bind('V', element == "float" ? "float" : "uint");
  bind('W', isSmall ? "16" : "32");
  bindOnce('H', isSmall ? "16" : "@{4|8|8|32}");
  bind('R', !isSmall && element != "double" && chance(3) ? "352" : "@W");
  bind('p', isSmall && chance(2) ? "@W + 1" : "@W");
  bind('l', isWide || chance(4) ? "__align__(16) " : "");
  Trap trap;
  if (isWide)
    trap = wideTileAccess();
  else if (isHostile())
    trap = tileLayoutUse();
  return assemble("tile", trap, R"(  __shared__ @l@E tile[@R][@p];
  const @I x = threadIdx.x, y = threadIdx.y;
  for (int top = 0; top < @R; top += @W)
    for (int left = 0; left < @W; left += @H)
      tile[top + x][left + y] = d[(left + y) * @W + x] * 40 + x + top;
  __syncthreads();
  float extra = 0;
@t  for (int top = 0; top < @W; top += @H)
    a[(blockIdx.x * @W + top + y) * @W + x] = tile[top + y][x] @{+|-} extra;
)",
                  "  kernel$<<<@{1|2}, dim3(@W, @H)>>>(@A);\n");
}

/// Accesses that need more alignment than an element has, in rows that depend on the data.
KernelGenerator::Trap KernelGenerator::wideTileAccess() {
  bind('r', "@{d[x]|d[x]|d[x]|d[y]|(x + d[0]) % @W|y}");
  return pick<Trap>({
      {"", "  const @V4 wide = *(@V4 *)&tile[@r][@{0|4}];\n  extra = wide.x + 2 * wide.w;\n"},
      {"", "  if (y == 0)\n    ((@V4 *)c)[blockIdx.x * 32 + x] = *(@V4 *)&tile[@r][0];\n"},
      {"", "  const @V2 wide = reinterpret_cast<@V2 &>(tile[@r][@{0|2}]);\n"
           "  extra = wide.x + 2 * wide.y;\n"},
      {"", "  const @V4 wide = ((@V4 *)tile[@r])[1];\n  extra = wide.y + 2 * wide.z;\n"},
      {"", "  if (y == 0)\n    *(@V4 *)&tile[(x + d[0]) % @W][4] = @V4{1, 2, 3, 4};\n"
           "  __syncthreads();\n"},
      {"", "  atomicAdd((unsigned long long *)&tile[@r][@{0|2}], 0x100000001ull);\n"
           "  __syncthreads();\n"},
      {"", "  atomicAdd((unsigned long long *)&tile[d[x]][0], 1ull);\n  __syncthreads();\n"},
      {"static __device__ float both$(const @E *first) {\n"
       "  const @V2 wide = *(const @V2 *)first;\n  return wide.x + 2 * wide.y;\n}\n",
       "  extra = both$(&tile[@r][2]);\n"},
  });
}

/// Uses of the tile that see its layout, or that a rewrite of its subscripts may overlook.
KernelGenerator::Trap KernelGenerator::tileLayoutUse() {
  return pick<Trap>({
      {"", "  extra = sizeof@{ tile| tile[0]|(decltype(tile))};\n"},
      {"", "  using Tile = decltype(tile);\n  extra = sizeof(Tile);\n"},
      {"", "  enum { kBytes = sizeof tile[0] };\n  extra = kBytes;\n"},
      {"template <typename T> struct Size$ { static constexpr int value = sizeof(T); };\n",
       "  extra = Size$<decltype(tile)>::value;\n"},
      {"template <typename T, int N> __device__ int length$(T (&)[N]) { return N; }\n",
       "  extra = length$(tile[0]);\n"},
      {"struct Row$ {\n  const @E *start;\n"
       "  __device__ Row$(const @E &first) : start(&first) {}\n};\n",
       "  Row$ row(tile[y][0]);\n  extra = row.start[d[x] % @W];\n"},
      {"struct Cell$ { const @E &value; };\n",
       "  const Cell$ cell{tile[y][0]};\n  extra = (&cell.value)[d[x] % @W];\n"},
      {"static __device__ float next$(const @E &first) { return (&first)[1]; }\n",
       "  extra = next$(tile[y][2]);\n"},
      {"", "  const @E &first = @{tile[y][0]|x > 3 ? tile[y][0] : tile[1][0]};\n"
           "  extra = (&first)[d[x] % @W];\n"},
      {"", "  for (const @E value : tile[y])\n    extra = extra * 0.5f + value;\n"},
      {"", "  const auto at = [&](int row, int column) { return tile[row][column]; };\n"
           "  extra = at(y, 3);\n"},
      {"", "  TRACE$(tile[3][5]);\n"},
      {"", "  TRACE$(@{sizeof tile|tile[y][d[x] % @W]});\n"},
      {"", "#ifdef OTHER_BUILD\n  extra = tile[3][5] + sizeof tile[0];\n#endif\n"},
      {"#define AT$(row, column) tile[row][column]\n", "  extra = AT$(y, 5);\n"},
      {"", "  int row = y;\n  extra = tile[row++][5];\n  extra += row;\n"},
      {"", "  extra = tile[(unsigned char)(y + 256)][x & 1 ? 2 : 7];\n"},
      {"", "  atomicAdd(&tile[d[x] % @W][1], (@E)1);\n  __syncthreads();\n"},
  });
}

/// A shared array of structs of four words, of which each access takes one.
TestProgram KernelGenerator::sharedStructs() {
  Trap trap;
  if (isHostile())
    trap = pick<Trap>({
        {"", "  extra = sizeof@{ bodies| bodies[0]|(decltype(bodies))};\n"},
        {"", "  const auto copy = bodies[3];\n  extra = sizeof copy + copy.mass;\n"},
        {"", "  const Body$ &first = bodies[0];\n  extra = (&first)[d[x]].mass;\n"},
        {"", "  extra = bodies[d[x]].nextMass();\n"},
        {"", "  extra = Cursor$(bodies[0]).at[d[x]].mass;\n"},
        {"", "  const float4 wide = @{*(float4 *)&|reinterpret_cast<float4 &>}(bodies[d[x]]);\n"
             "  extra = wide.w;\n"},
        {"", "  atomicAdd((unsigned long long *)&bodies[d[x]].u, 1ull);\n  __syncthreads();\n"},
        {"", "  bodies[x] = @{|Body$}{1, 2, 3, b[x]};\n  __syncthreads();\n"},
        {"", "  TRACE$(sizeof bodies);\n"},
    });
  const llvm::StringRef statements = trap.statements;
  bind('m', statements.contains("nextMass")
                ? "  __device__ float nextMass() const { return this[1].mass; }\n"
                : "");
  bind('c', statements.contains("Cursor")
                ? "struct Cursor$ {\n  const Body$ *at;\n"
                  "  __device__ Cursor$(const Body$ &first) : at(&first) {}\n};\n"
                : "");
  trap.definitions = "struct Body$ {\n  float u, v, w, mass;\n@m};\n@c";
  bind('l', statements.contains("float4") || statements.contains("atomic") ? "__align__(16) " : "");
  bindOnce('N', "@{64|128|256}");
  return assemble("shared structs", trap, R"(  __shared__ @lBody$ bodies[@N];
  const @I x = threadIdx.x;
  bodies[x].u = bodies[x].v = bodies[x].w = 1;
  bodies[x].mass = b[x] @o x;
  __syncthreads();
  float extra = 0;
@t  a[x] = bodies[@N - 1 - x].mass + extra;
)",
                  "  kernel$<<<1, @N>>>(@A);\n");
}

/// Neighbouring threads take neighbouring rows, so that swapping x and y pays.
TestProgram KernelGenerator::columnWalk() {
  const auto [width, height] = pick<std::pair<int, int>>({{32, 8}, {32, 32}, {16, 16}, {32, 16}});
  bind('B', text("dim3({0}, {1})", width, height));
  bind('G', text("dim3((n + {0}) / {1}, (n + {2}) / {3})", width - 1, width, height - 1, height));
  bind('k', "  kernel$<<<@G, @B>>>(@A);\n");
  bind('w', "kernel$<<<dim3(1, 16), dim3(64, 4)>>>(@A);\n");
  std::string launches = pick({"@k", "@k", "@k@k",
                               "  const dim3 block = @B;\n"
                               "  kernel$<<<@G, block>>>(@A);\n"});
  Trap trap;
  if (breaks(4))
    launches = pick({
        "@k#ifdef OTHER_BUILD\n  @w#endif\n",
        "@k  const auto again = kernel$;\n  again<<<@G, @B>>>(@A);\n",
        "@k  [&] {\n    @w  }();\n",
        "  dim3 block = @B;\n  block.y /= 2;\n  kernel$<<<dim3(4, 16), block>>>(@A);\n",
        "  unsigned side = 64;\n  kernel$<<<dim3(2, 8), dim3{side /= 2, side /= 4}>>>(@A);\n",
    });
  else if (isHostile())
    trap = hiddenThreadIndex();
  return assemble("column walk", trap, R"(  const @I row = blockIdx.x * blockDim.x + threadIdx.x;
  const @I column = blockIdx.y * blockDim.y + threadIdx.y;
  if (row < n && column < n) {
    float extra = @{0|0|threadIdx.x|blockDim.y};
@t    a[row * n + column] @{=|+=} b[row * n + column] @{+|-} extra;
  }
)",
                  launches);
}

/// Reads of the thread's index or the block's shape that the kernel's body does not spell.
KernelGenerator::Trap KernelGenerator::hiddenThreadIndex() {
  bindOnce('x', "@{threadIdx.x|threadIdx.x|threadIdx.y|blockDim.x + threadIdx.y}");
  return pick<Trap>({
      {"struct Own$ { int at; __device__ Own$() : at(@x) {} };\n",
       "    @{Own$ own;\n    extra = own.at|extra = Own$().at};\n"},
      {"struct Base$ { int at; __device__ Base$() { at = @x; } };\nstruct Own$ : Base$ {};\n",
       "    Own$ own;\n    extra = own.at;\n"},
      {"struct Own$ { unsigned at = @x; };\n", "    Own$ own@{|{}};\n    extra = own.at;\n"},
      {"struct Own$ { float *to; __device__ ~Own$() { *to = @x; } };\n",
       "    @{Own$ own|Own$}{&c[row * n + column]};\n"},
      {"static __device__ unsigned own$(unsigned at = @x) { return at; }\n",
       "    extra = own$();\n"},
      {"static __device__ unsigned inner$() { return @x; }\n"
       "static __device__ unsigned own$() { return inner$(); }\n",
       "    extra = @{own$|inner$|(&own$)}();\n"},
      {"struct Own$ { __device__ operator float() const { return @x; } };\n",
       "    extra = Own$();\n"},
      {"template <typename T> __device__ T own$() { return @x; }\n", "    extra = own$<int>();\n"},
      {"#define OWN$ (@x)\n", "    extra = OWN$;\n"},
      {"#define TWICE$(value) ((value) + (value))\n", "    extra = TWICE$(@x);\n"},
      {"", "    extra = [] { return @x; }();\n"},
      {"", "    const uint3 own = threadIdx;\n    extra = own.x;\n"},
      {"", "    TRACE$(@x);\n"},
      {"", "#ifdef OTHER_BUILD\n    extra = @x;\n#endif\n"},
  });
}

/// Each thread takes @C neighbouring elements, and the element at hand is @e.
TestProgram KernelGenerator::chunks() {
  bindOnce('C', "@{8|16|16|32}");
  const bool countsElements = chance(2);
  bind('e', countsElements ? "i" : "first + j");
  // The last chunk may be cut short.
  const std::string head = countsElements
                               ? pick({"  for (@I i = first; i < first + @C; ++i) {\n",
                                       "  const @I end = min((int)(first + @C), size);\n"
                                       "  for (@I i = first; i < end; ++i) {\n",
                                       "  for (@I i = first; i < first + @C && i < size; ++i) {\n"})
                               : "  for (@!{int|unsigned char|short|unsigned} j = 0; "
                                 "j < @C@{| && first + j < size}; ++j) {\n";
  Trap trap;
  if (breaks(3)) {
    bind('P', "float *a, const float *b, State$ state, int n");
    bind('A', "a, b, State${c}, n");
    trap = {"struct State$ { float *total; };\n",
            "    state.total[(@e) / @C] = state.total[(@e) / @C] * 0.5f + b[@e];\n"
            "    extra = state.total[(@e) / @C];\n"};
  } else if (isHostile()) {
    trap = pick<Trap>({
        {"", "    extra = c[(@e) / @C] = c[(@e) / @C] * 0.5f + b[@e];\n"},
        {"static __device__ float totals$[256];\n",
         "    extra = totals$[(@e) / @C] = totals$[(@e) / @C] * 0.5f + d[@e];\n"},
        {"", "    if ((@e) % @C > 0)\n      extra = a[@e - 1];\n"},
        {"", "    extra = @{first|threadIdx.x|(unsigned char)(@e)};\n"},
        {"", "    if (b[@e] > 0.9f)\n      @{break|return|continue};\n"},
        {"struct Own$ { unsigned at = threadIdx.x; };\n", "    Own$ own;\n    extra = own.at;\n"},
        {"struct Own$ { int at; __device__ Own$() : at(blockIdx.x) {} };\n",
         "    extra = Own$().at;\n"},
        {"static __device__ float own$(unsigned at = threadIdx.x) { return at; }\n",
         "    extra = own$();\n"},
        {"", "    TRACE$(@{first|threadIdx.x});\n"},
    });
  }
  return assemble(
      "chunks", trap,
      "  const int size = 30 * n;\n"
      "  const @I first = (blockIdx.x * blockDim.x + threadIdx.x) * @C;\n" +
          head +
          "    float extra = 0.5f;\n@t    a[@e] @{=|+=|*=} @{b[@e]|b[@e]|2} @{+|-} extra;\n"
          "  }\n",
      "  kernel$<<<@{2, 64|4, 32|1, 128|3, 64}>>>(@A);\n");
}

} // namespace lanelint
