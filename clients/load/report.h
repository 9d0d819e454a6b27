// Findings for people and for programs.
#pragma once

#include <stdio.h>

#include "clients/load/run.h"

// Lines for the terminal while the run goes on.
void report_sample(FILE *out, const Sample *sample, size_t index);
void report_step(FILE *out, const Step *step);

// The conclusion, in a sentence or two.
void report_verdict(Buffer *out, const Plan *plan, const Findings *findings);
// The step that shows the tester to have been the limit, or NULL.
const Step *report_tester_limit(const Findings *findings);

void report_text(Buffer *out, const Plan *plan, const Findings *findings);
void report_json(Buffer *out, const Plan *plan, const Findings *findings);
// One file that needs no network and no script.
void report_html(Buffer *out, const Plan *plan, const Findings *findings);

typedef struct {
  char text[32];
} NumberText;
// "-" for NaN. With `decimals` below 0, about three significant digits.
NumberText number_text(double value, int decimals);
