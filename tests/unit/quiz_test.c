// The quiz: reading its file, dealing, marking, and what each viewer may see.
#include <stdlib.h>

#include "games/game.h"
#include "games/quiz/bank.h"
#include "tests/support/sourced.h"

static const char three_kinds[] = "question,answer,A,B,C,seconds,points\n"
                                  "Capital of France?,Paris,Rome,Paris,Oslo,,\n"
                                  "Primes?,A|C,2,4,5,10,3\n"
                                  "Street in German?,Straße | Gasse,,,,,\n";

static Rules *in_order(const char *csv) {
  Rules *rules = sourced_rules("quiz", csv);
  trial_set(rules, "shuffle", 0);
  trial_set(rules, "shuffle_choices", 0);
  return rules;
}

static void answers_name_choices_in_many_ways(void **state) {
  (void)state;
  static const struct {
    const char *csv;
    unsigned right;
    QuestionKind kind;
  } cases[] = {
      {"Question,A,B,C,Answer\nq,x,y,z,b", 2},
      {"\xef\xbb\xbfMy quiz\r\n\r\nQUESTION;Option A;Option B;Correct answer\r\nq;x;y, z;Y,  Z", 2},
      {"question\tanswer\tA\tB\tC\nq\tC\tx\t\tz", 2},
      {"Question,Answer 1,Answer 2,Answer 3,Correct answer(s)\nq,x,y,z,\"1,3\"", 5,
       QUESTION_MULTIPLE},
      {"question,answer,A,B,C\nq,z; x,x,y,z", 5, QUESTION_MULTIPLE},
      {"question,answer,A,B,C\nq,B and C,x,y,z", 6, QUESTION_MULTIPLE},
      {"question,answer,A,B,C\nq,2,3,1,2", 4},
      {"question,answer,A,B\nq,us,US,us", 2},
      {"question,answer,A,B\nq,choice A,B,A", 1},
      {"question,answer,A,B,type,notes\nq,A,x,y,Multiple,mine", 1, QUESTION_MULTIPLE},
      {"question,correct answer,wrong 1,wrong 2\nq,B,A,C", 1},
      {"question,answer\nq,A", 0, QUESTION_TEXT},
      {"Question,Correct answer,Wrong answer,Wrong answer,Wrong answer\nq,x,y,z,w", 1},
      {"Question #,Question,Option,Option,Answer (why),Answer\n1,q,x,y,so,B", 2},
      {"Question - 120 at most,Answer 1 - short,Answer 2 - short,Correct answer(s) - one\nq,x,y,2",
       2},
      {"question,options,answer\nq,x | y |z,z", 4},
      {"question,answer,wrong answers\nq,x,y; z", 1},
      {"question,answer\nq,FALSE", 2},
      {"question,answer,type\nq,true,text", 0, QUESTION_TEXT},
      // The other rows show whether "2" is a text or a label.
      {"question,answer,1,2,3\nq,2,3,1,2\nr,y,x,y,z", 4},
      {"question,answer,1,2,3\nq,2,3,1,2\nr,1,x,y,z", 2},
  };
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    Rules *rules = sourced_rules("quiz", cases[i].csv);
    const Question *question = ((const Bank *)rules->program.shared)->questions;
    if (question->right_choices != cases[i].right || question->kind != cases[i].kind)
      fail_msg("%s gave %u", cases[i].csv, question->right_choices);
    rules_release(rules);
  }
}

