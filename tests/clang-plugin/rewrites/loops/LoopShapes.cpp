// The loop generator's families for the kinds of rewrite.
#include "tests/clang-plugin/rewrites/loops/LoopGenerator.h"

#include "core/Text.h"

namespace lanelint {

TestProgram LoopGenerator::statements() {
  if (chance(6))
    return function(
        loop("    if (b[i] > 0)\n      a[@i] = @v + b[i];\n    else\n      c[@i] = @v * 2;\n"));
  std::string body = chance(2) ? "    a[i] = @v @o c[i];\n    b[i] @o= a[i + 1] * @v;\n" : "";
  for (int count = body.empty() ? between(2, 3) : between(0, 1); count > 0; --count)
    body +=
        pick({"    a[@i] = @v @o @v;\n", "    b[@i] @o= @v * @v;\n", "    @a[i] = @v * @v + @v;\n",
              "    t = @v @o @v;\n    @a[i] = t @o @v;\n", "    s = @v @o @v;\n",
              "    if (c[i] > 0)\n      @a[@i] = @v;\n", "    s += 0.25f;\n    a[i] = s * @v;\n"});
  return function(loop(body));
}

TestProgram LoopGenerator::nest() {
  bind('j', "j@{|||| + 1| + 2}");
  const std::string inner =
      chance(3) ? "for (@J j = @{i; j < n|0; j < i|i + 1; j <= n|1; j <= i + 1}; ++j)"
                : header('j');
  std::string before = pick({"", "", "", "    c[i] += 0.3f;\n", "    x[0][@i] = c[i];\n",
                             "    if (c[i] > 0)\n", "    t = c[i];\n"});
  std::string after =
      pick({"", "", "", "    c[@i] = x[2][@i];\n", "    x[i][i] = 1;\n", "    ++k;\n"});
  std::string body =
      pick({"x[@j][@i] = x[@j][@i] @o y[j][i];", "x[j + 1][i] = x[j][i] @o y[@j][i] * c[i];",
            "a[(j + 1) * n + @i] = a[j * n + i] @o b[j * n + i];", "c[@i] += y[j][i] * t;",
            "t = y[j][i] @o c[j];\n      x[j + 1][i] = t @o x[j][@i];",
            "x[j + 1][i] = x[j][i] + y[j][i] * c[k];\n      ++k;"});
  if (chance(6)) {
    before = pick({"    s = c[200 + i];\n", "    float s = 0;\n"});
    body = "s += y[j][@i] * @{b[j]|a[j]|0.7f};";
    after = "    a[i] @{= s|= s * 0.3f|+= s};\n";
  }
  if (inner.ends_with("++j)") && breaks(10))
    body += "\n      j += d[j] & 1;";
  return function(loop(before + "    " + inner + " {\n      " + body + "\n    }\n" + after));
}

/// A scalar that counts along in a nest. It takes at most 81 * 81 steps.
TestProgram LoopGenerator::induction() {
  using Counting = std::pair<const char *, const char *>;
  const auto [start, step] = !isHostile() ? Counting{"int count = @{0|5}", "count++"}
                                          : pick<Counting>({
                                                {"int count = -100", "count++"},
                                                {"int count = -2000000000", "count += 600000"},
                                                {"int count = INT_MAX", "count -= 600000"},
                                                {"long count = -7", "count += 3"},
                                                {"unsigned count = 40", "--count"},
                                                {"unsigned char count = 250", "++count"},
                                                {"short count = 32000", "count += 9"},
                                                {"size_t count = 3", "count -= 2"},
                                            });
  frame_.locals += text("  {0};\n", start);
  if (chance(4))
    frame_.epilogue += observer("(int)(count % 1000)");
  const std::string inner = header('j');
  return function(loop("    " + inner + " {\n      x[j][i] = count@{| * 0.5f| + y[j][i]};\n      " +
                       step + ";\n    }\n"));
}

TestProgram LoopGenerator::unrolled() {
  const int factor = between(3, 7);
  const int ahead = between(0, 1);
  std::string body;
  for (int copy = 0; copy < factor; ++copy)
    body += text("    a[i + {0}] = a[i + {1}] {2} b[{3}];\n", copy, copy + ahead,
                 breaks(15) ? "-" : "*",
                 text(breaks(12) ? pick<const char *>({"i", "(bool)i + {0}", "(short)(i + {0})"})
                                 : "i + {0}",
                      copy));
  const std::string test = pick({"i < n", "i + 3 < n", "i <= n - 5", "i < 61"});
  if (test == "i <= n - 5")
    subtractFromSize(5);
  return function("  for (" + declare('i') + " = @{0|1|m}; " + test +
                  text("; i += {0}) {{\n", factor) + body + "  }\n");
}

TestProgram LoopGenerator::trailing() {
  const std::string type = expand("@!{int|unsigned|long|size_t|short|unsigned char|bool}");
  if (type != "int")
    needSize(1);
  frame_.locals += "  " + type + " p = @{n - 1|n - 1|m};\n";
  if (chance(4))
    frame_.epilogue += observer("(int)p");
  // A value that the narrow types cannot hold.
  bind('w', type == "unsigned char" ? "@{@i|i + 200}" : "@i");
  return function(loop("    a[i] = b[i] @o b[p@{|| + 1}]@{| @o c[q]};\n"
                       "    @{q = p;\n    p = @w|p = @w|p = i;\n    q = p};\n"));
}

TestProgram LoopGenerator::crossing() {
  const std::string other =
      pick({"n / 2", "0", "5", "m", "n - 1", "n - 1", "n", "n - 1 - i", "n - i", "90 - i"});
  bind('p', other);
  const char *rest = "@{||    c[i] = a[@p];\n|    c[i] @o= b[i];\n}";
  // The loop's own test keeps these from wrapping, whatever the types.
  if (other.starts_with("n - ") && (frame_.hasUnsigned || chance(2)))
    return function("  for (" + declare('i') + " = @{0|0|1|m}; i < n; ++i) {\n" +
                    "    a[i@{|| + 1| + 4}] = a[@p] @o b[i];\n" + rest + "  }\n");
  return function(loop(std::string("    a[@{@i|@i|i + 4}] = a[@p] @o b[i];\n") + rest));
}

TestProgram LoopGenerator::extreme() {
  bind('c', "@{>|<|>=|<=}");
  if (chance(5))
    return function(loop("    if (b[i] @c b[k])\n      k = i;\n") + "  a[0] = k;\n");
  const std::string results = "  a[0] = t;\n  a[1] = k;\n";
  if (chance(3))
    return function(loop("    @!{float|double} value = b[i]@!{| * 1.1};\n    int owner = d[i];\n"
                         "    if (value @c t) {\n      t = value;\n      k = owner;\n    }\n") +
                    results);
  if (breaks(3))
    return function("  @{int|short|unsigned char|bool} best = 1;\n" +
                    loop("    if (@{|(unsigned char)|(short)}(d[i] * 1500) @c (int)best) {\n"
                         "      best = @{|(unsigned char)}(d[i] * 1500 + 0);\n"
                         "      k = i;\n    }\n") +
                    "  a[0] = best;\n  a[1] = k;\n");
  return function(loop("    if (b[i] @c t) {\n      t = b[i];\n      k = @i;\n"
                       "@{|      ++q;\n|      s = c[i];\n}    }\n") +
                  results);
}

TestProgram LoopGenerator::search() {
  const std::string exit = "    if (@{c[i]|c[i]|a[@i]} > 1)\n      @{break|return};\n";
  const std::string work = "    a[i] += b[i] * c[i] @o b[i + 1];\n";
  return function(loop(chance(2) ? exit + work : work + exit));
}

/// A bound and a factor behind a pointer. The factor is null if the loop does not run, and the loop
/// may store to either.
TestProgram LoopGenerator::structMembers() {
  bind('b', options_.isWarningFree ? "(@I)@!{s->size|*s->limit}" : "@!{s->size|(@I)*s->limit}");
  return standalone(R"(struct Buffer$ {
  int values[96];
  unsigned char bytes[96];
  @N size;
  int step, *limit, *factor;
};
void f$(struct Buffer$ *s, int *@{__restrict |}out@U) {
  for (@I i = 0; i < @b; ++i)
    @{s->values|s->bytes|s->bytes|out}[i] = (s->values[i] + @{3|s->step|*s->factor}) & 63;
}
)",
                    R"(struct Buffer$ s;
  memcpy(s.values, d, sizeof s.values);
  memset(s.bytes, 0, sizeof s.bytes);
  s.size = n, s.step = m, s.limit = @!{&n|&s.values[2]};
  s.factor = n > 0 || *s.limit > 0 ? @!{&m|&s.values[1]} : NULL;
  f$(&s, d + 96);
  memcpy(d, s.values, sizeof s.values);
  memcpy(d + 192, s.bytes, sizeof s.bytes);)");
}

