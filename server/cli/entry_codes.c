#include <stdio.h>
#include <stdlib.h>

#include "cli/class_list.h"
#include "cli/desk.h"
#include "cli/entry_commands.h"
#include "contest/code.h"
#include "proto/memory.h"
#include "store/codes.h"
#include "text/file.h"
#include "text/table.h"
#include "text/unicode.h"

// Codes go in small transactions, so that a running daemon's writes get their turn.
enum { LIST_BYTES = 16 * 1024 * 1024, CODES_PER_JOB = 500 };

// Looks for somebody whose id had another name.
typedef struct {
  StoreJob job;
  const char *challenge;
  const ClassList *list;
  const Person *renamed;
  char old_name[LIMIT_NAME_BYTES + 1];
} RollCall;

// A spreadsheet may change the shape of an apostrophe by itself.
static bool is_same_name(const char *one, const char *other) {
  char *keys[] = {unicode_fold(one), unicode_fold(other)};
  bool same = strcmp(keys[0], keys[1]) == 0;
  free(keys[0]);
  free(keys[1]);
  return same;
}

static bool call_roll(StoreJob *job, Sql *sql) {
  RollCall *call = CONTAINER_OF(job, RollCall, job);
  call->renamed = NULL;
  for (size_t i = 0; i < call->list->count && !call->renamed; i++) {
    const Person *person = &call->list->people[i];
    if (!codes_find_name(sql, call->challenge, person->player, call->old_name))
      return false;
    if (*person->id && *call->old_name && !is_same_name(call->old_name, person->name))
      call->renamed = person;
  }
  return true;
}

// Another class that is numbered alike would get this one's codes, attempts and results.
static bool check_same_people(const Desk *desk, const ClassList *list, Failure *failure) {
  RollCall call = {{.mode = STORE_READ, .run = call_roll}, desk->challenge, list};
  if (list->has_ids && !store_run_or_fail(desk->store, &call.job, failure))
    return false;
  return !call.renamed ||
         FAIL(failure, ERROR_BAD_FIELD,
              "the id %.40s was \"%.60s\" and is now \"%.60s\". If that is the same person, add "
              "--rename; if not, use other ids or another challenge",
              call.renamed->id, call.old_name, call.renamed->name);
}

// Gives some of a list their codes.
typedef struct {
  StoreJob job;
  const Desk *desk;
  const Person *people, *replaced;
  Code *codes;
  size_t count, fresh;
} Issue;

// A replaced code stays on record as nobody's, so that the player's next edition is the one found.
static const CodeHolder retired = {.name = "replaced"};

static bool issue_code(Issue *issue, Sql *sql, const Person *person, Code *code) {
  const char *challenge = issue->desk->challenge;
  bool replace = person == issue->replaced;
  CodeHolder found, holder = {.extra_ns = person->extra_ns};
  for (unsigned edition = 0;; edition++) {
    *code = code_derive(issue->desk->secrets.seed_key, challenge, person->player, edition);
    if (!codes_find(sql, challenge, code->text, &found))
      return false;
    bool theirs = strcmp(found.player, person->player) == 0;
    if ((theirs && !replace) || (!*found.player && !*found.name))
      break;
    if (theirs && !codes_add(sql, challenge, code->text, &retired))
      return false;
  }
  issue->fresh += !*found.player || found.cancelled;
  snprintf(holder.player, sizeof holder.player, "%s", person->player);
  snprintf(holder.name, sizeof holder.name, "%s", person->name);
  return codes_add(sql, challenge, code->text, &holder);
}

static bool issue_codes(StoreJob *job, Sql *sql) {
  Issue *issue = CONTAINER_OF(job, Issue, job);
  issue->fresh = 0;
  for (size_t i = 0; i < issue->count; i++) {
    if (!issue_code(issue, sql, &issue->people[i], &issue->codes[i]))
      return false;
  }
  return true;
}

// Cancels some of the codes of people whom the list no longer has.
typedef struct {
  StoreJob job;
  const char *challenge;
  const ClassList *list;
  CodeSweep from, to;
  Buffer report;
} Farewell;

static bool has_left(void *context, const CodeHolder *holder) {
  Farewell *farewell = context;
  if (class_list_has(farewell->list, holder->player))
    return false;
  buffer_printf(&farewell->report, "Cancelled the code of %s, who is not on the list.\n",
                holder->name);
  return true;
}

static bool cancel_codes(StoreJob *job, Sql *sql) {
  Farewell *farewell = CONTAINER_OF(job, Farewell, job);
  farewell->to = farewell->from;
  farewell->report.length = 0;
  return codes_cancel(sql, farewell->challenge, &farewell->to, has_left, farewell);
}

