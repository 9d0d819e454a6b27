#include "clients/load/run.h"

#include <errno.h>
#include <math.h>
#include <signal.h>
#include <sodium.h>
#include <unistd.h>

#include "clients/load/player.h"
#include "clients/load/report.h"
#include "proto/memory.h"

#define LOOK_EVERY_NS (50 * MILLISECOND_NS)

// Running totals at one instant. Rates are differences of two.
typedef struct {
  int64_t at_ns, counts[COUNTER_COUNT], tester_cpu_ns[MOST_THREADS];
  double session_seconds, server_cpu_seconds, server_kib;
} Reading;

typedef struct {
  const Plan *plan;
  Findings *findings;
  Commons commons;
  Crowd *crowds[MOST_THREADS];
  int crowd_count, players, others; // invited so far
  const char *phase;
  Tally fresh, second, *step;
  Roll roll;
  Reading first, sampled, now;
} Run;

static volatile sig_atomic_t interrupted;

static void on_signal(int number) {
  (void)number;
  interrupted = 1;
}

static void read_server(int pid, Reading *reading) {
  reading->server_cpu_seconds = reading->server_kib = NAN;
  clockid_t clock;
  struct timespec used;
  if (!pid || clock_getcpuclockid(pid, &clock) || clock_gettime(clock, &used))
    return;
  reading->server_cpu_seconds = (double)used.tv_sec + seconds_from_ns(used.tv_nsec);
  char text[128];
  snprintf(text, sizeof text, "/proc/%d/statm", pid);
  FILE *file = fopen(text, "re");
  if (!file)
    return;
  if (fgets(text, sizeof text, file) && strchr(text, ' '))
    reading->server_kib = strtod(strchr(text, ' '), NULL) * (double)sysconf(_SC_PAGESIZE) / 1024;
  fclose(file);
}

static double seconds_since(const Run *run, const Reading *then) {
  return seconds_from_ns(run->now.at_ns - then->at_ns);
}

static double count_since(const Run *run, const Reading *then, Counter counter) {
  return (double)(run->now.counts[counter] - then->counts[counter]);
}

static double tester_cpu_since(const Run *run, const Reading *then) {
  int64_t most_ns = 0;
  for (int i = 0; i < run->crowd_count; i++)
    most_ns = max_i64(most_ns, run->now.tester_cpu_ns[i] - then->tester_cpu_ns[i]);
  return 100 * seconds_from_ns(most_ns) / seconds_since(run, then);
}

static double server_cpu_since(const Run *run, const Reading *then) {
  return 100 * (run->now.server_cpu_seconds - then->server_cpu_seconds) / seconds_since(run, then);
}

static void add_sample(Run *run) {
  const Reading *then = &run->sampled;
  const Spread *timings = run->second.timings;
  double seconds = seconds_since(run, then);
  Findings *findings = run->findings;
  findings->samples = memory_resize(findings->samples, ++findings->sample_count * sizeof(Sample));
  Sample *sample = &findings->samples[findings->sample_count - 1];
  *sample = (Sample){
      .phase = run->phase,
      .seconds = seconds_since(run, &run->first),
      .seated = run->roll.seated,
      .joins =
          (count_since(run, then, COUNT_JOINS) + count_since(run, then, COUNT_REJOINS)) / seconds,
      .inputs = count_since(run, then, COUNT_INPUTS) / seconds,
      .states = count_since(run, then, COUNT_STATES) / seconds,
      .join_p99 = fmax(spread_percentile_ms(&timings[TIMING_JOIN], 0.99),
                       spread_percentile_ms(&timings[TIMING_REJOIN], 0.99)),
      .input_p50 = spread_percentile_ms(&timings[TIMING_INPUT], 0.5),
      .input_p99 = spread_percentile_ms(&timings[TIMING_INPUT], 0.99),
      .deadline_p99 = spread_percentile_ms(&timings[TIMING_DEADLINE], 0.99),
      .errors = count_since(run, then, COUNT_ERRORS),
      .tester_cpu = tester_cpu_since(run, then),
      .server_cpu = server_cpu_since(run, then),
      .server_mib = run->now.server_kib / 1024,
  };
  if (!run->plan->quiet)
    report_sample(stderr, sample, findings->sample_count - 1);
  run->sampled = run->now;
  memset(&run->second, 0, sizeof run->second);
}

