#include "clients/load/plan.h"

#include <getopt.h>
#include <math.h>

#include "clients/load/player.h"
#include "clients/load/step.h"
#include "proto/memory.h"
#include "text/file.h"
#include "text/quantity.h"
#include "text/words.h"

typedef enum { HEADING, SWITCH, TEXT, WHOLE, NUMBER, DURATION, MAXIMUM, MINIMUM } FlagKind;

typedef struct {
  const char *name, *value_name;
  FlagKind kind;
  size_t offset;
  const char *preset, *help;
  double least, most;
} Flag;

#define SECTION(title)                                                                             \
  { .help = title }
#define AT(member) offsetof(Plan, member)
enum { MOST_SESSIONS = 1000000 };
static const Flag flags[] = {
    SECTION("What to play"),
    {"challenge", "NAME", TEXT, AT(challenge), "gems", "the challenge to join"},
    {"bot", "BOT", TEXT, AT(bot), NULL, "zigzag, idle or FILE.lua, in place of the game's own bot"},
    {"rate", "N", NUMBER, AT(rate), "4", "turns a second that each bot gets", 0, 1000},
    {"plain", NULL, SWITCH, AT(plain), NULL, "ask for numbers 20 times a second, not tracks"},
    {"predictors", "PERCENT", NUMBER, AT(predictors), NULL,
     "players who predict, as Gem Collector's page does", 0, 100},
    {"lead", "TIME", DURATION, AT(lead_ns), "20ms", "how far ahead they do; add the round trip"},
    {"lobby", "CODE", TEXT, AT(lobby), NULL, "join this lobby"},
    {"tickets", NULL, SWITCH, AT(tickets), NULL, "enter with tickets; needs --state"},
    {"state", "DIR", TEXT, AT(state_dir), NULL, "a folder with ticket-secret or admin-token"},
    {"ca", "FILE", TEXT, AT(ca_file), NULL, "trust this certificate for wss"},
    {"protocol", "NAME", TEXT, AT(protocol), "tickd", "or a peer's: ws, ws-changes, colyseus"},
    SECTION("How much, and when"),
    {"sessions", "N", WHOLE, AT(sessions), "100", "players", 1, MOST_SESSIONS},
    {"ramp", "TIME", DURATION, AT(ramp_ns), "2s", "they arrive evenly over this time"},
    {"warmup", "TIME", DURATION, AT(warmup_ns), "1s", "play this long before measuring"},
    {"duration", "TIME", DURATION, AT(duration_ns), "10s", "measure for this long"},
    {"timeout", "TIME", DURATION, AT(timeout_ns), "10s", "wait for a join or a last answer", 0.001},
    {"threads", "N", WHOLE, AT(threads), "1", "threads of players", 1, MOST_THREADS},
    {"seed", "N", WHOLE, AT(seed), "1", "seeds the bots' choices", 0, 1e9},
    SECTION("Trouble"),
    {"spike", "N", WHOLE, AT(spike), NULL, "N more players at once, halfway", 0, MOST_SESSIONS},
    {"churn", "TIME", DURATION, AT(churn_ns), NULL,
     "a player leaves after this, and a new one comes"},
    {"storm", "TIME", DURATION, AT(storm_ns), NULL, "this often, all connections break and rejoin"},
    {"pausers", "PERCENT", NUMBER, AT(pausers), NULL, "players who pause after 2 s of play", 0,
     100},
    {"pause", "TIME", DURATION, AT(pause_ns), "1s", "how long they pause"},
    {"slow-readers", "PERCENT", NUMBER, AT(slow_readers), NULL, "players who stop reading for 5 s",
     0, 100},
    {"spectators", "N", WHOLE, AT(spectators), NULL, "connections that watch", 0, MOST_SESSIONS},
    {"watched", "N", WHOLE, AT(watched), "1", "how many sessions they watch", 1, MOST_WATCHED},
    {"probe", "NAME", TEXT, AT(probe_challenge), NULL, "a short challenge, for deadline lateness"},
    {"probes", "N", WHOLE, AT(probes), "50", "idle players of that challenge", 1, MOST_SESSIONS},
    SECTION("Judging"),
    {"max", "FIGURE=N", MAXIMUM, 0, NULL, "a threshold, such as input.p99=25ms or errors=any"},
    {"min", "FIGURE=N", MINIMUM, 0, NULL, "a threshold, such as join_rate=500"},
    {"search", NULL, SWITCH, AT(search), NULL, "add players until the thresholds fail"},
    {"step", "PERCENT", NUMBER, AT(search_step), "25", "growth in each step of a search", 1, 1000},
    {"up-to", "N", WHOLE, AT(search_limit), "20000", "where a search stops", 1, MOST_SESSIONS},
    SECTION("Reports"),
    {"pid", "PID", WHOLE, AT(pid), NULL, "measure this process's CPU and memory", 1, INT32_MAX},
    {"json", "FILE", TEXT, AT(json_file), NULL,
     "write the findings as JSON; - for standard output"},
    {"html", "FILE", TEXT, AT(html_file), NULL, "write them as a page with charts"},
    {"log", "FILE", TEXT, AT(log_file), NULL, "write each `joined` and `result`, one a line"},
    {"quiet", NULL, SWITCH, AT(quiet), NULL, "print no line each second"},
};