static bool cancel_leavers(const Desk *desk, const ClassList *list, Failure *failure) {
  bool done = true, any = false;
  for (CodeSweep sweep = {0}; done && !sweep.done;) {
    Farewell farewell = {{.mode = STORE_WRITE, .run = cancel_codes}, desk->challenge, list, sweep};
    done = store_run_or_fail(desk->store, &farewell.job, failure);
    if (done && farewell.report.length) {
      fputs(buffer_text(&farewell.report), stderr);
      any = true;
    }
    sweep = farewell.to;
    buffer_free(&farewell.report);
  }
  if (any)
    fputs("To undo that, run this with a list that has them. With --add, a list cancels nobody.\n",
          stderr);
  return done;
}

// Finds the one whose line --replace names by its number.
static bool find_replaced(const Arguments *arguments, const ClassList *list, const Person **person,
                          Failure *failure) {
  long number = 0;
  if (!flag_whole(arguments, "replace", 1, (long)list->count, &number, failure))
    return false;
  *person = number ? &list->people[number - 1] : NULL;
  return true;
}

static void write_cell_if(Buffer *out, bool wanted, const char *text) {
  if (!wanted)
    return;
  buffer_add_byte(out, ',');
  table_write_cell(out, text);
}

static bool print_codes(const ClassList *list, const Code *codes, const char *link,
                        Failure *failure) {
  bool has_names = *list->people->name;
  Buffer out = {0};
  // Without the byte-order mark, Excel misreads names that are not ASCII.
  buffer_printf(&out, "%snumber%s%s%s,code,link\n", has_names ? "\xef\xbb\xbf" : "",
                has_names ? ",name" : "", list->has_ids ? ",id" : "",
                list->has_emails ? ",email" : "");
  for (size_t i = 0; i < list->count; i++) {
    const Person *person = &list->people[i];
    CodeText code = code_format(codes[i].text);
    buffer_printf(&out, "%zu", i + 1);
    write_cell_if(&out, has_names, person->name);
    write_cell_if(&out, list->has_ids, person->id);
    write_cell_if(&out, list->has_emails, person->email);
    buffer_printf(&out, ",%s,%scode=%s\n", code.text, link, code.text);
  }
  bool printed = desk_print(&out, failure);
  buffer_free(&out);
  return printed;
}

static void print_remarks(const ClassList *list, size_t fresh) {
  if (list->lacks_headings)
    fputs("The list has no heading \"name\", so every row was taken as a name.\n", stderr);
  fprintf(stderr, "%zu new, %zu as before.\n", fresh, list->count - fresh);
}

static bool issue_list(const Desk *desk, const Arguments *arguments, const ClassList *list,
                       Failure *failure) {
  const Person *replaced;
  if (!find_replaced(arguments, list, &replaced, failure) ||
      (!flag_text(arguments, "rename") && !check_same_people(desk, list, failure)))
    return false;
  Code *codes = memory_zeroed(list->count * sizeof *codes);
  size_t fresh = 0;
  bool done = true;
  for (size_t start = 0; done && start < list->count; start += CODES_PER_JOB) {
    Issue issue = {{.mode = STORE_WRITE, .run = issue_codes},
                   desk,
                   list->people + start,
                   replaced,
                   codes + start,
                   (size_t)min_i64(CODES_PER_JOB, (int64_t)(list->count - start))};
    done = store_run_or_fail(desk->store, &issue.job, failure);
    fresh += issue.fresh;
  }
  // A list of newcomers alone is another class, and no new version of this one.
  if (done && flag_text(arguments, "list") && !flag_text(arguments, "add") && fresh < list->count)
    done = cancel_leavers(desk, list, failure);
  char *link = done ? desk_link(desk, arguments) : NULL;
  done = done && print_codes(list, codes, link, failure);
  if (done)
    print_remarks(list, fresh);
  free(link);
  free(codes);
  return done;
}

static bool read_list(const Arguments *arguments, ClassList *list, Failure *failure) {
  const char *path = flag_text(arguments, "list");
  long count = 0;
  if (!flag_whole(arguments, "count", 1, MAX_PEOPLE, &count, failure))
    return false;
  if (!path == !count)
    return FAIL(failure, ERROR_BAD_FIELD, "give either --count N or --list FILE.csv");
  if (count) {
    *list = class_list_numbered((size_t)count);
    return true;
  }
  Buffer text = {0};
  bool valid = file_read(path, LIST_BYTES, &text, failure) &&
               class_list_parse(list, path, text.bytes, text.length, failure);
  buffer_free(&text);
  return valid;
}

bool run_codes(const Arguments *arguments, Failure *failure) {
  ClassList list = {0};
  Desk desk = {0};
  bool done = read_list(arguments, &list, failure) &&
              desk_open(&desk, arguments, ENTRY_CODE, failure) &&
              issue_list(&desk, arguments, &list, failure);
  desk_close(&desk);
  class_list_free(&list);
  return done;
}
