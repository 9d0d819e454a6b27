// Turning players away, against a model of a worker: each round and each join has a cost.
#include "contest/door.h"
#include "tests/support/expect_text.h"

#define TURN_NS (50 * MILLISECOND_NS)
enum { TURNS_A_SECOND = 20, ROUNDS_FOR_A_CORE = 10000, JOINS_A_SECOND_FOR_A_CORE = 5000 };

typedef struct {
  Door door;
  int64_t now_ns, idle_ns, rounds, waiting, spread_ns;
} Model;

// `pace` is what rounds cost just now, over what they usually do.
static void run(Model *model, int seconds, int asking_a_second, double pace) {
  for (int turn = 0; turn < seconds * TURNS_A_SECOND; turn++) {
    double busy = pace * (double)model->rounds / ROUNDS_FOR_A_CORE;
    for (int i = 0; i < asking_a_second / TURNS_A_SECOND && model->waiting > 0; i++) {
      if (!door_admits(&model->door, model->now_ns, model->rounds)) {
        model->spread_ns = door_refuse(&model->door, model->now_ns, model->rounds);
        continue;
      }
      model->rounds++;
      model->waiting--;
      busy += (double)TURNS_A_SECOND / JOINS_A_SECOND_FOR_A_CORE;
    }
    model->now_ns += TURN_NS;
    model->idle_ns += busy < 1 ? (int64_t)((1 - busy) * TURN_NS) : 0;
    door_note_idle(&model->door, model->now_ns, model->idle_ns, model->rounds);
  }
}

static void a_burst_that_fits_gets_in(void **state) {
  (void)state;
  Model model = {.waiting = 4000};
  run(&model, 1, 5000, 1);
  assert_int_equal(model.waiting, 0);
  assert_int_equal(model.spread_ns, 0);

  model = (Model){.waiting = 7500};
  run(&model, 8, 5000, 1);
  assert_int_equal(model.waiting, 0);
  assert_true(model.spread_ns > 0);
}

static void a_queue_does_not_rush_in_at_a_lull(void **state) {
  (void)state;
  Model model = {.waiting = 50000};
  run(&model, 20, 1000, 1);
  assert_in_range(model.rounds, 8000, 8800);
  for (int i = 0; i < 10; i++) {
    run(&model, 1, 4000, 0.85);
    run(&model, 4, 4000, 1);
  }
  assert_in_range(model.rounds, 8000, 8900);
}

static void a_queue_takes_the_places_of_rounds_that_end(void **state) {
  (void)state;
  Model model = {.waiting = 50000};
  run(&model, 20, 1000, 1);
  model.rounds /= 2;
  run(&model, 15, 1000, 1);
  assert_in_range(model.rounds, 7800, 8800);
}

static void a_long_queue_is_told_to_wait_longer(void **state) {
  (void)state;
  Model model = {.rounds = 9500, .waiting = 50000};
  run(&model, 5, 0, 1);
  run(&model, 1, 1000, 1);
  assert_int_equal(model.spread_ns, 2 * SECOND_NS);
  run(&model, 60, 1000, 1);
  assert_int_equal(model.spread_ns, 29 * SECOND_NS);
  run(&model, 5, 0, 1);
  run(&model, 1, 1000, 1);
  assert_int_equal(model.spread_ns, 2 * SECOND_NS);
}

static void a_worker_with_few_rounds_turns_nobody_away(void **state) {
  (void)state;
  Model model = {.waiting = 600};
  run(&model, 30, 100, 1000);
  assert_int_equal(model.rounds, 500);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_burst_that_fits_gets_in),
      cmocka_unit_test(a_queue_does_not_rush_in_at_a_lull),
      cmocka_unit_test(a_queue_takes_the_places_of_rounds_that_end),
      cmocka_unit_test(a_long_queue_is_told_to_wait_longer),
      cmocka_unit_test(a_worker_with_few_rounds_turns_nobody_away),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
