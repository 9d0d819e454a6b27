// Where players wait for a heat or for the other seats of a session. Nothing is spent or stored
// until a lobby starts, so leaving one costs nothing, and after a crash its players join again.
#pragma once

#include "contest/control.h"
#include "contest/delivery.h"
#include "contest/entry.h"

typedef struct {
  Player player;
  char challenge[LIMIT_CHALLENGE_NAME_BYTES + 1];
  char lobby[16]; // a code, "new", or empty to be matched
  bool plain, name_hidden;
} Applicant;

// All but the player.
Applicant applicant_of(const Challenge *challenge, const Message *join);
// From any hall.
void lobby_enter(Hall *from, Client *client, const Applicant *applicant);

Hall *lobby_hall(const Contest *contest);
// Carries out a command about lobbies, appends their JSON to `items`, and returns how many it met.
size_t lobbies_obey(Hall *hall, const Control *control, Buffer *items);
void lobbies_stop(Hall *hall);
