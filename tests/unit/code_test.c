#include <sodium.h>
#include <stdio.h>

#include "contest/throttle.h"
#include "proto/memory.h"
#include "proto/units.h"
#include "tests/support/expect_text.h"

#define SCHOOL "192.0.2.1"

static Code next_code(void) {
  static unsigned edition;
  return code_derive((uint8_t[CODE_KEY_BYTES]){1}, "daily", "code:ada", edition++);
}

static void typing_is_forgiven(void **state) {
  (void)state;
  const char *same[] = {"0125-8VAC-1XYW", "ol zs buac Ixyw", "ＯＬＺＳ–8VAC—1XYW\n"};
  Code code;
  for (size_t i = 0; i < COUNT_OF(same); i++) {
    assert_true(code_parse(same[i], &code));
    assert_string_equal(code_format(code.text).text, same[0]);
  }
  assert_false(code_parse("0125-8VAC-1XY", &code));
  assert_false(code_parse("0125-8VAC-1XYWW", &code));
  for (int i = 0; i < 200; i++) {
    Code fresh = next_code();
    assert_true(code_parse(code_format(fresh.text).text, &code));
    assert_string_equal(code.text, fresh.text);
  }
}

// Returns whether the guess was looked up.
static bool guess_wrong(Throttle *throttle, const char *address, Code code, int64_t now_ns) {
  Guess guess = throttle_guess(throttle, address, &code);
  if (throttle_wait_ns(throttle, guess, now_ns))
    return false;
  throttle_count_wrong(throttle, guess, now_ns);
  return true;
}

static void a_guesser_gets_few_tries_at_a_code(void **state) {
  (void)state;
  Throttle *throttle = throttle_new();
  int tries = 0;
  // A minute at 1,000 a second, each from a new address of one IPv6 network.
  for (int i = 0; i < 60000; i++) {
    char address[40];
    snprintf(address, sizeof address, "2001:db8::%x", i);
    tries += guess_wrong(throttle, address, (Code){"AAA"}, i * MILLISECOND_NS);
  }
  assert_in_range(tries, 60, 30 + 30 + 3 + 6);
  Guess guess = throttle_guess(throttle, "2001:db8::1", &(Code){"AAA"});
  assert_int_equal(throttle_wait_ns(throttle, guess, 62 * SECOND_NS), 0);
  throttle_free(throttle);
}

static void the_class_gets_in_beside_a_guesser(void **state) {
  (void)state;
  Throttle *throttle = throttle_new();
  int64_t now_ns = 0;
  for (; now_ns < 120 * SECOND_NS; now_ns += 5 * MILLISECOND_NS)
    guess_wrong(throttle, SCHOOL, next_code(), now_ns);
  int delayed = 0;
  for (int i = 0; i < 1000; i++) {
    Code code = next_code();
    delayed += throttle_wait_ns(throttle, throttle_guess(throttle, SCHOOL, &code), now_ns) > 0;
  }
  assert_in_range(delayed, 0, 10);
  throttle_free(throttle);
}

static void a_class_may_mistype(void **state) {
  (void)state;
  Throttle *throttle = throttle_new();
  Guess guess = throttle_guess(throttle, SCHOOL, &(Code){"AAA"});
  for (int i = 0; i < 30; i++)
    assert_int_equal(throttle_count_wrong(throttle, guess, 0), 0);
  assert_int_equal(throttle_count_wrong(throttle, guess, 0), 2 * SECOND_NS);
  throttle_free(throttle);
}

int main(void) {
  if (sodium_init() < 0)
    return 1;
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(typing_is_forgiven),
      cmocka_unit_test(a_guesser_gets_few_tries_at_a_code),
      cmocka_unit_test(the_class_gets_in_beside_a_guesser),
      cmocka_unit_test(a_class_may_mistype),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