static void collect(Run *run) {
  memset(&run->fresh, 0, sizeof run->fresh);
  run->roll = (Roll){0};
  for (int i = 0; i < run->crowd_count; i++) {
    crowd_collect(run->crowds[i], &run->fresh, &run->roll);
    run->now.tester_cpu_ns[i] = crowd_cpu_ns(run->crowds[i]);
  }
  int64_t now_ns = monotonic_ns();
  read_server(run->plan->pid, &run->now);
  run->now.session_seconds += run->roll.seated * seconds_from_ns(now_ns - run->now.at_ns);
  run->now.at_ns = now_ns;
  for (int i = 0; i < COUNTER_COUNT; i++)
    run->now.counts[i] += run->fresh.counts[i];
  tally_merge(&run->second, &run->fresh);
  if (!run->step)
    return;
  tally_merge(run->step, &run->fresh);
  if (now_ns - run->sampled.at_ns >= SECOND_NS - LOOK_EVERY_NS / 2)
    add_sample(run);
}

static bool has_everyone(const Run *run) {
  return run->roll.admitted + run->roll.given_up >= run->players + run->others;
}

static bool is_settled(const Run *run) {
  return run->roll.unsettled == 0;
}

// Waits for `end_ns`, or for `done` if given. A signal cuts every wait short but that for settling.
static void wait_until(Run *run, int64_t end_ns, bool (*done)(const Run *)) {
  do {
    int64_t step_ns = done ? LOOK_EVERY_NS : 5 * LOOK_EVERY_NS;
    int64_t left_ns = min_i64(end_ns, run->sampled.at_ns + SECOND_NS) - monotonic_ns();
    nanosleep(&(struct timespec){.tv_nsec = max_i64(0, min_i64(step_ns, left_ns))}, NULL);
    collect(run);
  } while (run->now.at_ns < end_ns && !(done && done(run)) && (!interrupted || done == is_settled));
}

static void order(Run *run, Order what) {
  for (int i = 0; i < run->crowd_count; i++)
    crowd_order(run->crowds[i], what);
}

// Returns when the first of them is due.
static int64_t invite(Run *run, Role role, int count, int64_t span_ns) {
  int first = role == ROLE_PLAYER ? run->players : 0;
  *(role == ROLE_PLAYER ? &run->players : &run->others) += count;
  // Making the players takes a moment, which is not part of their joining.
  int64_t start_ns = monotonic_ns() + 2 * MILLISECOND_NS + count * INT64_C(1000);
  for (int i = 0; i < run->crowd_count; i++)
    crowd_invite(run->crowds[i],
                 (Arrivals){role, first + i, first + count, run->crowd_count, start_ns, span_ns});
  return start_ns;
}

static void ramp_up(Run *run, Step *step) {
  const Plan *plan = run->plan;
  int admitted = run->roll.admitted, count = step->sessions - run->players;
  int64_t span_ns = (int64_t)((double)plan->ramp_ns * count / plan->sessions);
  run->phase = "ramp";
  if (!run->players) {
    invite(run, ROLE_PROBE, plan->probe_challenge ? plan->probes : 0, max_i64(span_ns, SECOND_NS));
    invite(run, ROLE_SPECTATOR, plan->spectators, span_ns);
  }
  int64_t start_ns = invite(run, ROLE_PLAYER, count, span_ns);
  wait_until(run, start_ns + span_ns + plan->timeout_ns, has_everyone);
  admitted = run->roll.admitted - admitted;
  step->figures[FIGURE_JOIN_RATE] =
      admitted ? admitted / seconds_from_ns(run->roll.latest_admission_ns - start_ns) : NAN;
}

