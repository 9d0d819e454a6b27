#include "games/quiz/bank.h"

#include <stdlib.h>
#include <strings.h>

#include "games/quiz/answer_key.h"
#include "proto/limits.h"
#include "proto/memory.h"
#include "text/quantity.h"
#include "text/unicode.h"
#include "text/words.h"

// Choices come in one layout: a list in one cell, or a run of columns.
enum {
  QUESTION,
  ANSWER,
  TYPE,
  SECONDS,
  MINUTES,
  POINTS,
  LIST,
  WRONG_LIST,
  LETTERED,
  NUMBERED = LETTERED + LIMIT_CHOICES,
  WRONG = NUMBERED + LIMIT_CHOICES, // its first is the answer itself
  COLUMN_COUNT = WRONG + LIMIT_CHOICES
};

// clang-format off
#define REMARKS .may_have_remark = true
#define CHOICE_HEADINGS(label) \
  label "|choice " label "|option " label "|opt " label "|answer " label "|ans " label \
  "|alternative " label "|answer choice " label "|answer option " label
#define LETTER(label) {CHOICE_HEADINGS(label), REMARKS}
#define NUMBER(label) {CHOICE_HEADINGS(label) "|choice|option", REMARKS}
#define WRONG_HEADINGS(n) \
  "wrong " n "|wrong answer " n "|wrong choice " n "|wrong option " n "|incorrect " n \
  "|incorrect answer " n "|false answer " n "|distractor " n
#define WRONG_ONE(n) {WRONG_HEADINGS(n) "|" WRONG_HEADINGS(""), REMARKS}
static const TableColumn columns[COLUMN_COUNT] = {
    [QUESTION] = {"question|questions|question text|prompt|q", true, REMARKS},
    [ANSWER] = {"answer|answers|correct|correct answer|correct answers|correct option|"
                "correct options|correct choice|correct choices|correct letter|right answer|right|"
                "answer key|key|solution", true, REMARKS},
    [TYPE] = {"type|kind|question type"},
    [SECONDS] = {"seconds|time|time limit|time limit sec|time limit s|time limit seconds|"
                 "time s|time sec|time seconds|time in seconds|limit|duration", REMARKS},
    [MINUTES] = {"minutes|time min|time mins|time minutes|time in minutes|time limit min|"
                 "time limit mins|time limit minutes|limit min|limit minutes|duration min|"
                 "duration minutes"},
    [POINTS] = {"points|point|score|marks", REMARKS},
    [LIST] = {"choices|options|answer choices|answer options|possible answers", REMARKS},
    [WRONG_LIST] = {"wrong answers|incorrect answers|distractors", REMARKS},
    [LETTERED] = LETTER("a"), LETTER("b"), LETTER("c"), LETTER("d"), LETTER("e"), LETTER("f"),
    LETTER("g"), LETTER("h"), LETTER("i"), LETTER("j"),
    [NUMBERED] = NUMBER("1"), NUMBER("2"), NUMBER("3"), NUMBER("4"), NUMBER("5"), NUMBER("6"),
    NUMBER("7"), NUMBER("8"), NUMBER("9"), NUMBER("10"),
    [WRONG] = {""}, WRONG_ONE("1"), WRONG_ONE("2"), WRONG_ONE("3"), WRONG_ONE("4"), WRONG_ONE("5"),
    WRONG_ONE("6"), WRONG_ONE("7"), WRONG_ONE("8"), WRONG_ONE("9"),
};
// clang-format on

static const char *const kind_names[][8] = {
    [QUESTION_SINGLE] = {"single", "single choice", "one", "radio"},
    [QUESTION_MULTIPLE] = {"multiple", "multi", "multiple select", "several", "checkbox",
                           "checkboxes"},
    [QUESTION_TEXT] = {"text", "typed", "short answer", "open"}};

typedef struct {
  const Table *table;
  size_t index;
  int layout;     // its first column
  unsigned habit; // see answer_key.h
  Failure *failure;
} Row;

