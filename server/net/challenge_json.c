#include "net/challenge_json.h"

#include "contest/reports.h"

// Texts stay private: they name files, and may hold what is to be guessed. So may any setting of a
// secret script.
static void write_settings(Buffer *out, const Rules *rules) {
  bool secret_script = rules->program.secret_source && !rules->type->source_setting;
  json_open_object(out, "settings");
  for (size_t i = 0; i < rules->program.setting_count && !secret_script; i++) {
    const GameSetting *setting = &rules->program.settings[i];
    if (setting->kind == SETTING_FLAG)
      json_bool(out, setting->name, rules->settings[i].number != 0);
    else if (setting->kind != SETTING_TEXT)
      json_number(out, setting->name, rules->settings[i].number);
  }
  json_close_object(out);
}

static void write_rules(Buffer *out, const Rules *rules) {
  json_text(out, "game", game_name(rules).text);
  write_settings(out, rules);
  json_seconds(out, "duration", rules->duration_ns);
  json_text(out, "deadline", clock_name(rules->deadline));
  if (rules->pause_budget_ns == NEVER_NS)
    json_null(out, "pauseBudget");
  else
    json_seconds(out, "pauseBudget", rules->pause_budget_ns);
  json_seconds(out, "lagAllowance", rules->lag_allowance_ns);
  json_bool(out, "ranked", rules->ranked);
}

// A browser's own date cannot be trusted, so each instant also comes as seconds from now.
static void write_instant(Buffer *out, const char *key, const char *key_from_now,
                          int64_t instant_ms, int64_t calendar_ms) {
  if (!instant_ms) {
    json_null(out, key);
    return;
  }
  json_integer(out, key, instant_ms);
  if (instant_ms > calendar_ms)
    json_number(out, key_from_now, (double)(instant_ms - calendar_ms) / 1000);
}

static void write_schedule(Buffer *out, const Schedule *schedule, int64_t calendar_ms) {
  static const char *const recurrences[] = {[EVERY_DAY] = "day", [EVERY_WEEK] = "week"};
  static const char *const states[] = {
      [WINDOW_OPEN] = "open", [WINDOW_NOT_YET] = "not_yet", [WINDOW_CLOSED] = "closed"};
  Window window = schedule_window(schedule, calendar_ms);
  json_text(out, "every", recurrences[schedule->every]);
  json_text(out, "timezone", *schedule->timezone ? schedule->timezone : "UTC");
  json_open_object(out, "window");
  json_text(out, "state", states[window.state]);
  json_text(out, "id", window.id);
  write_instant(out, "opens", "opensIn", window.opens_ms, calendar_ms);
  write_instant(out, "closes", "closesIn", window.ends_ms, calendar_ms);
  json_close_object(out);
}

void challenge_write_members(Buffer *out, const Challenge *challenge, int64_t calendar_ms) {
  static const char *const entries[] = {
      [ENTRY_OPEN] = "open", [ENTRY_CODE] = "code", [ENTRY_TICKET] = "ticket"};
  json_text(out, "name", challenge->name);
  json_text(out, "title", challenge->title ? challenge->title : challenge->name);
  json_text(out, "description", challenge->description ? challenge->description : "");
  write_rules(out, challenge->rules);
  json_text(out, "entry", entries[challenge->entry]);
  json_integer(out, "attempts", challenge->attempts);
  json_text(out, "seed", challenge->shared_seed ? "shared" : "per-attempt");
  json_bool(out, "secret", challenge_is_secret(challenge));
  json_integer(out, "players", challenge->players);
  json_integer(out, "heat", challenge->heat);
  write_instant(out, "starts", "startsIn", challenge->starts_ms, calendar_ms);
  json_bool(out, "customPage", challenge->page != NULL);
  write_schedule(out, &challenge->schedule, calendar_ms);
}
