#include <errno.h>
#include <signal.h>
#include <sodium.h>
#include <sys/resource.h>

#include "base/tls_trace.h"
#include "clients/load/report.h"

enum { EXIT_MISSED = 1, EXIT_USAGE = 2, EXIT_TESTER_LIMITED = 3 };

typedef struct {
  const char *path; // "-" for standard output
  void (*write)(Buffer *out, const Plan *plan, const Findings *findings);
  FILE *file;
} Report;

static bool fail_to_write(const Report *report, Failure *failure) {
  return FAIL(failure, ERROR_SYSTEM, "cannot write %s: %s", report->path, strerror(errno));
}

// Files are opened before the run, so that a wrong path does not waste it.
static bool open_report(Report *report, Failure *failure) {
  if (report->path)
    report->file = strcmp(report->path, "-") == 0 ? stdout : fopen(report->path, "we");
  return !report->path || report->file || fail_to_write(report, failure);
}

static bool write_report(Report *report, const Plan *plan, const Findings *findings,
                         Failure *failure) {
  if (!report->file)
    return true;
  Buffer text = {0};
  report->write(&text, plan, findings);
  bool written = fputs(buffer_text(&text), report->file) >= 0 && fflush(report->file) == 0;
  buffer_free(&text);
  return written || fail_to_write(report, failure);
}

static bool run_and_report(const Plan *plan, Findings *findings, Failure *failure) {
  Report json = {plan->json_file, report_json}, html = {plan->html_file, report_html};
  if (!open_report(&json, failure) || !open_report(&html, failure) ||
      !run_plan(plan, findings, failure))
    return false;
  bool piped = json.file == stdout || html.file == stdout;
  Report text = {"the summary", report_text, piped ? stderr : stdout};
  return write_report(&text, plan, findings, failure) &&
         write_report(&json, plan, findings, failure) &&
         write_report(&html, plan, findings, failure);
}

static void allow_many_sockets(void) {
  struct rlimit limit;
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

int main(int argc, char **argv) {
  tls_trace_set_up();
  if (sodium_init() < 0)
    abort();
  signal(SIGPIPE, SIG_IGN);
  allow_many_sockets();
  Plan plan;
  Findings findings = {0};
  Failure failure;
  int status = EXIT_USAGE;
  if (!plan_read(&plan, argc, argv, &failure) || !run_and_report(&plan, &findings, &failure))
    fprintf(stderr, "tickd-load: %s\n", failure.message);
  else if (findings_headline(&findings)->passed)
    status = EXIT_SUCCESS;
  else
    status = report_tester_limit(&findings) ? EXIT_TESTER_LIMITED : EXIT_MISSED;
  findings_free(&findings);
  plan_free(&plan);
  return status;
}