static void errors_name_row_and_column(void **state) {
  (void)state;
  static const char *const cases[][2] = {
      {"question,answer,A,B\nq,A,x,y\n\nq,z,x,y", "row 4, column B (answer): \"z\" is not one"},
      {"question,answer,A,B\nq,C,x,y", "row 2, column B (answer)"},
      {"question,answer,A,B\nq,2,x,y", "\"2\" is not one"},
      {"question,answer,1,2,3\nq,2,3,1,2", "write \"choice C\" for the text or \"choice B\""},
      {"question,answer\n,x", "row 2, column A (question): this cell is empty"},
      {"question,answer,A,B\nq,x,x,x", "column D (B): this choice is in the row twice"},
      {"question,answer,A,B\nq,x,x,", "two choices or more"},
      {"question,answer,seconds\nq,x,soon", "row 2, column C (seconds)"},
      {"question,answer,points\nq,x,-1", "row 2, column C (points)"},
      {"question,answer,type\nq,x,essay", "column C (type): the type must be"},
      {"question,answer,type\nq,x,single", "has no choices"},
      {"question,answer,A,B,type\nq,A|B,x,y,single", "has one right answer"},
      {"question,answer,Choices\nq,x,\"x, y\"", "column C (Choices): put | between"},
      {"question,answer,Choices\nq,1,1|2|3|4|5|6|7|8|9|10|11", "10 choices at most"},
      {"question,answer,Pick A,Pick B\nq,B,x,y", "the heading \"Pick B\" does not fit"},
      {"question,answer,1,2,3\nq,2,3,1,2\nr,y,x,y,z\ns,1,x,y,z",
       "row 2, column B (answer): \"2\" is both"},
      {"question,answer,1,2,3\nq,2,3,1,2\nr,A,x,y,z", "is both"},
      {"question,Answer (why),Answer (letter)\nq,x,y", "means the same as column B"},
      {"question,answer,Time (min)\nq,x,-1", "minutes of 30 days"},
      {"question,answer,A,2\nq,x,x,y", "the heading \"2\" does not fit"},
      {"question,A,B\nq,x,y", "no column has the heading \"answer\""},
      {"question,answer\n", "has no questions"},
  };
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    Failure failure;
    assert_null(sourced_try_rules("quiz", cases[i][0], &failure));
    assert_contains(failure.message, cases[i][1]);
  }
}

static void each_kind_is_marked(void **state) {
  (void)state;
  static const struct {
    const char *choice, *choices, *text;
    int score;
  } cases[] = {
      {"1", "[2,0]", " STRASSE ", 5}, {"0", "[0]", "ｇａｓｓｅ", 1}, {"1", "[0,1,2]", "", 1}};
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    Trial play = trial_start(in_order(three_kinds), 1, 1);
    assert_false(trial_input(&play, 0, "{\"question\":1,\"choice\":3}"));
    assert_false(trial_input(&play, 0, "{\"choice\":1}"));
    assert_true(trial_input(&play, 0, "{\"question\":1,\"choice\":%s}", cases[i].choice));
    assert_false(trial_input(&play, 0, "{\"question\":2,\"choices\":[0,\"x\"]}"));
    assert_true(trial_input(&play, 0, "{\"question\":2,\"choices\":%s}", cases[i].choices));
    assert_true(trial_input(&play, 0, "{\"question\":3,\"text\":\"%s\"}", cases[i].text));
    assert_int_equal(round_result(play.round, 0).score, cases[i].score);
    assert_int_equal(round_result(play.round, 0).outcome, OUTCOME_WON);
    trial_end(&play);
  }
}

static void limits_bonus_pause_and_figures(void **state) {
  (void)state;
  Rules *rules = in_order(three_kinds);
  trial_set(rules, "question_seconds", 20);
  trial_set(rules, "speed_bonus", 100);
  rules->duration_ns = 16 * SECOND_NS;
  rules->pause_budget_ns = 60 * SECOND_NS;
  Trial play = trial_start(rules, 1, 1);
  assert_false(round_wants_steps(play.round) || round_wants_frames(play.round));
  assert_true(trial_event(&play, EVENT_PAUSE, 0));
  assert_string_equal(sourced_view(&play, 0),
                      "{\"number\":1,\"count\":3,\"score\":0,\"hidden\":true}");
  trial_wait(&play, MS(30000));
  trial_event(&play, EVENT_RESUME, 0);
  trial_wait(&play, MS(5000));
  trial_input(&play, 0, "{\"question\":1,\"choice\":1}");
  assert_contains(sourced_view(&play, 0), "\"result\":\"right\",\"points\":76");
  trial_wait(&play, MS(10000));
  assert_false(trial_input(&play, 0, "{\"question\":2,\"choices\":[0,2],\"text\":\"Gasse\"}"));
  assert_int_equal(play.refusal.code, ERROR_INPUT_REFUSED);
  trial_wait(&play, MS(5000));
  assert_int_equal(round_result(play.round, 0).outcome, OUTCOME_TIMEOUT);
  assert_string_equal(
      sourced_details(&play, 0),
      "{\"questions\":[{\"id\":2,\"text\":\"Capital of France?\",\"answered\":true,"
      "\"correct\":true,\"seconds\":5,\"answer\":\"Paris\"},"
      "{\"id\":3,\"text\":\"Primes?\",\"answered\":false,\"correct\":false,\"seconds\":10},"
      "{\"id\":4,\"text\":\"Street in German?\",\"answered\":false,\"correct\":false,"
      "\"seconds\":1}]}");
  trial_end(&play);
}

