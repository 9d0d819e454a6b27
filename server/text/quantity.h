// Numbers and durations as people write them. An error's message quotes the text and gives the fix.
#pragma once

#include "proto/errors.h"
#include "proto/units.h"

// "12", "-0.5" or "0,5". "1,500" could be either of two numbers, and is refused.
bool number_parse(const char *text, double *value, Failure *failure);
// As number_parse, but refuses fractions and "1.000".
bool whole_parse(const char *text, double *value, Failure *failure);
// "75s", "1m15s", "1 min 15 sec", "1.25 minutes", "0:01:15" or "PT1M15S". A bare number is seconds.
bool duration_parse(const char *text, int64_t *duration_ns, Failure *failure);

typedef struct {
  char text[64];
} DurationText;

// Such as "1m 15s" or "250ms".
DurationText duration_format(int64_t duration_ns);
