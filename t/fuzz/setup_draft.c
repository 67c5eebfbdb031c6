/* Whatever setup accepts from the importer, it writes as text that reads back the same. */
#include "cli/setup/draft.h"
#include "fuzz.h"

void
fuzz(struct arena *arena, struct str input)
{
	struct draft first = { .arena = arena }, second = { .arena = arena };

	if (draft_parse(&first, fuzz_exact(arena, input)) != NULL || first.count > 100)
		return;
	REQUIRE(draft_parse(&second, draft_text(&first)) == NULL);
	for (size_t i = 0; i < first.count; i++) {
		const struct draft_line *line = &first.lines[i], *again;

		if (line->name == NULL)
			continue;
		REQUIRE((again = draft_find(&second, line->section, line->name)) != NULL);
		REQUIRE(again->secret.ptr == NULL);
		REQUIRE(strcmp(again->text,
			    line->secret.ptr != NULL ? draft_secret_path(arena, line) :
						       line->text) == 0);
	}
}
