#include <string.h>

#include "chart/type.h"
#include "filter/parents.h"
#include "query/caller_form.h"
#include "query/object.h"
#include "service/chart/causes.h"
#include "template/template.h"
#include "timerange/time_range.h"

#define NAMED_VALUES_MAX 5
#define NAMED_CHARACTERS_MAX 120

static const char *const clause_keys[] = { [PART_WHERE] = "where", [PART_HAVING] = "having" };

/* Each part of the query holds the chart's items, the dashboard's, the request's, the header's. */
struct cause_reader {
	struct causes *causes;
	const struct chart_queries *job;
	struct arena *arena;
	size_t next[PART_TIME];
	bool hides_model, keeps_own, has_too_many;
	struct filter_node *time_filter;
};

static void
add(struct cause_reader *r, struct cause cause)
{
	struct causes *all = r->causes;
	size_t at = all->count;

	if ((r->has_too_many |= at == CAUSES_MAX))
		return;
	for (all->count++; at > 0 && all->items[at - 1].source > cause.source; at--)
		all->items[at] = all->items[at - 1];
	all->items[at] = cause;
}

/* A filter on a column that the dataset lacks can matter only to a template. */
static bool
has_effect(const struct cause_reader *r, const struct json *filter)
{
	const struct json *column = json_get(filter, "col");

	return predicate_import(filter).op != OP_TIME_RANGE &&
	    (!json_is(column, JSON_STRING) || template_has_markup(r->job->extra.dataset->sql) ||
		extra_form_takes_filter(&r->job->extra, json_str(column)));
}

/* The cause consists of the next items of its part. */
static void
take(struct cause_reader *r, struct cause cause)
{
	bool counts = cause.part != PART_FILTERS;

	cause.first = r->next[cause.part];
	r->next[cause.part] += cause.count;
	for (size_t i = 0; !counts && i < cause.count; i++)
		counts = has_effect(r, json_at(r->causes->parts[PART_FILTERS], cause.first + i));
	if (counts && (cause.source != CAUSE_CHART || !r->keeps_own))
		add(r, cause);
}

static void
write_short(struct buf *out, struct str text)
{
	struct str start =
	    str_is_utf8(text) ? str_first_characters(text, NAMED_CHARACTERS_MAX) : STR("");

	buf_add(out, start);
	buf_puts(out, start.len < text.len ? "..." : "");
}

static void
write_values(struct buf *out, const struct json *value)
{
	if (json_is_scalar(value))
		write_short(out, json_plain_text(out->arena, value));
	for (size_t i = 0; i < json_count(value) && i < NAMED_VALUES_MAX; i++) {
		buf_puts(out, i > 0 ? ", " : "");
		write_short(out, json_plain_text(out->arena, json_at(value, i)));
	}
	if (json_count(value) > NAMED_VALUES_MAX)
		buf_printf(out, " and %zu more", json_count(value) - NAMED_VALUES_MAX);
}

/* Such as "Country is France, Japan".  Without a subject, each filter's column is named. */
static const char *
name_filters(const struct cause_reader *r, struct str subject, size_t count)
{
	struct buf out = { .arena = r->arena };

	for (size_t i = 0; i < count; i++) {
		const struct json *item =
		    json_at(r->causes->parts[PART_FILTERS], r->next[PART_FILTERS] + i);
		struct predicate filter = predicate_import(item);
		struct str op = json_get_str(item, "op");
		struct str name = subject.len > 0 ? subject : filter.column;

		buf_puts(&out, i > 0 ? " and " : "");
		write_short(&out, name.len > 0 ? name : STR("An expression"));
		if (filter.op == OP_IN || filter.op == OP_EQUAL)
			buf_puts(&out, " is");
		else if (filter.op == OP_NOT_IN || filter.op == OP_NOT_EQUAL)
			buf_puts(&out, " is not");
		else
			buf_printf(&out, " %.*s", STR_ARG(op));
		if (operator_takes(op) != TAKES_NOTHING) {
			buf_putc(&out, ' ');
			write_values(&out, filter.value);
		}
	}
	return arena_cstr(r->arena, buf_str(&out));
}

/* The next item of a part, as one cause. */
static void
take_item(struct cause_reader *r, enum cause_part part, const struct json *requested)
{
	struct buf sql = { .arena = r->arena };

	if (part != PART_FILTERS)
		write_short(&sql, json_str(json_at(r->causes->parts[part], r->next[part])));
	take(r,
	    (struct cause){ requested != NULL ? CAUSE_REQUEST : CAUSE_CHART,
		part == PART_FILTERS ? name_filters(r, STR_NONE, 1) :
				       arena_cstr(r->arena, buf_str(&sql)),
		requested != NULL, part, .count = 1, .item = requested });
}

