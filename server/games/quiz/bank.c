#include "games/quiz/bank.h"

#include <stdlib.h>
#include <strings.h>

#include "games/quiz/answer_key.h"
#include "proto/memory.h"
#include "text/quantity.h"
#include "text/words.h"

// Choices come in one of three layouts, each a run of columns.
enum {
  QUESTION,
  ANSWER,
  TYPE,
  SECONDS,
  POINTS,
  LETTERED,
  NUMBERED = LETTERED + LIMIT_CHOICES,
  WRONG = NUMBERED + LIMIT_CHOICES, // its first is the answer itself
  COLUMN_COUNT = WRONG + LIMIT_CHOICES
};

// clang-format off
#define CHOICE(label) {label "|choice " label "|option " label "|answer " label}
#define WRONG_HEADINGS(n) "wrong " n "|wrong answer " n "|incorrect " n "|incorrect answer " n "|distractor " n
static const TableColumn columns[COLUMN_COUNT] = {
    [QUESTION] = {"question|questions|question text|prompt", true},
    [ANSWER] = {"answer|answers|correct|correct answer|correct answers|correct option|"
                "correct choice|right answer|solution", true},
    [TYPE] = {"type|kind|question type"},
    [SECONDS] = {"seconds|time|time limit|time limit sec|time limit s|time limit seconds|"
                 "time s|time sec|time seconds|time in seconds|limit|duration"},
    [POINTS] = {"points|point|score|marks"},
    [LETTERED] = CHOICE("a"), CHOICE("b"), CHOICE("c"), CHOICE("d"), CHOICE("e"), CHOICE("f"),
    CHOICE("g"), CHOICE("h"), CHOICE("i"), CHOICE("j"),
    [NUMBERED] = CHOICE("1"), CHOICE("2"), CHOICE("3"), CHOICE("4"), CHOICE("5"), CHOICE("6"),
    CHOICE("7"), CHOICE("8"), CHOICE("9"), CHOICE("10"),
    [WRONG] = {""}, {WRONG_HEADINGS("1") "|" WRONG_HEADINGS("")}, {WRONG_HEADINGS("2")},
    {WRONG_HEADINGS("3")}, {WRONG_HEADINGS("4")}, {WRONG_HEADINGS("5")}, {WRONG_HEADINGS("6")},
    {WRONG_HEADINGS("7")}, {WRONG_HEADINGS("8")}, {WRONG_HEADINGS("9")},
};
// clang-format on

typedef struct {
  const Table *table;
  size_t index;
  int layout; // LETTERED, NUMBERED or WRONG
  Failure *failure;
} Row;

static const char *cell(const Row *row, int column) {
  return table_cell(row->table, row->index, table_place(row->table, (size_t)column));
}

static bool blame(const Row *row, int column, const char *cause) {
  return table_fail(row->table, row->index, table_place(row->table, (size_t)column), row->failure,
                    "%s", cause);
}

static bool read_choices(const Row *row, Question *question) {
  const char *slots[LIMIT_CHOICES], *answer = cell(row, ANSWER);
  int filled = 0;
  for (int i = 0; i < LIMIT_CHOICES; i++) {
    slots[i] = row->layout + i == WRONG ? answer : cell(row, row->layout + i);
    filled += *slots[i] != '\0';
    for (int earlier = 0; earlier < i; earlier++) {
      if (*slots[i] && strcmp(slots[i], slots[earlier]) == 0)
        return blame(row, row->layout + i, "this choice is in the row twice");
    }
  }
  question->right_is_first = row->layout == WRONG;
  if (filled == question->right_is_first)
    return true;
  if (filled == 1)
    return blame(row, QUESTION, "a question needs two choices or more, or none if it is typed");
  unsigned right_slots = 1;
  if (row->layout != WRONG &&
      !answer_key_choices(answer, slots, row->layout == NUMBERED, &right_slots, row->failure))
    return blame(row, ANSWER, row->failure->message);
  for (int i = 0; i < LIMIT_CHOICES; i++) {
    if (!*slots[i])
      continue;
    question->right_choices |= (right_slots >> i & 1) << question->choice_count;
    question->keeps_order |= strcasestr(slots[i], "of the above") != NULL;
    question->choices[question->choice_count++] = slots[i];
  }
  return true;
}

