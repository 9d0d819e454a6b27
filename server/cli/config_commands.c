#include <stdio.h>

#include "cli/commands.h"
#include "cli/config_file.h"
#include "cli/entry_commands.h"

static bool run_check(const Arguments *arguments, Failure *failure) {
  const char *path =
      arguments->operand_count ? *arguments->operands : flag_text(arguments, "config");
  Config *config = config_read(path, failure);
  if (!config)
    return false;
  Buffer text = {0};
  config_write(&text, config);
  printf("; ok: %s%zu challenge%s\n%s", path ? "" : "the demo, ", config->challenge_count,
         config->challenge_count == 1 ? "" : "s", buffer_text(&text));
  buffer_free(&text);
  config_release(config);
  return true;
}

#define CHALLENGE_FLAGS                                                                            \
  {"challenge", "NAME", "the challenge", .required = true},                                        \
      {"config", "FILE", "the daemon's config, for its state, store and public_url"}, STATE_FLAG,  \
  {                                                                                                \
    "url", "URL", "the daemon's address in links (default: public_url)"                            \
  }

const Command config_commands[] = {
    {"check", NULL, "Check a config file, and print what it means", run_check, .max_operands = 1,
     .flags = {{"config", "FILE", "the file (default: the demo)"}}},
    {"ticket", NULL, "Sign a ticket for one player", run_ticket,
     .flags = {CHALLENGE_FLAGS,
               {"player", "ID", "whose attempts it spends", .required = true},
               {"name", "NAME", "shown on the board (default: the ID, unless it is an email)"},
               {"expires", "DURATION", "how long it can be used (default: 1d)"},
               {"extra-time", "DURATION", "added to each of their rounds"},
               {"link", NULL, "print a link, not the bare ticket"}}},
    {"codes", NULL, "Print personal codes and links as CSV; the same ones each time", run_codes,
     .flags = {CHALLENGE_FLAGS,
               {"list", "FILE", "a class list in CSV, with a column of names"},
               {"count", "N", "or this many, for players who choose their names"},
               {"replace", "NUMBER", "cancel the code with this number, and make a new one"},
               {"add", NULL, "keep the codes of people who are not on this list"},
               {"rename", NULL, "let the list change the names that its ids had"}}},
    {0},
};