/* extra_form_apply() has joined the chart's SQL and the added SQL, in that order. */
static void
split_clauses(struct cause_reader *r, enum cause_part part, const struct json *added)
{
	struct str whole = json_get_str(json_get(r->causes->query, "extras"), clause_keys[part]);
	size_t rest =
	    json_count(added) > 0 ? strlen(" AND ") + object_join_clauses(r->arena, added).len : 0;
	struct json *clauses = json_new_array(r->arena);

	r->causes->parts[part] = clauses;
	if (whole.len > rest) {
		size_t parenthesis = rest > 0;

		json_push_str(
		    clauses, str_slice(whole, parenthesis, whole.len - rest - parenthesis));
		take_item(r, part, NULL);
	}
	json_append(clauses, added);
}

static void
take_own(struct cause_reader *r)
{
	const struct conditions *added = &r->job->extra.added;
	const struct json *filters = json_get(r->causes->query, "filters");

	r->causes->parts[PART_FILTERS] = filters;
	for (size_t i = added->filters.count; i < json_count(filters); i++)
		take_item(r, PART_FILTERS, NULL);
	split_clauses(r, PART_WHERE, added->where);
	split_clauses(r, PART_HAVING, added->having);
}

/* A link holds the defaults too, so a default is known by its value. */
static enum cause_source
source_of(const struct cause_reader *r, const struct filter_node *node)
{
	const struct json *mask = json_get(node->filter->saved, "defaultDataMask");
	const struct json *saved = json_given(json_get(mask, "filterState"), "value");
	struct selection selection = state_selection(&r->job->selection.state, node->filter);
	const struct json *value = json_given(selection.filter_state, "value");

	if (node->took_first || !selection.from_snapshot)
		return CAUSE_DEFAULT;
	return saved != NULL && value != NULL &&
		str_eq(json_text(r->arena, saved), json_text(r->arena, value)) ?
	    CAUSE_DEFAULT :
	    CAUSE_SELECTION;
}

static void
take_native_filter(struct cause_reader *r, struct filter_node *node)
{
	struct conditions own = { .filters.arena = r->arena };
	struct cause cause = { source_of(r, node), .node = node };
	struct filter_node *last;

	parents_select(&r->job->selection.state, (struct filter_nodes){ &node, 1 }, &own, &last);
	if (node->filter->kind == FILTER_TIME && (r->time_filter == NULL || own.time_range.len > 0))
		r->time_filter = node;
	if (json_count(own.where) > 0) {
		cause.part = PART_WHERE;
		cause.count = json_count(own.where);
		cause.text = arena_printf(r->arena, "%.*s needs a selection, and has none",
		    STR_ARG(filter_label(node->filter->saved)));
	} else {
		cause.count = own.filters.count;
		cause.text = name_filters(r, filter_label(node->filter->saved), cause.count);
		cause.is_optional = !filter_is_required(node->filter);
	}
	take(r, cause);
}

/* A cross-filter's conditions borrow their columns' names from its mask. */
static void
take_cross_filters(struct cause_reader *r)
{
	const struct chart_selection *s = &r->job->selection;
	size_t done = 0;

	JSON_FOREACH (mask, s->state.masks) {
		const struct json *filters =
		    json_get(json_get(mask->value, "extraFormData"), "filters");
		size_t count = json_count(filters);

		if (done == s->crossing.count ||
		    json_get_str(json_at(filters, 0), "col").ptr !=
			s->crossing.items[done].column.ptr)
			continue;
		take(r,
		    (struct cause){ CAUSE_CROSS_FILTER,
			name_filters(
			    r, r->hides_model ? STR("The clicked value") : STR_NONE, count),
			true, PART_FILTERS, .count = count, .emitter = mask->key });
		done += count;
	}
}

static void
take_requested(struct cause_reader *r)
{
	JSON_FOREACH (member, r->causes->form)
		JSON_FOREACH (item, member->value) {
			struct ad_hoc_filter filter = ad_hoc_import(r->arena, item->value);

			if (str_is(member->key, "filters") || filter.is_simple)
				take_item(r, PART_FILTERS, item->value);
			else
				take_item(
				    r, filter.in_having ? PART_HAVING : PART_WHERE, item->value);
		}
}

