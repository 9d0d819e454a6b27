// Reads and checks the fields of a host's call, from its JSON body or its query.
#pragma once

#include "net/host_call.h"

// Sets the call's texts and values. False if one is bad, or if they do not suit its action.
bool host_read_fields(HostCall *call, Failure *failure);
