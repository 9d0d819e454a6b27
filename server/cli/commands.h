// Subcommands. Each is one table row and one function; flags and help follow from the row.
#pragma once

#include "cli/config_file.h"
#include "proto/errors.h"

enum { MAX_FLAGS = 16 };

typedef struct {
  const char *name;
  const char *value_name; // NULL for a switch
  const char *help;
  bool required;
} Flag;

typedef struct Arguments {
  const struct Command *command;
  const char *values[MAX_FLAGS];
  char **operands;
  int operand_count;
} Arguments;

typedef struct Command {
  const char *name;
  const char *operands; // for the usage line, such as "RECEIPT"; NULL if it takes none
  const char *summary;
  // On false, the failure's message is printed and the exit status is 1.
  bool (*run)(const Arguments *arguments, Failure *failure);
  int min_operands, max_operands;
  Flag flags[MAX_FLAGS];
} Command;

#define STATE_FLAG                                                                                 \
  {                                                                                                \
    "state", "DIR",                                                                                \
        "the folder for results and secrets (default: the config's, or " DEFAULT_STATE_DIR ")"     \
  }

// The flag's value, "" for a switch that is on, or NULL.
const char *flag_text(const Arguments *arguments, const char *name);
// Leaves `value` as it is if the flag is absent.
bool flag_whole(const Arguments *arguments, const char *name, long min, long max, long *value,
                Failure *failure);

// Each table ends with a row of zeroes.
extern const Command serve_commands[], config_commands[], host_commands[], store_commands[],
    game_commands[];

int commands_run(int argc, char **argv);
