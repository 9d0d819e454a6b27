// The host's commands (control.h), as each hall carries them out.
#pragma once

#include "contest/hall_state.h"

// Carries out those whose instant has come; in a stopped hall, only answers them.
void orders_carry_out(Hall *hall);