static void measure(Run *run) {
  const Plan *plan = run->plan;
  int64_t end_ns = run->now.at_ns + plan->duration_ns;
  int64_t spike_ns = plan->spike ? end_ns - plan->duration_ns / 2 : NEVER_NS;
  int64_t storm_ns = plan->storm_ns ? run->now.at_ns + plan->storm_ns : NEVER_NS;
  run->phase = "measure";
  while (run->now.at_ns < end_ns && !interrupted) {
    if (run->now.at_ns >= spike_ns) {
      invite(run, ROLE_PLAYER, plan->spike, 0);
      spike_ns = NEVER_NS;
    }
    if (run->now.at_ns >= storm_ns) {
      order(run, ORDER_STORM);
      storm_ns += plan->storm_ns;
    }
    wait_until(run, min_i64(end_ns, min_i64(spike_ns, storm_ns)), NULL);
  }
}

static void note_rates(const Run *run, const Reading *start, double *figures) {
  double seconds = seconds_since(run, start);
  double session_seconds = run->now.session_seconds - start->session_seconds;
  double spectator_seconds = run->plan->spectators * seconds;
  figures[FIGURE_SEATED] = seconds > 0 ? session_seconds / seconds : run->roll.seated;
  figures[FIGURE_INPUT_RATE] = count_since(run, start, COUNT_INPUTS) / session_seconds;
  figures[FIGURE_MISPREDICTED] =
      100 * count_since(run, start, COUNT_MISPREDICTED) / count_since(run, start, COUNT_PREDICTED);
  figures[FIGURE_STATE_RATE] = count_since(run, start, COUNT_STATES) / session_seconds;
  figures[FIGURE_BYTE_RATE] =
      count_since(run, start, COUNT_BYTES_DOWN) / (session_seconds + spectator_seconds);
  figures[FIGURE_SPECTATOR_RATE] =
      count_since(run, start, COUNT_SPECTATOR_MESSAGES) / spectator_seconds;
  figures[FIGURE_SERVER_CPU] = server_cpu_since(run, start);
  figures[FIGURE_SERVER_CPU_US] = figures[FIGURE_SERVER_CPU] * 1e4 / figures[FIGURE_SEATED];
  figures[FIGURE_SERVER_KIB] = (run->now.server_kib - run->first.server_kib) / run->roll.seated;
  figures[FIGURE_TESTER_CPU] = tester_cpu_since(run, start);
}

static void note_counts(const Run *run, Step *step) {
  static const struct {
    Figure figure;
    Counter counter;
  } copies[] = {{FIGURE_JOINS, COUNT_JOINS},     {FIGURE_BUSY, COUNT_BUSY},
                {FIGURE_REJOINS, COUNT_REJOINS}, {FIGURE_ROUNDS, COUNT_ROUNDS},
                {FIGURE_PAUSES, COUNT_PAUSES},   {FIGURE_INPUTS, COUNT_INPUTS},
                {FIGURE_REFUSED, COUNT_REFUSED}, {FIGURE_LOST, COUNT_LOST},
                {FIGURE_ERRORS, COUNT_ERRORS},   {FIGURE_SCORE, COUNT_SCORE}};
  for (size_t i = 0; i < COUNT_OF(copies); i++)
    step->figures[copies[i].figure] = (double)step->tally.counts[copies[i].counter];
  step->figures[FIGURE_SCORE] /= step->figures[FIGURE_ROUNDS];
  step->figures[FIGURE_MISSING] = run->players + run->others - run->roll.admitted;
}

static bool is_over(const Run *run) {
  return has_everyone(run) && is_settled(run);
}

