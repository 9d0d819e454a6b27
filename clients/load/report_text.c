#include <math.h>

#include "clients/load/report.h"

NumberText number_text(double value, int decimals) {
  NumberText result = {"-"};
  if (decimals < 0)
    decimals = value == floor(value) || value >= 100 ? 0 : value >= 10 ? 1 : 2;
  if (isfinite(value))
    snprintf(result.text, sizeof result.text, "%.*f", decimals, value);
  return result;
}

void report_sample(FILE *out, const Sample *sample, size_t index) {
  Buffer line = {0};
  if (index % 20 == 0) {
    buffer_printf(&line, "%-7s", "phase");
#define X(name, heading) buffer_printf(&line, " %*s", (int)max_i64(6, sizeof heading - 1), heading);
    SAMPLE_VALUES(X)
#undef X
    buffer_add_byte(&line, '\n');
  }
  buffer_printf(&line, "%-7s", sample->phase);
#define X(name, heading)                                                                           \
  buffer_printf(&line, " %*s", (int)max_i64(6, sizeof heading - 1),                                \
                number_text(sample->name, -1).text);
  SAMPLE_VALUES(X)
#undef X
  fprintf(out, "%s\n", buffer_text(&line));
  buffer_free(&line);
}

static void add_failed_checks(Buffer *out, const Step *step) {
  const char *separator = "";
  for (const Check *check = step->checks; check < step->checks + step->check_count; check++) {
    if (check->met)
      continue;
    buffer_printf(out, "%s%s", separator, check->threshold.figure);
    if (isnan(check->value))
      buffer_add_text(out, " was not measured");
    else
      buffer_printf(out, " is %s, %s %g", number_text(check->value, -1).text,
                    check->threshold.is_minimum ? "under" : "over", check->threshold.bound);
    separator = "; ";
  }
  if (!(step->figures[FIGURE_SEATED] > 0))
    buffer_printf(out, "%snobody was seated", separator);
}

void report_step(FILE *out, const Step *step) {
  Buffer causes = {0};
  add_failed_checks(&causes, step);
  fprintf(out, "%d sessions: %s%s\n", step->sessions,
          step->passed ? "passed" : "failed: ", buffer_text(&causes));
  buffer_free(&causes);
}

// The step that ended a search, or else the headline.
static const Step *deciding_step(const Findings *findings) {
  const Step *step = findings_headline(findings);
  return step->passed && step < findings->steps + findings->step_count - 1 ? step + 1 : step;
}

const Step *report_tester_limit(const Findings *findings) {
  const Step *step = deciding_step(findings);
  return *step->tester_limit ? step : NULL;
}

void report_verdict(Buffer *out, const Plan *plan, const Findings *findings) {
  const Step *best = findings_headline(findings), *deciding = deciding_step(findings);
  if (findings->interrupted)
    buffer_add_text(out, "Interrupted. ");
  if (best->passed && plan->search)
    buffer_printf(out, "%s%d sessions met every threshold.", deciding->passed ? "At least " : "",
                  best->sessions);
  else if (best->passed)
    buffer_printf(out, "Passed with %d sessions.", best->sessions);
  if (!deciding->passed) {
    buffer_printf(out, "%sFailed with %d sessions: ", best->passed ? " " : "", deciding->sessions);
    add_failed_checks(out, deciding);
    buffer_add_byte(out, '.');
  }
  if (report_tester_limit(findings))
    buffer_printf(out, " The tester was itself the limit: %s.", deciding->tester_limit);
}

static void add_timings(Buffer *out, const Step *step) {
  buffer_printf(out, "%-42s %9s", "milliseconds", "count");
  for (int i = 0; i < PERCENTILE_COUNT; i++)
    buffer_printf(out, " %7s", percentiles[i].name);
  for (int timing = 0; timing < TIMING_COUNT; timing++) {
    const Spread *spread = &step->tally.timings[timing];
    if (!spread->count)
      continue;
    buffer_printf(out, "\n%-12s %-29s %9lld", timing_types[timing].name, timing_types[timing].label,
                  (long long)spread->count);
    for (int i = 0; i < PERCENTILE_COUNT; i++)
      buffer_printf(out, " %7s",
                    number_text(spread_percentile_ms(spread, percentiles[i].share), -1).text);
  }
  buffer_add_text(out, "\n\n");
}

static void add_census(Buffer *out, const char *kind, const Census *census) {
  for (int i = 0; i < census->length; i++)
    buffer_printf(out, "%-14s %9lld  %s%s%s\n", kind, (long long)census->rows[i].count,
                  census->rows[i].name, *census->rows[i].detail ? ": " : "",
                  census->rows[i].detail);
}

void report_text(Buffer *out, const Plan *plan, const Findings *findings) {
  const Step *step = findings_headline(findings);
  add_timings(out, step);
  for (int i = 0; i < FIGURE_COUNT; i++) {
    if (isfinite(step->figures[i]))
      buffer_printf(out, "%-14s %9s  %s\n", figure_types[i].name,
                    number_text(step->figures[i], figure_types[i].decimals).text,
                    figure_types[i].label);
  }
  add_census(out, "outcome", &step->tally.outcomes);
  add_census(out, "error", &deciding_step(findings)->tally.errors);
  buffer_add_byte(out, '\n');
  report_verdict(out, plan, findings);
  buffer_add_byte(out, '\n');
}
