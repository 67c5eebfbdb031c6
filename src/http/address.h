#pragma once

#include <stdbool.h>
#include <sys/socket.h>

/* Whether it is a unicast address of the Internet at large, and not of a site or a machine. */
bool http_address_is_public(const struct sockaddr *);
