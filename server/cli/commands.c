#include "cli/commands.h"

#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "proto/memory.h"

enum { EXIT_USAGE = 2, HELP_OPTION = 'h' };

static const Command *const tables[] = {serve_commands, config_commands, host_commands,
                                        store_commands, game_commands};

const char *flag_text(const Arguments *arguments, const char *name) {
  const Flag *flags = arguments->command->flags;
  for (int i = 0; i < MAX_FLAGS && flags[i].name; i++) {
    if (strcmp(flags[i].name, name) == 0)
      return arguments->values[i];
  }
  return NULL;
}

bool flag_whole(const Arguments *arguments, const char *name, long min, long max, long *value,
                Failure *failure) {
  const char *text = flag_text(arguments, name);
  if (!text)
    return true;
  char *end;
  errno = 0;
  *value = strtol(text, &end, 10);
  if (errno || end == text || *end || *value < min || *value > max)
    return FAIL(failure, ERROR_BAD_FIELD, "--%s must be a whole number from %ld to %ld, not \"%s\"",
                name, min, max, text);
  return true;
}

static void print_commands(FILE *out) {
  fputs("usage: tickd COMMAND [FLAGS]\n\n", out);
  for (size_t i = 0; i < COUNT_OF(tables); i++) {
    for (const Command *command = tables[i]; command->name; command++)
      fprintf(out, "  %-10s %s\n", command->name, command->summary);
  }
  fputs("\n`tickd COMMAND --help` lists a command's flags.\n", out);
}

static void print_usage(FILE *out, const Command *command) {
  fprintf(out, "usage: tickd %s [FLAGS] %s\n\n%s\n\n", command->name,
          command->operands ? command->operands : "", command->summary);
  for (const Flag *flag = command->flags; flag < command->flags + MAX_FLAGS && flag->name; flag++) {
    fprintf(out, "  --%s %-*s %s%s\n", flag->name, 22 - (int)strlen(flag->name),
            flag->value_name ? flag->value_name : "", flag->help,
            flag->required ? " (required)" : "");
  }
}

static const Command *find_command(const char *name) {
  for (size_t i = 0; i < COUNT_OF(tables); i++) {
    for (const Command *command = tables[i]; command->name; command++) {
      if (strcmp(command->name, name) == 0)
        return command;
    }
  }
  return NULL;
}

static bool is_complete(const Arguments *arguments) {
  const Command *command = arguments->command;
  for (int i = 0; i < MAX_FLAGS; i++) {
    if (command->flags[i].required && !arguments->values[i]) {
      fprintf(stderr, "%s: --%s is required\n", command->name, command->flags[i].name);
      return false;
    }
  }
  if (arguments->operand_count > command->max_operands)
    fprintf(stderr, "%s: unexpected \"%s\"\n", command->name,
            arguments->operands[command->max_operands]);
  else if (arguments->operand_count < command->min_operands)
    fprintf(stderr, "%s: expected %s\n", command->name, command->operands);
  else
    return true;
  return false;
}

static int run_command(const Command *command, int argc, char **argv) {
  struct option options[MAX_FLAGS + 2] = {{"help", no_argument, NULL, HELP_OPTION}};
  for (int i = 0; i < MAX_FLAGS && command->flags[i].name; i++) {
    const Flag *flag = &command->flags[i];
    options[i + 1] =
        (struct option){flag->name, flag->value_name ? required_argument : no_argument, NULL, i};
  }
  Arguments arguments = {.command = command};
  int option;
  while ((option = getopt_long(argc, argv, "h", options, NULL)) >= 0 && option < MAX_FLAGS)
    arguments.values[option] = optarg ? optarg : "";
  if (option == HELP_OPTION) {
    print_usage(stdout, command);
    return EXIT_SUCCESS;
  }
  arguments.operands = argv + optind;
  arguments.operand_count = argc - optind;
  if (option >= 0 || !is_complete(&arguments)) {
    print_usage(stderr, command);
    return EXIT_USAGE;
  }
  Failure failure = {0};
  if (command->run(&arguments, &failure))
    return EXIT_SUCCESS;
  fprintf(stderr, "tickd: %s\n", failure.message);
  return EXIT_FAILURE;
}

int commands_run(int argc, char **argv) {
  const char *name = argc > 1 ? argv[1] : "";
  const Command *command = find_command(name);
  if (command)
    return run_command(command, argc - 1, argv + 1);
  if (strcmp(name, "--version") == 0) {
    puts("tickd " TICKD_VERSION);
    return EXIT_SUCCESS;
  }
  if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 || strcmp(name, "help") == 0) {
    print_commands(stdout);
    return EXIT_SUCCESS;
  }
  if (*name)
    fprintf(stderr, "tickd: there is no command \"%s\"\n", name);
  print_commands(stderr);
  return EXIT_USAGE;
}
