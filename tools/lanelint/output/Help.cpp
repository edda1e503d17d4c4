#include "tools/lanelint/output/Help.h"

#include "core/Catalogue.h"
#include "core/Text.h"
#include "tools/lanelint/Options.h"

#include <llvm/ADT/StringExtras.h>

namespace lanelint {

using llvm::StringRef;

namespace {

constexpr StringRef kPurpose = "finds the C, C++ and GPU code that wastes SIMD lanes or warp lanes";
constexpr StringRef kMainForm = "[OPTIONS] [PATH...] [-- COMPILER FLAGS]";
constexpr StringRef kExitStatus =
    "0 clean, 1 warnings or errors, 2 bad usage or a file that failed.";

std::string replaced(StringRef words, StringRef from, StringRef to) {
  return llvm::join(llvm::split(words, from), to);
}

std::string roff(StringRef words) { return replaced(replaced(words, "\\", "\\e"), "-", "\\-"); }

/// As one word of bash, zsh or fish.
std::string shellWord(StringRef words) { return "'" + replaced(words, "'", "'\\''") + "'"; }

std::string ruleNames() {
  return llvm::join(llvm::map_range(allRules(), std::mem_fn(&RuleInfo::name)), " ");
}

std::string bashCompletions() {
  std::string values;
  std::string options;
  for (const OptionHelp &option : optionHelp()) {
    options += text(" {0}", option.name);
    std::string offer = "-W " + shellWord(llvm::join(option.choices, " "));
    if (option.takes != OptionHelp::Takes::Word)
      offer = option.takes == OptionHelp::Takes::Folder ? "-d" : "-f";
    if (!option.value.empty())
      values += text("    {0}) offer=({1}) ;;\n", option.name, offer);
  }
  return text(R"(_lanelint() {{
  local word=${{COMP_WORDS[COMP_CWORD]} before=${{COMP_WORDS[COMP_CWORD - 1]} offer=(-f)
  # Bash makes three words of --format=json.
  [[ $word == = ]] && word=
  [[ $before == = ]] && before=${{COMP_WORDS[COMP_CWORD - 2]}
  case $before in
{0}    explain) offer=(-W '{1}') ;;
    *)
      if [[ $word == -* && " ${{COMP_WORDS[*]:0:COMP_CWORD} " != *" -- "* ]]; then
        offer=(-W '{2}')
      elif ((COMP_CWORD == 1)); then
        offer=(-f -W '{3}')
      fi
      ;;
  esac
  mapfile -t COMPREPLY < <(compgen "${{offer[@]}" -- "$word")
}
complete -o filenames -F _lanelint lanelint
)",
              values, ruleNames(), StringRef(options).ltrim(),
              llvm::join(llvm::map_range(commandHelp(), std::mem_fn(&CommandHelp::name)), " "));
}

std::string zshCompletions() {
  std::string script = "#compdef lanelint\nlocal curcontext=$curcontext state line\n"
                       "local -a commands=(\n";
  for (const CommandHelp &command : commandHelp())
    script += text("  {0}\n", shellWord(text("{0}:{1}", command.name, command.help)));
  script += ")\n_arguments -C -S \\\n";
  for (const OptionHelp &option : optionHelp()) {
    std::string action = option.choices.empty() ? " " : "(" + llvm::join(option.choices, " ") + ")";
    if (option.takes != OptionHelp::Takes::Word)
      action = option.takes == OptionHelp::Takes::Folder ? "_files -/" : "_files";
    const char *joint = option.name.starts_with("--") ? "=" : "+";
    script += text("  {0} \\\n",
                   shellWord(option.value.empty() ? text("{0}[{1}]", option.name, option.help)
                                                  : text("*{0}{1}[{2}]:{3}:{4}", option.name, joint,
                                                         option.help, option.value, action)));
  }
  return script + text(R"(  '1: :->first' '*: :->rest' && return
if [[ $state == first ]]; then
  _describe command commands
  _files
elif [[ $line[1] == explain ]]; then
  compadd {0}
else
  _files
fi
)",
                       ruleNames());
}

std::string fishCompletions() {
  std::string script;
  for (const CommandHelp &command : commandHelp())
    script += text("complete -c lanelint -n __fish_use_subcommand -a {0} -d {1}\n", command.name,
                   shellWord(command.help));
  script += text("complete -c lanelint -n '__fish_seen_subcommand_from explain' -f -a '{0}'\n",
                 ruleNames());
  for (const OptionHelp &option : optionHelp()) {
    std::string value = " -x -a " + shellWord(llvm::join(option.choices, " "));
    if (option.takes != OptionHelp::Takes::Word)
      value = option.takes == OptionHelp::Takes::File ? " -r -F"
                                                      : " -x -a '(__fish_complete_directories)'";
    script += text("complete -c lanelint {0} {1}{2} -d {3}\n",
                   option.name.starts_with("--") ? "-l" : "-s", option.name.ltrim('-'),
                   option.value.empty() ? "" : value, shellWord(option.help));
  }
  return script;
}

} // namespace

std::string usage() {
  std::string help = text("lanelint {0}.\n\n  lanelint {1}\n", kPurpose, kMainForm);
  for (const CommandHelp &command : commandHelp())
    help += text("  lanelint {0,-40}{1}\n", text("{0} {1}", command.name, command.arguments),
                 command.help);
  help += "\n";
  for (const OptionHelp &option : optionHelp())
    help += text("  {0,-24}{1}\n", text("{0} {1}", option.name, option.value), option.help);
  return help + text("\nExit status: {0}\n", kExitStatus);
}

std::string manPage() {
  std::string page =
      text(".TH LANELINT 1 \"\" \"lanelint {0}\"\n.SH NAME\nlanelint \\- {1}\n"
           ".SH SYNOPSIS\n.B lanelint\n{2}\n"
           ".SH DESCRIPTION\nIt reads the files, or the sources in the folders, and reports each "
           "finding with its cause and a remedy.\nIt needs no GPU, and runs none of the code.\n",
           LANELINT_VERSION, kPurpose, roff(kMainForm));
  const auto addEntry = [&](StringRef name, StringRef rest, StringRef help) {
    page += text(".TP\n\\fB{0}\\fR \\fI{1}\\fR\n\\&{2}\n", roff(name), roff(rest), roff(help));
  };
  page += ".SH COMMANDS\n";
  for (const CommandHelp &command : commandHelp())
    addEntry(command.name, command.arguments, command.help);
  page += ".SH OPTIONS\n";
  for (const OptionHelp &option : optionHelp())
    addEntry(option.name, option.value, option.help);
  page += ".SH RULES\n";
  for (const RuleInfo &rule : allRules())
    addEntry(rule.name, levelName(rule.level), rule.summary);
  page += ".SH FILES\n";
  addEntry(".lanelint.yaml", "", "the settings, in a source's folder or one above it");
  addEntry("share/doc/lanelint/", "", "the manual, beside the folder of the program");
  return page + text(".SH EXIT STATUS\n{0}\n", kExitStatus);
}

std::string completions(StringRef shell) {
  if (shell == "bash")
    return bashCompletions();
  return shell == "zsh" ? zshCompletions() : fishCompletions();
}

} // namespace lanelint
