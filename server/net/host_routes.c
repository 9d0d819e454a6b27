#include "net/http.h"

const Route host_routes[] = {{0}};
