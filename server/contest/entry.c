#include "contest/entry.h"

#include <math.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>

#include "contest/hall.h"
#include "contest/shares.h"
#include "contest/throttle.h"
#include "contest/ticket.h"
#include "proto/encoding.h"
#include "proto/memory.h"
#include "store/codes.h"
#include "text/unicode.h"

enum { SHORTEST_GUEST = 16, LONGEST_GUEST = 128, DIGEST_BYTES = 16 };

struct Entry {
  Throttle *throttle;
};

Entry *entry_new(void) {
  Entry *entry = memory_zeroed(sizeof *entry);
  entry->throttle = throttle_new();
  return entry;
}

void entry_free(Entry *entry) {
  throttle_free(entry->throttle);
  free(entry);
}

static void hash_text(const char *text, uint8_t digest[DIGEST_BYTES]) {
  crypto_generichash(digest, DIGEST_BYTES, (const uint8_t *)text, strlen(text), NULL, 0);
}

static bool admit_guest(const Shares *shares, const Message *join, const char *address,
                        Player *player, Failure *failure) {
  if (!shares_allow(shares, shares_payer(shares, address), failure))
    return false;
  uint8_t digest[DIGEST_BYTES];
  if (!join->guest)
    randombytes_buf(digest, sizeof digest);
  else if (strlen(join->guest) >= SHORTEST_GUEST && strlen(join->guest) <= LONGEST_GUEST)
    hash_text(join->guest, digest);
  else
    return FAIL(failure, ERROR_BAD_FIELD, "\"guest\" must be a secret of %d to %d characters",
                SHORTEST_GUEST, LONGEST_GUEST);
  snprintf(player->id, sizeof player->id, GUEST_PLAYER_PREFIX "%s",
           hex_format(digest, sizeof digest).text);
  return unicode_clean_name(join->name ? join->name : "", player->name, failure);
}

// The host's name for a player wins over the one they typed. Their id is never shown in its place,
// as it may be an email address.
static bool give_name(Player *player, const char *from_host, const char *typed, Failure *failure) {
  if (*from_host) {
    snprintf(player->name, sizeof player->name, "%s", from_host);
  } else if (typed && *typed) {
    return unicode_clean_name(typed, player->name, failure);
  } else {
    uint8_t digest[DIGEST_BYTES];
    hash_text(player->id, digest);
    snprintf(player->name, sizeof player->name, "Player %02X%02X", digest[0], digest[1]);
  }
  return true;
}

static bool has_reserved_prefix(const char *id) {
  static const char *const prefixes[] = {GUEST_PLAYER_PREFIX, CODE_PLAYER_PREFIX,
                                         TICKET_PLAYER_PREFIX};
  for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
    if (strncmp(id, prefixes[i], strlen(prefixes[i])) == 0)
      return true;
  }
  return false;
}

static bool admit_ticket(const Contest *contest, const Challenge *challenge, const Message *join,
                         Player *player, Failure *failure) {
  if (!join->ticket || !*join->ticket)
    return FAIL(failure, ERROR_TICKET_REQUIRED,
                "This challenge needs a ticket. Open it through the organiser's site or link.");
  Ticket ticket;
  if (!ticket_verify(join->ticket, challenge->name, contest->secrets.ticket_secret,
                     contest->clock->calendar_ms(), &ticket, failure))
    return false;
  snprintf(player->id, sizeof player->id, "%s%s",
           has_reserved_prefix(ticket.player) ? TICKET_PLAYER_PREFIX : "", ticket.player);
  player->extra_ns = ticket.extra_ns;
  return give_name(player, ticket.name, join->name, failure);
}

typedef struct {
  StoreJob job;
  Contest *contest;
  char challenge[LIMIT_CHALLENGE_NAME_BYTES + 1];
  Code code;
  Guess guess;
  char *typed_name;
  CodeHolder holder;
  EntryDone *done;
  void *context;
} CodeLookup;

static bool refuse_for_now(int64_t wait_ns, Failure *failure) {
  double seconds = ceil(seconds_from_ns(wait_ns));
  failure_set(failure, ERROR_TOO_FAST,
              "Too many wrong codes have come from your network. Check yours, and try again in "
              "%.0f s.",
              seconds);
  failure->retry_after_seconds = seconds;
  return false;
}

