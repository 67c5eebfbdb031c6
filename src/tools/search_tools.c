#include <math.h>
#include <stdlib.h>

#include "core/fold.h"
#include "tools/host.h"
#include "tools/toolbox.h"

#define DESCRIPTION_CHARACTERS 300
#define WORD_BREAKS " \t\r\n_-.,:;!?()[]{}`'\"/"

/* Of the BM25 ranking: how soon repeats stop counting, and how much length does. */
#define SATURATION 1.2
#define LENGTH_WEIGHT 0.75

struct candidate {
	const struct tool *tool;
	size_t position;
	struct str *words;
	size_t word_count;
	double score;
};

struct candidates {
	struct candidate *items;
	size_t count;
};

/* Lower case and singular, so that "Charts" finds "chart". */
static bool
next_stem(struct arena *arena, struct str *rest, struct str *stem)
{
	if (!str_next_word(rest, WORD_BREAKS, stem))
		return false;
	*stem = fold_ascii(arena, *stem);
	stem->len -= stem->len > 3 && str_ends(*stem, "s");
	return true;
}

static struct candidates
gather(struct call *call)
{
	struct candidates all = { 0 };
	const struct tool *tool;

	for (size_t position = 0;
	     (tool = toolbox_next(call->service->options, &position)) != NULL;) {
		struct candidate *candidate;
		struct str rest, stem;

		if (tool->is_gateway || !call_may_use(call, tool))
			continue;
		candidate = ARENA_PUSH(call->arena, all.items, all.count);
		*candidate = (struct candidate){ .tool = tool, .position = position };

		/* The name says most, so it counts twice. */
		rest = str_from(arena_printf(call->arena, "%s %s %s %s", tool->name, tool->name,
		    tool->title, tool->description));
		while (next_stem(call->arena, &rest, &stem))
			*ARENA_PUSH(call->arena, candidate->words, candidate->word_count) = stem;
	}
	return all;
}

static double
occurrences(const struct candidate *candidate, struct str stem)
{
	size_t count = 0;

	for (size_t i = 0; i < candidate->word_count; i++)
		count += str_eq(candidate->words[i], stem);
	return (double)count;
}

static void
score_word(struct candidates all, struct str stem)
{
	double holders = 0, words = 0, total = (double)all.count, rarity;

	for (size_t i = 0; i < all.count; i++) {
		holders += occurrences(&all.items[i], stem) > 0;
		words += (double)all.items[i].word_count;
	}
	rarity = log(1 + (total - holders + 0.5) / (holders + 0.5));
	for (size_t i = 0; i < all.count; i++) {
		double found = occurrences(&all.items[i], stem);
		double length = (double)all.items[i].word_count * total / words;

		all.items[i].score += rarity * found /
		    (found + SATURATION * (1 - LENGTH_WEIGHT + LENGTH_WEIGHT * length));
	}
}

static int
best_first(const void *a, const void *b)
{
	const struct candidate *left = a, *right = b;

	if (left->score != right->score)
		return left->score < right->score ? 1 : -1;
	return left->position < right->position ? -1 : 1;
}

static void
keep_best(struct call *call, struct candidates *all, struct str query)
{
	size_t kept = 0;
	struct str stem;

	for (size_t i = 0; i < all->count; i++)
		if (str_is_nocase(query, all->items[i].tool->name))
			all->items[i].score = INFINITY;
	while (next_stem(call->arena, &query, &stem))
		score_word(*all, stem);
	if (all->count > 0)
		qsort(all->items, all->count, sizeof(*all->items), best_first);
	while (kept < all->count && kept < (size_t)call->service->options->search_results &&
	    all->items[kept].score > 0)
		kept++;
	all->count = kept;
}

/* Whole sentences only, and at least one. */
static struct str
summary(const char *description)
{
	size_t kept = 0;

	for (size_t i = 1; description[i - 1] != '\0'; i++) {
		if (description[i] != '\0' && (description[i - 1] != '.' || description[i] != ' '))
			continue;
		if (kept > 0 && i > DESCRIPTION_CHARACTERS)
			break;
		kept = i;
	}
	return (struct str){ description, kept };
}

static struct str
parameter_names(struct arena *arena, const struct tool *tool)
{
	const struct arg *args = tool->args;
	struct buf out = { .arena = arena };

	if (args != NULL && !tool->is_unwrapped) {
		buf_puts(&out, "request: ");
		args = args->fields;
	}
	for (const char *gap = ""; args != NULL && args->name != NULL; args++) {
		if ((args->flags & ARG_UNLISTED) != 0)
			continue;
		buf_puts(&out, gap);
		buf_puts(&out, args->name);
		gap = ", ";
	}
	return out.len > 0 ? buf_str(&out) : STR("");
}

static void
define(struct call *call, const struct tool *tool, struct json *definition)
{
	struct mcp_tool offer = host_describe(call->service->options, tool);

	json_put_cstr(definition, "name", tool->name);
	json_put_str(definition, "description", summary(tool->description));
	if (call->service->options->search_schemas)
		json_put(definition, "inputSchema", args_schema(call->arena, tool->args));
	else
		json_put_str(definition, "parameters_hint", parameter_names(call->arena, tool));
	json_put(definition, "annotations", mcp_tool_annotations(call->arena, &offer));
}

static struct reply
run(struct call *call, const struct json *args)
{
	struct str query = str_trim(json_str(json_get(args, "query")), STR_BLANKS);
	struct json *definitions = json_array(call->arena);
	struct candidates found = gather(call);

	if (query.len > 0)
		keep_best(call, &found, query);
	for (size_t i = 0; i < found.count; i++)
		define(call, found.items[i].tool, json_push_object(definitions));
	return reply_ok(definitions);
}

const struct tool tool_search_tools = {
	.name = "search_tools",
	.title = "Search the tools",
	.description = "Find tools by name or purpose. No query gives all.",
	.args =
	    (const struct arg[]){
		{ .name = "query",
		    .type = ARG_STRING,
		    .flags = ARG_NULLABLE | ARG_HAS_MAX,
		    .max = 1000 },
		{ 0 },
	    },
	.is_unwrapped = true,
	.is_gateway = true,
	.is_always_listed = true,
	.answers_with_list = true,
	.oversize = OVERSIZE_ALLOWED,
	.run = run,
};
