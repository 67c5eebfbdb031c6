#include <arpa/inet.h>

#include "http/address.h"
#include "support.h"

static bool
is_public(const char *text)
{
	struct sockaddr_in v4 = { .sin_family = AF_INET };
	struct sockaddr_in6 v6 = { .sin6_family = AF_INET6 };

	if (inet_pton(AF_INET, text, &v4.sin_addr) == 1)
		return http_address_is_public((struct sockaddr *)&v4);
	cr_assert_eq(inet_pton(AF_INET6, text, &v6.sin6_addr), 1, "%s", text);
	return http_address_is_public((struct sockaddr *)&v6);
}

static void
expect_in_each_form(const char *const *addresses, bool expected)
{
	static const char *const prefixes[] = { "", "::ffff:", "64:ff9b::" };

	for (; *addresses != NULL; addresses++)
		for (size_t i = 0; i < nitems(prefixes); i++) {
			const char *text =
			    arena_printf(test_arena(), "%s%s", prefixes[i], *addresses);

			cr_expect_eq(is_public(text), expected, "%s", text);
		}
}

Test(address, both_ends_of_each_special_ipv4_network_are_refused)
{
	expect_in_each_form(
	    WORDS("0.0.0.0", "0.255.255.255", "10.0.0.0", "10.255.255.255", "100.64.0.0",
		"100.127.255.255", "127.0.0.0", "127.255.255.255", "168.63.129.16", "169.254.0.0",
		"169.254.255.255", "172.16.0.0", "172.31.255.255", "192.0.0.0", "192.0.0.255",
		"192.0.2.0", "192.0.2.255", "192.88.99.0", "192.88.99.255", "192.168.0.0",
		"192.168.255.255", "198.18.0.0", "198.19.255.255", "198.51.100.0", "198.51.100.255",
		"203.0.113.0", "203.0.113.255", "224.0.0.0", "255.255.255.255"),
	    false);
}

Test(address, their_neighbours_are_public)
{
	expect_in_each_form(
	    WORDS("1.0.0.0", "9.255.255.255", "11.0.0.0", "100.63.255.255", "100.128.0.0",
		"126.255.255.255", "128.0.0.0", "168.63.129.17", "169.253.255.255", "169.255.0.0",
		"172.15.255.255", "172.32.0.0", "192.0.1.0", "192.0.3.0", "192.167.255.255",
		"192.169.0.0", "198.17.255.255", "198.20.0.0", "203.0.114.0", "223.255.255.255"),
	    true);
}

Test(address, ipv6_must_be_global_unicast)
{
	static const struct {
		const char *text;
		bool is_public;
	} rows[] = {
		{ "2000::", true },
		{ "2001:200::", true },
		{ "2001:db9::", true },
		{ "2003::", true },
		{ "3fff:1000::", true },
		{ "::", false },
		{ "::1", false },
		{ "::11.0.0.1", false },
		{ "::ffff:0:11.0.0.1", false },
		{ "64:ff9b:1::11.0.0.1", false },
		{ "100::", false },
		{ "1fff:ffff::", false },
		{ "2001::1", false },
		{ "2001:1ff:ffff::", false },
		{ "2001:db8::1", false },
		{ "2002:7f00:1::", false },
		{ "3fff:fff::", false },
		{ "4000::", false },
		{ "fc00::", false },
		{ "fdff::1", false },
		{ "fe80::1", false },
		{ "fec0::1", false },
		{ "ff02::1", false },
	};

	for (size_t i = 0; i < nitems(rows); i++)
		cr_expect_eq(is_public(rows[i].text), rows[i].is_public, "%s", rows[i].text);
	cr_expect_not(http_address_is_public(&(struct sockaddr){ .sa_family = AF_UNIX }));
}
