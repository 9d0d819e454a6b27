// Subcommands that work on the database. All but move-store work beside a running daemon.
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/config_file.h"
#include "cli/whereabouts.h"
#include "contest/export.h"
#include "store/erase.h"
#include "store/files.h"
#include "store/folder.h"
#include "text/calendar.h"

// Lets a daemon's writes in between two of ours.
enum { BREATHER_US = 20000 };

typedef bool StoreWork(Store *store, const Arguments *arguments, Failure *failure);

// Opens the store that --state or --config names. `follow_config` lets the file's `store` count.
static bool with_store(const Arguments *arguments, bool follow_config, StoreWork *work,
                       Failure *failure) {
  const char *path = flag_text(arguments, "config");
  Config *config = path ? config_read(path, failure) : config_new();
  if (!config)
    return false;
  const char *state_dir = state_folder(arguments, config);
  signal(SIGXFSZ, SIG_IGN);
  StoreOptions options = {state_dir, follow_config ? config->server.store : NULL, &real_clock,
                          .manual = true, .existing = true};
  Store *store = store_open(&options, failure);
  bool done = store && work(store, arguments, failure);
  if (store)
    store_close(store);
  config_release(config);
  return done;
}

typedef struct {
  StoreJob job;
  Export export;
  ExportPart part;
} ExportJob;

static bool read_part(StoreJob *job, Sql *sql) {
  return export_part(sql, &((ExportJob *)job)->export, &((ExportJob *)job)->part);
}

static bool export_attempts(Store *store, const Arguments *arguments, Failure *failure) {
  ExportJob job = {
      {.mode = STORE_READ, .run = read_part},
      {.challenge = flag_text(arguments, "challenge"), .window = flag_text(arguments, "window")}};
  if (job.export.window && !job.export.challenge)
    return FAIL(failure, ERROR_BAD_FIELD, "--window needs --challenge");
  bool going = export_format_parse(flag_text(arguments, "format"), &job.export.format, failure);
  for (const Buffer *text = &job.part.text; going && !job.part.last;) {
    going = store_run_or_fail(store, &job.job, failure) &&
            (!text->length || (fwrite(text->bytes, text->length, 1, stdout) && !fflush(stdout)) ||
             folder_cannot("write", "the export", failure));
    job.export.after = job.part.next;
  }
  buffer_free(&job.part.text);
  if (going && !job.export.after)
    fprintf(stderr, "No attempt matches.\n");
  return going;
}

static bool back_up(Store *store, const Arguments *arguments, Failure *failure) {
  if (!store_backup(store, arguments->operands[0], failure))
    return false;
  printf("Wrote %s. To restore it, copy it into an empty state folder as " DATABASE_FILE ".\n",
         arguments->operands[0]);
  return true;
}

typedef struct {
  StoreJob job;
  const char *player;
  ErasedPlayer erased;
  int64_t before_ms;
  JournalSweep committed, sweep;
} EraseJob;

static bool run_erase_player(StoreJob *job, Sql *sql) {
  return erase_player(sql, ((EraseJob *)job)->player, &((EraseJob *)job)->erased);
}

static bool run_erase_journals(StoreJob *store_job, Sql *sql) {
  EraseJob *job = (EraseJob *)store_job;
  job->sweep = job->committed;
  return erase_journals(sql, job->before_ms, &job->sweep);
}

static bool erase_one_player(Store *store, const char *player, Failure *failure) {
  EraseJob job = {{.mode = STORE_WRITE, .run = run_erase_player}, player};
  if (!store_run_or_fail(store, &job.job, failure))
    return false;
  if (job.erased.playing)
    return FAIL(failure, ERROR_BUSY,
                "that player has a running attempt: wait for it, or end it with `tickd ctl end`");
  if (!job.erased.attempts && !job.erased.codes)
    return FAIL(failure, ERROR_NOT_FOUND,
                "no player has the id \"%.255s\": the ids are in `tickd export`", player);
  printf("Erased attempts: %" PRId64 ", codes: %" PRId64 ".\n", job.erased.attempts,
         job.erased.codes);
  return true;
}

static bool erase_old_journals(Store *store, const Date *before, Failure *failure) {
  EraseJob job = {{.mode = STORE_WRITE, .run = run_erase_journals},
                  .before_ms = before->instant_ms};
  do {
    if (!store_run_or_fail(store, &job.job, failure))
      return false;
    if (job.sweep.erased > job.committed.erased)
      usleep(BREATHER_US);
    job.committed = job.sweep;
  } while (job.sweep.last_round);
  printf("Erased journals: %" PRId64 ".\n", job.sweep.erased);
  return true;
}

static bool erase(Store *store, const Arguments *arguments, Failure *failure) {
  const char *player = flag_text(arguments, "player");
  const char *date = flag_text(arguments, "journals-before");
  bool compact = player || flag_text(arguments, "compact");
  if (!date && !compact)
    return FAIL(failure, ERROR_BAD_FIELD, "say what to erase, with --player or --journals-before");
  Date before;
  if ((date && !date_parse(date, "", &before, failure)) ||
      (player && !erase_one_player(store, player, failure)) ||
      (date && !erase_old_journals(store, &before, failure)))
    return false;
  return !compact || store_compact(store, failure) ||
         FAIL(failure, ERROR_STORAGE,
              "traces may be left in the files until `tickd erase --compact` works: %s",
              failure->message);
}

static bool move(Store *store, const Arguments *arguments, Failure *failure) {
  int64_t row_count;
  if (!store_move(store, arguments->operands[0], &row_count, failure))
    return false;
  printf("Copied %" PRId64 " rows. Now set `store` in the config's [server] section to that URL.\n",
         row_count);
  return true;
}

static bool run_export(const Arguments *arguments, Failure *failure) {
  return with_store(arguments, true, export_attempts, failure);
}

static bool run_backup(const Arguments *arguments, Failure *failure) {
  return with_store(arguments, true, back_up, failure);
}

static bool run_erase(const Arguments *arguments, Failure *failure) {
  return with_store(arguments, true, erase, failure);
}

static bool run_move(const Arguments *arguments, Failure *failure) {
  return with_store(arguments, false, move, failure);
}

#define WHICH_STORE                                                                                \
  STATE_FLAG, {                                                                                    \
    "config", "FILE", "the config file, for its state folder and store"                            \
  }

const Command store_commands[] = {
    {"export", NULL, "Write out every attempt, as CSV or JSON Lines", run_export,
     .flags = {WHICH_STORE,
               {"challenge", "NAME", "only this challenge"},
               {"window", "DATE", "only this window of it"},
               {"format", "csv|jsonl", "the format (default: csv)"}}},
    {"backup", "FILE", "Copy the database to a new file, while the daemon runs", run_backup, 1, 1,
     .flags = {WHICH_STORE}},
    {"erase", NULL, "Erase one player, or old journals", run_erase,
     .flags = {WHICH_STORE,
               {"player", "ID", "all that is stored about this player"},
               {"journals-before", "DATE", "the journals of rounds that ended before this (UTC)"},
               {"compact", NULL, "shrink the database's file afterwards"}}},
    {"move-store", "URL", "Copy a SQLite state into an empty PostgreSQL database", run_move, 1, 1,
     .flags = {WHICH_STORE}},
    {0},
};
