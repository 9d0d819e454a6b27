#include <math.h>

#include "clients/load/report.h"
#include "proto/memory.h"

static const char head[] =
    "<!doctype html>\n<html lang=en><meta charset=utf-8>"
    "<meta name=viewport content='width=device-width,initial-scale=1'>"
    "<title>tickd-load report</title><style>"
    ":root{color-scheme:light dark;--line:#8884;--c0:#2a78d6;--c1:#d9730d;--c2:#1a9a6c}"
    "body{font:15px/1.45 system-ui,sans-serif;max-width:72rem;margin:2rem auto;padding:0 1rem}"
    "h1{margin:0}h2{font-size:1.1rem;margin:1.8rem 0 .5rem}code{overflow-wrap:anywhere}"
    ".verdict{padding:.8rem 1rem;border-left:.4rem solid;background:#8882;font-size:1.1rem}"
    ".passed{border-color:var(--c2)}.failed{border-color:#d33}"
    ".grid{display:grid;gap:0 2.5rem;grid-template-columns:repeat(auto-fit,minmax(min(28rem,100%),"
    "1fr))}section{overflow-x:auto}table{border-collapse:collapse;width:100%}"
    "td,th{padding:.25rem .5rem;border-bottom:1px solid var(--line);text-align:right;"
    "font-variant-numeric:tabular-nums}tr>:first-child,td.text{text-align:left}"
    "svg{width:100%}svg text{font-size:12px;fill:currentColor}line{stroke:var(--line)}"
    "path{fill:none;stroke-width:2.5;stroke-linecap:round;stroke-linejoin:round}"
    "h2 span{font-weight:400;font-size:.9rem;margin-left:.8rem;white-space:nowrap}"
    "@media(width<36rem){table{font-size:.8rem}td,th{padding:.25rem .2rem}svg text{font-size:16px}}"
    "</style><main><h1>tickd-load report</h1>";

static void add_escaped(Buffer *out, const char *text) {
  for (; *text; text++) {
    if (strchr("<>&\"'", *text))
      buffer_printf(out, "&#%d;", *text);
    else
      buffer_add_byte(out, *text);
  }
}

enum { MOST_LINES = 3, LEFT = 52, RIGHT = 525, TOP = 10, BOTTOM = 170, GRID_LINES = 4 };
typedef struct {
  const char *title;
  struct {
    const char *label;
    size_t offset;
  } lines[MOST_LINES];
} Chart;

#define LINE(label, member)                                                                        \
  { label, offsetof(Sample, member) }
static const Chart charts[] = {
    {"Sessions", {LINE("seated", seated)}},
    {"Input to state, ms", {LINE("p50", input_p50), LINE("p99", input_p99)}},
    {"Joins and rejoins, ms", {LINE("p99", join_p99)}},
    {"Deadline lateness, ms", {LINE("p99", deadline_p99)}},
    {"Each second", {LINE("inputs", inputs), LINE("states", states), LINE("joins", joins)}},
    {"Errors", {LINE("each second", errors)}},
    {"CPU, % of a core", {LINE("server", server_cpu), LINE("tester's busiest thread", tester_cpu)}},
    {"Server memory, MiB", {LINE("resident", server_mib)}},
};

static double value_at(const Findings *findings, size_t sample, size_t offset) {
  return *(const double *)(const void *)((const char *)&findings->samples[sample] + offset);
}

// NaN if the line has no points.
static double line_maximum(const Findings *findings, size_t offset) {
  double maximum = NAN;
  for (size_t i = 0; offset && i < findings->sample_count; i++)
    maximum = fmax(maximum, value_at(findings, i, offset));
  return maximum;
}

// The end of an axis that reaches `maximum` in round steps.
static double axis_end(double maximum) {
  double least_step = maximum > 0 ? maximum / GRID_LINES : 1;
  double unit = pow(10, floor(log10(least_step))), multiple = ceil(least_step / unit);
  return GRID_LINES * unit * (multiple > 5 ? 10 : multiple);
}