/// Stores of bytes seem to change every member. The vectors are empty if the loop does not run.
TestProgram LoopGenerator::vectorMembers() {
  needSize(0);
  const bool outlives = breaks();
  bind('b', options_.isWarningFree ? "(@I)@{in.size()|count}" : "@{in.size()|in.size()|count}");
  bind('d', outlives ? "  @I i = 99;\n  for (i" : "  for (@I i");
  bind('r', outlives ? "i" : "0");
  bind('w', breaks(4) ? "    @{i += in[i] & 1|if (in[i] == 7)\n      count = 1};\n" : "");
  return standalone(R"(struct Codec$ {
  std::vector<@{unsigned char|unsigned char|char}> out;
  std::vector<unsigned char> in, key;
  @N count;
  int gain, in_size = 1, out_data = 2, local_gain = 3;
  long run(@M from);
};
long Codec$::run(@M from@U) {
@d = @{0|from}; i < @b; ++i) {
    out[i] @{=|+=} in[i] @o @{key[0]|gain|3}@!{| + in_size + out_data + local_gain| + 90 / count};
@w  }
  return @r;
}
)",
                    R"(Codec$ codec;
  codec.out.resize(n), codec.in.resize(n), codec.key.resize(n > 0, 5);
  codec.count = n, codec.gain = m;
  for (int i = 0; i < n; ++i) codec.in[i] = d[i];
  d[9000] = codec.run(m);
  for (int i = 0; i < n; ++i) d[i] = codec.out[i];)");
}

