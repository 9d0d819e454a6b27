// The block of addresses that one subscriber has, for limits that a stranger must not step around.
#pragma once

#include <netinet/in.h>

// An IPv4 address whole, or the first `ipv6_bits` (a multiple of 8) of an IPv6 one.
struct in6_addr network_of(const char *address, int ipv6_bits);
