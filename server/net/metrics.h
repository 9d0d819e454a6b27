// The halls' figures and the process's own, in Prometheus's text format.
#pragma once

#include "net/site.h"

void metrics_write(Buffer *out, const Site *site);
