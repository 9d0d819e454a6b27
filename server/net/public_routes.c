#include "net/http.h"

const Route public_routes[] = {{0}};