static bool refuse_wrong_code(Contest *contest, Guess guess, const char *sentence,
                              Failure *failure) {
  int64_t wait_ns =
      throttle_count_wrong(contest->entry->throttle, guess, contest->clock->monotonic_ns());
  return wait_ns ? refuse_for_now(wait_ns, failure)
                 : FAIL(failure, ERROR_CODE_INVALID, "%s", sentence);
}

static bool find_holder(StoreJob *job, Sql *sql) {
  CodeLookup *lookup = CONTAINER_OF(job, CodeLookup, job);
  return codes_find(sql, lookup->challenge, lookup->code.text, &lookup->holder);
}

static bool admit_holder(const CodeLookup *lookup, Player *player, Failure *failure) {
  if (lookup->job.failure.code) {
    failure_set(failure, ERROR_STORAGE, "The server cannot check codes just now. Try again soon.");
    failure->retry_after_seconds = 1;
    return false;
  }
  if (!*lookup->holder.player || lookup->holder.cancelled)
    return refuse_wrong_code(lookup->contest, lookup->guess,
                             "That code is not valid for this challenge. Check it for typing "
                             "mistakes, or ask the organiser.",
                             failure);
  memcpy(player->id, lookup->holder.player, sizeof player->id);
  player->extra_ns = lookup->holder.extra_ns;
  return give_name(player, lookup->holder.name, lookup->typed_name, failure);
}

static void on_holder(StoreJob *job) {
  CodeLookup *lookup = CONTAINER_OF(job, CodeLookup, job);
  Player player = {0};
  Failure refusal = {0};
  lookup->done(lookup->context, admit_holder(lookup, &player, &refusal) ? &player : NULL, &refusal);
  free(lookup->typed_name);
  free(lookup);
}

// Returns whether the code is worth looking up.
static bool screen_code(CodeLookup *lookup, const char *typed, const char *address,
                        Failure *failure) {
  if (!typed || !*typed)
    return FAIL(failure, ERROR_CODE_REQUIRED,
                "This challenge needs the personal code that the organiser gave you.");
  Contest *contest = lookup->contest;
  bool whole = code_parse(typed, &lookup->code);
  lookup->guess = throttle_guess(contest->entry->throttle, address, &lookup->code);
  int64_t wait_ns =
      throttle_wait_ns(contest->entry->throttle, lookup->guess, contest->clock->monotonic_ns());
  if (wait_ns)
    return refuse_for_now(wait_ns, failure);
  return whole || refuse_wrong_code(contest, lookup->guess,
                                    "A code has 12 letters and digits, like 7K3M-Q9XD-4HTW. Check "
                                    "that you typed all of yours.",
                                    failure);
}

static void look_up_code(Hall *hall, const Challenge *challenge, const Message *join,
                         const char *address, EntryDone *done, void *context) {
  CodeLookup lookup = {.job = {.mode = STORE_READ, .run = find_holder, .done = on_holder},
                       .contest = hall_contest(hall),
                       .done = done,
                       .context = context};
  Failure refusal = {0};
  if (!screen_code(&lookup, join->code, address, &refusal)) {
    done(context, NULL, &refusal);
    return;
  }
  snprintf(lookup.challenge, sizeof lookup.challenge, "%s", challenge->name);
  lookup.typed_name = string_copy(join->name);
  CodeLookup *kept = memory_copy(&lookup, sizeof lookup);
  contest_submit(hall, &kept->job);
}

void entry_admit(Hall *hall, const Challenge *challenge, const Message *join, const char *address,
                 EntryDone *done, void *context) {
  if (challenge->entry == ENTRY_CODE) {
    look_up_code(hall, challenge, join, address, done, context);
    return;
  }
  Player player = {0};
  Failure refusal = {0};
  bool admitted = challenge->entry == ENTRY_TICKET
                      ? admit_ticket(hall_contest(hall), challenge, join, &player, &refusal)
                      : admit_guest(hall_contest(hall)->shares, join, address, &player, &refusal);
  done(context, admitted ? &player : NULL, &refusal);
}
