#include "core/random.h"

#include <sodium.h>
#include <string.h>

uint64_t random_next(Random *random) {
  enum { WORDS_PER_BLOCK = sizeof random->block / sizeof(uint64_t) };
  static const uint8_t nonce[crypto_stream_chacha20_NONCEBYTES] = {0};
  uint64_t word = random->drawn % WORDS_PER_BLOCK;
  if (word == 0) {
    memset(random->block, 0, sizeof random->block);
    crypto_stream_chacha20_xor_ic(random->block, random->block, sizeof random->block, nonce,
                                  random->drawn / WORDS_PER_BLOCK, random->seed);
  }
  random->drawn++;
  uint64_t bits = 0;
  for (int i = 7; i >= 0; i--)
    bits = bits << 8 | random->block[word * 8 + i];
  return bits;
}

double random_fraction(Random *random) {
  return (double)(random_next(random) >> 11) * 0x1p-53;
}

uint64_t random_below(Random *random, uint64_t bound) {
  if (bound == 0)
    return 0;
  uint64_t bits, uneven = -bound % bound;
  do
    bits = random_next(random);
  while (bits < uneven);
  return bits % bound;
}
