#include "service/lists.h"
#include "schema/suggest.h"
#include "service/humanize.h"
#include "service/links.h"

#define DEFAULT_PAGE_SIZE 10
#define SEARCH_MAX_CHARACTERS 1000

/* IDs have 32 bits, so every page from here on is empty. */
#define LAST_PAGE ((int64_t)1 << 32)

struct json *
lists_operators(struct arena *arena, const struct model_field *field)
{
	struct json *operators = json_new_array(arena);

	for (const char *const *name = catalog_operators; *name != NULL; name++)
		if (catalog_has_operator(field, str_from(*name)))
			json_push_cstr(operators, *name);
	return operators;
}

const struct json *
lists_normalize_col(struct arena *arena, const struct json *col)
{
	return json_is_text(col, "owner") ? json_string(arena, STR("editor")) : col;
}

const char *
lists_check_filter(struct arena *arena, const struct model *model, const struct json *filter)
{
	static const char *const values[] = { [FIELD_TEXT] = "text without a NUL character",
		[FIELD_INTEGER] = "an integer",
		[FIELD_BOOLEAN] = "true or false",
		[FIELD_UUID] = "a UUID" };
	const struct model_field *field =
	    model_find(model, json_get_str(filter, "col"), FIELD_FILTERS);
	const struct json *operators;

	if (field == NULL)
		return "this list cannot filter on that col, and get_schema names those that it can";
	if (catalog_accepts(model, filter))
		return NULL;
	operators = lists_operators(arena, field);
	if (!json_lists(operators, json_get_str(filter, "opr")))
		return arena_printf(
		    arena, "for this col, opr must be one of %s", suggest_list(arena, operators));
	if (json_is_nothing(json_get(filter, "value")))
		return "value cannot be null: to match null, send opr is_null and value true";
	return arena_printf(arena,
	    "for this col, value must be %s, or a list of those with in and nin",
	    field->flags & FIELD_KEY ? "an ID as a number" : values[field->type]);
}

const char *
lists_check_search(struct arena *arena, const struct json *request)
{
	struct str text = json_get_str(request, "search");

	if (str_has_nul(text))
		return "send search without a NUL character";
	if (str_count_characters(text) > SEARCH_MAX_CHARACTERS)
		return arena_printf(
		    arena, "send a search of at most %d characters", SEARCH_MAX_CHARACTERS);
	return NULL;
}

const char *
lists_check_request(struct arena *arena, const struct json *request)
{
	if (json_get_str(request, "search").len > 0 &&
	    (json_count(json_get(request, "filters")) > 0 ||
		json_is_true(json_get(request, "created_by_me")) ||
		json_is_true(json_get(request, "edited_by_me"))))
		return "send search alone, or filters, created_by_me and edited_by_me without search";
	return lists_check_search(arena, request);
}

bool
lists_are_usable(const struct call *call)
{
	return call->user->options->hooks != HOOKS_CUSTOM;
}

struct json *
lists_select(struct call *call, const struct model *model, const struct json *request,
    enum field_flag defaults, struct reply *refusal)
{
	const struct json *selected = json_get(request, "select_columns");
	struct json *names = json_new_array(call->arena);

	if (json_count(selected) == 0)
		return model_names(call->arena, model, call->user, defaults);
	*refusal = reply_check_names(call, request, "select_columns",
	    model_names(call->arena, model, call->user, FIELD_SHOWN));
	if (refusal->is_error)
		return NULL;
	JSON_FOREACH (name, selected)
		if (!json_lists(names, json_str(name->value)))
			json_push(names, name->value);
	return names;
}

static const struct json *
in_form(struct call *call, const struct model_field *field, const struct json *value)
{
	struct arena *arena = call->arena;
	const char *text = NULL;
	int64_t id = json_int_or(value, 0);

	switch (field->form) {
	case FORM_PLAIN:
		return field->type == FIELD_OBJECT ? json_read_object(arena, json_str(value)) :
						     value;
	case FORM_CERTIFIER:
	case FORM_CERTIFICATION:
		return json_get(json_get(json_read_object(arena, json_str(value)), "certification"),
		    field->form == FORM_CERTIFIER ? "certified_by" : "details");
	case FORM_HUMANIZED:
		text = humanize_stored(arena, json_str(value), call->user->options);
		break;
	case FORM_DASHBOARD_LINK:
		text = link_to_dashboard(
		    arena, call->user, &(struct dashboard){ .slug = json_str(value) });
		break;
	case FORM_CHART_LINK:
		text = link_to_chart(arena, call->user, id);
		break;
	case FORM_SAVED_QUERY_LINK:
		text = link_to_saved_query(arena, call->user, id);
		break;
	case FORM_DATASET_LINK:
		text = link_to_dataset(arena, call->user, id);
		break;
	}
	return json_string(arena, str_from(text));
}

const struct json *
lists_read(
    struct call *call, const struct model *model, const struct json *ids, const struct json *names)
{
	const struct json *rows = catalog_read(call->metadata, model, ids, names);
	struct json *items = json_new_array(call->arena);

