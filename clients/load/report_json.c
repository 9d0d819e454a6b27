#include <math.h>

#include "clients/load/report.h"
#include "proto/json.h"

static void add_rounded(Buffer *out, const char *key, double value) {
  json_number(out, key, round(value * 1000) / 1000);
}

static void add_timings(Buffer *out, const Step *step) {
  json_open_object(out, "timings");
  for (int timing = 0; timing < TIMING_COUNT; timing++) {
    const Spread *spread = &step->tally.timings[timing];
    json_open_object(out, timing_types[timing].name);
    json_integer(out, "count", spread->count);
    for (int i = 0; i < PERCENTILE_COUNT; i++)
      add_rounded(out, percentiles[i].name, spread_percentile_ms(spread, percentiles[i].share));
    json_close_object(out);
  }
  json_close_object(out);
}

static void add_censuses(Buffer *out, const Census *outcomes, const Census *errors) {
  json_open_object(out, "outcomes");
  for (int i = 0; i < outcomes->length; i++)
    json_integer(out, outcomes->rows[i].name, outcomes->rows[i].count);
  json_close_object(out);
  json_open_object(out, "errors");
  for (int i = 0; i < errors->length; i++) {
    json_open_object(out, errors->rows[i].name);
    json_integer(out, "count", errors->rows[i].count);
    json_text(out, "first", errors->rows[i].detail);
    json_close_object(out);
  }
  json_close_object(out);
}

static void add_checks(Buffer *out, const Step *step) {
  json_open_array(out, "thresholds");
  for (const Check *check = step->checks; check < step->checks + step->check_count; check++) {
    json_open_object(out, NULL);
    json_text(out, "figure", check->threshold.figure);
    json_number(out, check->threshold.is_minimum ? "min" : "max", check->threshold.bound);
    add_rounded(out, "value", check->value);
    json_bool(out, "met", check->met);
    json_close_object(out);
  }
  json_close_array(out);
}

static void add_step_members(Buffer *out, const Step *step, const Step *limited) {
  json_integer(out, "sessions", step->sessions);
  json_bool(out, "passed", step->passed);
  json_text(out, "tester_limit", limited && *limited->tester_limit ? limited->tester_limit : NULL);
  json_open_object(out, "figures");
  for (int i = 0; i < FIGURE_COUNT; i++)
    add_rounded(out, figure_types[i].name, step->figures[i]);
  json_close_object(out);
  add_timings(out, step);
  add_censuses(out, &step->tally.outcomes, &step->tally.errors);
  add_checks(out, step);
}

static void add_samples(Buffer *out, const Findings *findings) {
  json_open_array(out, "samples");
  for (size_t i = 0; i < findings->sample_count; i++) {
    json_open_object(out, NULL);
    json_text(out, "phase", findings->samples[i].phase);
#define X(name, heading) add_rounded(out, #name, findings->samples[i].name);
    SAMPLE_VALUES(X)
#undef X
    json_close_object(out);
  }
  json_close_array(out);
}

void report_json(Buffer *out, const Plan *plan, const Findings *findings) {
  Buffer verdict = {0};
  report_verdict(&verdict, plan, findings);
  json_open_object(out, NULL);
  json_integer(out, "version", 1);
  json_text(out, "command", plan->command);
  json_text(out, "verdict", buffer_text(&verdict));
  json_bool(out, "interrupted", findings->interrupted);
  add_step_members(out, findings_headline(findings), report_tester_limit(findings));
  json_open_array(out, "steps");
  for (size_t i = 0; plan->search && i < findings->step_count; i++) {
    json_open_object(out, NULL);
    add_step_members(out, &findings->steps[i], &findings->steps[i]);
    json_close_object(out);
  }
  json_close_array(out);
  add_samples(out, findings);
  json_close_object(out);
  buffer_add_byte(out, '\n');
  buffer_free(&verdict);
}
