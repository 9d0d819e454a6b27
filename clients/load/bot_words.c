// Bots for the games of words: the quiz, where it guesses, and the typing race.
#include "clients/load/bot.h"

static void write_guess(Mind *mind, Buffer *data, const cJSON *question) {
  const char *kind = json_get_text(question, "kind");
  int64_t choice = mind_random(mind, cJSON_GetArraySize(member(question, "choices")));
  if (kind && strcmp(kind, "single") == 0) {
    json_integer(data, "choice", choice);
  } else if (kind && strcmp(kind, "multiple") == 0) {
    json_open_array(data, "choices");
    json_integer(data, NULL, choice);
    json_close_array(data);
  } else {
    json_text(data, "text", "a guess");
  }
}

static bool answer(Mind *mind, Buffer *data, Failure *failure) {
  (void)failure;
  const cJSON *question = member(mind->view, "question");
  if (mind->waiting || !question)
    return true;
  json_open_object(data, NULL);
  json_number(data, "question", json_get_number(mind->view, "number"));
  write_guess(mind, data, question);
  json_close_object(data);
  return true;
}

static bool type(Mind *mind, Buffer *data, Failure *failure) {
  (void)failure;
  const cJSON *typed = member(mind->view, "typed");
  const char *word = cJSON_GetStringValue(
      cJSON_GetArrayItem(member(mind->view, "words"), typed ? typed->valueint : 0));
  if (mind->waiting || !word)
    return true;
  bool slips = mind_random(mind, 20) == 0;
  json_open_object(data, NULL);
  json_text(data, "word", slips ? "teh" : word);
  json_close_object(data);
  return true;
}

const Bot quiz_bot = {"quiz", true, answer};
const Bot typing_bot = {"typing", true, type};
