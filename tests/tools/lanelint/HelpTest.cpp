// The man page and the completions, as groff and the shells read them.
#include "tests/support/Toolchain.h"

namespace lanelint {
namespace {

using llvm::StringRef;
using testing::AllOf;
using testing::HasSubstr;

class Help : public Sandbox {
protected:
  Help() {
    write("kernel.cu", "");
    write("kept/a", "");
  }

  /// The options that --help lists.
  [[nodiscard]] std::vector<std::string> options() const {
    const std::string help = shell("lanelint --help").out;
    std::vector<std::string> found;
    for (const StringRef line : llvm::split(help, '\n'))
      if (line.starts_with("  -"))
        found.push_back(line.ltrim().split(' ').first.str());
    EXPECT_GT(found.size(), 20U);
    return found;
  }

  /// `complete` prints what a shell offers for the line that it is given.
  void expectCompletes(llvm::function_ref<std::string(StringRef)> complete) const {
    const std::string all = complete("-");
    for (const std::string &option : options())
      EXPECT_THAT(all, HasSubstr(option));
    EXPECT_THAT(complete("--format s"), HasSubstr("sarif"));
    EXPECT_THAT(complete("--gpu gfx94"), HasSubstr("gfx942"));
    EXPECT_THAT(complete("expl"), HasSubstr("explain"));
    EXPECT_THAT(complete("explain simt-ban"), HasSubstr("simt-bank-conflict"));
    EXPECT_THAT(complete("--notes ke"), HasSubstr("kernel.cu"));
    EXPECT_THAT(complete("--cache-dir ke"), AllOf(HasSubstr("kept"), Not(HasSubstr("kernel.cu"))));
  }
};

TEST_F(Help, TheManPageHasEveryOptionAndRule) {
  const Outcome page =
      shell(text("groff -man -ww -Tascii -P-cbou '{0}'", builtPath("share/man/man1/lanelint.1")));
  EXPECT_EQ(page.err, "");
  for (const std::string &option : options())
    EXPECT_THAT(page.out, HasSubstr("  " + option));
  EXPECT_THAT(page.out, AllOf(HasSubstr("simt-bank-conflict"), HasSubstr("clang-db -p BUILD")));
}

TEST_F(Help, BashCompletes) {
  write("try", "source <(lanelint --completions bash)\nCOMP_WORDS=(lanelint \"$@\")\n"
               "COMP_CWORD=$#\n_lanelint\necho \"${COMPREPLY[@]}\"\n");
  expectCompletes([&](StringRef line) { return shell(text("bash try {0}", line)).out; });
  EXPECT_EQ(shell("bash try --sort = w").out, "waste\n");
}

TEST_F(Help, FishCompletes) {
  expectCompletes([&](StringRef line) {
    return shell(text("HOME=$PWD fish -c 'lanelint --completions fish | source; "
                      "complete -C \"lanelint {0}\"'",
                      line))
        .out;
  });
}

TEST_F(Help, ZshCompletes) {
  // Zsh completes only on a terminal. The second key prints a mark once the first is done.
  write("try", text(R"(zmodload zsh/zpty
zpty inner zsh -f -i
zpty -w inner "LISTMAX=999; fpath=('{0}' \$fpath); autoload compinit; compinit -u -D"
zpty -w inner 'mark() {{ print DO""NE }; zle -N mark; bindkey "^B" mark; print REA""DY'
zpty -r inner shown '*READY*'
zpty -w -n inner "lanelint $*"$'\t\t\C-b'
zpty -r inner shown '*DONE*'
print -r -- ${{shown//$'\a'}
)",
                    builtPath("share/zsh/site-functions")));
  expectCompletes([&](StringRef line) {
    return shell(text("TERM=dumb LINES=200 COLUMNS=200 zsh -f try {0}", line)).out;
  });
}

TEST_F(Help, AnUnknownShellIsRefused) {
  const Outcome outcome = shell("lanelint --completions=bsh");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("did you mean 'bash'"));
}

} // namespace
} // namespace lanelint
