// Dates and time zones, on ICU. An instant is Unix milliseconds. A local time is what a zone's
// clocks read, counted the same way, so that every local day is DAY_MS long.
#pragma once

#include <stdint.h>

#include "proto/errors.h"

#define DAY_MS INT64_C(86400000)
enum { ZONE_NAME_BYTES = 64 };

// Finds an IANA zone whatever its case, and copies its proper spelling to `name`.
bool zone_find(const char *text, char name[ZONE_NAME_BYTES], Failure *failure);
// `zone` is a name from zone_find, or "" for UTC.
int64_t zone_local_ms(const char *zone, int64_t instant_ms);
// The first instant at which the zone's clocks read `local_ms` or later.
int64_t zone_instant_ms(const char *zone, int64_t local_ms);

typedef struct {
  int64_t instant_ms, local_ms;
  bool has_time; // false for a bare date, which is taken at 00:00
} Date;

// Reads "2027-03-01 09:00", ISO 8601, "1.3.2027 9:00", "March 1, 2027 9am" and the like, in `zone`
// unless it has an offset. "01/02/2027" could be either of two days, and is refused.
bool date_parse(const char *text, const char *zone, Date *date, Failure *failure);

typedef struct {
  char text[32];
} DateText;

// "2027-03-01 09:00", with seconds if there are any.
DateText date_format(int64_t local_ms);
// "2027-03-01T09:00:00.000Z".
DateText date_format_iso(int64_t instant_ms);