static const char *cell(const Row *row, int column) {
  return table_cell(row->table, row->index, table_place(row->table, (size_t)column));
}

static bool blame(const Row *row, int column, const char *cause) {
  return table_fail(row->table, row->index, table_place(row->table, (size_t)column), row->failure,
                    "%s", cause);
}

static bool lists_wrong_ones(const Row *row) {
  return row->layout == WRONG || row->layout == WRONG_LIST;
}

static bool may_be_numbered(const Row *row) {
  return row->layout != LETTERED;
}

// Cuts up `list`. A comma does not part choices, as in "1,000" or "Paris, Texas".
static bool split_list(const Row *row, char *list, const char *slots[LIMIT_CHOICES]) {
  const char *separators = strpbrk(list, "|\n") ? "|\n" : ";";
  if (!strpbrk(list, separators) && strchr(list, ','))
    return blame(row, row->layout, "put | between the choices, or after the only one");
  int count = lists_wrong_ones(row);
  for (char *part; (part = strsep(&list, separators));) {
    const char *text = part;
    size_t length = strlen(part);
    unicode_trim(&text, &length);
    part[(size_t)(text - part) + length] = '\0';
    if (length && count == LIMIT_CHOICES)
      return blame(row, row->layout, "a question may have 10 choices at most");
    if (length)
      slots[count++] = text;
  }
  return true;
}

// The caller frees `listed`, which the slots may point into.
static bool fill_slots(const Row *row, const char *slots[LIMIT_CHOICES], char **listed) {
  *listed = row->layout < LETTERED ? string_copy(cell(row, row->layout)) : NULL;
  for (int i = 0; i < LIMIT_CHOICES; i++)
    slots[i] = *listed ? "" : cell(row, row->layout + i);
  if (lists_wrong_ones(row))
    slots[0] = cell(row, ANSWER);
  return !*listed || split_list(row, *listed, slots);
}

// A statement whose answer is "true" or "false" needs no choices written out.
static void offer_true_or_false(const Row *row, Question *question) {
  int index = word_index(cell(row, ANSWER), (const char *const[]){"true", "false", NULL});
  if (index < 0 || word_index(cell(row, TYPE), kind_names[QUESTION_TEXT]) >= 0)
    return;
  question->choices[question->choice_count++] = "True";
  question->choices[question->choice_count++] = "False";
  question->right_choices = 1U << index;
  question->right_is_first = false;
  question->keeps_order = true;
}

