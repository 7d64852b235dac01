#include "support/manual_page.hpp"

#include <fmt/format.h>

namespace yoke::cli {
namespace {

constexpr std::string_view manual_head = R"(.nh
.ad l
.SH NAME
yoke \- scientific tools on cores, GPUs and other machines that many tasks share
.SH SYNOPSIS
.B yoke
.IR COMMAND " [" OPTIONS "] [" ARGUMENTS ]
.SH DESCRIPTION
Data goes to standard output, and progress and messages to standard error.
Tables are TSV with one header line.
An input named \- is standard input.
.SH COMMANDS
)";

constexpr std::string_view manual_foot = R"(.SH ENVIRONMENT
.TP
.B YOKE_DEVICES
The devices to use without \-\-device, separated by blanks.
.TP
.B YOKE_MPI
With 0, a process under an MPI launcher runs by itself.
.TP
.B YOKE_RANK_WEIGHTS
Each MPI rank's share of a grid, separated by commas.
.SH FILES
.TP
.I ~/.config/yoke/key
The secret for TCP, which the first server creates. XDG_CONFIG_HOME moves it.
.SH EXIT STATUS
0 on success, 1 for bad input or a failed run, and 2 for wrong usage.
.SH SEE ALSO
The manual in share/doc/yoke of the installation.
)";

/// Escapes one or more lines of text, so that roff prints them literally.
std::string as_roff(std::string_view text) {
  std::string line = "\\&";
  for (const char letter : text) {
    switch (letter) {
      case '\\': line += "\\e"; break;
      case '-': line += "\\-"; break;
      case '\'': line += "\\(aq"; break;
      case '\n': line += "\n\\&"; break;
      default: line += letter;
    }
  }
  return line;
}

std::string entry_of(const CLI::Option& option) {
  const bool takes_value = option.nonpositional() && option.get_items_expected_max() > 0;
  return fmt::format(".TP\n\\fB{}\\fR {}\n{}\n",
                     as_roff(option.get_name(option.get_positional(), option.nonpositional())),
                     takes_value ? as_roff(option.get_type_name()) : "", as_roff(option.get_description()));
}

void add_commands(const CLI::App& command, const std::string& name, std::string& page) {
  const std::vector<const CLI::App*> inner = command.get_subcommands({});
  for (const CLI::App* each : inner) add_commands(*each, name + " " + each->get_name(), page);
  if (!inner.empty()) return;

  std::string arguments;
  std::string entries;
  for (const CLI::Option* option : command.get_options()) {
    if (option->get_positional()) arguments += " " + option->get_name(true);
    if (option != command.get_help_ptr()) entries += entry_of(*option);
  }
  page += fmt::format(".SS {}\n{}.\n{}", as_roff(name + arguments), as_roff(command.get_description()), entries);
  if (!command.get_footer().empty()) page += fmt::format(".PP\n.nf\n{}\n.fi\n", as_roff(command.get_footer()));
}

}  // namespace

std::string manual_page(const CLI::App& program) {
  std::string page = fmt::format(".TH YOKE 1 \"\" \"yoke {}\"\n{}", YOKE_VERSION, manual_head);
  add_commands(program, program.get_name(), page);
  return page.append(manual_foot);
}

}  // namespace yoke::cli
