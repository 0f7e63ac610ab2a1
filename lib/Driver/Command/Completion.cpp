// Writes shells' completion scripts from the flags themselves.

#include "Flags.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <map>

using namespace llvm;
using namespace heddle;

/// By each flag, with its dashes: the values that it takes, if they are few.
using Flags = std::map<std::string, std::string>;

static Flags listFlags(CommandLine &line, cl::SubCommand &command) {
  DenseMap<cl::Option *, std::string> values = {
      {&line.printAfter, join(kStages, " ")}};
  auto add = [&](auto &...options) {
    for (auto [option, parser] :
         {std::pair<cl::Option *, cl::generic_parser_base *>(
             std::addressof(options), &options.getParser())...})
      values[option] =
          join(map_range(seq(parser->getNumOptions()),
                         [&](unsigned i) { return parser->getOption(i); }),
               " ");
  };
  add(line.targets, line.engine, line.indexWidth, line.artifact, line.format);
  Flags flags;
  for (const auto &[name, option] : cl::getRegisteredOptions(command))
    if (is_contained(option->Categories, &line.category) && !name.empty())
      flags[(name.size() <= 2 && name != "as" ? "-" : "--") + name.str()] =
          values.lookup(option);
  return flags;
}

static void printBash(const std::map<StringRef, Flags> &commands,
                      raw_ostream &out) {
  out << "_heddle() {\n"
         "  local word=${COMP_WORDS[COMP_CWORD]} "
         "flag=${COMP_WORDS[COMP_CWORD-1]} words=\n"
         "  [[ $flag == = ]] && flag=${COMP_WORDS[COMP_CWORD-2]}\n"
         "  [[ $word == = ]] && word=\n"
         "  case \"$COMP_CWORD ${COMP_WORDS[1]} $flag $word\" in\n"
      << formatv("    1\\ *) words='{}' ;;\n",
                 join(make_first_range(commands), " "))
      << "    2\\ completion\\ *) words='bash zsh fish' ;;\n";
  for (const auto &[command, flags] : commands) {
    for (const auto &[flag, values] : flags)
      if (!values.empty())
        out << formatv("    *' {} {} '*) words='{}' ;;\n", command, flag,
                       values);
    out << formatv("    *' {} '*' -'*) words='{} --help' ;;\n", command,
                   join(make_first_range(flags), " "));
  }
  out << "  esac\n"
         "  COMPREPLY=($(compgen -W \"$words\" -- \"$word\"))\n"
         "}\n"
         "complete -o default -F _heddle heddle\n";
}

static void printFish(const std::map<StringRef, Flags> &commands,
                      raw_ostream &out) {
  for (const auto &[command, flags] : commands) {
    out << "complete -c heddle -n __fish_use_subcommand -f -a " << command
        << "\n";
    for (const auto &[flag, values] : flags)
      out << formatv(
          "complete -c heddle -n '__fish_seen_subcommand_from {}' {} {}{}\n",
          command, flag.starts_with("--") ? "-l" : "-o",
          StringRef(flag).ltrim('-'),
          values.empty() ? "" : " -x -a '" + values + "'");
  }
}

void heddle::printCompletion(CommandLine &line, raw_ostream &out) {
  std::map<StringRef, Flags> commands;
  for (cl::SubCommand *command : cl::getRegisteredSubcommands())
    if (!command->getName().empty())
      commands[command->getName()] = listFlags(line, *command);
  if (line.shell == "fish")
    return printFish(commands, out);
  if (line.shell == "zsh")
    out << "autoload -U +X bashcompinit && bashcompinit\n";
  printBash(commands, out);
}
