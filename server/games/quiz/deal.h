// Which questions a round asks, and in what order. It is computed from a key as it is needed, so a
// round's memory does not grow with the bank, and every seat gets the same.
#pragma once

#include <sodium.h>

#include "games/game.h"

typedef struct {
  uint8_t key[crypto_shorthash_KEYBYTES];
  uint32_t bank_size, count;
  bool shuffled;
} Deal;

Deal deal_new(Game *game, uint32_t bank_size, uint32_t count, bool shuffled);
// The question at `position`. `from` is 0 at first, and then one past the question before.
uint32_t deal_question(const Deal *deal, uint32_t position, uint32_t from);
// Shuffles the order of the choices at `position`.
void deal_choices(const Deal *deal, uint32_t position, uint8_t *order, int count);