	JSON_FOREACH (row, rows) {
		struct json *item = json_push_object(items);

		JSON_FOREACH (member, row->value)
			json_add(item, member->key,
			    in_form(
				call, model_find(model, member->key, FIELD_SHOWN), member->value));
	}
	return rows != NULL ? items : NULL;
}

struct reply
lists_undecidable(struct call *call)
{
	return reply_denied(call,
	    "Permission denied for %s: at this site only Superset can tell what a user may list."
	    " Ask the user for a link or an ID.",
	    call->tool->name);
}

static struct catalog_search
search_of(const struct model *model, const struct json *request)
{
	const struct json *direction = json_get(request, "order_direction");
	const struct json *trash = json_get(request, "deleted_state");
	struct str order = json_get_str(request, "order_column");
	int64_t page = json_int_or(json_get(request, "page"), 1);
	struct catalog_search search = {
		.model = model,
		.filters = json_get(request, "filters"),
		.text = json_get_str(request, "search"),
		.created_by_me = json_is_true(json_get(request, "created_by_me")),
		.edited_by_me = json_is_true(json_get(request, "edited_by_me")),
		.certified = json_get(request, "certified"),
		.descends = direction != NULL ? json_is_text(direction, "desc") : model->descends,
		.limit = json_int_or(json_get(request, "page_size"), DEFAULT_PAGE_SIZE),
	};

	if (order.len == 0)
		order = str_from(model->order != NULL ? model->order : "changed_on");
	if (str_is(order, "changed_on_delta_humanized"))
		order = STR("changed_on");
	search.order = model_find(model, order, FIELD_SORTS);
	search.offset = (page < LAST_PAGE ? page - 1 : LAST_PAGE) * search.limit;
	if (!json_is_nothing(trash))
		search.trash = json_is_text(trash, "only") ? TRASH_ONLY : TRASH_INCLUDED;
	return search;
}

static bool
filters_on_data_model(const struct catalog_search *search)
{
	JSON_FOREACH (filter, search->filters)
		if (model_find(search->model, json_get_str(filter->value, "col"), FIELD_DATA_MODEL))
			return true;
	return false;
}

void
lists_put_paging(struct json *out, const struct json *request, int64_t size, int64_t total)
{
	int64_t page = json_int_or(json_get(request, "page"), 1), pages = (total + size - 1) / size;

	json_put_int(out, "total_count", total);
	json_put_int(out, "page", page);
	json_put_int(out, "page_size", size);
	json_put_int(out, "total_pages", pages);
	json_put_bool(out, "has_previous", page > 1);
	json_put_bool(out, "has_next", page < pages);
}

static void
put_terms(struct call *call, struct json *out, const struct catalog_search *search,
    const struct json *names)
{
	struct json *applied;

	json_put(out, "columns_requested", names);
	json_put(out, "columns_loaded", names);
	json_put(out, "columns_available",
	    model_names(call->arena, search->model, call->user, FIELD_SHOWN));
	json_put(out, "sortable_columns",
	    model_names(call->arena, search->model, call->user, FIELD_SORTS));
	applied = json_put_array(out, "filters_applied");
	JSON_FOREACH (filter, search->filters)
		if (!json_has_text(filter->value, "col", "editor"))
			json_push(applied, filter->value);
}

struct reply
lists_run(struct call *call, const struct json *request)
{
	const struct model *model = call->tool->model;
	struct catalog_search search = search_of(model, request);
	struct reply refusal;
	struct json *names = lists_select(call, model, request, FIELD_BRIEF, &refusal);
	struct json *out = json_new_object(call->arena);
	const struct json *items;
	struct catalog_page page;

	if (user_is_restricted(call->user) && filters_on_data_model(&search))
		return reply_chart_error(call, "DataModelMetadataRestricted", REPLY_RESTRICTED);
	if (names == NULL)
		return refusal;
	if (search.order == NULL)
		return reply_not_among(call, "order_column", json_get_str(request, "order_column"),
		    model_names(call->arena, model, call->user, FIELD_SORTS));
	if (!lists_are_usable(call))
		return lists_undecidable(call);
	if (search.trash != TRASH_HIDDEN && !json_lists(names, STR("deleted_at")))
		json_push_cstr(names, "deleted_at");
	if (!catalog_find(call->metadata, &search, &page) ||
	    (items = lists_read(call, model, page.ids, names)) == NULL)
		return reply_metadata_failure(call);

	json_put(out, model->plural, items);
	json_put_int(out, "count", (int64_t)json_count(items));
	lists_put_paging(out, request, search.limit, page.total);
	put_terms(call, out, &search, names);
	lists_put_paging(json_put_object(out, "pagination"), request, search.limit, page.total);
	json_put_cstr(out, "timestamp", clock_iso_now(arena_array(call->arena, CLOCK_ISO_SIZE, 1)));
	return reply_ok(out);
}
