#include "cli/class_list.h"

#include <stdio.h>
#include <stdlib.h>

#include "contest/entry.h"
#include "contest/ticket.h"
#include "proto/memory.h"
#include "text/quantity.h"
#include "text/table.h"
#include "text/unicode.h"

enum { NAME, PERSON, FIRST_NAME, LAST_NAME, ID, EMAIL, EXTRA_TIME, COLUMN_COUNT };
// Leaves room in a player id for the prefix.
enum { KEY_BYTES = LIMIT_PLAYER_ID_BYTES - 16 };

static const TableColumn columns[COLUMN_COUNT] = {
    [NAME] = {"name|names|full name|display name|student name|pupil name|player name|nom|nombre"},
    [PERSON] = {"student|pupil|player|participant|learner|team|nickname"},
    [FIRST_NAME] = {"first name|first|given name|forename|vorname|prénom"},
    [LAST_NAME] = {"last name|last|surname|family name|nachname|apellido|apellidos"},
    [ID] = {"id|student id|student number|id number|player id|user id|pupil id|pupil number"},
    [EMAIL] = {"email|email address|mail"},
    [EXTRA_TIME] = {"extra time|additional time|extended time", .may_have_remark = true},
};

ClassList class_list_numbered(size_t count) {
  ClassList list = {memory_zeroed(count * sizeof(Person)), count};
  for (size_t i = 0; i < count; i++) {
    Buffer player = {0};
    buffer_printf(&player, NUMBERED_PLAYER_PREFIX "%zu", i + 1);
    list.people[i] =
        (Person){buffer_text(&player), string_copy(""), string_copy(""), string_copy("")};
  }
  return list;
}

static const char *cell(const Table *table, size_t row, size_t column) {
  return table_cell(table, row, table_place(table, column));
}

// The place that an error about a name points to, or -1 if no column has names.
static int name_place(const Table *table) {
  for (size_t column = NAME; column <= LAST_NAME; column++) {
    if (table_place(table, column) >= 0)
      return table_place(table, column);
  }
  return table_width(table) == 1 && !*table_heading(table, 0) ? 0 : -1;
}

// "Ann" is a word of "Lee, Ann" but not of "Annand".
static bool has_word(const char *text, const char *word) {
  for (const char *at = text; (at = strstr(at, word)); at++) {
    if ((at == text || strchr(" ,", at[-1])) && strchr(" ,", at[strlen(word)]))
      return true;
  }
  return false;
}

static bool read_name(const Table *table, size_t row, char name[LIMIT_NAME_BYTES + 1],
                      Failure *failure) {
  const char *first = cell(table, row, FIRST_NAME), *last = cell(table, row, LAST_NAME);
  const char *whole = table_cell(table, row, name_place(table));
  if (strlen(first) + strlen(last) + strlen(whole) > 4 * (size_t)LIMIT_NAME_BYTES)
    return table_fail(table, row, name_place(table), failure, "this is too long for a name");
  Buffer text = {0};
  // Beside a column for one half, "Name" may hold only the other half.
  if (*first && *last && (table_place(table, NAME) < 0 || !*whole))
    buffer_printf(&text, "%s %s", first, last);
  else if (*first && table_place(table, LAST_NAME) < 0 && !has_word(whole, first))
    buffer_printf(&text, "%s %s", first, whole);
  else if (*last && !*first && !has_word(whole, last))
    buffer_printf(&text, "%s %s", whole, last);
  else
    buffer_add_text(&text, whole);
  bool valid = unicode_clean_name(buffer_text(&text), name, failure);
  buffer_free(&text);
  return valid || table_fail(table, row, name_place(table), failure, "%s", failure->message);
}

static bool read_extra_time(const Table *table, size_t row, int64_t *extra_ns, Failure *failure) {
  const char *text = cell(table, row, EXTRA_TIME);
  if (!*text)
    return true;
  // In this column a bare number could as well be minutes, or per cent.
  if (duration_parse(text, extra_ns, failure) && *extra_ns <= LONGEST_EXTRA_NS &&
      (!*extra_ns || text[strspn(text, "0123456789.,")]))
    return true;
  return table_fail(table, row, table_place(table, EXTRA_TIME), failure,
                    "\"%.60s\" is not a duration of up to a day; write it like 30s or 5m", text);
}

