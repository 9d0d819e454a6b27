// Keeps one stranger from using up the guests' storage budget (store/budget.h). Each network is
// charged for what its guests store, and forgiven a hundredth of the budget a day. Once half the
// budget is used, one that owes more than a day's share can store no more. Memory is fixed, and any
// thread may call.
#pragma once

#include <stddef.h>

#include "store/store.h"

typedef struct Shares Shares;

// Networks that hash alike have one payer. 0 pays nothing.
typedef uint16_t Payer;

Shares *shares_new(Store *store, const SystemClock *clock, int budget_mb);
void shares_free(Shares *shares);

Payer shares_payer(const Shares *shares, const char *address);
void shares_charge(Shares *shares, Payer payer, size_t bytes);
// False, with a sentence for the player, if the payer may store no more.
bool shares_allow(const Shares *shares, Payer payer, Failure *refusal);
