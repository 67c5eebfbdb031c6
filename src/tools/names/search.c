#include "service/links.h"
#include "service/lists.h"
#include "service/model_schema.h"
#include "superset/search/find.h"

#define DEFAULT_LIMIT 8

static const struct model *const models[SEARCH_TYPES] = { [SEARCH_DASHBOARD] = &model_dashboard,
	[SEARCH_CHART] = &model_chart,
	[SEARCH_DATASET] = &model_dataset };

static const char *
check_request(struct arena *arena, const struct json *request)
{
	struct search_query query;

	if (!search_query_read(arena, json_get_str(request, "query"), &query))
		return arena_printf(arena, "send a query of at most %d words", SEARCH_MAX_WORDS);
	return query.count == 0 ? "send a query with a word or a number in it" : NULL;
}

static bool
is_usable(const struct call *call)
{
	bool sees_any = false;

	for (size_t type = 0; type < SEARCH_TYPES; type++)
		sees_any |= model_schema_may_see(call, models[type]);
	return sees_any && lists_are_usable(call);
}

/* Where each word was found, as {"filter": "queue", "title": "revenue (for sales)"}. */
static void
put_matched(struct call *call, const struct search_query *query, const struct search_hit *hit,
    struct json *matched)
{
	for (enum search_field field = 0; field < SEARCH_FIELDS; field++) {
		struct buf words = { .arena = call->arena };

		for (size_t i = 0; i < query->count; i++) {
			if (hit->strengths[i] == 0 || hit->fields[i] != field)
				continue;
			if (hit->synonyms[i] == 0)
				buf_join(&words, " ", "%.*s", STR_ARG(query->words[i]));
			else
				buf_join(&words, " ", "%s (for %.*s)",
				    query->synonyms[i][hit->synonyms[i] - 1],
				    STR_ARG(query->words[i]));
		}
		if (words.len > 0)
			json_put_str(matched, search_field_name(field), buf_str(&words));
	}
}

static void
put_name(struct json *out, int64_t id, struct str name)
{
	json_put_int(out, "id", id);
	json_put_str(out, "name", name);
}

static void
put_dashboards(const struct search_result *chart, struct json *out)
{
	struct json *list = json_put_array(out, "dashboards");

	for (size_t i = 0; i < chart->dashboard_count; i++)
		put_name(
		    json_push_object(list), chart->dashboards[i]->id, chart->dashboards[i]->title);
	if (chart->has_more_dashboards)
		json_put_bool(out, "has_more_dashboards", true);
}

static const char *
link_to(struct call *call, const struct search_result *result)
{
	if (result->dashboard != NULL)
		return link_to_dashboard(call->arena, call->user, result->dashboard);
	return (result->hit.type == SEARCH_CHART ? link_to_chart : link_to_dataset)(
	    call->arena, call->user, result->hit.id);
}

static void
put_result(struct call *call, const struct search_query *query, const struct search_result *result,
    struct json *out)
{
	const struct search_hit *hit = &result->hit;

	json_put_cstr(out, "type", search_type_names[hit->type]);
	put_name(out, hit->id, result->name);
	json_put_cstr(out, "url", link_to(call, result));
	put_matched(call, query, hit, json_put_object(out, "matched"));
	if (hit->is_certified)
		json_put_bool(out, "certified", true);
	if (hit->is_draft)
		json_put_bool(out, "draft", true);
	if (hit->chart_id != 0)
		put_name(json_put_object(out, "best_chart"), hit->chart_id, result->chart_name);
	if (hit->type == SEARCH_CHART)
		put_dashboards(result, out);
}

static void
put_unmatched(
    const struct search_query *query, const struct search_results *results, struct json *out)
{
	struct json *words = json_new_array(json_arena(out));

	for (size_t i = 0; i < query->count; i++)
		if (results->is_unmatched[i])
			json_push_str(words, query->words[i]);
	if (json_count(words) == 0)
		return;
	json_put(out, "unmatched_words", words);
	json_put_cstr(out, "hint", "Few synonyms match, so try other words for these.");
}

/* A type that was asked for by name must be one that the caller may see. */
static struct reply
choose_types(struct call *call, const struct json *names, struct search_request *search)
{
	bool wants_any = false;

	for (size_t type = 0; type < SEARCH_TYPES; type++) {
		bool is_named = json_lists(names, str_from(search_type_names[type]));

		search->readable[type] = model_schema_may_see(call, models[type]);
		search->wanted[type] =
		    search->readable[type] && (is_named || json_count(names) == 0);
		wants_any |= search->wanted[type];
		if (is_named && !search->readable[type])
			return model_schema_may_read(call, models[type]) ?
			    reply_typed_error(
				call, "DataModelMetadataRestricted", REPLY_RESTRICTED) :
			    call_deny(call, "read", models[type]->class_name);
	}
	return wants_any ? reply_ok(NULL) : call_deny(call, "read", model_dashboard.class_name);
}

static struct reply
run(struct call *call, const struct json *request)
{
	struct search_request search = {
		.limit = (size_t)json_int_or(json_get(request, "limit"), DEFAULT_LIMIT),
	};
	struct reply refusal = choose_types(call, json_get(request, "types"), &search);
	struct json *out = json_new_object(call->arena), *list = json_put_array(out, "results");
	struct search_results results;

	if (refusal.is_error)
		return refusal;
	if (!lists_are_usable(call))
		return lists_undecidable(call);
	search_query_read(call->arena, json_get_str(request, "query"), &search.query);
	if (!search_find(call->metadata, &search, &results))
		return reply_metadata_failure(call);
	for (size_t i = 0; i < results.count; i++)
		put_result(call, &search.query, &results.items[i], json_push_object(list));
	json_put_bool(out, "has_more", results.has_more);
	put_unmatched(&search.query, &results, out);
	return reply_ok(out);
}

/* clang-format off */

static const struct arg request_fields[] = {
	{ "query", ARG_STRING, ARG_REQUIRED | ARG_UP_TO(1000), .aliases = WORDS("search", "q") },
	{ "types", ARG_LIST, ARG_NULLABLE | ARG_COMMA_LIST, .aliases = WORDS("type"),
	  .item = &(const struct arg){ .type = ARG_STRING, .choices = search_type_names } },
	{ "limit", ARG_INTEGER, ARG_RANGE(1, SEARCH_MAX_RESULTS) },
	{ NULL },
};

/* clang-format on */

const struct tool tool_search = {
	.name = "search",
	.title = "Search",
	.description =
	    "Find dashboards, charts and datasets by subject, best first. Looks in titles,"
	    " descriptions, tabs, filters, columns and metrics.",
	.args = IN_REQUEST(ARG_REQUIRED, request_fields, .check_members = check_request),
	.serves_guests = true,
	.oversize_advice = "Send a lower limit.",
	.is_usable = is_usable,
	.run = run,
};