static bool read_person(const Table *table, size_t row, Person *person, Failure *failure) {
  char name[LIMIT_NAME_BYTES + 1];
  if (!read_name(table, row, name, failure) ||
      !read_extra_time(table, row, &person->extra_ns, failure))
    return false;
  person->name = string_copy(name);
  person->id = string_copy(cell(table, row, ID));
  // A spreadsheet may have taken the id for a number.
  char *fraction = person->id + strspn(person->id, "0123456789");
  if (fraction > person->id && (strcmp(fraction, ".0") == 0 || strcmp(fraction, ",0") == 0))
    *fraction = '\0';
  person->email = string_copy(cell(table, row, EMAIL));
  // Not the email address: siblings may share one.
  char *key = unicode_fold(*person->id ? person->id : name);
  Buffer player = {0};
  buffer_printf(&player, CODE_PLAYER_PREFIX "%s%s", *key == '#' ? "#" : "", key);
  person->player = buffer_text(&player);
  size_t length = strlen(key);
  free(key);
  return length <= KEY_BYTES ||
         table_fail(table, row, *person->id ? table_place(table, ID) : name_place(table), failure,
                    "this is longer than %d bytes", KEY_BYTES);
}

// By player and then by row.
static int compare_people(const void *a, const void *b) {
  const Person *first = *(Person *const *)a, *second = *(Person *const *)b;
  int order = strcmp(first->player, second->player);
  return order ? order : (first > second) - (first < second);
}

// Their order cannot tell two people apart: sorting the list would swap their codes and results.
static bool check_distinct(ClassList *list, const Table *table, Failure *failure) {
  Person **sorted = list->by_player = memory_zeroed(list->count * sizeof *sorted);
  for (size_t i = 0; i < list->count; i++)
    sorted[i] = &list->people[i];
  qsort(sorted, list->count, sizeof *sorted, compare_people);
  for (size_t i = 1; i < list->count; i++) {
    const Person *earlier = sorted[i - 1], *person = sorted[i];
    if (strcmp(person->player, earlier->player) != 0)
      continue;
    size_t row = (size_t)(person - list->people);
    size_t other = table_row_number(table, (size_t)(earlier - list->people));
    if (*person->id || *earlier->id)
      return table_fail(table, row, table_place(table, ID), failure, "row %zu has the same id",
                        other);
    return table_fail(
        table, row, name_place(table), failure,
        "row %zu is also \"%.60s\". Add an initial to the name of whoever has no code "
        "yet, or give them an id in a column \"id\"",
        other, person->name);
  }
  return true;
}

static bool read_people(ClassList *list, const char *file_name, const Table *table,
                        Failure *failure) {
  size_t count = table_row_count(table);
  if (!count || count > MAX_PEOPLE)
    return FAIL(failure, ERROR_BAD_CONFIG, "%s: a list needs from 1 to %d people, and this has %zu",
                file_name, MAX_PEOPLE, count);
  if (name_place(table) < 0)
    return FAIL(failure, ERROR_BAD_CONFIG,
                "%s: no column has the heading \"name\", \"first name\" or \"last name\"; put one "
                "above the names",
                file_name);
  *list = (ClassList){memory_zeroed(count * sizeof(Person)), count,
                      .has_ids = table_place(table, ID) >= 0,
                      .has_emails = table_place(table, EMAIL) >= 0,
                      .lacks_headings = !*table_heading(table, name_place(table))};
  for (size_t row = 0; row < count; row++) {
    if (!read_person(table, row, &list->people[row], failure))
      return false;
  }
  return check_distinct(list, table, failure);
}

bool class_list_parse(ClassList *list, const char *file_name, const char *bytes, size_t length,
                      Failure *failure) {
  *list = (ClassList){0};
  Table *table = table_read(file_name, bytes, length, columns, COLUMN_COUNT, failure);
  bool valid = table && read_people(list, file_name, table, failure);
  table_free(table);
  return valid;
}

static int compare_with_player(const void *player, const void *person) {
  return strcmp(player, (*(Person *const *)person)->player);
}

bool class_list_has(const ClassList *list, const char *player) {
  return bsearch(player, list->by_player, list->count, sizeof *list->by_player,
                 compare_with_player);
}

void class_list_free(ClassList *list) {
  for (size_t i = 0; i < list->count; i++) {
    free(list->people[i].player);
    free(list->people[i].name);
    free(list->people[i].id);
    free(list->people[i].email);
  }
  free(list->people);
  free(list->by_player);
}