TestProgram LoopGenerator::arrayOfStructs() {
  frame_.definitions += "struct Point$ { float u, v; char tag; double w, h, e; };\n"
                        "static struct Point$ points$[96];\n";
  std::string use;
  if (isHostile() && options_.isCpp && chance(2)) {
    frame_.definitions += "static inline float second$(const float &first) {\n"
                          "  return reinterpret_cast<const Point$ &>(first).v;\n}\n";
    use = pick({"  c[1] = second$(points$[3].u);\n", "  d[0] = sizeof(decltype(points$));\n",
                "  const float &first = points$[3].u;\n  c[1] = second$(first);\n"});
  } else if (isHostile()) {
    use = pick({"  enum { kBytes = sizeof points$ };\n  d[0] = kBytes;\n",
                "  char copy[sizeof points$];\n  d[0] = sizeof copy;\n",
                "  c[1] = ((struct Point$ *)&points$[3].u)->v;\n",
                "#ifdef OTHER_BUILD\n  c[1] = points$[3].v;\n#endif\n"});
  }
  return function("  points$[3].v = 7;\n  for (@I i = 0; i < n; ++i)\n"
                  "    points$[i].u = points$[i].u * 0.5f + 1;\n  c[0] = points$[m].u;\n" +
                  use);
}

} // namespace lanelint
