#include <math.h>
#include <stdlib.h>

#include "core/random.h"
#include "proto/memory.h"
#include "proto/messages.h"
#include "tests/support/trial.h"

static ErrorCode code_for(const char *text) {
  Message message;
  Failure failure = {0};
  if (message_read(&message, FROM_CLIENT, text, strlen(text), &failure))
    message_free(&message);
  return failure.code;
}

static void bad_messages_get_their_own_codes(void **state) {
  (void)state;
  const struct {
    const char *text;
    ErrorCode code;
  } cases[] = {
      {"{\"type\":\"pause\",\"unknown\":[1]} \n", ERROR_NONE},
      {"{\"type\":\"scale\",\"value\":null}", ERROR_NONE},
      {"", ERROR_MALFORMED},
      {"[]", ERROR_MALFORMED},
      {"{\"type\":\"pause\"}x", ERROR_MALFORMED},
      {"{\"Type\":\"pause\"}", ERROR_MALFORMED},
      {"{\"type\":\"pause\\u0000x\"}", ERROR_MALFORMED},
      {"{\"type\":\"pause\\uZZZZ\"}", ERROR_MALFORMED},
      {"{\"type\":\"scale\",\"value\":1e999}", ERROR_NONE},
      {"{\"type\":\"state\"}", ERROR_UNKNOWN_TYPE},
      {"{\"type\":\"join\"}", ERROR_BAD_FIELD},
      {"{\"type\":\"join\",\"challenge\":\"a\",\"plain\":1}", ERROR_BAD_FIELD},
      {"{\"type\":\"input\",\"seq\":0,\"round\":1,\"data\":1}", ERROR_BAD_FIELD},
      {"{\"type\":\"input\",\"seq\":1.5,\"round\":1,\"data\":1}", ERROR_BAD_FIELD},
      {"{\"type\":\"input\",\"seq\":1e300,\"round\":1,\"data\":1}", ERROR_BAD_FIELD},
      {"{\"type\":\"input\",\"seq\":1,\"round\":1}", ERROR_BAD_FIELD},
      {"{\"type\":\"watch\",\"session\":\"12\"}", ERROR_BAD_FIELD},
  };
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    if (code_for(cases[i].text) != cases[i].code)
      fail_msg("%s gave \"%s\"", cases[i].text, error_name(code_for(cases[i].text)));
  }
}

static ErrorCode code_for_ping(char open, char close, size_t count) {
  Buffer text = {0};
  buffer_add_text(&text, "{\"type\":\"ping\",\"id\":");
  for (size_t i = 0; i < 2 * count; i++)
    buffer_printf(&text, "%c%s", i < count ? open : close, i + 1 == count ? "1" : "");
  buffer_add_text(&text, "}");
  ErrorCode code = code_for(buffer_text(&text));
  buffer_free(&text);
  return code;
}

static void limits_hold_exactly(void **state) {
  (void)state;
  assert_int_equal(code_for_ping('[', ']', LIMIT_JSON_DEPTH - 1), ERROR_NONE);
  assert_int_equal(code_for_ping('[', ']', LIMIT_JSON_DEPTH), ERROR_TOO_DEEP);
  assert_int_equal(code_for_ping(' ', ' ', (LIMIT_MESSAGE_BYTES - 22) / 2), ERROR_NONE);
  assert_int_equal(code_for_ping(' ', ' ', (LIMIT_MESSAGE_BYTES - 20) / 2), ERROR_TOO_LARGE);
}

static void numbers_read_back_exactly(void **state) {
  (void)state;
  Random random = {{1}};
  Buffer text = {0};
  for (int i = 0; i < 30000; i++) {
    double number = (random_fraction(&random) - 0.5) * pow(10, (double)(i % 40) - 15);
    if (i % 3 == 0)
      number = round(number * 1000) / 1000;
    text.length = 0;
    json_number(&text, NULL, number);
    assert_true(strtod(buffer_text(&text), NULL) == number);
  }
  buffer_free(&text);
}

static void any_bytes_are_written_as_valid_text(void **state) {
  (void)state;
  Buffer text = {0};
  json_open_array(&text, NULL);
  json_text(&text, NULL, "a\"\\\n\x01é\xff[");
  json_seconds(&text, NULL, -1500000);
  json_integer(&text, NULL, 0);
  json_close_array(&text);
  assert_string_equal(buffer_text(&text), "[\"a\\\"\\\\\\n\\u0001é\xef\xbf\xbd[\",-0.0015,0]");
  buffer_free(&text);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(bad_messages_get_their_own_codes),
      cmocka_unit_test(limits_hold_exactly),
      cmocka_unit_test(numbers_read_back_exactly),
      cmocka_unit_test(any_bytes_are_written_as_valid_text),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
