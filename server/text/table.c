#include "text/table.h"

#include <assert.h>
#include <csv.h>
#include <ctype.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>

#include "proto/memory.h"
#include "text/unicode.h"

enum { SAMPLE_BYTES = 64 * 1024, HEADING_SEARCH_ROWS = 50, HEADING_BYTES = 100 };

typedef struct {
  uint32_t number, first_cell, width;
  uint32_t filled; // the width up to the last cell with text
} Row;

struct Table {
  const char *name;
  Buffer texts;   // the cells, each with a NUL
  Buffer offsets; // a uint32_t for each cell, into `texts`
  Buffer rows;    // a Row for each that is not empty
  Row next;       // the one being read
  int last_break;
  bool bad_quote;
  size_t body; // rows up to and including the headings
  int width;
  int places[TABLE_MAX_COLUMNS];
};

static size_t stored_rows(const Table *table) {
  return table->rows.length / sizeof(Row);
}

static const Row *stored_row(const Table *table, size_t index) {
  assert(index < stored_rows(table));
  return (const Row *)(const void *)table->rows.bytes + index;
}

static const char *cell_of(const Table *table, const Row *row, int place) {
  if (place < 0 || (uint32_t)place >= row->width)
    return "";
  const uint32_t *offsets = (const void *)table->offsets.bytes;
  return table->texts.bytes + offsets[row->first_cell + (uint32_t)place];
}

static void on_cell(void *bytes, size_t length, void *context) {
  Table *table = context;
  const char *text = bytes ? bytes : "";
  unicode_trim(&text, &length);
  uint32_t offset = (uint32_t)table->texts.length;
  buffer_add(&table->offsets, &offset, sizeof offset);
  for (size_t i = 0; i < length; i++) {
    if (text[i] != '\r')
      buffer_add_byte(&table->texts, text[i]);
    else if (i + 1 == length || text[i + 1] != '\n')
      buffer_add_byte(&table->texts, '\n');
  }
  buffer_add_byte(&table->texts, '\0');
  table->next.width++;
  if (length)
    table->next.filled = table->next.width;
}

static void on_break(int character, void *context) {
  Table *table = context;
  Row row = table->next;
  bool second_half = character == '\n' && table->last_break == '\r' && !row.width;
  table->last_break = character;
  // A table copied from Markdown may still have its fence.
  bool fence = row.width == 1 && strncmp(cell_of(table, &row, 0), "```", 3) == 0;
  if (row.filled && !fence)
    buffer_add(&table->rows, &row, sizeof row);
  table->next =
      (Row){.number = row.number + !second_half, .first_cell = row.first_cell + row.width};
}

// Stops at a quoted cell that does not end properly, since it would swallow the rows below.
static Table *split(const char *bytes, size_t length, char separator) {
  enum { STRICT = CSV_REPALL_NL | CSV_STRICT | CSV_STRICT_FINI };
  Table *table = memory_zeroed(sizeof *table);
  table->next.number = 1;
  struct csv_parser parser;
  csv_init(&parser, STRICT);
  csv_set_delim(&parser, (unsigned char)separator);
  csv_set_blk_size(&parser, SAMPLE_BYTES);
  size_t done = 0;
  while ((done += csv_parse(&parser, bytes + done, length - done, on_cell, on_break, table)) <
             length &&
         !parser.quoted) {
    // A quote inside a bare cell, as in 5" nail, is just text.
    csv_set_opts(&parser, CSV_REPALL_NL);
    done += csv_parse(&parser, bytes + done, 1, on_cell, on_break, table);
    csv_set_opts(&parser, STRICT);
  }
  table->bad_quote = done < length || csv_fini(&parser, on_cell, on_break, table) != 0;
  csv_free(&parser);
  return table;
}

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

