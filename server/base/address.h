// IP addresses as values. IPv4 is held in its IPv6-mapped form, so that one comparison serves both.
#pragma once

#include <netinet/in.h>
#include <stdbool.h>

typedef struct in6_addr Address;
typedef struct {
  char text[INET6_ADDRSTRLEN];
} AddressText;

bool address_parse(const char *text, Address *address);
// A Unix socket counts as 127.0.0.1.
Address address_of_socket(const struct sockaddr_storage *socket_address);
AddressText address_format(Address address);
bool address_is_loopback(Address address);
bool address_is_any(Address address);
// The block that one subscriber has, for limits that a stranger must not step around: an IPv4
// address whole, or the first `ipv6_bits` (a multiple of 8) of an IPv6 one. Zero if it is neither.
Address address_network(const char *text, int ipv6_bits);
// The PORT of "HOST:PORT", or NULL if it has none that can be.
const char *address_port(const char *host_and_port);
// A range is an address, with or without "/BITS". One that cannot be read holds nothing.
bool address_is_range(const char *text);
bool address_in_range(Address address, const char *range);
