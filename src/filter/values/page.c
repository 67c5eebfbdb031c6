#include <string.h>

#include "base/fold.h"
#include "base/yield.h"
#include "engine/engine.h"
#include "filter/values/page.h"
#include "query/filters.h"

/* A longer value would make an unwieldy cursor. */
#define AFTER_MAX_BYTES 256

/* Fractions, times and the like may not compare equal to their own text. */
static const struct json *
exact_key(struct arena *arena, const struct cell *cell, const struct column *column)
{
	int64_t whole;

	if (cell->kind == CELL_NUMBER && str_to_int(cell->text, &whole))
		return json_int(arena, whole);
	if (cell->kind == CELL_TEXT && column_stored_type(column) == GENERIC_STRING &&
	    cell->text.len <= AFTER_MAX_BYTES && str_is_utf8(cell->text))
		return json_string(arena, cell->text);
	return NULL;
}

/* Where SQL cannot do the search, many rows are read for a few matches. */
static enum reason
read_rows(struct filter_resolver *r, const struct page_request *request, struct str needle,
    struct query_result *result)
{
	struct plan *plan = &r->plan;
	enum error_code native = ERROR_NONE;
	enum reason reason;

	plan->offset = request->start.skip;
	if (!request->start.through_superset) {
		plan->route = ROUTE_NATIVE;
		plan->values.after = request->start.after;
		plan->values.search_terms =
		    needle.len > 0 && column_generic_type(request->node->column) == GENERIC_STRING ?
		    JSON_ARRAY_OF(plan->arena, json_string(plan->arena, needle)) :
		    NULL;
		reason = needle.len > 0 && plan->values.search_terms == NULL ?
		    filter_resolver_run_whole(r, result) :
		    filter_resolver_run(r, request->limit + 1, result);
		if (result->error.code != ERROR_NEEDS_SUPERSET || request->start.after != NULL ||
		    request->start.skip > 0)
			return reason;
		native = result->driver_error;
	}
	plan->route = ROUTE_SUPERSET;
	plan->values.search_terms = NULL;
	reason = needle.len > 0 ? filter_resolver_run_whole(r, result) :
				  filter_resolver_run(r, request->limit + 1, result);
	return driver_error_stands(native, result) ? REASON_QUERY_FAILED : reason;
}

static bool
holds(struct arena *scratch, struct str text, struct str needle)
{
	struct str folded;

	if (needle.len == 0)
		return true;
	folded = fold_text(scratch, text);
	return folded.len > 0 && memmem(folded.ptr, folded.len, needle.ptr, needle.len) != NULL;
}

/* Returns how many rows it has used up. */
static size_t
take_values(struct filter_resolver *r, const struct page_request *request, struct str needle,
    const struct query_result *result, struct value_page *page)
{
	struct arena *scratch = r->plan.arena;
	size_t row, room = request->max_bytes;

	for (row = 0; row < result->count; row++) {
		const struct cell *cell = &result->cells[row];
		struct filter_option option;
		size_t size;

		yield_point();
		if (!option_from_cell(scratch, cell, request->node->column, &option)) {
			page->next.dropped |=
			    cell->text.len == 0 || holds(scratch, cell->text, needle);
			continue;
		}
		if (!holds(scratch, option_text(&option), needle))
			continue;
		if ((size = json_size(option.shown) + 1) > request->max_bytes) {
			page->next.dropped = true;
			continue;
		}
		if (json_count(page->values) == request->limit || size > room) {
			page->reason = json_count(page->values) == request->limit ?
			    REASON_ROW_LIMIT :
			    REASON_RESPONSE_LIMIT;
			break;
		}
		room -= size;
		json_push(page->values, option_keep(r->arena, option.shown));
	}
	return row;
}