static void add_axes(Buffer *out, double x_end, double y_end) {
  for (int i = 0; i <= GRID_LINES; i++) {
    int y = BOTTOM - (BOTTOM - TOP) * i / GRID_LINES, x = LEFT + (RIGHT - LEFT) * i / GRID_LINES;
    buffer_printf(out,
                  "<line x1=%d x2=%d y1=%d y2=%d /><text x=%d y=%d text-anchor=end>%g</text>"
                  "<text x=%d y=%d text-anchor=middle>%g s</text>",
                  LEFT, RIGHT, y, y, LEFT - 6, y + 4, y_end * i / GRID_LINES, x, BOTTOM + 18,
                  x_end * i / GRID_LINES);
  }
}

static void add_points(Buffer *out, const Findings *findings, size_t offset, double x_end,
                       double y_end) {
  bool drawing = false;
  for (size_t i = 0; i < findings->sample_count; i++) {
    double value = value_at(findings, i, offset);
    // "h0" makes a dot of a point with no neighbours.
    if (isfinite(value))
      buffer_printf(out, "%c%.1f %.1fh0", drawing ? 'L' : 'M',
                    LEFT + (RIGHT - LEFT) * findings->samples[i].seconds / x_end,
                    BOTTOM - (BOTTOM - TOP) * value / y_end);
    drawing = isfinite(value);
  }
}

static void add_chart(Buffer *out, const Findings *findings, const Chart *chart) {
  double maximum = NAN;
  for (int i = 0; i < MOST_LINES; i++)
    maximum = fmax(maximum, line_maximum(findings, chart->lines[i].offset));
  if (isnan(maximum))
    return;
  double x_end = axis_end(line_maximum(findings, offsetof(Sample, seconds)));
  buffer_printf(out, "<section><h2>%s", chart->title);
  for (int i = 0; i < MOST_LINES; i++) {
    if (!isnan(line_maximum(findings, chart->lines[i].offset)))
      buffer_printf(out, " <span><b style='color:var(--c%d)'>━</b> %s</span>", i,
                    chart->lines[i].label);
  }
  buffer_printf(out, "</h2><svg viewBox='0 0 550 195' role=img aria-label='%s'>", chart->title);
  add_axes(out, x_end, axis_end(maximum));
  for (int i = 0; i < MOST_LINES && chart->lines[i].label; i++) {
    buffer_printf(out, "<path style='stroke:var(--c%d)' d='", i);
    add_points(out, findings, chart->lines[i].offset, x_end, axis_end(maximum));
    buffer_add_text(out, "'/>");
  }
  buffer_add_text(out, "</svg></section>\n");
}

static void add_timings(Buffer *out, const Step *step) {
  buffer_printf(out, "<section><h2>Timings with %d sessions, ms</h2><table><tr><th>timing<th>count",
                step->sessions);
  for (int i = 0; i < PERCENTILE_COUNT; i++)
    buffer_printf(out, "<th>%s", percentiles[i].name);
  for (int timing = 0; timing < TIMING_COUNT; timing++) {
    const Spread *spread = &step->tally.timings[timing];
    if (spread->count)
      buffer_printf(out, "<tr><td>%s<td>%lld", timing_types[timing].label,
                    (long long)spread->count);
    for (int i = 0; spread->count && i < PERCENTILE_COUNT; i++)
      buffer_printf(out, "<td>%s",
                    number_text(spread_percentile_ms(spread, percentiles[i].share), -1).text);
  }
  buffer_add_text(out, "</table>");
  if (step->tally.timings[TIMING_CONFIRM].count)
    buffer_add_text(out,
                    "<p>Nobody waits for the answer to a predicted input, which the daemon puts "
                    "off by up to a second. Judge those by the share of predictions missed.");
  buffer_add_text(out, "</section>\n");
}

