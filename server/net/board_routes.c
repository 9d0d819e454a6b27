#include "net/http.h"

const Route board_routes[] = {{0}};
