#include "text/table.h"

#include <assert.h>
#include <csv.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>

#include "proto/memory.h"
#include "text/file.h"
#include "text/headings.h"
#include "text/unicode.h"

enum { SAMPLE_BYTES = 64 * 1024, HEADING_SEARCH_ROWS = 50 };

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

static Headings match_row(const Table *table, const Row *row, Wanted wanted) {
  const char **cells = memory_zeroed(row->filled * sizeof *cells);
  for (int place = 0; place < (int)row->filled; place++)
    cells[place] = cell_of(table, row, place);
  Headings found = headings_match(cells, (int)row->filled, wanted);
  free(cells);
  return found;
}

static Headings find_headings(Table *table, Wanted wanted) {
  Headings best = headings_match(NULL, 0, wanted);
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
  file_take_line(bytes, length);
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
