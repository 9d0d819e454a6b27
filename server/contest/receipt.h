// A receipt is all that is needed to play a finished round again, with its results, signed.
// docs/results.md has the format. Nothing here is quick enough for a tick thread.
#pragma once

#include "contest/names.h"
#include "contest/stored_round.h"
#include "core/round.h"
#include "proto/encoding.h"

#define RECEIPT_FORMAT 1
#define RECEIPT_KEY_BYTES 32
#define RECEIPT_SIGNATURE_BYTES 64

// The round has its rules. If it is not replayable, the receipt has no journal.
void receipt_write(Buffer *out, const StoredRound *stored, int seat, Names names,
                   const Secrets *secrets);
// The members that say whose attempt it was and how the round went, inside an open object.
void receipt_write_summary(Buffer *out, const RoundRow *row, int seat, Names names);
void receipt_write_result(Buffer *out, const char *key, const AttemptResult *result);
// `attempt` is one of the round's.
int round_row_seat(const RoundRow *row, Id attempt);

HexText receipt_seed_hash(const uint8_t seed[SEED_BYTES]);
// A short hash of one member. It proves nothing, but shows which part of a receipt was changed.
HexText receipt_checksum(const cJSON *member);
