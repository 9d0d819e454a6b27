// Which attempt stands for a player on a board.
#pragma once

#include "store/ranking.h"

// A player's entry in each view; the key is 0 where there is none.
typedef struct {
  Place live, published;
} Bests;

Bests bests_load(Sql *sql, int64_t board, const char *player);
// Puts a new result on the board, if it beats the player's best. Returns the player's live entry.
Place bests_offer(Sql *sql, int64_t board, const char *player, Place place, bool frozen);
// Chooses afresh among all of a player's attempts, after one has ceased to count.
void bests_choose_again(Sql *sql, int64_t board, const char *player);
// Takes a player off the board.
void bests_remove(Sql *sql, int64_t board, const char *player);
