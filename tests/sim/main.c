// usage: sim [ROUNDS] [FIRST_SEED]. Each seed is one database; a failure names its seed.
#include <sodium.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "cli/config_file.h"
#include "contest/control.h"
#include "games/catalog.h"
#include "proto/memory.h"
#include "tests/sim/sim.h"
#include "tests/support/remove_tree.h"

enum { ROUNDS_PER_SEED = 500 };

static const char config_text[] =
    "[challenge active]\ngame = gems\nduration = 2s\npause_budget = 1s\nabandon_after = 1s\n"
    "[challenge simulation]\ngame = gems\ngame.difficulty = 10\ngame.slow_motion = on\n"
    "deadline = simulation\nduration = 6s\nranked = false\npause_budget = unlimited\n"
    "abandon_after = 2s\nspectator_delay = 300ms\n"
    "[challenge wall]\ngame = memory\ngame.pairs = 3\ndeadline = wall\nduration = 2s\n"
    "pause_budget = 5s\nlag_allowance = 100ms\n"
    "[challenge limited]\ngame = memory\ngame.pairs = 2\nduration = 1s\n"
    "[challenge script]\ngame = typing\nduration = 1s\n"
    "[challenge heat]\ngame = gems\nduration = 2s\nheat = 4\nlobby_wait = 1s\ncountdown = 200ms\n"
    "[challenge seats]\ngame = memory\ngame.pairs = 3\ngame.bank = 1s\nplayers = 2\nduration = 3s\n"
    "countdown = 0s\nlag_allowance = 50ms\n";

Sim sim;
static int64_t monotonic_ns, calendar_ns;

static int64_t read_monotonic_ns(void) {
  return monotonic_ns;
}

static int64_t read_calendar_ms(void) {
  return calendar_ns / MILLISECOND_NS;
}

static const SystemClock virtual_clock = {read_monotonic_ns, read_calendar_ms};

void sim_fail(const char *condition, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fprintf(stderr, "seed %lu: failed: %s\n", sim.seed, condition);
  vfprintf(stderr, format, arguments);
  va_end(arguments);
  fputc('\n', stderr);
  abort();
}

bool one_in(uint64_t count) {
  return random_below(&sim.random, count) == 0;
}

// Ids, seeds and secrets come from the seed too.
static uint32_t seeded_word(void) {
  return (uint32_t)random_next(&sim.random);
}

static void seeded_bytes(void *const bytes, const size_t size) {
  for (size_t i = 0; i < size; i++)
    ((uint8_t *)bytes)[i] = (uint8_t)seeded_word();
}

static void pass(int64_t duration_ns) {
  monotonic_ns += duration_ns;
  calendar_ns += duration_ns;
}

static void turn(bool with_store) {
  for (int i = 0; i < sim.contest->hall_count; i++)
    hall_tick(sim.contest->halls[i]);
  if (with_store)
    store_work(sim.store);
}

static void inject_fault(void) {
  store_inject(sim.store, (StoreFault){.after = (int64_t)random_below(&sim.random, 60),
                                       .count = 1 + (int64_t)random_below(&sim.random, 20),
                                       .commits_only = one_in(3),
                                       .commit_lands = one_in(2)});
}

static void drop_job(StoreJob *job) {
  CHECK(!job, "a job outlived the contest");
}

static void boot(const char *state_dir, Config *config) {
  Failure failure;
  while (!sim.contest) {
    monotonic_ns = SECOND_NS + (int64_t)random_below(&sim.random, 1000 * SECOND_NS);
    StoreOptions options = {state_dir, .clock = &virtual_clock, .daemon = true, .manual = true};
    sim.store = store_open(&options, &failure);
    CHECK(sim.store, "%s", failure.message);
    bool faulty = one_in(4); // a crash during recovery
    if (faulty)
      inject_fault();
    int halls = 1 + (int)random_below(&sim.random, 3);
    sim.contest = contest_new(sim.store, config, game_catalog, &virtual_clock, halls, &failure);
    CHECK(sim.contest || faulty, "%s", failure.message);
    if (!sim.contest)
      store_crash(sim.store, drop_job);
  }
}

// A crash is a stop at which nothing more reaches the disk or the players.
static void stop(bool crash) {
  store_inject(sim.store, (StoreFault){.count = crash ? INT32_MAX : 0});
  store_give_up(sim.store);
  for (int i = 0; i < sim.contest->hall_count; i++)
    hall_stop(sim.contest->halls[i]);
  for (int i = 0; i < SIM_PLAYERS; i++)
    player_disconnect(&sim.players[i]);
  for (int turns = 0; !contest_idle(sim.contest); turns++) {
    CHECK(turns < 1000, "the contest does not come to rest");
    turn(true);
  }
  contest_free(sim.contest);
  sim.contest = NULL;
  store_crash(sim.store, drop_job);
}

