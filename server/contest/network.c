#include "contest/network.h"

#include <arpa/inet.h>
#include <string.h>

struct in6_addr network_of(const char *address, int ipv6_bits) {
  struct in6_addr network = {0};
  if (inet_pton(AF_INET6, address, &network) != 1)
    inet_pton(AF_INET, address, &network.s6_addr[12]);
  else if (!IN6_IS_ADDR_V4MAPPED(&network))
    memset(&network.s6_addr[ipv6_bits / 8], 0, sizeof network - (size_t)ipv6_bits / 8);
  return network;
}