static void
move_past(struct filter_resolver *r, const struct filter_node *node,
    const struct query_result *result, size_t used, struct page_cursor *cursor)
{
	const struct dialect *dialect = dialect_of(&node->dataset->database);
	bool takes_key = !result->remote && r->plan.values.sort_metric.len == 0 &&
	    dialect != NULL && !dialect->pages_by_offset;

	cursor->through_superset = result->remote;
	cursor->skip += used;
	for (size_t row = used; takes_key && row-- > 0;) {
		const struct json *key =
		    exact_key(r->plan.arena, &result->cells[row], node->column);

		if (key != NULL) {
			cursor->after = option_keep(r->arena, key);
			cursor->skip = used - row - 1;
			return;
		}
	}
}

struct value_page
page_read(struct filter_resolver *r, const struct page_request *request)
{
	struct value_page page = { .values = json_new_array(r->arena), .next = request->start };
	struct str needle = fold_text(r->arena, request->search);
	struct query_result *result = &page.result;
	size_t used;

	if ((page.reason = filter_resolver_plan(r, request->node)) != REASON_NONE ||
	    (page.reason = read_rows(r, request, needle, result)) != REASON_NONE)
		return page;
	used = take_values(r, request, needle, result, &page);
	if (page.reason == REASON_NONE && (result->cut || result->count == r->plan.limit))
		page.reason = REASON_ROW_LIMIT;
	page.has_next = page.reason != REASON_NONE && used > 0;
	if (page.reason == REASON_NONE && page.next.dropped)
		page.reason = REASON_DROPPED_SCALAR;
	move_past(r, request->node, result, used, &page.next);
	return page;
}

static bool
has_having(const struct plan *plan)
{
	PREDICATES_FOREACH (filter, plan->conditions.filters)
		if (filters_target(grant_user(plan->grant)->release, grant_dataset(plan->grant),
			filter->column)
			.metric != NULL)
			return true;
	return json_count(plan->conditions.having) > 0;
}

/* Two rows, since the first may be NULL. */
static enum reason
read_bound(struct filter_resolver *r, const struct filter_node *node, bool greatest,
    const struct json **bound)
{
	enum reason reason = filter_resolver_plan(r, node);
	struct query_result result = { 0 };
	struct filter_option option;

	if (reason != REASON_NONE)
		return reason;

	/* Superset applies these to all the rows as one group. */
	if (has_having(&r->plan))
		return REASON_UNSUPPORTED_FILTER;
	r->plan.values.sort_metric = STR_NONE;
	r->plan.values.descending = greatest;
	reason = filter_resolver_run(r, 2, &result);
	for (size_t i = 0; i < result.count && *bound == NULL; i++) {
		if (!option_from_cell(r->plan.arena, &result.cells[i], node->column, &option))
			return REASON_INVALID_SCALAR;
		if (!json_is(option.shown, JSON_NULL))
			*bound = option_keep(r->arena, option.shown);
	}
	return reason;
}

enum reason
page_read_bounds(
    struct filter_resolver *r, const struct filter_node *node, const struct json *bounds[2])
{
	enum reason reason;

	bounds[0] = bounds[1] = NULL;
	if ((reason = read_bound(r, node, false, &bounds[0])) == REASON_NONE)
		reason = read_bound(r, node, true, &bounds[1]);
	if (reason != REASON_NONE)
		bounds[0] = NULL;
	return reason;
}

const struct json *
page_cursor_write(struct arena *arena, struct page_cursor cursor)
{
	return JSON_ARRAY_OF(arena, cursor.after, json_int(arena, (int64_t)cursor.skip),
	    json_int(arena, cursor.through_superset), json_int(arena, cursor.dropped));
}

struct page_cursor
page_cursor_read(const struct json *members)
{
	return (struct page_cursor){
		.after = json_is_nothing(json_at(members, 0)) ? NULL : json_at(members, 0),
		.skip = (size_t)json_int_or(json_at(members, 1), 0),
		.through_superset = json_int_or(json_at(members, 2), 0) != 0,
		.dropped = json_int_or(json_at(members, 3), 0) != 0,
	};
}
