// A CSV table as spreadsheets save it: with or without a byte-order mark or a `sep=` line, split by
// commas, semicolons or tabs, with empty rows, and with titles above the headings.
#pragma once

#include "proto/buffer.h"
#include "proto/errors.h"

enum { TABLE_MAX_COLUMNS = 64 };

typedef struct {
  // The headings that mean this column, in lower case, such as "name|student|full name". The first
  // is used in messages. Case, spaces and punctuation in the file do not matter.
  // Columns that share a heading take its repeats in order.
  const char *headings;
  bool required;
  bool may_have_remark; // as in "Answer (A-D)" or "Question - 120 letters at most"
} TableColumn;

typedef struct Table Table;

// The headings are the row that names the most of `columns`. If none is required, a table may have
// no headings. `name` is for messages, and outlives the table.
Table *table_read(const char *name, const char *bytes, size_t length, const TableColumn *columns,
                  size_t column_count, Failure *failure);
void table_free(Table *table);

// Rows count from 0 below the headings, without the empty ones.
size_t table_row_count(const Table *table);
// The row's number as a spreadsheet shows it.
size_t table_row_number(const Table *table, size_t row);
// Where `columns[column]` is in the file, from 0; or -1 if the file lacks it.
int table_place(const Table *table, size_t column);
// How many places the widest row has.
int table_width(const Table *table);
// As written; "" if there is none.
const char *table_heading(const Table *table, int place);
// Trimmed, with "\n" for line breaks; "" if the cell is empty or `place` is -1.
const char *table_cell(const Table *table, size_t row, int place);

// Sets "NAME: row 7, column C (Answer): cause", without the column if `place` is -1. The old
// message may be an argument. Returns false.
__attribute__((format(printf, 5, 6))) bool table_fail(const Table *table, size_t row, int place,
                                                      Failure *failure, const char *format, ...);

// Appends one quoted cell, which a spreadsheet shows as text and never runs as a formula.
void table_write_cell(Buffer *out, const char *text);
