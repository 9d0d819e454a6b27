// The host's commands (control.h), as each hall carries them out.
#pragma once

#include "contest/control.h"
#include "contest/hall_state.h"

// Like control_submit, for this node alone.
void orders_send(Hall *hall, Control *control);

// Carries out those whose instant has come; in a stopped hall, only answers them.
void orders_carry_out(Hall *hall);
