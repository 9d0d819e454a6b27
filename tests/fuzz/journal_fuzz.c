// The first byte picks a challenge of the demo, and the rest is a journal. Playing its events and
// replaying what that recorded must give the same round.
#include <sodium.h>

#include "cli/config_file.h"
#include "core/replay.h"
#include "tests/fuzz/fuzz.h"

// Longer rounds only take longer.
#define LAST_INSTANT_NS (200 * SECOND_NS)

static Config *demo;

int LLVMFuzzerInitialize(int *argc, char ***argv) {
  (void)argc;
  (void)argv;
  assert(sodium_init() >= 0);
  demo = config_read(NULL, &(Failure){0});
  assert(demo);
  return 0;
}

static void play(Round *round, JournalReader reader, Buffer *recorded) {
  Event event;
  View view = {0};
  while (journal_next(&reader, &event)) {
    event.at_ns %= LAST_INSTANT_NS;
    round_apply(round, &event, recorded, &(Failure){0});
    view_reset(&view, NULL);
    round_view(round, 0, &view, recorded);
  }
  view_free(&view);
  round_apply(round, &(Event){.kind = EVENT_END, .value = OUTCOME_ABANDONED}, recorded,
              &(Failure){0});
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
  if (!length)
    return 0;
  static const uint8_t seed[SEED_BYTES];
  const Challenge *challenge = &demo->challenges[bytes[0] % demo->challenge_count];
  Round *live = round_new(challenge->rules, seed, challenge->players);
  Round *replayed = round_new(challenge->rules, seed, challenge->players);
  Buffer recorded = {0};
  play(live, (JournalReader){(const char *)bytes + 1, length - 1}, &recorded);
  assert(replay_all(replayed, recorded.bytes, recorded.length));
  assert(round_ended(live) && round_ended(replayed));
  for (int seat = 0; seat < challenge->players; seat++) {
    SeatResult a = round_result(live, seat), b = round_result(replayed, seat);
    assert(a.outcome == b.outcome && a.score == b.score && a.ranking_ns == b.ranking_ns);
    assert(memcmp(&a.readings, &b.readings, sizeof a.readings) == 0);
    assert(a.ranking_ns >= 0 && a.deadline_remaining_ns >= 0);
  }
  buffer_free(&recorded);
  round_free(live);
  round_free(replayed);
  return 0;
}
