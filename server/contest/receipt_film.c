#include "contest/receipt_film.h"

#include "contest/reports.h"
#include "core/journal.h"
#include "core/view_diff.h"

// Tracks carry what moves, so this only places the things that come and go.
#define SAMPLE_NS (SECOND_NS / 30)

typedef struct {
  Buffer *out;
  Round *round;
  int seat;
  int64_t now_ns;
  View view;
  Buffer shown; // the nodes of the view last written
  bool begun;
  const SystemClock *clock;
  int64_t give_up_ns;
} Film;

static bool is_spent(const Film *film) {
  return film->out->length > FILM_LIMIT_BYTES || film->clock->monotonic_ns() > film->give_up_ns;
}

static void open_frame(Film *film) {
  json_open_object(film->out, NULL);
  json_seconds(film->out, "at", round_status(film->round).readings.ns[CLOCK_WALL]);
}

static void write_clock(Film *film, const RoundStatus *status) {
  Message clock = clock_message(status);
  Buffer message = {0};
  message_write(&message, &clock);
  open_frame(film);
  json_raw(film->out, "clock", message.bytes, message.length);
  json_close_object(film->out);
  buffer_free(&message);
}

static void write_view(Film *film) {
  size_t start = film->out->length;
  open_frame(film);
  bool changed = !film->begun;
  if (film->begun)
    changed = view_write_patch(film->out, "view", &film->shown, &film->view.nodes);
  else
    view_write_whole(film->out, "view", &film->view.nodes);
  json_close_object(film->out);
  if (!changed)
    film->out->length = start;
  film->begun = true;
  film->shown.length = 0;
  buffer_add(&film->shown, film->view.nodes.bytes, film->view.nodes.length);
}

static void write_changes(Film *film, unsigned changes) {
  if (changes & CHANGED_PACE) {
    RoundStatus status = round_status(film->round);
    write_clock(film, &status);
  }
  // Where looking might change the game, the film has just the views that the journal has.
  bool may_look = !round_rules(film->round)->program.journal_views || round_ended(film->round);
  if ((changes & CHANGED_VIEW) && may_look) {
    view_reset(&film->view, NULL);
    round_view(film->round, film->seat, &film->view, NULL);
    write_view(film);
  }
}

static void apply(Film *film, Event event) {
  bool seen = event.kind == EVENT_VIEW && event.seat == film->seat;
  Readings readings;
  if (seen) {
    apply(film, (Event){EVENT_TICK, event.at_ns});
    readings = round_status(film->round).readings;
    view_reset(&film->view, event.value ? &readings : NULL);
    event.view = &film->view;
  }
  if (round_apply(film->round, &event, NULL, &(Failure){0}) && seen)
    write_view(film);
  film->now_ns = max_i64(film->now_ns, event.at_ns);
  write_changes(film, round_take_changes(film->round));
}

// Shows what happens by itself before `until_ns`. A game's frames are all in the journal.
static void run_until(Film *film, int64_t until_ns) {
  while (!round_wants_frames(film->round) && !is_spent(film)) {
    int64_t next_ns = max_i64(round_next_due_ns(film->round), film->now_ns + 1);
    if (round_wants_steps(film->round))
      next_ns = min_i64(next_ns, film->now_ns + SAMPLE_NS);
    if (next_ns >= until_ns)
      return;
    apply(film, (Event){EVENT_TICK, next_ns});
  }
}

// Live players got no message as a gap began, but a viewer's clocks must stop there.
static void begin_gap(Film *film, const Event *gap) {
  run_until(film, gap->at_ns - gap->value);
  if (is_spent(film))
    return;
  apply(film, (Event){EVENT_TICK, gap->at_ns - gap->value});
  RoundStatus status = round_status(film->round);
  if (gap->kind == EVENT_STALL)
    status.scale = 0;
  else
    status.holders |= HOLDER_OUTAGE;
  write_clock(film, &status);
}

static void write_frames(Film *film, const Buffer *journal) {
  json_open_array(film->out, "frames");
  write_changes(film, CHANGED_PACE | CHANGED_VIEW);
  JournalReader reader = {journal->bytes, journal->length};
  Event event;
  while (!round_ended(film->round) && journal_next(&reader, &event)) {
    if (event.kind == EVENT_STALL || event.kind == EVENT_OUTAGE || event.kind == EVENT_RECOVERY)
      begin_gap(film, &event);
    else
      run_until(film, event.at_ns);
    if (is_spent(film))
      break;
    apply(film, event);
  }
  journal_stop(&reader);
  json_close_array(film->out);
}

void film_write(Buffer *out, const StoredRound *stored, int seat, Names names,
                const SystemClock *clock) {
  Film film = {out, round_new(stored->rules, stored->row.seed, stored->row.seat_count), seat,
               .clock = clock, .give_up_ns = clock->monotonic_ns() + FILM_LIMIT_WORK_NS};
  json_open_object(out, NULL);
  json_text(out, "game", game_name(stored->rules).text);
  receipt_write_summary(out, &stored->row, seat, names);
  write_frames(&film, &stored->journal);
  json_seconds(out, "length", round_status(film.round).readings.ns[CLOCK_WALL]);
  json_bool(out, "complete", round_ended(film.round));
  json_close_object(out);
  round_free(film.round);
  view_free(&film.view);
  buffer_free(&film.shown);
}
