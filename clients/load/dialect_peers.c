// Just enough of the protocols of the servers that docs/speed.md compares tickd with, so that one
// client gives them all the same workload. Each runs Gem Collector, played by the zigzag bot.
#include "clients/load/player.h"
#include "proto/memory.h"

static void begin_play(Player *player) {
  player->stay.bot = &zigzag_bot;
  player->stay.has_state = true;
  player_admit(player, monotonic_ns());
}

static void ws_connected(Player *player) {
  link_upgrade(&player->link, player->link.target->path);
}

static void ws_received(Player *player, const char *bytes, size_t length) {
  (void)bytes;
  (void)length;
  player_count_state(player, monotonic_ns());
}

static void ws_send_input(Player *player, const Buffer *data, int64_t due_ns) {
  (void)data;
  (void)due_ns;
  char text[16];
  int length = snprintf(text, sizeof text, "{\"dir\":%d}", player->mind.last_choice);
  link_send(&player->link, FRAME_TEXT, text, (size_t)length);
}

// This variant echoes each input, in order.
static void changes_received(Player *player, const char *bytes, size_t length) {
  int64_t now_ns = monotonic_ns();
  player_count_state(player, now_ns);
  if (memmem(bytes, length, "\"dir\"", 5)) {
    player_count_answers(player, player->stay.outbox.answered + 1, now_ns);
    outbox_store(&player->stay.outbox, player->stay.outbox.answered);
  }
}

static void changes_send_input(Player *player, const Buffer *data, int64_t due_ns) {
  ws_send_input(player, data, due_ns);
  outbox_add(&player->stay.outbox, due_ns, NULL, 0);
}

enum { JOIN_ROOM = 10, ROOM_DATA = 13, ROOM_STATE = 14, ROOM_STATE_PATCH = 15, CODE_BITS = 0x1f };

static void colyseus_connected(Player *player) {
  link_post(&player->link, "/matchmake/create/gem");
}

static void colyseus_posted(Player *player, const char *body, size_t length) {
  Failure failure;
  cJSON *seat = json_parse(body, length, &failure);
  const char *process = json_get_text(seat, "processId"), *room = json_get_text(seat, "roomId");
  const char *session = json_get_text(seat, "sessionId");
  if (process && room && session) {
    char path[256];
    snprintf(path, sizeof path, "/%s/%s?sessionId=%s", process, room, session);
    link_upgrade(&player->link, path);
  } else {
    tally_error(&player->crowd->tally, "unreadable", "matchmaking gave no seat");
    player_give_up(player);
  }
  cJSON_Delete(seat);
}

static void colyseus_opened(Player *player) {
  (void)player; // the server speaks first
}

static void colyseus_received(Player *player, const char *bytes, size_t length) {
  int code = length ? bytes[0] & CODE_BITS : 0;
  if (code == JOIN_ROOM)
    link_send(&player->link, FRAME_BINARY, &(char){JOIN_ROOM}, 1);
  else if (code == ROOM_STATE)
    begin_play(player);
  else if (code == ROOM_STATE_PATCH)
    player_count_state(player, monotonic_ns());
}

static void colyseus_send_input(Player *player, const Buffer *data, int64_t due_ns) {
  (void)data;
  (void)due_ns;
  // In MessagePack: the string "dir", and a small integer.
  const uint8_t bytes[] = {ROOM_DATA, 0xa3, 'd', 'i', 'r', (uint8_t)player->mind.last_choice};
  link_send(&player->link, FRAME_BINARY, bytes, sizeof bytes);
}

static const Dialect peers[] = {
    {"ws", ws_connected, NULL, begin_play, ws_received, ws_send_input},
    {"ws-changes", ws_connected, NULL, begin_play, changes_received, changes_send_input},
    {"colyseus", colyseus_connected, colyseus_posted, colyseus_opened, colyseus_received,
     colyseus_send_input},
};

const Dialect *dialect_named(const char *name) {
  for (size_t i = 0; i < COUNT_OF(peers); i++) {
    if (strcmp(peers[i].name, name) == 0)
      return &peers[i];
  }
  return strcmp(name, tickd_dialect.name) == 0 ? &tickd_dialect : NULL;
}
