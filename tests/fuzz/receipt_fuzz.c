// Anyone can sign a receipt, so `tickd verify` replays rules and journals that nobody vouches for.
#include <sodium.h>

#include "contest/receipt_verify.h"
#include "games/catalog.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
  static const uint8_t nobodys_key[RECEIPT_KEY_BYTES] = {1};
  assert(sodium_init() >= 0);
  Findings findings = {0};
  assert(!receipt_verify((const char *)bytes, length, game_catalog, nobodys_key, &findings));
  assert(findings.differences.length);
  buffer_free(&findings.facts);
  buffer_free(&findings.differences);
  return 0;
}