/* The query's own range replaces that of each filter. */
static struct str
range_in_force(const struct causes *all)
{
	struct str range = json_get_str(all->query, "time_range");

	if (!extra_form_takes_range(all->job->extra.dataset, all->query))
		return STR_NONE;
	JSON_FOREACH (filter, all->parts[PART_FILTERS])
		if (range.len == 0 && predicate_import(filter->value).op == OP_TIME_RANGE &&
		    !time_range_is_open(json_get_str(filter->value, "val")))
			range = json_get_str(filter->value, "val");
	return range;
}

/* A query has one time range, so all its bounds in time are one cause. */
static void
take_time_range(struct cause_reader *r)
{
	const struct chart_queries *job = r->job;
	const struct json *on_screen = chart_filters_on_screen(job->call, job->chart->id);
	struct str range = r->causes->range = range_in_force(r->causes);
	struct cause cause = { CAUSE_CHART,
		arena_printf(r->arena, "The time range is %.*s", STR_ARG(range)),
		!chart_viz_is_legacy(job->chart->viz_type), PART_TIME, .node = r->time_filter };
	bool has_range_filter = false;

	PREDICATES_FOREACH (filter, job->extra.demanded)
		has_range_filter |= filter->op == OP_TIME_RANGE;
	if (time_range_is_open(range) ||
	    !time_range_is_open(json_get_str(on_screen, "time_range")) ||
	    (on_screen != NULL && has_range_filter))
		return;
	cause.is_optional &= !has_range_filter;
	if (has_range_filter || json_get_str(r->causes->form, "time_range").len > 0) {
		cause.source = CAUSE_REQUEST;
		cause.node = NULL;
	} else if (r->time_filter != NULL && job->extra.selected_range.len > 0) {
		cause.source = source_of(r, r->time_filter);
	} else if (r->keeps_own && job->dashboard != NULL && r->time_filter == NULL) {
		return;
	} else if (r->hides_model) {
		cause.text = "The chart's own time range";
	}
	if (has_range_filter && r->hides_model)
		cause.text = "The time range";
	add(r, cause);
}

const struct causes *
causes_of(const struct chart_queries *job)
{
	struct call *call = job->call;
	struct causes *all = ARENA_NEW(call->arena, struct causes);
	struct cause_reader r = { all, job, call->arena,
		.hides_model = user_is_restricted(call->user) };

	/* To lift a chart's own filter would tell of rows that the page never shows. */
	r.keeps_own = r.hides_model || call->scope.constrains;
	all->job = job;
	all->query = json_at(job->queries, 0);
	caller_form(call->arena, json_get(job->request, "extra_form_data"), &all->form);
	take_own(&r);
	for (size_t i = 0; i < job->selection.reaching.count; i++)
		take_native_filter(&r, job->selection.reaching.items[i]);
	take_cross_filters(&r);
	take_requested(&r);
	take_time_range(&r);
	return r.has_too_many ? NULL : all;
}

static struct json *
remaining(const struct causes *all, enum cause_part part, uint64_t left_out)
{
	struct json *kept = json_new_array(all->job->call->arena);

	JSON_FOREACH (item, all->parts[part]) {
		bool stays = true;

		for (size_t i = 0; i < all->count; i++) {
			const struct cause *cause = &all->items[i];

			stays &= (left_out & CAUSE_BIT(i)) == 0 || cause->part != part ||
			    item->index < cause->first ||
			    item->index >= cause->first + cause->count;
		}
		if (stays)
			json_push(kept, item->value);
	}
	return kept;
}

struct json *
causes_query(const struct causes *all, uint64_t left_out)
{
	struct arena *arena = all->job->call->arena;
	struct json *query = json_copy(arena, all->query);
	struct json *extras = json_copy(arena, json_get(query, "extras"));

	json_put(query, "filters", remaining(all, PART_FILTERS, left_out));
	json_put(query, "extras", extras);
	for (size_t i = 0; i < all->count; i++) {
		enum cause_part part = all->items[i].part;

		if ((left_out & CAUSE_BIT(i)) == 0 || part == PART_FILTERS)
			continue;
		if (part == PART_TIME)
			json_put_cstr(query, "time_range", TIME_RANGE_OPEN);
		else
			json_put_cstr(extras, clause_keys[part],
			    arena_cstr(
				arena, object_join_clauses(arena, remaining(all, part, left_out))));
	}
	return query;
}