static void free_control(Control *control) {
  Failure failure;
  cJSON *items = json_parse(control->items.bytes, control->items.length, &failure);
  CHECK(cJSON_IsArray(items), "%s", failure.message);
  cJSON_Delete(items);
  buffer_free(&control->items);
  free(control);
}

static void command(ControlKind kind, Id session, double value) {
  Control control = {kind, session, .player = kind == CONTROL_HIDE_NAME ? "nobody" : NULL,
                     .value = value, .done = free_control};
  control_submit(sim.contest->halls[0], memory_copy(&control, sizeof control));
}

static void step(const char *state_dir, Config *config) {
  pass((int64_t)random_below(&sim.random, 40 * MILLISECOND_NS));
  if (one_in(150))
    pass((int64_t)random_below(&sim.random, 3 * SECOND_NS));
  for (int i = 0; i < SIM_PLAYERS; i++)
    player_act(&sim.players[i]);
  if (one_in(12)) {
    ControlKind kind = (ControlKind)random_below(&sim.random, CONTROL_START_LOBBY + 1);
    Id session = sim.players[random_below(&sim.random, SIM_PLAYERS)].session;
    command(kind, session, 1 + random_fraction(&sim.random));
  }
  if (one_in(60))
    command(CONTROL_RESUME, 0, 0);
  if (one_in(100))
    inject_fault();
  if (one_in(500))
    calendar_ns += ((int64_t)random_below(&sim.random, 7200) - 3600) * SECOND_NS;
  turn(!one_in(3));
  if (one_in(250)) {
    stop(!one_in(4));
    sim.crashes++;
    pass((int64_t)random_below(&sim.random, 4 * SECOND_NS));
    boot(state_dir, config);
  }
}

static void play_out(void) {
  store_inject(sim.store, (StoreFault){0});
  for (int i = 0; i < SIM_PLAYERS; i++)
    player_disconnect(&sim.players[i]);
  // Longer than the hold after a crash, and than any round after that.
  for (int turns = 0; turns < 1500; turns++) {
    if (turns % 100 == 0)
      command(CONTROL_RESUME, 0, 0);
    pass(45 * MILLISECOND_NS);
    turn(true);
  }
  for (int i = 0; i < sim.contest->hall_count; i++)
    CHECK(hall_figures(sim.contest->halls[i])->sessions == 0, "sessions are left in memory");
}

static void free_witness(void *value, void *context) {
  (void)context;
  free(((Witness *)value)->result);
  cJSON_Delete(((Witness *)value)->final_view);
  free(value);
}

static void run_seed(uint64_t seed, Config *config) {
  sim = (Sim){.seed = seed};
  memcpy(sim.random.seed, &seed, sizeof seed);
  for (int i = 0; i < SIM_PLAYERS; i++)
    sim.players[i].index = i;
  calendar_ns = INT64_C(1800000000) * SECOND_NS;
  char state_dir[] = "/dev/shm/tickd-sim-XXXXXX";
  CHECK(mkdtemp(state_dir), "cannot make a folder");
  boot(state_dir, config);
  for (int steps = 0; sim.witnesses.count < ROUNDS_PER_SEED; steps++) {
    CHECK(steps < 100000, "rounds have stopped starting");
    step(state_dir, config);
  }
  play_out();
  audit_store();
  stop(false);
  remove_tree(state_dir);
}

int main(int argc, char **argv) {
  static randombytes_implementation seeded = {.random = seeded_word, .buf = seeded_bytes};
  randombytes_set_implementation(&seeded);
  CHECK(sodium_init() == 0, "no libsodium");
  size_t wanted = argc > 1 ? strtoul(argv[1], NULL, 10) : 10000, rounds = 0, results = 0, stops = 0;
  Failure failure;
  Config *config = config_parse("sim.ini", config_text, strlen(config_text), &failure);
  CHECK(config, "%s", failure.message);
  // A config file cannot limit guests, but the simulated ones keep their identities.
  ((Challenge *)config_find(config, "limited"))->attempts = 2;
  for (uint64_t seed = argc > 2 ? strtoul(argv[2], NULL, 10) : 1; rounds < wanted; seed++) {
    run_seed(seed, config);
    rounds += sim.witnesses.count;
    results += sim.results;
    stops += sim.crashes;
    id_map_each(&sim.witnesses, free_witness, NULL);
    id_map_free(&sim.witnesses);
  }
  config_release(config);
  printf("%zu rounds checked, through %zu stops and crashes; players saw %zu results\n", rounds,
         stops, results);
  return EXIT_SUCCESS;
}
