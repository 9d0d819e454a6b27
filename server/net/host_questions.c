// Sums up the `questions` that a game writes into each attempt's details.
#include <sodium.h>
#include <stdlib.h>

#include "base/id_map.h"
#include "core/round.h"
#include "net/host_reports.h"
#include "proto/memory.h"
#include "store/attempts.h"

// The latest attempts count, which bounds the time; a script could invent questions without end.
enum { MOST_ATTEMPTS = 10000, MOST_QUESTIONS = 100000 };
// Players' codes and boards are read on the same thread, and get their turn between parts.
enum { ATTEMPTS_IN_A_PART = 200 };

typedef struct {
  char *text;
  double row, seconds;
  int64_t shown, answered, right;
} Question;

typedef struct {
  StoreJob job;
  HostCall *call;
  int64_t last_key;
  int listed, wanted;
  IdMap by_key;
  Buffer all; // of Question pointers
  int64_t attempts;
} Tally;

// Two rows may ask alike with different choices, and an edit may put another question in a row.
static Id key_of(double row, const char *text) {
  uint8_t key[crypto_shorthash_KEYBYTES] = {0};
  memcpy(key, &row, sizeof row);
  Id hash;
  crypto_shorthash((uint8_t *)&hash, (const uint8_t *)text, strlen(text), key);
  return hash | 1;
}

static void count_answer(Tally *tally, const cJSON *answer) {
  const char *text = json_get_text(answer, "text");
  double row = json_get_number(answer, "id"), seconds = json_get_number(answer, "seconds");
  if (!text)
    return;
  row = row > 0 ? row : 0;
  Id key = key_of(row, text);
  Question *question = id_map_get(&tally->by_key, key);
  if (!question && tally->by_key.count == MOST_QUESTIONS)
    return;
  if (!question) {
    question = memory_copy(&(Question){string_copy(text), row}, sizeof *question);
    id_map_put(&tally->by_key, key, question);
    buffer_add(&tally->all, &question, sizeof question);
  }
  question->shown++;
  bool right = cJSON_IsTrue(cJSON_GetObjectItemCaseSensitive(answer, "correct"));
  question->right += right;
  question->answered += right || cJSON_IsTrue(cJSON_GetObjectItemCaseSensitive(answer, "answered"));
  question->seconds += seconds > 0 ? seconds : 0;
}

static void count_attempt(void *context, const AttemptListing *listing) {
  Tally *tally = context;
  tally->last_key = listing->key;
  tally->listed++;
  const AttemptResult *result = &listing->attempt.result;
  if (!result->details || outcome_named(result->outcome) == OUTCOME_VOID)
    return;
  cJSON *details = json_parse(result->details, strlen(result->details), &(Failure){0});
  const cJSON *answers = cJSON_GetObjectItemCaseSensitive(details, "questions"), *answer;
  tally->attempts += answers != NULL;
  cJSON_ArrayForEach(answer, answers) {
    count_answer(tally, answer);
  }
  cJSON_Delete(details);
}

static int compare_rows(const void *left, const void *right) {
  const Question *a = *(Question *const *)left, *b = *(Question *const *)right;
  return a->row != b->row ? (a->row > b->row) - (a->row < b->row) : strcmp(a->text, b->text);
}

static void write_question(Buffer *out, const Question *question) {
  json_open_object(out, NULL);
  json_number(out, "row", question->row);
  json_text(out, "question", question->text);
  json_integer(out, "shown", question->shown);
  json_integer(out, "right", question->right);
  json_integer(out, "wrong", question->answered - question->right);
  json_integer(out, "unanswered", question->shown - question->answered);
  json_seconds(out, "meanSeconds", ns_from_seconds(question->seconds / (double)question->shown));
  json_close_object(out);
}

// Frees each question.
static void write_questions(Buffer *out, Tally *tally) {
  Question **questions = (Question **)tally->all.bytes;
  size_t count = tally->all.length / sizeof *questions;
  if (count)
    qsort(questions, count, sizeof *questions, compare_rows);
  json_integer(out, "attempts", tally->attempts);
  json_open_array(out, "questions");
  for (size_t i = 0; i < count; i++) {
    write_question(out, questions[i]);
    free(questions[i]->text);
    free(questions[i]);
  }
  json_close_array(out);
}

// If it runs again, it goes on after the last attempt that it counted.
static bool count_part(StoreJob *job, Sql *sql) {
  Tally *tally = (Tally *)job;
  const HostCall *call = tally->call;
  AttemptQuery query = {call->texts[FIELD_CHALLENGE], call->texts[FIELD_WINDOW],
                        .after = tally->last_key, .newest_first = true,
                        .limit = tally->wanted - tally->listed};
  return attempts_list(sql, &query, count_attempt, tally);
}

static void sum_up(void *context) {
  HostCall *call = context;
  Store *store = request_site(call->request)->contest->store;
  Tally tally = {{.mode = STORE_READ, .run = count_part}, call};
  do
    tally.wanted += ATTEMPTS_IN_A_PART;
  while (store_run_or_fail(store, &tally.job, &call->refusal) && tally.listed == tally.wanted &&
         tally.wanted < MOST_ATTEMPTS);
  write_questions(&call->reply, &tally);
  buffer_free(&tally.all);
  id_map_free(&tally.by_key);
}

static void send_sum(void *call) {
  host_answer(call);
}

void host_questions(HostCall *call) {
  request_work(call->request, sum_up, send_sum, call);
}
