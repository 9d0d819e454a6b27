#include "games/quiz/deal.h"

enum { SWAP_ROUNDS = 64 };
typedef enum { FOR_PARTNER, FOR_SWAP, FOR_SAMPLE, FOR_CHOICES } Purpose;

Deal deal_new(Game *game, uint32_t bank_size, uint32_t count, bool shuffled) {
  Deal deal = {.bank_size = bank_size, .count = count, .shuffled = shuffled};
  for (size_t i = 0; i < sizeof deal.key; i++)
    deal.key[i] = (uint8_t)game_random_below(game, 256);
  return deal;
}

// A number below `bound` that depends on the key and the other arguments alone.
static uint32_t draw(const Deal *deal, Purpose purpose, int step, uint32_t index, uint32_t bound) {
  uint8_t message[] = {purpose, step, index, index >> 8, index >> 16, index >> 24};
  uint8_t hash[crypto_shorthash_BYTES];
  crypto_shorthash(hash, message, sizeof message, deal->key);
  uint64_t bits = 0;
  for (size_t i = 0; i < sizeof hash; i++)
    bits = bits << 8 | hash[i];
  return (uint32_t)(bits % bound);
}

// The swap-or-not shuffle: each round pairs the places off, and a coin says which pairs swap.
static uint32_t shuffled_place(const Deal *deal, uint32_t place) {
  uint32_t size = deal->bank_size;
  for (int round = 0; round < SWAP_ROUNDS; round++) {
    uint32_t partner = (draw(deal, FOR_PARTNER, round, 0, size) + size - place) % size;
    if (draw(deal, FOR_SWAP, round, place > partner ? place : partner, 2))
      place = partner;
  }
  return place;
}

uint32_t deal_question(const Deal *deal, uint32_t position, uint32_t from) {
  if (deal->shuffled)
    return shuffled_place(deal, position);
  // In the file's order, each is taken with the chance of those wanted among those left.
  while (draw(deal, FOR_SAMPLE, 0, from, deal->bank_size - from) >= deal->count - position)
    from++;
  return from;
}

void deal_choices(const Deal *deal, uint32_t position, uint8_t *order, int count) {
  for (; count > 1; count--) {
    uint32_t drawn = draw(deal, FOR_CHOICES, count, position, (uint32_t)count);
    uint8_t last = order[count - 1];
    order[count - 1] = order[drawn];
    order[drawn] = last;
  }
}
