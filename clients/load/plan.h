// What the command line asks for. Immutable once read, and shared by the threads.
#pragma once

#include "clients/load/target.h"
#include "proto/buffer.h"
#include "proto/units.h"

typedef struct {
  char figure[32];
  double bound;
  bool is_minimum;
  bool implied; // a default, which does not apply to a figure that the run does not yield
} Threshold;

enum { MOST_THRESHOLDS = 32, MOST_THREADS = 256, MOST_WATCHED = 1024 };
typedef struct {
  const char *url, *ca_file, *protocol, *challenge, *probe_challenge, *bot, *lobby;
  const char *state_dir, *json_file, *html_file, *log_file;
  int sessions, threads, spike, spectators, watched, probes, search_limit, pid, seed;
  double rate, predictors, pausers, slow_readers, search_step;
  int64_t ramp_ns, warmup_ns, duration_ns, timeout_ns, churn_ns, storm_ns, pause_ns, lead_ns;
  bool plain, tickets, search, quiet;
  Threshold thresholds[MOST_THRESHOLDS];
  int threshold_count;

  char *command; // as typed
  Target target;
  char *ticket_secret, *admin_token; // from --state; or NULL
} Plan;

// Exits after --help and --version. Call plan_free whether or not it worked.
bool plan_read(Plan *plan, int argc, char **argv, Failure *failure);
void plan_free(Plan *plan);
