#include "contest/entry.h"

#include <sodium.h>
#include <stdlib.h>

#include "proto/memory.h"
#include "text/unicode.h"

struct Entry {
  int unused;
};

Entry *entry_new(void) {
  return memory_zeroed(sizeof(Entry));
}

void entry_free(Entry *entry) {
  free(entry);
}

static bool admit_guest(const Message *join, Player *player, Failure *failure) {
  uint8_t digest[16];
  if (join->guest)
    crypto_generichash(digest, sizeof digest, (const uint8_t *)join->guest, strlen(join->guest),
                       NULL, 0);
  else
    randombytes_buf(digest, sizeof digest);
  memcpy(player->id, "guest:", 6);
  sodium_bin2hex(player->id + 6, sizeof player->id - 6, digest, sizeof digest);
  return unicode_clean_name(join->name ? join->name : "", player->name, failure);
}

void entry_admit(Hall *hall, const Challenge *challenge, const Message *join, const char *address,
                 EntryDone *done, void *context) {
  (void)hall;
  (void)address;
  Player player = {0};
  Failure refusal = {0};
  bool admitted = challenge->entry == ENTRY_OPEN ? admit_guest(join, &player, &refusal)
                                                 : FAIL(&refusal, ERROR_TICKET_REQUIRED,
                                                        "This challenge is not open to guests.");
  done(context, admitted ? &player : NULL, &refusal);
}
