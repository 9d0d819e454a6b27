#include "contest/figures.h"

int64_t histogram_bound_ns(int bucket) {
  static const int64_t bounds_us[HISTOGRAM_BUCKETS - 1] = {100,    250,    500,     1000,   2500,
                                                           5000,   10000,  25000,   50000,  100000,
                                                           250000, 500000, 1000000, 2500000};
  return bucket < HISTOGRAM_BUCKETS - 1 ? bounds_us[bucket] * 1000 : NEVER_NS;
}

void histogram_add(Histogram *histogram, int64_t duration_ns) {
  int bucket = 0;
  while (duration_ns > histogram_bound_ns(bucket))
    bucket++;
  figure_add(&histogram->buckets[bucket], 1);
  figure_add(&histogram->sum_ns, duration_ns);
}
