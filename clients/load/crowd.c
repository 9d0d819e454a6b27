#include "clients/load/crowd.h"

#include <sys/timerfd.h>
#include <unistd.h>

#include "clients/load/player.h"
#include "proto/memory.h"

// A burst of alarms is rung in parts, with reading in between.
enum { MOST_ALARMS_A_TURN = 128 };

typedef struct Errand {
  void (*run)(Crowd *crowd, const struct Errand *errand);
  Arrivals arrivals;
  Order order;
  Tally *tally;
  Roll *roll;
} Errand;

static void on_bell(uv_async_t *bell) {
  Crowd *crowd = bell->loop->data;
  const Errand *errand = atomic_exchange(&crowd->errand, NULL);
  if (!errand)
    return;
  errand->run(crowd, errand);
  uv_sem_post(&crowd->done);
}

static void send_on_errand(Crowd *crowd, Errand *errand) {
  crowd->errand = errand;
  uv_async_send(&crowd->bell);
  uv_sem_wait(&crowd->done);
}

// Returns false if more may be due.
static bool ring_alarms(Crowd *crowd) {
  int64_t now_ns = monotonic_ns();
  for (int rung = 0; rung < MOST_ALARMS_A_TURN; rung++) {
    Alarm *alarm = alarms_take(&crowd->alarms, now_ns, false);
    if (!alarm)
      return true;
    alarm->ring(alarm);
  }
  return false;
}

// The timer stays readable, and so calls this again, until the alarms have caught up.
static void on_tick(uv_poll_t *ticker, int status, int events) {
  (void)status;
  (void)events;
  Crowd *crowd = ticker->loop->data;
  uint64_t ticks;
  if (ring_alarms(crowd) && read(crowd->timer, &ticks, sizeof ticks) > 0)
    ring_alarms(crowd);
  sweep_run(&crowd->sweep, uv_backend_fd(&crowd->loop));
}

// libuv's timers would wake anywhere within a millisecond, which would count as latency.
static void start_ticker(Crowd *crowd) {
  int64_t now_ms = monotonic_ns() / MILLISECOND_NS;
  struct itimerspec every = {.it_interval.tv_nsec = MILLISECOND_NS,
                             .it_value.tv_sec = now_ms / 1000,
                             .it_value.tv_nsec = now_ms % 1000 * MILLISECOND_NS};
  crowd->timer = timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK | TFD_CLOEXEC);
  timerfd_settime(crowd->timer, TFD_TIMER_ABSTIME, &every, NULL);
  uv_poll_init(&crowd->loop, &crowd->ticker, crowd->timer);
  uv_poll_start(&crowd->ticker, UV_READABLE, on_tick);
}

static void run_loop(void *crowd) {
  uv_run(&((Crowd *)crowd)->loop, UV_RUN_DEFAULT);
}

Crowd *crowd_start(Commons *commons, int number, Failure *failure) {
  const Plan *plan = commons->plan;
  LuaBot *lua = NULL;
  if (plan->bot && bot_named(plan->bot) == &lua_bot &&
      !(lua = lua_bot_open(plan->bot, plan->seed + number, failure)))
    return NULL;
  Crowd *crowd = memory_zeroed(sizeof *crowd);
  crowd->commons = commons;
  crowd->plan = plan;
  crowd->lua = lua;
  crowd->sweep = (Sweep){player_warm, link_read};
  uv_loop_init(&crowd->loop);
  crowd->loop.data = crowd;
  uv_async_init(&crowd->loop, &crowd->bell, on_bell);
  uv_sem_init(&crowd->done, 0);
  start_ticker(crowd);
  uv_thread_create(&crowd->thread, run_loop, crowd);
  return crowd;
}

static void invite(Crowd *crowd, const Errand *errand) {
  Arrivals arrivals = errand->arrivals;
  int count = arrivals.end - arrivals.first;
  if (count <= 0)
    return;
  size_t most = crowd->player_count + (size_t)(count / arrivals.stride) + 1;
  crowd->players = memory_resize(crowd->players, most * sizeof(Player *));
  for (int i = 0; i < count; i += arrivals.stride) {
    crowd->players[crowd->player_count++] = player_new(
        crowd, arrivals.role, arrivals.first + i, arrivals.start_ns + arrivals.span_ns / count * i);
  }
}

void crowd_invite(Crowd *crowd, Arrivals arrivals) {
  send_on_errand(crowd, &(Errand){invite, .arrivals = arrivals});
}

static void pass_on(Crowd *crowd, const Errand *errand) {
  if (errand->order == ORDER_SETTLE || errand->order == ORDER_PLAY)
    crowd->settling = errand->order == ORDER_SETTLE;
  for (size_t i = 0; i < crowd->player_count; i++)
    player_obey(crowd->players[i], errand->order);
}

void crowd_order(Crowd *crowd, Order order) {
  send_on_errand(crowd, &(Errand){pass_on, .order = order});
}

static void collect(Crowd *crowd, const Errand *errand) {
  tally_merge(errand->tally, &crowd->tally);
  memset(&crowd->tally, 0, sizeof crowd->tally);
  Roll *roll = errand->roll;
  roll->seated += crowd->roll.seated;
  roll->admitted += crowd->roll.admitted;
  roll->given_up += crowd->roll.given_up;
  roll->local_failures += crowd->roll.local_failures;
  roll->latest_admission_ns = max_i64(roll->latest_admission_ns, crowd->roll.latest_admission_ns);
  for (size_t i = 0; crowd->settling && i < crowd->player_count; i++)
    roll->unsettled += !player_is_settled(crowd->players[i]);
}

void crowd_collect(Crowd *crowd, Tally *tally, Roll *roll) {
  send_on_errand(crowd, &(Errand){collect, .tally = tally, .roll = roll});
}

int64_t crowd_cpu_ns(const Crowd *crowd) {
  clockid_t clock;
  struct timespec used = {0};
  if (pthread_getcpuclockid(crowd->thread, &clock) == 0)
    clock_gettime(clock, &used);
  return used.tv_sec * SECOND_NS + used.tv_nsec;
}

static void disperse(Crowd *crowd, const Errand *errand) {
  (void)errand;
  for (size_t i = 0; i < crowd->player_count; i++)
    player_free(crowd->players[i]);
  uv_close((uv_handle_t *)&crowd->ticker, NULL);
  uv_close((uv_handle_t *)&crowd->bell, NULL);
}

void crowd_stop(Crowd *crowd) {
  send_on_errand(crowd, &(Errand){disperse});
  uv_thread_join(&crowd->thread);
  uv_loop_close(&crowd->loop);
  uv_sem_destroy(&crowd->done);
  close(crowd->timer);
  lua_bot_close(crowd->lua);
  sweep_free(&crowd->sweep);
  buffer_free(&crowd->data);
  buffer_free(&crowd->message);
  free(crowd->players);
  free(crowd);
}
