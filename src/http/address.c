#include <netinet/in.h>
#include <stdint.h>
#include <string.h>

#include "base/util.h"
#include "http/address.h"

struct network {
	uint8_t bytes[12];
	unsigned bits;
};

static const struct network special_v4[] = {
	{ { 0 }, 8 }, /* this network */
	{ { 10 }, 8 }, /* private */
	{ { 100, 64 }, 10 }, /* carrier-grade NAT */
	{ { 127 }, 8 }, /* loopback */
	{ { 168, 63, 129, 16 }, 32 }, /* in Azure, a virtual machine's own host */
	{ { 169, 254 }, 16 }, /* link-local */
	{ { 172, 16 }, 12 }, /* private */
	{ { 192, 0, 0 }, 24 }, /* protocol assignments */
	{ { 192, 0, 2 }, 24 }, /* documentation */
	{ { 192, 88, 99 }, 24 }, /* 6to4 relays */
	{ { 192, 168 }, 16 }, /* private */
	{ { 198, 18 }, 15 }, /* benchmarks */
	{ { 198, 51, 100 }, 24 }, /* documentation */
	{ { 203, 0, 113 }, 24 }, /* documentation */
	{ { 224 }, 3 }, /* multicast, reserved and broadcast */
};

/* These end in the IPv4 address to which they lead. */
static const struct network leading_to_v4[] = {
	{ { [10] = 0xff, 0xff }, 96 }, /* mapped */
	{ { 0, 0x64, 0xff, 0x9b }, 96 }, /* NAT64 */
};

static const struct network global_v6 = { { 0x20 }, 3 };

static const struct network special_v6[] = {
	{ { 0x20, 0x01 }, 23 }, /* protocol assignments, with Teredo */
	{ { 0x20, 0x01, 0x0d, 0xb8 }, 32 }, /* documentation */
	{ { 0x20, 0x02 }, 16 }, /* 6to4 */
	{ { 0x3f, 0xff }, 20 }, /* documentation */
};

static bool
is_in(const uint8_t *address, const struct network *networks, size_t count)
{
	for (const struct network *n = networks; n < networks + count; n++) {
		unsigned whole = n->bits / 8, rest = n->bits % 8;

		if (memcmp(address, n->bytes, whole) == 0 &&
		    (rest == 0 || (address[whole] ^ n->bytes[whole]) >> (8 - rest) == 0))
			return true;
	}
	return false;
}

bool
http_address_is_public(const struct sockaddr *address)
{
	const uint8_t *bytes;

	if (address->sa_family == AF_INET) {
		bytes = (const uint8_t *)&((const struct sockaddr_in *)address)->sin_addr;
		return !is_in(bytes, special_v4, nitems(special_v4));
	}
	if (address->sa_family != AF_INET6)
		return false;
	bytes = ((const struct sockaddr_in6 *)address)->sin6_addr.s6_addr;
	if (is_in(bytes, leading_to_v4, nitems(leading_to_v4)))
		return !is_in(bytes + 12, special_v4, nitems(special_v4));
	return is_in(bytes, &global_v6, 1) && !is_in(bytes, special_v6, nitems(special_v6));
}
