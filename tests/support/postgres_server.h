// One throwaway PostgreSQL server for a test program.
#pragma once

#include <stdbool.h>

// cmocka's set-up and tear-down of a group.
int postgres_up(void **state);
int postgres_down(void **state);
bool postgres_is_up(void);
// Stops it as a crash would, and starts it on the same data.
void postgres_crash(void);
void postgres_start(void);
// The URL of a new, empty schema. The caller frees it.
char *postgres_new_url(void);
