// Ids of sessions, attempts and heats: 63 random bits, never 0, written as 16 hexadecimal digits.
#pragma once

#include <stdint.h>

typedef int64_t Id;
typedef struct {
  char text[17];
} IdText;

IdText id_format(Id id);
// Returns 0 unless `text` is an id. `text` may be NULL.
Id id_parse(const char *text);
