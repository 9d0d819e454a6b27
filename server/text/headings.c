#include "text/headings.h"

#include <ctype.h>
#include <stdlib.h>

#include "text/unicode.h"

static const char *skip_punctuation(const char *text) {
  while (*text && *text != '|' && (uint8_t)*text < 0x80 && !isalnum((uint8_t)*text))
    text++;
  return text;
}

static bool is_heading(const char *folded, const char *headings) {
  for (; headings; headings = strchr(headings, '|')) {
    const char *a = skip_punctuation(folded), *b = skip_punctuation(headings += *headings == '|');
    while (*a && *a != '|' && *a == *b) {
      a = skip_punctuation(a + 1);
      b = skip_punctuation(b + 1);
    }
    if (!*a && (!*b || *b == '|'))
      return true;
  }
  return false;
}

// Folded, and without its remark if asked. "Student #" is not "Student".
static char *fold_heading(const char *cell, bool cut_remark) {
  char *folded = unicode_fold(cell), *dash = strstr(folded, " - ");
  if (cut_remark) {
    folded[dash ? (size_t)(dash - folded) : strlen(folded)] = '\0';
    folded[strcspn(folded, "([")] = '\0';
  }
  Buffer heading = {0};
  buffer_printf(&heading, "%s%s", folded,
                *folded && folded[strlen(folded) - 1] == '#' ? "number" : "");
  free(folded);
  return buffer_text(&heading);
}

// Returns whether the cell names a column. One with a remark gives way to one without.
static bool match_cell(Headings *found, const char *cell, int place, Wanted wanted, bool remarks) {
  char *folded = fold_heading(cell, remarks);
  int column = -1;
  for (size_t i = 0; *skip_punctuation(folded) && i < wanted.count; i++) {
    if ((column < 0 || found->places[column] >= 0) &&
        (!remarks || wanted.columns[i].may_have_remark) &&
        is_heading(folded, wanted.columns[i].headings))
      column = (int)i;
  }
  free(folded);
  if (column >= 0 && found->places[column] < 0) {
    found->places[column] = place;
    found->remarked |= (uint64_t)remarks << column;
    found->score += wanted.columns[column].required ? TABLE_MAX_COLUMNS : 1;
  } else if (column >= 0 && (!remarks || found->remarked >> column & 1)) {
    found->twin = place;
    found->twin_of = found->places[column];
  }
  return column >= 0;
}

Headings headings_match(const char *const *cells, int count, Wanted wanted) {
  Headings found = {0};
  memset(found.places, -1, sizeof found.places);
  Buffer unmatched = {0};
  for (int place = 0; place < count; place++) {
    const char *cell = cells[place];
    if (*cell && strlen(cell) <= HEADING_BYTES && !match_cell(&found, cell, place, wanted, false))
      buffer_add(&unmatched, &place, sizeof place);
  }
  const int *places = (const void *)unmatched.bytes;
  for (size_t i = 0; i < unmatched.length / sizeof *places; i++)
    match_cell(&found, cells[places[i]], places[i], wanted, true);
  buffer_free(&unmatched);
  return found;
}