static void take_step(Run *run, Step *step) {
  run->step = &step->tally;
  order(run, ORDER_PLAY);
  ramp_up(run, step);
  bool anyone = run->roll.admitted > 0;
  run->phase = "warm-up";
  if (anyone)
    wait_until(run, run->now.at_ns + run->plan->warmup_ns, NULL);
  for (int i = 0; i < TIMING_COUNT; i++) {
    if (timing_types[i].steady_only)
      step->tally.timings[i] = (Spread){0};
  }
  Reading start = run->now;
  if (anyone)
    measure(run);
  note_rates(run, &start, step->figures);
  // The quiet of settling is not a gap in the server's sending.
  Spread gaps = step->tally.timings[TIMING_GAP];
  run->phase = "settle";
  order(run, ORDER_SETTLE);
  wait_until(run, run->now.at_ns + run->plan->timeout_ns, interrupted ? is_settled : is_over);
  if (!is_settled(run))
    order(run, ORDER_WRITE_OFF);
  collect(run);
  step->tally.timings[TIMING_GAP] = gaps;
  note_counts(run, step);
  step_judge(step, run->plan, run->roll.local_failures);
}

// Sessions outlive their connections, so a search only ever adds to them. It ends after two
// failures in a row, since one may be a hiccup.
static void take_steps(Run *run) {
  const Plan *plan = run->plan;
  Findings *findings = run->findings;
  for (int sessions = plan->sessions, failures = 0;;) {
    findings->steps = memory_resize(findings->steps, ++findings->step_count * sizeof(Step));
    Step *step = &findings->steps[findings->step_count - 1];
    *step = (Step){.sessions = sessions};
    take_step(run, step);
    if (plan->search && !plan->quiet)
      report_step(stderr, step);
    failures = step->passed ? 0 : failures + 1;
    if (!plan->search || interrupted || failures == 2 || !run->roll.admitted ||
        sessions >= plan->search_limit)
      break;
    sessions = (int)fmin(ceil(sessions * (1 + plan->search_step / 100)), plan->search_limit);
  }
  findings->interrupted = interrupted;
}

static bool start(Run *run, Failure *failure) {
  const Plan *plan = run->plan;
  run->commons.plan = plan;
  run->commons.dialect = dialect_named(plan->protocol);
  run->commons.run_id = randombytes_uniform(1 << 24);
  if (plan->log_file && !(run->commons.log = fopen(plan->log_file, "we")))
    return FAIL(failure, ERROR_SYSTEM, "cannot write %s: %s", plan->log_file, strerror(errno));
  for (; run->crowd_count < plan->threads; run->crowd_count++) {
    if (!(run->crowds[run->crowd_count] = crowd_start(&run->commons, run->crowd_count, failure)))
      return false;
  }
  collect(run);
  run->first = run->sampled = run->now;
  return !plan->pid || !isnan(run->first.server_cpu_seconds) ||
         FAIL(failure, ERROR_BAD_FIELD, "--pid: there is no process %d", plan->pid);
}

bool run_plan(const Plan *plan, Findings *findings, Failure *failure) {
  struct sigaction once = {.sa_handler = on_signal, .sa_flags = SA_RESETHAND};
  sigaction(SIGINT, &once, NULL);
  sigaction(SIGTERM, &once, NULL);
  Run *run = memory_zeroed(sizeof *run);
  run->plan = plan;
  run->findings = findings;
  uv_mutex_init(&run->commons.heats_lock);
  bool started = start(run, failure);
  if (started)
    take_steps(run);
  for (int i = 0; i < run->crowd_count; i++)
    crowd_stop(run->crowds[i]);
  if (run->commons.log)
    fclose(run->commons.log);
  uv_mutex_destroy(&run->commons.heats_lock);
  free(run);
  return started;
}

const Step *findings_headline(const Findings *findings) {
  size_t index = findings->step_count - 1;
  while (index > 0 && !findings->steps[index].passed)
    index--;
  return &findings->steps[index];
}

void findings_free(Findings *findings) {
  free(findings->steps);
  free(findings->samples);
}