static void add_figures(Buffer *out, const Step *step) {
  buffer_add_text(out, "<section><h2>Figures</h2><table>");
  for (int i = 0; i < FIGURE_COUNT; i++) {
    if (isfinite(step->figures[i]))
      buffer_printf(out, "<tr><td>%s<td>%s", figure_types[i].label,
                    number_text(step->figures[i], figure_types[i].decimals).text);
  }
  buffer_add_text(out, "</table></section>\n");
}

static void add_checks(Buffer *out, const Step *step) {
  buffer_add_text(out, "<h2>Thresholds</h2><table><tr><th>figure<th>bound<th>measured<th>met");
  for (const Check *check = step->checks; check < step->checks + step->check_count; check++)
    buffer_printf(out, "<tr><td>%s<td>%s %g<td>%s<td>%s", check->threshold.figure,
                  check->threshold.is_minimum ? "≥" : "≤", check->threshold.bound,
                  number_text(check->value, -1).text, check->met ? "yes" : "<b>no</b>");
  buffer_add_text(out, "</table>\n");
}

static void add_census(Buffer *out, const char *title, const Census *census) {
  if (!census->length)
    return;
  buffer_printf(out, "<h2>%s</h2><table>", title);
  for (int i = 0; i < census->length; i++) {
    buffer_add_text(out, "<tr><td>");
    add_escaped(out, census->rows[i].name);
    buffer_add_text(out, "<td class=text>");
    add_escaped(out, census->rows[i].detail);
    buffer_printf(out, "<td>%lld", (long long)census->rows[i].count);
  }
  buffer_add_text(out, "</table>\n");
}

static void add_search(Buffer *out, const Findings *findings) {
  buffer_add_text(out,
                  "<section><h2>Search</h2><table><tr><th>sessions<th>input p99, ms"
                  "<th>deadline p99, ms<th>most dropped, ms<th>errors<th>server CPU, %<th>passed");
  for (const Step *step = findings->steps; step < findings->steps + findings->step_count; step++) {
    const Spread *timings = step->tally.timings;
    const double values[] = {step->sessions,
                             spread_percentile_ms(&timings[TIMING_INPUT], 0.99),
                             spread_percentile_ms(&timings[TIMING_DEADLINE], 0.99),
                             spread_percentile_ms(&timings[TIMING_DROPPED], 1),
                             step->figures[FIGURE_ERRORS],
                             step->figures[FIGURE_SERVER_CPU]};
    buffer_add_text(out, "<tr>");
    for (size_t i = 0; i < COUNT_OF(values); i++)
      buffer_printf(out, "<td>%s", number_text(values[i], -1).text);
    buffer_printf(out, "<td>%s", step->passed ? "yes" : "<b>no</b>");
  }
  buffer_add_text(out, "</table></section>\n");
}

void report_html(Buffer *out, const Plan *plan, const Findings *findings) {
  const Step *step = findings_headline(findings);
  Buffer verdict = {0};
  report_verdict(&verdict, plan, findings);
  buffer_printf(out, "%s<p><code>", head);
  add_escaped(out, plan->command);
  buffer_printf(out, "</code><p class='verdict %s'>", step->passed ? "passed" : "failed");
  add_escaped(out, buffer_text(&verdict));
  buffer_add_text(out, "</p>\n");
  buffer_free(&verdict);
  if (plan->search)
    add_search(out, findings);
  add_timings(out, step);
  buffer_add_text(out, "<div class=grid>");
  for (size_t i = 0; i < COUNT_OF(charts); i++)
    add_chart(out, findings, &charts[i]);
  buffer_add_text(out, "</div><div class=grid>");
  add_figures(out, step);
  buffer_add_text(out, "<section>");
  add_checks(out, step);
  add_census(out, "Outcomes", &step->tally.outcomes);
  add_census(out, "Errors", &step->tally.errors);
  buffer_add_text(out, "</section></div></main></html>\n");
}
