// The audit log: every action that changes something adds an entry, which is durable before the
// host gets an answer. While the disk fails, the entry is kept until it can be written.
#pragma once

#include "net/host_call.h"

// The last step of an action. If the call has a refusal, the entry records that.
void host_audit(HostCall *call);
// For a reload by SIGHUP, from any thread. `outcome` has ERROR_NONE if it worked.
void host_audit_signal(Contest *contest, const Failure *outcome);
// The action that lists the log.
void host_list_audit(HostCall *call);
