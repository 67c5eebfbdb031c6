#include <math.h>
#include <stdlib.h>

#include "base/fold.h"
#include "service/call.h"
#include "service/registry.h"

#define DESCRIPTION_CHARACTERS 300
#define WORD_BREAKS " \t\r\n_-.,:;!?()[]{}`'\"/"

/* Of the BM25 ranking: how soon repeats stop counting, and how much length does. */
#define SATURATION 1.2
#define LENGTH_WEIGHT 0.75

struct candidate {
	const struct json *listing;
	struct str name;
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

static void
add_words(struct arena *arena, struct candidate *candidate, const struct json *text)
{
	struct str rest = json_str(text), stem;

	while (next_stem(arena, &rest, &stem))
		*ARENA_PUSH(arena, candidate->words, candidate->word_count) = stem;
}

static struct candidates
gather(struct call *call, const struct json *listings)
{
	struct candidates all = { 0 };

	JSON_FOREACH (item, listings) {
		const struct json *listing = item->value, *name = json_get(listing, "name");
		const struct tool *built_in =
		    tool_registry_find(call->service->options, json_str(name));
		struct candidate *candidate;

		if (built_in != NULL && built_in->is_gateway)
			continue;
		candidate = ARENA_PUSH(call->arena, all.items, all.count);
		*candidate = (struct candidate){
			.listing = listing, .name = json_str(name), .position = all.count
		};

		/* The name says most, so it counts twice. */
		add_words(call->arena, candidate, name);
		add_words(call->arena, candidate, name);
		add_words(
		    call->arena, candidate, json_get(json_get(listing, "annotations"), "title"));
		add_words(call->arena, candidate, json_get(listing, "description"));
		JSON_FOREACH (
		    tag, json_get(json_get(json_get(listing, "_meta"), "fastmcp"), "tags"))
			add_words(call->arena, candidate, tag->value);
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
		if (str_is_nocase(query, all->items[i].name.ptr))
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
summary(struct str text)
{
	size_t kept = 0;

	for (size_t i = 1; i <= text.len; i++) {
		if (i < text.len &&
		    (text.ptr[i - 1] != '.' || (text.ptr[i] != ' ' && text.ptr[i] != '\n')))
			continue;
		if (kept > 0 && i > DESCRIPTION_CHARACTERS)
			break;
		kept = i;
	}
	return (struct str){ text.ptr, kept };
}

static struct str
parameter_names(struct arena *arena, const struct json *schema)
{
	const struct json *fields = json_get(schema, "properties");
	const struct json *wrapped = json_get(json_get(fields, "request"), "properties");
	struct buf out = { .arena = arena };

	if (json_count(fields) == 1 && wrapped != NULL) {
		buf_puts(&out, "request: ");
		fields = wrapped;
	}
	JSON_FOREACH (field, fields) {
		buf_puts(&out, field->index > 0 ? ", " : "");
		buf_add(&out, field->key);
	}
	return buf_str(&out);
}

static void
define(struct call *call, const struct json *listing, bool with_schema, struct json *definition)
{
	const struct json *schema = json_get(listing, "inputSchema");

	json_put(definition, "name", json_get(listing, "name"));
	json_put_str(definition, "description", summary(json_get_str(listing, "description")));
	if (with_schema)
		json_put(definition, "inputSchema", schema);
	else
		json_put_str(definition, "parameters_hint", parameter_names(call->arena, schema));
	json_put(definition, "annotations", json_get(listing, "annotations"));
}

static const struct json *
define_all(struct call *call, struct candidates found, bool with_schemas)
{
	struct json *definitions = json_new_array(call->arena);

	for (size_t i = 0; i < found.count; i++)
		define(call, found.items[i].listing, with_schemas, json_push_object(definitions));
	return definitions;
}

static struct reply
run(struct call *call, const struct json *args)
{
	struct str query = str_trim(json_get_str(args, "query"), STR_BLANKS);
	const struct json *listings = mcp_tools_offered(call->request);
	const struct tool_options *options = call->service->options;
	struct candidates found = gather(call, listings);
	const struct json *definitions;

	if (listings == NULL)
		return reply_metadata_failure(call);
	if (query.len > 0)
		keep_best(call, &found, query);
	definitions = define_all(call, found, options->search_schemas);
	if (query.len == 0 && options->size_guard &&
	    json_excess(definitions, (size_t)options->max_bytes) > 0)
		definitions = define_all(call, found, false);
	return reply_ok(definitions);
}

const struct tool tool_search_tools = {
	.name = "search_tools",
	.title = "Search the tools",
	.description = "Find tools by name or purpose, unlisted ones too. No query gives all.",
	.args =
	    (const struct arg[]){
		{ "query", ARG_STRING, ARG_NULLABLE | ARG_UP_TO(1000) },
		{ 0 },
	    },
	.is_unwrapped = true,
	.is_gateway = true,
	.is_always_listed = true,
	.lacks_output_schema = true,
	.oversize_advice = "Send a query.",
	.run = run,
};
