// The kinds of value that a config key can have: how each is read, and written back.
#pragma once

#include "contest/config.h"

typedef struct Key Key;

// One key of one section.
typedef struct {
  const Key *key;
  void *at;
  const char *config_path; // NULL for the demo
  Schedule *schedule;      // in a challenge
} Field;

typedef struct {
  bool (*read)(const Field *field, const char *text, Failure *failure);
  // Writes nothing for a value that is not set.
  void (*write)(const Field *field, Buffer *out);
} ValueKind;

struct Key {
  const char *name;
  const ValueKind *kind;
  size_t offset;
  bool in_rules;            // the offset is into Rules, not Challenge
  int64_t min, max;         // of a number, or a duration in nanoseconds
  bool may_be_unlimited;    // NEVER_NS for a duration, 0 for a number
  const char *const *words; // an enum's values, in order, ending with NULL
  const char *guess;        // another name that people try, to be pointed here
};

extern const ValueKind text_value, path_value, flag_value, whole_value, duration_value, word_value,
    zone_value, opening_value, date_value, page_value, address_value, url_value, private_url_value,
    database_value, origins_value, proxies_value;

// Reads "true", "no", "on" and the like.
bool value_read_flag(const char *text, bool *value, Failure *failure);
// Writes a text so that reading it gives the same text.
void value_write_text(Buffer *out, const char *text);
