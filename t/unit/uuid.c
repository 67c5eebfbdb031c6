#include "base/uuid.h"
#include "support.h"

#define SPELT "0123abcd-4567-89ef-0123-456789abcdef"

Test(uuid, any_spelling_gives_the_usual_one)
{
	static const struct {
		const char *text;
		bool is_valid, is_spelt;
	} rows[] = {
		{ SPELT, true, true },
		{ "0123ABCD-4567-89EF-0123-456789ABCDEF", true, true },
		{ "0123abcd456789ef0123456789abcdef", false, true },
		{ SPELT "0", false, false },
		{ "0123abcg-4567-89ef-0123-456789abcdef", false, false },
		{ "", false, false },
	};

	for (size_t i = 0; i < nitems(rows); i++) {
		const char *spelt = uuid_spell(test_arena(), str_from(rows[i].text));

		cr_expect_eq(uuid_is_valid(str_from(rows[i].text)), rows[i].is_valid, "row %zu", i);
		cr_expect(rows[i].is_spelt ? str_is(str_from(spelt), SPELT) : spelt == NULL,
		    "row %zu", i);
	}
}

Test(uuid, new_ones_bear_their_version_and_differ)
{
	const char *random = uuid_random(test_arena());

	cr_expect_str_eq(uuid_of_bytes(test_arena(), 3, (uint8_t[UUID_BYTES]){ 0 }),
	    "00000000-0000-3000-8000-000000000000");
	cr_expect(uuid_is_valid(str_from(random)) && random[14] == '4');
	cr_expect_str_neq(random, uuid_random(test_arena()));
}