static void print_help(void) {
  puts("usage: tickd-load [FLAGS] [URL]\n\n"
       "Plays many sessions against a tickd at URL (default ws://127.0.0.1:7400) and measures it.");
  for (const Flag *flag = flags; flag < flags + COUNT_OF(flags); flag++) {
    if (flag->kind == HEADING) {
      printf("\n%s\n", flag->help);
      continue;
    }
    printf("  --%s %-*s %s", flag->name, 20 - (int)strlen(flag->name),
           flag->value_name ? flag->value_name : "", flag->help);
    printf(flag->preset ? " (%s)\n" : "\n", flag->preset);
  }
  puts("\nExit status: 0 thresholds met, 1 missed, 2 could not run, 3 missed with the tester the "
       "limit.");
}

// A later threshold on the same side of a figure replaces an earlier one.
static bool add_threshold(Plan *plan, Threshold threshold, Failure *failure) {
  int at = 0;
  while (at < plan->threshold_count &&
         (strcmp(plan->thresholds[at].figure, threshold.figure) != 0 ||
          plan->thresholds[at].is_minimum != threshold.is_minimum))
    at++;
  if (at == MOST_THRESHOLDS)
    return FAIL(failure, ERROR_BAD_FIELD, "there may be at most %d thresholds", MOST_THRESHOLDS);
  if (at == plan->threshold_count || !threshold.implied)
    plan->thresholds[at] = threshold;
  plan->threshold_count += at == plan->threshold_count;
  return true;
}

static bool read_threshold(Plan *plan, const char *text, bool is_minimum, Failure *failure) {
  Threshold threshold = {.is_minimum = is_minimum};
  const char *equals = strchr(text, '=');
  if (!equals)
    return FAIL(failure, ERROR_BAD_FIELD, "write FIGURE=N, not \"%s\"", text);
  snprintf(threshold.figure, sizeof threshold.figure, "%.*s", (int)(equals - text), text);
  Nearest nearest = {threshold.figure};
  if (!figure_exists(&nearest))
    return FAIL(failure, ERROR_BAD_FIELD, "there is no figure \"%s\"%s", nearest.word,
                nearest.hint);
  int64_t duration_ns;
  if (same_word(equals + 1, "any")) {
    threshold.bound = is_minimum ? -INFINITY : INFINITY;
  } else if (!number_parse(equals + 1, &threshold.bound, failure)) {
    if (!strchr(threshold.figure, '.') || !duration_parse(equals + 1, &duration_ns, failure))
      return false;
    threshold.bound = (double)duration_ns / MILLISECOND_NS;
  }
  return add_threshold(plan, threshold, failure);
}

static bool read_quantity(const Flag *flag, void *target, const char *text, Failure *failure) {
  double number = 0;
  if (flag->kind == DURATION) {
    if (!duration_parse(text, target, failure))
      return false;
    return *(int64_t *)target >= ns_from_seconds(flag->least) ||
           FAIL(failure, ERROR_BAD_FIELD, "it must be at least %g s", flag->least);
  }
  if (!(flag->kind == WHOLE ? whole_parse : number_parse)(text, &number, failure))
    return false;
  if (number < flag->least || number > flag->most)
    return FAIL(failure, ERROR_BAD_FIELD, "%s is not from %.0f to %.0f", text, flag->least,
                flag->most);
  if (flag->kind == WHOLE)
    *(int *)target = (int)number;
  else
    *(double *)target = number;
  return true;
}

static bool set_flag(Plan *plan, const Flag *flag, const char *text, Failure *failure) {
  void *target = (char *)plan + flag->offset;
  Failure cause;
  if (flag->kind == SWITCH)
    *(bool *)target = true;
  else if (flag->kind == TEXT)
    *(const char **)target = text;
  else if (flag->kind >= MAXIMUM ? !read_threshold(plan, text, flag->kind == MINIMUM, &cause)
                                 : !read_quantity(flag, target, text, &cause))
    return FAIL(failure, cause.code, "--%s: %s", flag->name, cause.message);
  return true;
}