static bool read_kind(const Row *row, Question *question) {
  static const char *const names[][8] = {
      [QUESTION_SINGLE] = {"single", "single choice", "one", "radio"},
      [QUESTION_MULTIPLE] = {"multiple", "multi", "several", "checkbox", "checkboxes"},
      [QUESTION_TEXT] = {"text", "typed", "short answer", "open"}};
  // People say "multiple choice" of both kinds.
  static const char *const any_choice[] = {"choice", "multiple choice", "true/false", NULL};
  const char *type = cell(row, TYPE);
  int right_count = __builtin_popcount(question->right_choices);
  question->kind = !right_count      ? QUESTION_TEXT
                   : right_count > 1 ? QUESTION_MULTIPLE
                                     : QUESTION_SINGLE;
  if (!*type || word_index(type, names[question->kind]) >= 0)
    return true;
  bool multiple = word_index(type, names[QUESTION_MULTIPLE]) >= 0;
  if (word_index(type, names[QUESTION_TEXT]) >= 0)
    return blame(row, TYPE, "a typed question may have no choices");
  if (word_index(type, names[QUESTION_SINGLE]) >= 0 && right_count > 1)
    return blame(row, ANSWER, "a single-choice question has one right answer");
  if (!multiple && word_index(type, any_choice) < 0 && word_index(type, names[QUESTION_SINGLE]) < 0)
    return blame(row, TYPE, "the type must be single, multiple or text, or be left empty");
  if (multiple)
    question->kind = QUESTION_MULTIPLE;
  return right_count || blame(row, TYPE, "this question has no choices, in columns A, B, C and on");
}

static bool read_figures(const Row *row, Question *question) {
  question->seconds = question->points = -1;
  int64_t limit_ns;
  if (*cell(row, SECONDS)) {
    if (!duration_parse(cell(row, SECONDS), &limit_ns, row->failure))
      return blame(row, SECONDS, row->failure->message);
    question->seconds = seconds_from_ns(limit_ns);
  }
  if (!*cell(row, POINTS))
    return true;
  if (!whole_parse(cell(row, POINTS), &question->points, row->failure))
    return blame(row, POINTS, row->failure->message);
  return (question->points >= 0 && question->points <= LIMIT_QUESTION_POINTS) ||
         blame(row, POINTS, "points must be from 0 to 1000000");
}

static bool read_question(const Row *row, Question *question) {
  question->text = cell(row, QUESTION);
  question->row = (uint32_t)table_row_number(row->table, row->index);
  for (int column = 0; column < COLUMN_COUNT; column++) {
    if (columns[column].required && !*cell(row, column))
      return blame(row, column, "this cell is empty");
    if (strlen(cell(row, column)) > LIMIT_QUESTION_BYTES)
      return blame(row, column, "this cell is longer than 8000 bytes");
  }
  if (!read_choices(row, question) || !read_kind(row, question) || !read_figures(row, question))
    return false;
  if (question->kind != QUESTION_TEXT)
    return true;
  question->spellings = answer_key_spellings(cell(row, ANSWER));
  return *question->spellings || blame(row, ANSWER, "there is nothing here that can be typed");
}

static int column_at(const Table *table, int place) {
  int column = COLUMN_COUNT - 1;
  while (column >= 0 && table_place(table, (size_t)column) != place)
    column--;
  return column;
}

static bool looks_like_choice(const char *heading) {
  static const char *const starts[] = {"choice", "option", "wrong", "incorrect", "distractor"};
  bool found = strcasecmp(heading, "k") == 0 || strcmp(heading, "11") == 0;
  for (size_t i = 0; i < COUNT_OF(starts); i++)
    found |= strncasecmp(heading, starts[i], strlen(starts[i])) == 0;
  return found;
}

// Other columns are the host's own notes, but choices must never be dropped in silence.
static bool find_layout(Row *row, const char *name) {
  for (int place = 0; place < table_width(row->table); place++) {
    const char *heading = table_heading(row->table, place);
    int column = column_at(row->table, place);
    int layout = column < LETTERED ? 0 : column - (column - LETTERED) % LIMIT_CHOICES;
    if ((column < 0 && looks_like_choice(heading)) ||
        (layout && row->layout && layout != row->layout))
      return FAIL(row->failure, ERROR_BAD_CONFIG,
                  "%s: the heading \"%.60s\" does not fit: give each choice a column, named A to "
                  "J, or 1 to 10, or \"wrong 1\" to \"wrong 9\"",
                  name, heading);
    row->layout = layout ? layout : row->layout;
  }
  row->layout = row->layout ? row->layout : LETTERED;
  return true;
}

Bank *bank_read(const GameSource *source, Failure *failure) {
  Table *table =
      table_read(source->name, source->bytes, source->length, columns, COLUMN_COUNT, failure);
  if (!table)
    return NULL;
  Bank *bank = memory_zeroed(sizeof *bank);
  *bank = (Bank){table, memory_zeroed(table_row_count(table) * sizeof(Question))};
  Row row = {table, .failure = failure};
  bool read = table_row_count(table)
                  ? find_layout(&row, source->name)
                  : FAIL(failure, ERROR_BAD_CONFIG, "%s has no questions", source->name);
  for (; read && row.index < table_row_count(table); row.index++)
    read = read_question(&row, &bank->questions[bank->count++]);
  if (read)
    return bank;
  bank_free(bank);
  return NULL;
}

void bank_free(void *shared) {
  Bank *bank = shared;
  for (uint32_t i = 0; i < bank->count; i++)
    free(bank->questions[i].spellings);
  free(bank->questions);
  table_free(bank->table);
  free(bank);
}
