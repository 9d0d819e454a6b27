#include "proto/ids.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

IdText id_format(Id id) {
  IdText out;
  snprintf(out.text, sizeof out.text, "%016" PRIx64, (uint64_t)id);
  return out;
}

Id id_parse(const char *text) {
  if (!text || strspn(text, "0123456789abcdef") != 16 || text[16] || text[0] > '7')
    return 0;
  return strtoll(text, NULL, 16);
}
