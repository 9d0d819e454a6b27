#include "games/catalog.h"

#include "games/game.h"
#include "games/lua/script.h"
#include "games/quiz/quiz.h"

const GameType *const game_catalog[] = {&gems_game, &memory_game, &quiz_game, &lua_game, NULL};