static bool read_choices(const Row *row, Question *question) {
  const char *slots[LIMIT_CHOICES], *answer = cell(row, ANSWER);
  if (!fill_slots(row, slots, &question->listed))
    return false;
  int filled = 0;
  for (int i = 0; i < LIMIT_CHOICES; i++) {
    filled += *slots[i] != '\0';
    for (int earlier = 0; earlier < i; earlier++) {
      if (*slots[i] && strcmp(slots[i], slots[earlier]) == 0)
        return blame(row, row->layout + (question->listed ? 0 : i),
                     "this choice is in the row twice");
    }
  }
  question->right_is_first = lists_wrong_ones(row);
  if (filled == question->right_is_first) {
    offer_true_or_false(row, question);
    return true;
  }
  if (filled == 1)
    return blame(row, QUESTION, "a question needs two choices or more, or none if it is typed");
  unsigned right_slots = 1;
  if (!question->right_is_first && !answer_key_choices(answer, slots, may_be_numbered(row),
                                                       row->habit, &right_slots, row->failure))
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
  // People say "multiple choice" of both kinds.
  static const char *const any_choice[] = {"choice",     "multiple choice", "mc",  "mcq",
                                           "true/false", "true or false",   "t/f", NULL};
  const char *type = cell(row, TYPE);
  int right_count = __builtin_popcount(question->right_choices);
  question->kind = !right_count      ? QUESTION_TEXT
                   : right_count > 1 ? QUESTION_MULTIPLE
                                     : QUESTION_SINGLE;
  if (!*type || word_index(type, kind_names[question->kind]) >= 0)
    return true;
  bool multiple = word_index(type, kind_names[QUESTION_MULTIPLE]) >= 0;
  if (word_index(type, kind_names[QUESTION_TEXT]) >= 0)
    return blame(row, TYPE, "a typed question may have no choices");
  if (word_index(type, kind_names[QUESTION_SINGLE]) >= 0 && right_count > 1)
    return blame(row, ANSWER, "a single-choice question has one right answer");
  if (!multiple && word_index(type, any_choice) < 0 &&
      word_index(type, kind_names[QUESTION_SINGLE]) < 0)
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
  if (*cell(row, MINUTES) && !*cell(row, SECONDS)) {
    double minutes;
    if (!number_parse(cell(row, MINUTES), &minutes, row->failure))
      return blame(row, MINUTES, row->failure->message);
    if (minutes < 0 || minutes > LIMIT_ROUND_HOURS * 60)
      return blame(row, MINUTES, "this must be from 0 to the minutes of 30 days");
    question->seconds = minutes * 60;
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
  static const char *const starts[] = {"choice",    "option",     "wrong",
                                       "incorrect", "distractor", "alternative"};
  bool found = strcasecmp(heading, "k") == 0 || strcmp(heading, "11") == 0;
  for (size_t i = 0; i < COUNT_OF(starts); i++)
    found |= strncasecmp(heading, starts[i], strlen(starts[i])) == 0;
  return found;
}

static bool refuse_heading(const char *name, const char *heading, Failure *failure) {
  return FAIL(
      failure, ERROR_BAD_CONFIG,
      "%s: the heading \"%.60s\" does not fit: name the columns of choices A to J, or 1 to "
      "10, or \"wrong 1\" to \"wrong 9\", and start the heading of anything else with \"note\"",
      name, heading);
}

// Other columns are the host's own notes, but choices must never be dropped in silence.
static bool find_layout(Row *row, const char *name, Failure *failure) {
  const char *second_of_a_run = NULL;
  for (int place = 0; place < table_width(row->table); place++) {
    const char *heading = table_heading(row->table, place);
    int column = column_at(row->table, place);
    int layout = column < LIST       ? 0
                 : column < LETTERED ? column
                                     : column - (column - LETTERED) % LIMIT_CHOICES;
    size_t length = strlen(heading);
    if (column < 0 && length > 2 && strncasecmp(heading, "note", 4) != 0 &&
        strchr("2bB", heading[length - 1]) &&
        (heading[length - 1] == '2' || heading[length - 2] == ' '))
      second_of_a_run = heading;
    if ((column < 0 && looks_like_choice(heading)) ||
        (layout && row->layout && layout != row->layout))
      return refuse_heading(name, heading, failure);
    row->layout = layout ? layout : row->layout;
  }
  if (!row->layout && second_of_a_run)
    return refuse_heading(name, second_of_a_run, failure);
  row->layout = row->layout ? row->layout : LETTERED;
  return true;
}

static void find_habit(Row *row) {
  for (; !lists_wrong_ones(row) && row->index < table_row_count(row->table); row->index++) {
    const char *slots[LIMIT_CHOICES];
    char *listed;
    if (fill_slots(row, slots, &listed))
      row->habit |= answer_key_habit(cell(row, ANSWER), slots, may_be_numbered(row));
    free(listed);
  }
  row->index = 0;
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
                  ? find_layout(&row, source->name, failure)
                  : FAIL(failure, ERROR_BAD_CONFIG, "%s has no questions", source->name);
  if (read)
    find_habit(&row);
  for (; read && row.index < table_row_count(table); row.index++)
    read = read_question(&row, &bank->questions[bank->count++]);
  if (read)
    return bank;
  bank_free(bank);
  return NULL;
}

void bank_free(void *shared) {
  Bank *bank = shared;
  for (uint32_t i = 0; i < bank->count; i++) {
    free(bank->questions[i].spellings);
    free(bank->questions[i].listed);
  }
  free(bank->questions);
  table_free(bank->table);
  free(bank);
}
