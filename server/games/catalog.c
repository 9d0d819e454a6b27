#include "games/catalog.h"

#include "games/game.h"

const GameType *const game_catalog[] = {&gems_game, &memory_game, NULL};
