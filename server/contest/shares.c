#include "contest/shares.h"

#include <sodium.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "base/address.h"
#include "proto/memory.h"
#include "proto/units.h"

// Anyone can get a /48 for nothing, and with it 65,536 smaller networks.
enum { SHARES_IN_THE_BUDGET = 100, IPV6_BITS = 48 };
#define DAY_NS (86400 * SECOND_NS)
#define LARGEST_DEBT_NS (SHARES_IN_THE_BUDGET * DAY_NS)

struct Shares {
  Store *store;
  const SystemClock *clock;
  double ns_per_byte;
  uint8_t key[crypto_shorthash_KEYBYTES];
  _Atomic int64_t forgiven_ns[UINT16_MAX + 1]; // when each payer will owe nothing
};

Shares *shares_new(Store *store, const SystemClock *clock, int budget_mb) {
  Shares *shares = memory_zeroed(sizeof *shares);
  shares->store = store;
  shares->clock = clock;
  shares->ns_per_byte = (double)LARGEST_DEBT_NS / (double)((int64_t)budget_mb << 20);
  crypto_shorthash_keygen(shares->key);
  return shares;
}

void shares_free(Shares *shares) {
  free(shares);
}

Payer shares_payer(const Shares *shares, const char *address) {
  // On loopback it is the host, or a proxy that stands for everyone.
  Address own;
  if (address_parse(address, &own) && address_is_loopback(own))
    return 0;
  Address network = address_network(address, IPV6_BITS);
  uint8_t hash[crypto_shorthash_BYTES];
  crypto_shorthash(hash, network.s6_addr, sizeof network, shares->key);
  return (Payer)(1 + (hash[0] << 8 | hash[1]) % UINT16_MAX);
}

void shares_charge(Shares *shares, Payer payer, size_t bytes) {
  if (!payer)
    return;
  int64_t now_ns = shares->clock->monotonic_ns(), before_ns = shares->forgiven_ns[payer];
  int64_t cost_ns = (int64_t)((double)bytes * shares->ns_per_byte);
  while (!atomic_compare_exchange_weak(
      &shares->forgiven_ns[payer], &before_ns,
      min_i64(max_i64(before_ns, now_ns) + cost_ns, now_ns + LARGEST_DEBT_NS)))
    continue;
}

bool shares_allow(const Shares *shares, Payer payer, Failure *refusal) {
  return !payer || !store_is_half_full(shares->store) ||
         shares->forgiven_ns[payer] - shares->clock->monotonic_ns() <= DAY_NS ||
         FAIL(refusal, ERROR_STORAGE,
              "Guests on your network have used up their share of the server's storage for now.");
}
