#include "net/metrics.h"

#include <inttypes.h>
#include <sys/resource.h>
#include <unistd.h>
#include <uv.h>

#include "proto/memory.h"

static const struct {
  const char *name, *type, *help;
  double unit;
  size_t offset;
} figures[] = {
#define X(name, type, unit, help) {"tickd_" #name, #type, help, unit, offsetof(Figures, name)},
    FIGURES(X)
#undef X
};

static const struct {
  const char *name, *help;
  size_t offset;
} histograms[] = {
#define X(name, help) {"tickd_" #name, help, offsetof(Figures, name)},
    HISTOGRAMS(X)
#undef X
};

// `offset` is that of a figure within Figures.
static int64_t sum_over_halls(const Contest *contest, size_t offset) {
  int64_t sum = 0;
  for (int i = 0; i < contest->hall_count; i++)
    sum += *(const _Atomic int64_t *)((const char *)hall_figures(contest->halls[i]) + offset);
  return sum;
}

static void describe(Buffer *out, const char *name, const char *type, const char *help) {
  buffer_printf(out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

static void write_value(Buffer *out, const char *name, const char *type, const char *help,
                        double value) {
  describe(out, name, type, help);
  buffer_printf(out, "%s %.15g\n", name, value);
}

static void write_histogram(Buffer *out, const Contest *contest, const char *name, size_t offset) {
  int64_t count = 0;
  for (int i = 0; i < HISTOGRAM_BUCKETS; i++) {
    count += sum_over_halls(contest, offset + offsetof(Histogram, buckets) + i * sizeof(int64_t));
    if (i < HISTOGRAM_BUCKETS - 1)
      buffer_printf(out, "%s_bucket{le=\"%g\"} %" PRId64 "\n", name,
                    seconds_from_ns(histogram_bound_ns(i)), count);
  }
  double sum = seconds_from_ns(sum_over_halls(contest, offset + offsetof(Histogram, sum_ns)));
  buffer_printf(out, "%s_bucket{le=\"+Inf\"} %" PRId64 "\n%s_sum %.15g\n%s_count %" PRId64 "\n",
                name, count, name, sum, name, count);
}

static double seconds_from_timeval(struct timeval value) {
  return (double)value.tv_sec + (double)value.tv_usec / 1e6;
}

static void write_process(Buffer *out, const Site *site) {
  struct rusage usage = {0};
  getrusage(RUSAGE_SELF, &usage);
  size_t resident_bytes = 0;
  uv_resident_set_memory(&resident_bytes);
  write_value(out, "process_cpu_seconds_total", "counter", "User and system CPU time.",
              seconds_from_timeval(usage.ru_utime) + seconds_from_timeval(usage.ru_stime));
  write_value(out, "process_resident_memory_bytes", "gauge", "Resident memory.",
              (double)resident_bytes);
  write_value(out, "process_max_fds", "gauge", "The limit on open files.", getdtablesize());
  write_value(out, "process_start_time_seconds", "gauge", "When the daemon started, since 1970.",
              (double)site->started_ms / 1000);
}

void metrics_write(Buffer *out, const Site *site) {
  const Contest *contest = site->contest;
  for (size_t i = 0; i < COUNT_OF(figures); i++)
    write_value(out, figures[i].name, figures[i].type, figures[i].help,
                (double)sum_over_halls(contest, figures[i].offset) * figures[i].unit);
  for (size_t i = 0; i < COUNT_OF(histograms); i++) {
    describe(out, histograms[i].name, "histogram", histograms[i].help);
    write_histogram(out, contest, histograms[i].name, histograms[i].offset);
  }
  write_value(out, "tickd_workers", "gauge", "Worker threads.", contest->hall_count);
  write_value(out, "tickd_store_healthy", "gauge",
              "1 unless the last write to the database failed.",
              store_healthy(contest->store, &(Failure){0}));
  describe(out, "tickd_build_info", "gauge", "The daemon's version, as a label.");
  buffer_add_text(out, "tickd_build_info{version=\"" TICKD_VERSION "\"} 1\n");
  write_process(out, site);
}
