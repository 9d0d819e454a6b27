// Players that behave like the SDK on a bad network, and check what they are sent.
#include <stdio.h>
#include <stdlib.h>

#include "contest/token.h"
#include "proto/memory.h"
#include "tests/sim/sim.h"

static int64_t sim_now_ns(void) {
  return sim.contest->clock->monotonic_ns();
}

static void on_joined(SimPlayer *player, const Message *joined) {
  if (joined->session == player->session)
    CHECK(joined->seq >= player->stored, "seq %ld was stored, but is back at %ld", player->stored,
          joined->seq);
  else
    player->stored = 0;
  snprintf(player->token, sizeof player->token, "%s", joined->token);
  Claim claim;
  CHECK(token_read(&sim.contest->secrets, joined->token, &claim), "a token that does not work");
  player->plain = claim.plain;
  player->session = joined->session;
  player->heat = joined->heat;
  player->round = joined->round;
  player->seq = joined->seq;
  player->playing = true;
  player->asking = player->finished = player->view_is_whole = false;
  player->witness = id_map_get(&sim.witnesses, joined->attempt);
  if (!player->witness) {
    player->witness = memory_copy(&(Witness){joined->attempt, (int)joined->seat}, sizeof(Witness));
    id_map_put(&sim.witnesses, joined->attempt, player->witness);
  }
}

static void on_state(SimPlayer *player, const Message *state) {
  if (state->full) {
    cJSON_Delete(player->view);
    player->view = cJSON_Duplicate(state->view.tree, true);
    player->view_is_whole = true;
  } else {
    player->view = json_merge_patch(player->view, state->view.tree);
  }
  if (player->watching)
    return;
  CHECK(state->stored <= state->seq && state->stored >= player->stored,
        "stored went to %ld from %ld", state->stored, player->stored);
  player->stored = state->stored;
}

static void on_result(SimPlayer *player, const Message *result) {
  Witness *witness = player->witness;
  CHECK(result->attempt == witness->attempt && !player->finished, "a result out of turn");
  player->finished = true;
  char *fingerprint = result_fingerprint(*result);
  if (witness->result) {
    CHECK(strcmp(witness->result, fingerprint) == 0, "%s became %s", witness->result, fingerprint);
    free(fingerprint);
    return;
  }
  witness->result = fingerprint;
  sim.results++;
  if (player->view_is_whole && !player->drain_owed && !player->plain)
    witness->final_view = cJSON_Duplicate(player->view, true);
}

static void on_error(SimPlayer *player, const Message *error) {
  CHECK(strcmp(error->code, "bad_token") != 0 && strcmp(error->code, "malformed") != 0, "%s",
        error->message);
  // Turned away: it starts again on a new connection.
  player->closing |= player->asking || player->watching;
}

static void receive(void *socket, const char *text, size_t length) {
  SimPlayer *player = socket;
  Message message;
  Failure failure;
  CHECK(message_read(&message, FROM_DAEMON, text, length, &failure), "%s in %.*s", failure.message,
        (int)length, text);
  if (message.type == MESSAGE_JOINED)
    on_joined(player, &message);
  else if (message.type == MESSAGE_CLOCK)
    player->zero_ns = sim_now_ns() - message.simulation_ns;
  else if (message.type == MESSAGE_STATE)
    on_state(player, &message);
  else if (message.type == MESSAGE_RESULT && !player->watching)
    on_result(player, &message);
  else if (message.type == MESSAGE_ERROR)
    on_error(player, &message);
  message_free(&message);
}

static bool is_congested(void *socket) {
  SimPlayer *player = socket;
  player->drain_owed |= player->congested;
  player->view_is_whole &= !player->congested;
  return player->congested;
}

static void receive_ping(void *socket, uint64_t nonce) {
  ((SimPlayer *)socket)->ping_nonce = nonce;
}

static void receive_close(void *socket, int code, const char *reason) {
  (void)code, (void)reason;
  ((SimPlayer *)socket)->closing = true;
}