static Headings match_row(const Table *table, const Row *row, Wanted wanted) {
  Headings found = {0};
  memset(found.places, -1, sizeof found.places);
  Buffer unmatched = {0};
  for (int place = 0; place < (int)row->filled; place++) {
    const char *cell = cell_of(table, row, place);
    if (*cell && strlen(cell) <= HEADING_BYTES && !match_cell(&found, cell, place, wanted, false))
      buffer_add(&unmatched, &place, sizeof place);
  }
  const int *places = (const void *)unmatched.bytes;
  for (size_t i = 0; i < unmatched.length / sizeof *places; i++)
    match_cell(&found, cell_of(table, row, places[i]), places[i], wanted, true);
  buffer_free(&unmatched);
  return found;
}

static Headings find_headings(Table *table, Wanted wanted) {
  Headings best = match_row(table, &(Row){0}, wanted);
  for (size_t i = 0; i < stored_rows(table) && i < HEADING_SEARCH_ROWS; i++) {
    Headings found = match_row(table, stored_row(table, i), wanted);
    if (found.score > best.score) {
      best = found;
      table->body = i + 1;
    }
  }
  return best;
}

static bool same_rows(const Table *table, const Row *a, const Row *b) {
  for (int place = 0; a->filled == b->filled && place < (int)a->filled; place++) {
    if (strcmp(cell_of(table, a, place), cell_of(table, b, place)) != 0)
      return false;
  }
  return a->filled == b->filled;
}

// Lists that were pasted together, or printed in pages, have their headings more than once.
static void drop_repeated_headings(Table *table) {
  Row *rows = (void *)table->rows.bytes;
  size_t kept = table->body;
  for (size_t i = table->body; i < stored_rows(table); i++) {
    if (!table->body || !same_rows(table, &rows[table->body - 1], &rows[i]))
      rows[kept++] = rows[i];
  }
  table->rows.length = kept * sizeof(Row);
}

// The first row with text to the right of the headings (or of the first row), or the row count.
static size_t first_overlong_row(const Table *table) {
  size_t row = 0;
  while (row < table_row_count(table) &&
         stored_row(table, table->body + row)->filled <=
             stored_row(table, table->body ? table->body - 1 : 0)->width)
    row++;
  return row;
}

// The separator that gives the most headings, and among those one that the rows agree with. So a
// single column of "Lovelace, Ada" stays whole.
static char choose_separator(const char *bytes, size_t length, Wanted wanted) {
  char best = ',';
  int best_score = -1;
  for (const char *separator = ",;\t"; *separator; separator++) {
    Table *table = split(bytes, length < SAMPLE_BYTES ? length : SAMPLE_BYTES, *separator);
    int score = 8 * find_headings(table, wanted).score;
    score += 4 * (!table->bad_quote || length > SAMPLE_BYTES);
    score += 2 * (first_overlong_row(table) == table_row_count(table));
    score += !table->body && stored_rows(table) && stored_row(table, 0)->width > 1;
    if (score > best_score) {
      best_score = score;
      best = *separator;
    }
    table_free(table);
  }
  return best;
}

// Reads Excel's "sep=;" line, which it does not count as a row. Returns 0 if there is none.
static char take_declared_separator(const char **bytes, size_t *length) {
  size_t quote = *length && **bytes == '"';
  if (*length < 6 + quote || strncasecmp(*bytes + quote, "sep=", 4) != 0 ||
      !strchr(",;\t|", (*bytes)[quote + 4]))
    return 0;
  char separator = (*bytes)[quote + 4];
  size_t end = 0;
  while (end < *length && (*bytes)[end] != '\r' && (*bytes)[end] != '\n')
    end++;
  end += end < *length && (*bytes)[end] == '\r';
  end += end < *length && (*bytes)[end] == '\n';
  *bytes += end;
  *length -= end;
  return separator;
}

typedef struct {
  char text[8];
} Letters;

static Letters column_letters(int place) {
  Letters out = {0};
  for (place++; place > 0; place = (place - 1) / 26) {
    memmove(out.text + 1, out.text, sizeof out.text - 2);
    out.text[0] = (char)('A' + (place - 1) % 26);
  }
  return out;
}

static bool fail_at(const Table *table, size_t number, int place, const char *cause,
                    Failure *failure) {
  const char *heading = table_heading(table, place);
  bool named = *heading && strlen(heading) <= HEADING_BYTES;
  return FAIL(failure, ERROR_BAD_CONFIG, "%s: row %zu%s%s%s%s%s: %s", table->name, number,
              place < 0 ? "" : ", column ", column_letters(place).text, named ? " (" : "",
              named ? heading : "", named ? ")" : "", cause);
}

