#include <utf8proc.h>

#include "base/fold.h"
#include "support.h"

Test(fold, case_and_accents_go_but_marks_that_spell_stay)
{
	static const char *const rows[][2] = {
		{ "", "" },
		{ "São PAULO", "sao paulo" },
		{ "cafe\u0301", "cafe" },
		{ "İı", "ii" },
		{ "Größe ẞ", "grosse ss" },
		{ "Łódź Ærø", "lodz aero" },
		{ "ΟΔΌΣ οδός", "οδοσ οδοσ" },
		{ "300\u00A0\u212A ﬁ", "300 k fi" },
		{ "ｶﾞ が 한 कुल", "ガ が 한 कुल" },
		{ "\xff"
		  "A",
		    "\xff"
		    "A" },
	};

	for (size_t i = 0; i < nitems(rows); i++)
		cr_expect(str_is(fold_text(test_arena(), str_from(rows[i][0])), rows[i][1]), "%s",
		    rows[i][0]);
}

/* SQL leaves alone the letters that no rule names, which is right only if this holds. */
Test(fold, folding_again_changes_nothing)
{
	struct arena *arena = arena_child(test_arena());

	for (int32_t code = 1; code < 0x20000; code++) {
		uint8_t bytes[4];
		struct str once = fold_text(arena,
		    (struct str){ (char *)bytes, (size_t)utf8proc_encode_char(code, bytes) });

		if (!str_eq(fold_text(arena, once), once))
			cr_expect_fail("U+%04X", (unsigned)code);
		arena_clear(arena);
	}
}

Test(fold, lower_case_keeps_accents_and_stray_bytes)
{
	static const char *const rows[][2] = {
		{ "", "" },
		{ "ÉMMA Ω", "émma ω" },
		{ "\u212a", "k" },
		{ "A\xffZ", "a\xffz" },
	};

	for (size_t i = 0; i < nitems(rows); i++)
		cr_expect_str_eq(fold_lower(test_arena(), str_from(rows[i][0])).ptr, rows[i][1]);
}