static bool read_flags(Plan *plan, int argc, char **argv, Failure *failure) {
  enum { FIRST_FLAG = 256 };
  struct option options[COUNT_OF(flags) + 3] = {{"help", no_argument, NULL, 'h'},
                                                {"version", no_argument, NULL, 'v'}};
  for (int i = 0, count = 2; i < (int)COUNT_OF(flags); i++) {
    if (flags[i].preset)
      set_flag(plan, &flags[i], flags[i].preset, failure);
    if (flags[i].name)
      options[count++] =
          (struct option){flags[i].name, flags[i].kind != SWITCH, NULL, FIRST_FLAG + i};
  }
  int option;
  while ((option = getopt_long(argc, argv, "h", options, NULL)) >= FIRST_FLAG) {
    if (!set_flag(plan, &flags[option - FIRST_FLAG], optarg, failure))
      return false;
  }
  if (option == 'h')
    print_help();
  if (option == 'v')
    puts("tickd-load " TICKD_VERSION);
  if (option == 'h' || option == 'v')
    exit(EXIT_SUCCESS);
  if (option >= 0)
    return FAIL(failure, ERROR_BAD_FIELD, "--help lists the flags");
  if (argc - optind > 1)
    return FAIL(failure, ERROR_BAD_FIELD, "unexpected \"%s\"", argv[optind + 1]);
  plan->url = optind < argc ? argv[optind] : "127.0.0.1:7400";
  return true;
}

static bool check(const Plan *plan, Failure *failure) {
  const char *fault = NULL;
  if (!dialect_named(plan->protocol))
    fault = "--protocol is tickd, ws, ws-changes or colyseus";
  else if (plan->bot && !bot_named(plan->bot))
    fault = "--bot is gems, memory, quiz, typing, zigzag, idle or a path that ends in .lua";
  else if (plan->tickets && !plan->state_dir)
    fault = "--tickets needs --state, the folder that holds ticket-secret";
  else if (plan->pausers + plan->slow_readers > 100)
    fault = "--pausers and --slow-readers add up to more than 100";
  else if (plan->watched > plan->sessions)
    fault = "--watched is more than --sessions";
  else if (plan->search && plan->spike)
    fault = "--spike cannot be part of a --search";
  else if (plan->rate > 0 && plan->rate < 1e-6)
    fault = "--rate is too small; use 0 for no inputs";
  else if (dialect_named(plan->protocol) != &tickd_dialect &&
           (plan->pausers > 0 || plan->predictors > 0 || plan->spectators ||
            plan->probe_challenge || plan->storm_ns))
    fault = "a peer's --protocol has no pausers, predictors, spectators, probes or storms";
  return !fault || FAIL(failure, ERROR_BAD_FIELD, "%s", fault);
}

static bool read_secret(const Plan *plan, const char *name, char **secret, Failure *failure) {
  Buffer path = {0}, text = {0};
  buffer_printf(&path, "%s/%s", plan->state_dir, name);
  bool read = file_read(buffer_text(&path), 4096, &text, failure);
  *secret = buffer_text(&text);
  (*secret)[strcspn(*secret, "\r\n")] = '\0';
  buffer_free(&path);
  return read;
}

static bool imply_thresholds(Plan *plan, Failure *failure) {
  static const struct {
    Threshold threshold;
    bool search_only;
  } implied[] = {
      {{"missing", 0}},
      {{"errors", 0}},
      {{"lost", 0}},
      {{"input.p99", 25}, true},
      {{"mispredicted", 1}, true},
      {{"deadline.p99", 5}, true},
      {{"dropped.max", 0}, true},
  };
  for (size_t i = 0; i < COUNT_OF(implied); i++) {
    Threshold threshold = implied[i].threshold;
    threshold.implied = true;
    if ((plan->search || !implied[i].search_only) && !add_threshold(plan, threshold, failure))
      return false;
  }
  return true;
}

bool plan_read(Plan *plan, int argc, char **argv, Failure *failure) {
  *plan = (Plan){0};
  Buffer command = {0};
  buffer_add_text(&command, "tickd-load");
  for (int i = 1; i < argc; i++)
    buffer_printf(&command, " %s", argv[i]);
  plan->command = buffer_text(&command);
  return read_flags(plan, argc, argv, failure) && check(plan, failure) &&
         imply_thresholds(plan, failure) &&
         (!plan->tickets || read_secret(plan, "ticket-secret", &plan->ticket_secret, failure)) &&
         (!plan->state_dir || !plan->spectators ||
          read_secret(plan, "admin-token", &plan->admin_token, failure)) &&
         target_open(&plan->target, plan->url, plan->ca_file, failure);
}

void plan_free(Plan *plan) {
  target_close(&plan->target);
  free(plan->command);
  free(plan->ticket_secret);
  free(plan->admin_token);
}