bool table_fail(const Table *table, size_t row, int place, Failure *failure, const char *format,
                ...) {
  char cause[sizeof failure->message];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(cause, sizeof cause, format, arguments);
  va_end(arguments);
  return fail_at(table, table_row_number(table, row), place, cause, failure);
}

static bool check_shape(Table *table, Wanted wanted, Failure *failure) {
  Headings headings = find_headings(table, wanted);
  memcpy(table->places, headings.places, sizeof table->places);
  if (table->bad_quote)
    return fail_at(table, table->next.number, (int)table->next.width,
                   "a cell that starts with a quote must end with one, and quotes inside it must "
                   "be doubled",
                   failure);
  for (size_t i = 0; i < wanted.count; i++) {
    const char *name = wanted.columns[i].headings;
    if (wanted.columns[i].required && headings.places[i] < 0)
      return FAIL(failure, ERROR_BAD_CONFIG,
                  "%s: no column has the heading \"%.*s\" in the first %d rows", table->name,
                  (int)strcspn(name, "|"), name, HEADING_SEARCH_ROWS);
  }
  if (headings.twin) {
    failure_set(failure, ERROR_BAD_CONFIG, "means the same as column %s; rename or remove one",
                column_letters(headings.twin_of).text);
    return fail_at(table, stored_row(table, table->body - 1)->number, headings.twin,
                   failure->message, failure);
  }
  drop_repeated_headings(table);
  size_t overlong = first_overlong_row(table);
  if (table->body && overlong < table_row_count(table))
    return table_fail(table, overlong, (int)stored_row(table, table->body + overlong)->filled - 1,
                      failure,
                      "there are more cells than headings; put quotes around text that has a "
                      "comma or semicolon in it");
  for (size_t i = table->body ? table->body - 1 : 0; i < stored_rows(table); i++) {
    if ((int)stored_row(table, i)->filled > table->width)
      table->width = (int)stored_row(table, i)->filled;
  }
  return true;
}

Table *table_read(const char *name, const char *bytes, size_t length, const TableColumn *columns,
                  size_t column_count, Failure *failure) {
  assert(column_count <= TABLE_MAX_COLUMNS && length < INT32_MAX / 2);
  bytes = bytes ? bytes : "";
  if (!unicode_check_file(name, &bytes, &length, failure))
    return NULL;
  Wanted wanted = {columns, column_count};
  char separator = take_declared_separator(&bytes, &length);
  Table *table =
      split(bytes, length, separator ? separator : choose_separator(bytes, length, wanted));
  table->name = name;
  if (check_shape(table, wanted, failure))
    return table;
  table_free(table);
  return NULL;
}

void table_free(Table *table) {
  if (!table)
    return;
  buffer_free(&table->texts);
  buffer_free(&table->offsets);
  buffer_free(&table->rows);
  free(table);
}

size_t table_row_count(const Table *table) {
  return stored_rows(table) - table->body;
}

size_t table_row_number(const Table *table, size_t row) {
  return stored_row(table, table->body + row)->number;
}

int table_place(const Table *table, size_t column) {
  return table->places[column];
}

int table_width(const Table *table) {
  return table->width;
}

const char *table_heading(const Table *table, int place) {
  return table->body ? cell_of(table, stored_row(table, table->body - 1), place) : "";
}

const char *table_cell(const Table *table, size_t row, int place) {
  return cell_of(table, stored_row(table, table->body + row), place);
}

void table_write_cell(Buffer *out, const char *text) {
  buffer_add_byte(out, '"');
  char first = text[strspn(text, " ")];
  if (first && strchr("=+-@\t\r\n", first))
    buffer_add_byte(out, '\'');
  for (; *text; text++) {
    if (*text == '"')
      buffer_add_byte(out, '"');
    buffer_add_byte(out, *text);
  }
  buffer_add_byte(out, '"');
}
