// Slows the guessing of codes without locking out a classroom that shares one address.
//
// An address may get 30 codes wrong, and one more every 2 s. Past that it is suspect, and each
// beginning of a code (three characters) may be wrong only three times, and once more every 10 s.
// So a guesser gets few tries at any code, while a neighbour's code, which begins differently,
// still works. Memory is fixed. Any thread may call.
#pragma once

#include <stdint.h>

#include "contest/code.h"

typedef struct Throttle Throttle;

// Who is trying what, reduced to two counters.
typedef struct {
  uint16_t address, beginning;
} Guess;

Throttle *throttle_new(void);
void throttle_free(Throttle *throttle);

Guess throttle_guess(const Throttle *throttle, const char *address, const Code *code);
// How long before this guess may be looked up; 0 for now.
int64_t throttle_wait_ns(const Throttle *throttle, Guess guess, int64_t now_ns);
// Counts a wrong guess. Returns how long a suspect address should wait, or 0 if it is not suspect.
int64_t throttle_count_wrong(Throttle *throttle, Guess guess, int64_t now_ns);
