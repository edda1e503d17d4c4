level: note
summary: a function built for a wider instruction set is called with no CPU check in sight
explanation: |
  A `target` attribute lets one function use instructions that the rest of the build does not. On a
  processor without them, a call of it ends in an illegal instruction.

  The rule follows a call back through its callers in the file. It is silent if each way there passes
  a check: `__builtin_cpu_supports`, `cpuid`, `getauxval`, a function or variable that comes from one
  of these, or one whose name speaks of the processor or its features. It is also silent where the
  caller's own name tells the instruction set, or its address is taken, since the choice is then made
  elsewhere.
limits:
  - A check in another file is out of sight, which is why this is a note.
  - Any earlier check in a function counts, whichever way its result is used.
  - The pass plugin lacks this rule.
language: cpp
bad: |
  __attribute__((target("avx512f"))) float halveWide(float x) { return x / 2; }

  float halve(float x) { return halveWide(x); }
good: |
  __attribute__((target("avx512f"))) float halveWide(float x) { return x / 2; }

  float halve(float x) { return __builtin_cpu_supports("avx512f") ? halveWide(x) : x / 2; }
