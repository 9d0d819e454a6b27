// The people whom `tickd codes` makes codes for.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "proto/errors.h"

enum { MAX_PEOPLE = 100000 };

// The texts are owned, and "" where there is none.
typedef struct {
  char *player; // the same for this person whenever the list is read
  char *name, *id, *email;
  int64_t extra_ns;
} Person;

typedef struct {
  Person *people;
  size_t count;
  bool has_ids, has_emails;
  bool lacks_headings;
  Person **by_player; // sorted; NULL in a numbered list
} ClassList;

// People without names, who choose their own.
ClassList class_list_numbered(size_t count);
// Reads a CSV file's bytes. Call class_list_free whether or not it worked.
bool class_list_parse(ClassList *list, const char *file_name, const char *bytes, size_t length,
                      Failure *failure);
// Only for a list that was parsed.
bool class_list_has(const ClassList *list, const char *player);
void class_list_free(ClassList *list);
