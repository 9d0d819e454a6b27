#include "contest/throttle.h"

#include <sodium.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "base/address.h"
#include "proto/memory.h"
#include "proto/units.h"

enum { COUNTERS = UINT16_MAX + 1, BEGINNING_LENGTH = 3 };

typedef struct {
  int burst;
  int64_t every_ns;
} Allowance;

static const Allowance for_address = {30, 2 * SECOND_NS}, for_beginning = {3, 10 * SECOND_NS};

// The instant at which all its wrong guesses will be forgotten.
typedef _Atomic int64_t Counter;

// Guesses that hash alike share a counter. Nothing is ever evicted, so no flood wins back tries.
struct Throttle {
  uint8_t key[crypto_shorthash_KEYBYTES];
  Counter addresses[COUNTERS], beginnings[COUNTERS];
};

Throttle *throttle_new(void) {
  Throttle *throttle = memory_zeroed(sizeof *throttle);
  crypto_shorthash_keygen(throttle->key);
  return throttle;
}

void throttle_free(Throttle *throttle) {
  free(throttle);
}

static uint16_t counter_for(const Throttle *throttle, const void *bytes, size_t length) {
  uint8_t hash[crypto_shorthash_BYTES];
  crypto_shorthash(hash, bytes, length, throttle->key);
  return (uint16_t)(hash[0] << 8 | hash[1]);
}

Guess throttle_guess(const Throttle *throttle, const char *address, const Code *code) {
  struct {
    struct in6_addr network;
    char beginning[BEGINNING_LENGTH];
  } who;
  memset(&who, 0, sizeof who);
  // One IPv6 subscriber has a whole /64.
  who.network = address_network(address, 64);
  memcpy(who.beginning, code->text, sizeof who.beginning);
  return (Guess){counter_for(throttle, &who.network, sizeof who.network),
                 counter_for(throttle, &who, sizeof who)};
}

static int64_t wait_ns(int64_t clear_ns, Allowance allowance, int64_t now_ns) {
  return max_i64(0, clear_ns - now_ns - (allowance.burst - 1) * allowance.every_ns);
}

static void count(Counter *counter, Allowance allowance, int64_t now_ns) {
  int64_t clear_ns = *counter;
  while (!atomic_compare_exchange_weak(counter, &clear_ns,
                                       max_i64(clear_ns, now_ns) + allowance.every_ns))
    continue;
}

int64_t throttle_wait_ns(const Throttle *throttle, Guess guess, int64_t now_ns) {
  return min_i64(wait_ns(throttle->addresses[guess.address], for_address, now_ns),
                 wait_ns(throttle->beginnings[guess.beginning], for_beginning, now_ns));
}

int64_t throttle_count_wrong(Throttle *throttle, Guess guess, int64_t now_ns) {
  Counter *address = &throttle->addresses[guess.address];
  int64_t suspect_ns = wait_ns(*address, for_address, now_ns);
  if (suspect_ns)
    count(&throttle->beginnings[guess.beginning], for_beginning, now_ns);
  else
    count(address, for_address, now_ns);
  return suspect_ns;
}