static void others_see_neither_replies_nor_later_questions(void **state) {
  (void)state;
  Trial play = trial_start(in_order(three_kinds), 1, 2);
  trial_input(&play, 0, "{\"question\":1,\"choice\":1}");
  assert_contains(sourced_view(&play, 0), "Primes?");
  for (int viewer = SPECTATOR; viewer <= 1; viewer += 2) {
    const char *view = sourced_view(&play, viewer);
    assert_contains(view, "France");
    assert_true(!strstr(view, "Primes") && !strstr(view, "last"));
  }
  trial_end(&play);
}

static Rules *numbered_bank(int size) {
  Buffer csv = {0};
  buffer_add_text(&csv, "question,answer,wrong 1,wrong 2\n");
  for (int i = 0; i < size; i++)
    buffer_printf(&csv, "%d,yes,no,never\n", i);
  Rules *rules = sourced_rules("quiz", buffer_text(&csv));
  buffer_free(&csv);
  return rules;
}

// Answers the present question rightly. Returns its place in the file, and that of its answer.
static int answer_rightly(Trial *play, int *choice) {
  cJSON *view = cJSON_Parse(sourced_view(play, 0));
  const cJSON *question = cJSON_GetObjectItem(view, "question");
  const cJSON *choices = cJSON_GetObjectItem(question, "choices");
  for (*choice = 0; strcmp(cJSON_GetArrayItem(choices, *choice)->valuestring, "yes") != 0;)
    ++*choice;
  assert_true(trial_input(play, 0, "{\"question\":%g,\"choice\":%d}",
                          json_get_number(view, "number"), *choice));
  int index = (int)strtol(json_get_text(question, "text"), NULL, 10);
  cJSON_Delete(view);
  return index;
}

static void samples_are_fair_with_or_without_shuffling(void **state) {
  (void)state;
  for (int shuffle = 0; shuffle <= 1; shuffle++) {
    Rules *rules = numbered_bank(5);
    trial_set(rules, "sample", 2);
    trial_set(rules, "shuffle", shuffle);
    int pairs[5][5] = {{0}}, places[3] = {0}, choice;
    for (uint32_t seed = 0; seed < 1000; seed++) {
      Trial play = trial_start(rules_retain(rules), seed, 1);
      int first = answer_rightly(&play, &choice);
      pairs[first][answer_rightly(&play, &choice)]++;
      places[choice]++;
      assert_int_equal(round_result(play.round, 0).score, 2);
      trial_end(&play);
    }
    for (int i = 0; i < 25; i++) {
      int expected = i / 5 == i % 5 ? 0 : shuffle ? 50 : i / 5 < i % 5 ? 100 : 0;
      assert_in_range(pairs[i / 5][i % 5], expected / 2, expected * 3 / 2);
      assert_in_range(places[i % 3], 280, 390);
    }
    rules_release(rules);
  }
}

static void a_large_bank_is_dealt_without_repeats(void **state) {
  (void)state;
  enum { SIZE = 10000 };
  Trial play = trial_start(numbered_bank(SIZE), 1, 1);
  static bool asked[SIZE];
  for (int i = 0, choice; i < SIZE; i++) {
    int index = answer_rightly(&play, &choice);
    assert_false(asked[index]);
    asked[index] = true;
  }
  assert_int_equal(round_result(play.round, 0).score, SIZE);
  assert_contains(sourced_details(&play, 0), "\"omitted\":");
  trial_end(&play);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(answers_name_choices_in_many_ways),
      cmocka_unit_test(errors_name_row_and_column),
      cmocka_unit_test(each_kind_is_marked),
      cmocka_unit_test(limits_bonus_pause_and_figures),
      cmocka_unit_test(others_see_neither_replies_nor_later_questions),
      cmocka_unit_test(samples_are_fair_with_or_without_shuffling),
      cmocka_unit_test(a_large_bank_is_dealt_without_repeats),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
