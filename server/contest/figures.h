// What a hall counts, for /metrics. Only its own thread writes; any thread may read.
#pragma once

#include <stdatomic.h>

#include "proto/units.h"

// X(name, Prometheus type, what one unit is worth, help)
#define FIGURES(X)                                                                                 \
  X(connections, gauge, 1, "Open WebSocket connections.")                                          \
  X(sessions, gauge, 1, "Sessions in memory.")                                                     \
  X(running_rounds, gauge, 1, "Rounds that have not ended.")                                       \
  X(rounds_started_total, counter, 1, "Rounds started.")                                           \
  X(rounds_finished_total, counter, 1, "Rounds whose result is stored.")                           \
  X(rounds_recovered_total, counter, 1, "Rounds brought back by replay.")                          \
  X(inputs_total, counter, 1, "Inputs read.")                                                      \
  X(inputs_refused_total, counter, 1, "Inputs answered with an error.")                            \
  X(inputs_predicted_total, counter, 1, "Inputs applied that named their instant.")                \
  X(inputs_mispredicted_total, counter, 1, "Those of them that took effect at another.")           \
  X(messages_sent_total, counter, 1, "Messages sent.")                                             \
  X(sent_bytes_total, counter, 1, "Bytes of messages sent.")                                       \
  X(errors_sent_total, counter, 1, "Error messages sent.")                                         \
  X(busy_total, counter, 1, "Joins turned away as busy.")                                          \
  X(stalls_total, counter, 1, "Gaps of the loop over 50 ms while rounds ran.")                     \
  X(dropped_seconds_total, counter, 1e-9, "Simulation time dropped, summed over rounds.")

// X(name, help)
#define HISTOGRAMS(X)                                                                              \
  X(join_seconds, "From reading a join to sending its first state.")                               \
  X(input_to_state_seconds, "From the loop's waking for an input to sending its state.")           \
  X(deadline_lateness_seconds, "From a round's deadline to the daemon's noticing it.")             \
  X(loop_gap_seconds, "Time between turns of the loop while rounds run.")

// Bucket i counts durations of at most histogram_bound_ns(i); the last has no bound.
#define HISTOGRAM_BUCKETS 15
typedef struct {
  _Atomic int64_t buckets[HISTOGRAM_BUCKETS], sum_ns;
} Histogram;

typedef struct {
#define X(name, type, unit, help) _Atomic int64_t name;
  FIGURES(X)
#undef X
#define X(name, help) Histogram name;
  HISTOGRAMS(X)
#undef X
  _Atomic int64_t ticked_ns; // the monotonic clock at the last hall_tick; at most 1 s apart
} Figures;

// With one writer, this needs no locked instruction.
static inline void figure_add(_Atomic int64_t *figure, int64_t amount) {
  atomic_store_explicit(figure, atomic_load_explicit(figure, memory_order_relaxed) + amount,
                        memory_order_relaxed);
}

int64_t histogram_bound_ns(int bucket);
void histogram_add(Histogram *histogram, int64_t duration_ns);
