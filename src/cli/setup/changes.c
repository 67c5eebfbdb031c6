/* Only names are printed, since a value in the old file may be a secret. */
#include <stdio.h>

#include "base/config.h"
#include "cli/setup/changes.h"
#include "cli/setup/draft.h"

static bool
differs(
    const struct draft *before, const struct draft *after, const char *section, const char *name)
{
	return !str_eq(
	    str_from(draft_get(before, section, name)), str_from(draft_get(after, section, name)));
}

static void
print_differences(const struct draft *before, const struct draft *after)
{
	for (size_t i = 0; i < before->count; i++) {
		const struct draft_line *line = &before->lines[i];

		if (line->name != NULL && differs(before, after, line->section, line->name))
			printf("  %-8s %s.%s\n",
			    draft_find(after, line->section, line->name) != NULL ? "change" :
										   "remove",
			    line->section, line->name);
	}
	for (size_t i = 0; i < after->count; i++) {
		const struct draft_line *line = &after->lines[i];

		if (line->name != NULL && draft_find(before, line->section, line->name) == NULL)
			printf("  %-8s %s.%s\n", "add", line->section, line->name);
	}
	printf("  %-8s every other setting, but none of your comments\n", "keep");
}

/* Without public_url, facetd makes its URL of `listen'. */
static bool
may_change_url(const struct draft *before, const struct draft *after)
{
	return differs(before, after, "server",
	    draft_find(before, "server", "public_url") != NULL ||
		    draft_find(after, "server", "public_url") != NULL ?
		"public_url" :
		"listen");
}

void
setup_print_changes(struct arena *arena, const struct planned_file *config)
{
	struct draft before = { .arena = arena }, after = { .arena = arena };
	struct str text;

	if (config->action != FILE_REPLACE)
		return;
	if (!config_read_bytes(arena, config->path, CONFIG_MAX_BYTES, &text) ||
	    draft_parse(&before, text) != NULL || draft_parse(&after, config->contents) != NULL) {
		printf(
		    "Setup cannot tell which settings would change; compare %s with the above.\n\n",
		    config->path);
		return;
	}
	printf("In %s:\n", config->path);
	print_differences(&before, &after);
	if (may_change_url(&before, &after))
		puts(
		    "If facetd's URL changes, every sign-in and token that it has issued stops working.");
	putchar('\n');
}
