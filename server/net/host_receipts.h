// The public routes that give a finished attempt's receipt and its replay.
#pragma once

#include "net/http.h"

void get_receipt(Request *request);
void get_replay(Request *request);
void get_key(Request *request);
