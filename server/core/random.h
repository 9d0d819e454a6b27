// A ChaCha20 stream, so that what a player has seen says nothing of what comes next.
#pragma once

#include <stdint.h>

// Zero it and set the seed.
typedef struct {
  uint8_t seed[32];
  uint8_t block[64];
  uint64_t drawn;
} Random;

uint64_t random_next(Random *random);
// In [0, 1).
double random_fraction(Random *random);
// In [0, bound), without bias; 0 if `bound` is.
uint64_t random_below(Random *random, uint64_t bound);
