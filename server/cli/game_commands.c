// Subcommands for the author of a script.
#include <stdio.h>
#include <stdlib.h>

#include "cli/commands.h"
#include "cli/config_file.h"
#include "cli/config_values.h"
#include "cli/game_playtest.h"
#include "cli/game_starter.h"
#include "games/lua/script.h"
#include "text/file.h"

enum { DEFAULT_ROUNDS = 20 };

static bool new_game(const Arguments *arguments, Failure *failure) {
  return game_starter_write(arguments->operands[0], failure);
}

// The flags become a config beside the script, so that they are read as the daemon reads them.
static Config *config_from_flags(const Arguments *arguments, long seats, Failure *failure) {
  const char *script = arguments->operands[0], *duration = flag_text(arguments, "duration");
  Buffer text = {0};
  buffer_add_text(&text, "[challenge test]\ngame = ");
  value_write_text(&text, path_base(script));
  buffer_printf(&text, "\nplayers = %ld\nduration = %s\n", seats, duration ? duration : "75s");
  for (int i = 1; i < arguments->operand_count; i++) {
    const char *setting = arguments->operands[i];
    buffer_printf(&text, "%s%s\n", strncmp(setting, "game.", 5) == 0 ? "" : "game.", setting);
  }
  Config *config = config_parse(script, text.bytes, text.length, failure);
  buffer_free(&text);
  // A line of that config would mean nothing to the user.
  const char *cause = config ? NULL : strstr(failure->message + strlen(script), ": ");
  if (cause)
    memmove(failure->message, cause + 2, strlen(cause + 2) + 1);
  return config;
}

static bool run_playtests(const Arguments *arguments, Playtest *playtest, Failure *failure) {
  const char *inputs = flag_text(arguments, "inputs");
  long seed = 1, rounds = inputs ? 1 : DEFAULT_ROUNDS;
  if (playtest->rules->type != &lua_game)
    return FAIL(failure, ERROR_BAD_FIELD, "%s is not a Lua script", arguments->operands[0]);
  if (!flag_whole(arguments, "seed", 0, 1000000000, &seed, failure) ||
      !flag_whole(arguments, "rounds", 1, 1000000, &rounds, failure))
    return false;
  cJSON *moves = inputs ? playtest_read_moves(inputs, playtest->seats, failure) : NULL;
  playtest->moves = moves;
  bool passed = moves || !inputs;
  for (long i = 0; passed && i < rounds; i++)
    passed = playtest_run(playtest, seed + i, failure);
  cJSON_Delete(moves);
  if (passed)
    printf("ok: replay agrees in %ld round%s\n", rounds, rounds == 1 ? "" : "s");
  if (passed && playtest->rules->program.secret_source)
    fputs("While this script is in use, its receipts, replays and watching need the admin token. "
          "If it holds no answers, declare `secret = false`.\n",
          stderr);
  return passed;
}

static bool test_game(const Arguments *arguments, Failure *failure) {
  long seats = 1;
  if (!flag_whole(arguments, "seats", 1, LIMIT_SEATS, &seats, failure))
    return false;
  Config *config = config_from_flags(arguments, seats, failure);
  if (!config)
    return false;
  Playtest playtest = {config->challenges[0].rules, (int)seats,
                       .print_views = flag_text(arguments, "views") != NULL};
  bool passed = run_playtests(arguments, &playtest, failure);
  config_release(config);
  return passed;
}

const Command game_commands[] = {
    {"new-game", "FILE.lua", "Write a small Lua game, with its page, config and annotations",
     new_game, 1, 1},
    {"test-game",
     "FILE.lua [SETTING=VALUE...]",
     "Play a Lua game on a virtual clock, and check that replay agrees",
     test_game,
     1,
     1 + LIMIT_DECLARATIONS,
     {{"inputs", "FILE", "moves to play, a JSON object a line (default: random)"},
      {"rounds", "N", "how many to play (default: 20, or 1 with --inputs)"},
      {"seed", "N", "the first round's (default: 1)"},
      {"seats", "N", "players in the round (default: 1)"},
      {"duration", "TIME", "of a round (default: 75s)"},
      {"views", NULL, "print each view that changes"}}},
    {0},
};
