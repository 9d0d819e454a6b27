#include <stdio.h>

#include "cli/commands.h"
#include "cli/config_file.h"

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

const Command config_commands[] = {
    {"check", NULL, "Check a config file, and print what it means", run_check, .max_operands = 1,
     .flags = {{"config", "FILE", "the file; without it, the demo"}}},
    {0},
};
