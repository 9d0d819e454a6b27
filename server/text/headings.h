// Tells which of a table's columns the cells of one row name.
#pragma once

#include <stdint.h>

#include "text/table.h"

// A longer cell is no heading.
enum { HEADING_BYTES = 100 };

typedef struct {
  const TableColumn *columns;
  size_t count;
} Wanted;

// One row, taken as the headings.
typedef struct {
  int places[TABLE_MAX_COLUMNS];
  uint64_t remarked; // a bit for each column whose heading has a remark
  int score;
  int twin, twin_of; // two places that mean one column, if `twin` is not 0
} Headings;

Headings headings_match(const char *const *cells, int count, Wanted wanted);