static const Transport transport = {receive, is_congested, receive_ping, receive_close};

static void send_message(SimPlayer *player, Message message) {
  Buffer text = {0};
  message_write(&text, &message);
  for (int copies = one_in(20) && message.type == MESSAGE_INPUT ? 2 : 1; copies > 0; copies--)
    client_receive(player->client, text.bytes, text.length);
  buffer_free(&text);
}

void player_disconnect(SimPlayer *player) {
  if (player->client)
    client_closed(player->client);
  cJSON_Delete(player->view);
  SimPlayer next = {player->index, .session = player->session, .stored = player->stored};
  memcpy(next.token, player->token, sizeof next.token);
  *player = next;
}

static void connect_player(SimPlayer *player) {
  Hall *hall = sim.contest->halls[random_below(&sim.random, (uint64_t)sim.contest->hall_count)];
  player->client = client_open(hall, &transport, player, "127.0.0.1");
  player->asking = true;
  player->plain = one_in(8);
  const SimPlayer *other = &sim.players[random_below(&sim.random, SIM_PLAYERS)];
  if (other->playing && one_in(6)) {
    player->watching = true;
    send_message(player, (Message){MESSAGE_WATCH, .heat = other->heat,
                                   .session = other->heat ? 0 : other->session});
  } else if (player->token[0] && one_in(2)) {
    send_message(player, (Message){MESSAGE_REJOIN, .token = player->token, .plain = player->plain});
  } else {
    Config *config = contest_config(sim.contest);
    char guest[32];
    // Some players share an identity, and fight over its seats and attempts.
    snprintf(guest, sizeof guest, "simulated-guest-%d", player->index % (SIM_PLAYERS - 4));
    const char *challenge =
        config->challenges[random_below(&sim.random, config->challenge_count)].name;
    send_message(player, (Message){MESSAGE_JOIN, .challenge = challenge, .name = "Player",
                                   .guest = guest, .plain = player->plain});
    config_release(config);
  }
}

static void play(SimPlayer *player) {
  char data[64];
  uint64_t draw = random_below(&sim.random, 200);
  if (draw < 30) {
    int length = snprintf(data, sizeof data, "{\"direction\":%d,\"card\":%d,\"word\":\"a\"}",
                          (int)(draw % 3) - 1, (int)random_below(&sim.random, 6));
    // About as often too late or too early as in time.
    int64_t predicted_ns = one_in(2)
                               ? 0
                               : sim_now_ns() - player->zero_ns +
                                     (int64_t)random_below(&sim.random, 200) * MILLISECOND_NS -
                                     50 * MILLISECOND_NS;
    send_message(player, (Message){MESSAGE_INPUT, .predicted_ns = predicted_ns,
                                   .seq = ++player->seq, .round = player->round + one_in(50),
                                   .data = {.text = data, (size_t)length}});
  } else if (draw < 35) {
    const MessageType types[] = {MESSAGE_PAUSE, MESSAGE_RESUME, MESSAGE_RESUME, MESSAGE_SCALE,
                                 MESSAGE_PING};
    send_message(player, (Message){types[draw - 30], .value = 8 * random_fraction(&sim.random)});
  } else if (player->finished ? draw < 50 : draw == 35 && one_in(3)) {
    send_message(player, (Message){MESSAGE_RESTART});
  }
}

void player_act(SimPlayer *player) {
  if (!player->client) {
    if (one_in(4))
      connect_player(player);
    return;
  }
  if (player->closing || one_in(player->finished ? 8 : player->watching ? 30 : 250)) {
    player_disconnect(player);
    return;
  }
  if (one_in(player->congested ? 10 : 200))
    player->congested = !player->congested;
  if (player->drain_owed && !player->congested) {
    player->drain_owed = false;
    client_drained(player->client);
  }
  if (player->ping_nonce && one_in(3))
    client_pong(player->client, player->ping_nonce);
  if (player->playing)
    play(player);
}
