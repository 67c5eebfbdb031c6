#include <sys/param.h>

#include "filter/terms/conflict.h"
#include "query/cell_rows.h"
#include "query/object.h"
#include "service/chart/nearest.h"
#include "service/chart/why_empty.h"
#include "service/result_table.h"
#include "timerange/time_range.h"

#define TRIALS_MAX 40
#define FIRST_TRIALS_MAX 20 /* for some conflict and its remedy; the rest seek a smaller one */
#define TRIALS_MAX_MS 3000

/* Sets of up to so many causes are tried one by one. */
#define SMALL_SET_MAX 3

#define UNSETTLED "The chart has no rows, and a few quick queries could not tell why."

enum trial_outcome {
	TRIAL_UNKNOWN,
	TRIAL_EMPTY,
	TRIAL_HAS_ROWS
};

/* The chart's query, run again with some of its causes left out. */
struct trials {
	const struct chart_queries *job;
	const struct causes *causes;
	int64_t until;
	bool is_brief;
	const struct json *term_filters;
	size_t query_count, max_queries;
	bool has_failed; /* after which no query starts */
	struct {
		uint64_t left_out;
		enum trial_outcome outcome;
	} known[TRIALS_MAX];
	size_t known_count;

	/* For conflict_reduce(). */
	bool marks[CAUSES_MAX];
};

/* Such a query has one row, even over no rows. */
static bool
is_lone_aggregate(const struct json *query)
{
	return object_is_blank(json_get(query, "columns")) &&
	    object_is_blank(json_get(query, "groupby")) &&
	    !json_is_true(json_get(query, "is_timeseries"));
}

static bool
is_zero(const struct cell *cell)
{
	return cell_is_number(cell) && cell_to_double(cell) == 0;
}

static bool
looks_blank(const struct json *query, const struct cell_table *table)
{
	if (table->height == 0)
		return true;
	if (!is_lone_aggregate(query) && !json_is_true(json_get(query, "is_rowcount")))
		return false;
	return cell_rows_are_blank(table);
}

/* Run it for one row, without the steps that only rank or reshape rows.  False if that fails. */
static bool
run(struct trials *t, struct json *query, struct query_origin origin, struct cell_table *table)
{
	static const char *const unneeded[] = { "post_processing", "time_offsets", "orderby",
		"series_limit", "timeseries_limit", "row_offset", "is_rowcount" };
	struct call *call = t->job->call;
	int64_t deadline = task_deadline(call->task);
	struct query_result result;

	if ((t->has_failed |= t->query_count == t->max_queries || clock_ms() >= t->until))
		return false;
	for (size_t i = 0; i < nitems(unneeded); i++)
		json_remove(query, unneeded[i]);
	json_put_int(query, "row_limit", 1);
	t->query_count++;
	task_set_deadline(call->task, MIN(deadline, t->until));
	result = result_table_run(call, t->job->grant, query, origin);
	task_set_deadline(call->task, deadline);
	*table = result.table;
	return result.error.code == ERROR_NONE;
}

/* The chart's own grouping stays, since HAVING and templates depend on it. */
static enum trial_outcome
try_query(struct trials *t, struct json *query)
{
	struct arena *arena = t->job->call->arena;
	bool counts = is_lone_aggregate(query);
	struct cell_table table;

	if (counts) {
		struct json *metrics = json_copy(arena, json_get(query, "metrics"));

		json_push(metrics,
		    json_literal(arena,
			"{\"expressionType\": \"SQL\", \"sqlExpression\": \"" CHART_ROW_COUNT "\","
			" \"label\": \"__row_count\"}"));
		json_put(query, "metrics", metrics);
	}
	if (!run(t, query, t->job->origin, &table)) {
		t->has_failed = true;
		return TRIAL_UNKNOWN;
	}
	return table.height == 0 || (counts && is_zero(&table.cells[table.width - 1])) ?
	    TRIAL_EMPTY :
	    TRIAL_HAS_ROWS;
}

static enum trial_outcome
try_without(struct trials *t, uint64_t left_out)
{
	enum trial_outcome outcome;

	for (size_t i = 0; i < t->known_count; i++)
		if (t->known[i].left_out == left_out)
			return t->known[i].outcome;
	if (t->has_failed)
		return TRIAL_UNKNOWN;
	if ((outcome = try_query(t, causes_query(t->causes, left_out))) != TRIAL_UNKNOWN) {
		t->known[t->known_count].left_out = left_out;
		t->known[t->known_count++].outcome = outcome;
	}
	return outcome;
}

static uint64_t
causes_marked(const struct trials *t, bool mark)
{
	uint64_t set = 0;

	for (size_t i = 0; i < t->causes->count; i++)
		set |= t->marks[i] == mark ? CAUSE_BIT(i) : 0;
	return set;
}

static bool
is_empty_without_marked(void *trials)
{
	return try_without(trials, causes_marked(trials, true)) == TRIAL_EMPTY;
}

static bool
has_rows_with_marked(void *trials)
{
	return try_without(trials, causes_marked(trials, false)) == TRIAL_HAS_ROWS;
}

static uint64_t
find_conflict(struct trials *t)
{
	bool *marks[CAUSES_MAX];

	for (size_t i = 0; i < t->causes->count; i++)
		marks[i] = &t->marks[i];
	conflict_reduce(marks, t->causes->count, is_empty_without_marked, t);
	return causes_marked(t, false);
}

/* Fewer conditions leave no fewer rows, unless one of them tests an aggregate. */
static bool
must_have_rows(const struct trials *t, uint64_t kept)
{
	if (json_count(t->causes->parts[PART_HAVING]) > 0)
		return false;
	for (size_t i = 0; i < t->known_count; i++)
		if (t->known[i].outcome == TRIAL_HAS_ROWS && (t->known[i].left_out & kept) == 0)
			return true;
	return false;
}

static uint64_t
every_cause(const struct trials *t)
{
	return causes_marked(t, true) | causes_marked(t, false);
}

/* A conflict of `kept' and so many more of the causes before `end', the last first; or 0. */
static uint64_t
find_set(struct trials *t, uint64_t kept, int more, size_t end)
{
	uint64_t found = 0;

	if (more == 0)
		return !must_have_rows(t, kept) &&
			try_without(t, every_cause(t) & ~kept) == TRIAL_EMPTY ?
		    kept :
		    0;
	for (size_t i = end; i > 0 && found == 0 && !t->has_failed; i--)
		found = find_set(t, kept | CAUSE_BIT(i - 1), more - 1, i - 1);
	return found;
}

/*
 * A conflict with no cause to spare may still be larger than another.  Replace it by the smallest,
 * and return whether that is sure.
 */
static bool
shrink_conflict(struct trials *t, uint64_t *conflict)
{
	int size = __builtin_popcountll(*conflict);

	for (int smaller = 1; smaller < size && smaller <= SMALL_SET_MAX; smaller++) {
		uint64_t found = find_set(t, 0, smaller, t->causes->count);

		if (found != 0) {
			*conflict = found;
			return true;
		}
		if (t->has_failed)
			return false;
	}
	if (size <= SMALL_SET_MAX + 1)
		return true;

	/* A cause without which there are rows is in every conflict. */
	for (size_t i = 0; i < t->causes->count; i++)
		if ((*conflict & CAUSE_BIT(i)) != 0 &&
		    try_without(t, CAUSE_BIT(i)) != TRIAL_HAS_ROWS)
			return false;
	return true;
}

/* The causes to give up, or 0.  One is best, and a time range before any other. */
static uint64_t
find_remedy(struct trials *t, uint64_t conflict)
{
	const struct causes *all = t->causes;
	bool *marks[CAUSES_MAX];
	size_t count = 0;

	for (int is_time = 1; is_time >= 0; is_time--)
		for (size_t i = 0; i < all->count; i++)
			if ((conflict & CAUSE_BIT(i)) != 0 && all->items[i].is_optional &&
			    (all->items[i].part == PART_TIME) == is_time &&
			    try_without(t, CAUSE_BIT(i)) == TRIAL_HAS_ROWS)
				return CAUSE_BIT(i);

	/* There are several conflicts: give up all, and take back as many as leave rows. */
	for (size_t i = all->count; i-- > 0;)
		if (!(t->marks[i] = !all->items[i].is_optional))
			marks[count++] = &t->marks[i];
	if (!has_rows_with_marked(t))
		return 0;
	conflict_reduce(marks, count, has_rows_with_marked, t);
	return t->has_failed ? 0 : causes_marked(t, false);
}

static struct str
time_column_of(const struct causes *all)
{
	const struct column *column = extra_form_time_column(all->job->extra.dataset, all->query);

	if (column != NULL)
		return column->name;
	JSON_FOREACH (filter, all->parts[PART_FILTERS])
		if (predicate_import(filter->value).op == OP_TIME_RANGE)
			return json_get_str(filter->value, "col");
	return STR_NONE;
}

/* Only a guess, since it ignores HAVING. */
static bool
find_latest_time(struct trials *t, uint64_t left_out, int64_t *time)
{
	struct arena *arena = t->job->call->arena;
	struct json *query = causes_query(t->causes, left_out);
	struct json *metric = json_push_object(json_put_array(query, "metrics"));
	struct json *extras = json_copy(arena, json_get(query, "extras"));
	struct query_origin origin = t->job->origin;
	struct json *form = json_copy(arena, origin.form_data);
	struct cell_table table;
	double ms;

	json_put_cstr(metric, "expressionType", "SIMPLE");
	json_put_cstr(metric, "aggregate", "MAX");
	json_put_cstr(metric, "label", "__latest");
	json_put_str(json_put_object(metric, "column"), "column_name", time_column_of(t->causes));
	json_put_array(query, "columns");
	json_remove(query, "groupby");
	json_remove(query, "series_columns");
	json_remove(query, "is_timeseries");
	json_remove(extras, "having");
	json_put(query, "extras", extras);
	json_remove(form, "x_axis");
	origin.form_data = form;
	if (!run(t, query, origin, &table) || table.height == 0 || table.cells->kind != CELL_TIME ||
	    !time_ms_is_valid(ms = cell_to_double(table.cells)))
		return false;
	*time = (int64_t)ms * 1000;
	return true;
}

/* STR_NONE unless the chart is seen to have rows in it. */
static struct str
find_latest_period(struct trials *t, uint64_t left_out)
{
	struct call *call = t->job->call;
	struct time_context context = time_context_of(call->user);
	struct json *query = causes_query(t->causes, left_out);
	int64_t time;
	struct str range;

	if (!find_latest_time(t, left_out, &time) ||
	    (range = time_range_like(call->arena, t->causes->range, &context, time)).len == 0)
		return STR_NONE;
	json_put_str(query, "time_range", range);
	return try_query(t, query) == TRIAL_HAS_ROWS ? range : STR_NONE;
}

static const struct json *
find_nearest(struct trials *t, uint64_t conflict)
{
	const struct causes *all = t->causes;
	uint64_t remedy = find_remedy(t, conflict);
	struct str range = STR_NONE;

	for (size_t i = 0; i < all->count; i++) {
		if ((remedy & CAUSE_BIT(i)) == 0 || all->items[i].part != PART_TIME ||
		    (range = find_latest_period(t, remedy)).len > 0)
			continue;

		/* A time shift needs a range with both ends. */
		if (!object_is_blank(json_get(all->query, "time_offsets")))
			return NULL;
		range = STR(TIME_RANGE_OPEN);
	}
	return remedy != 0 ? nearest_request(all, remedy, range, t->term_filters) : NULL;
}

static struct json *
because(const struct chart_queries *job, const char *reason)
{
	struct json *why = json_new_object(job->call->arena);

	json_put_cstr(why, "reason", reason);
	return why;
}

static void
add_condition(struct json *list, const struct trials *t, const struct cause *cause)
{
	static const char *const sources[] = { "chart", "default", "cross_filter", "selection",
		"request" };
	struct json *entry = json_push_object(list);
	int64_t chart_id;

	json_put_cstr(entry, "source", sources[cause->source]);
	json_put_cstr(entry, "text", cause->text);
	if (cause->node != NULL && cause->source != CAUSE_CHART &&
	    !json_lists(t->term_filters, cause->node->filter->id))
		json_put_str(entry, "filter_id", cause->node->filter->id);
	if (str_to_int(cause->emitter, &chart_id))
		json_put_int(entry, "chart_id", chart_id);
}

static struct json *
describe_conflict(const struct trials *t, uint64_t conflict, const char *caveat)
{
	struct json *why = json_new_object(t->job->call->arena), *list;

	if (!t->is_brief || *caveat != '\0')
		json_put_printf(why, "reason", "None of the chart's rows meets %s.%s",
		    (conflict & (conflict - 1)) == 0 ? "this condition" :
						       "these conditions together",
		    caveat);
	list = json_put_array(why, "conditions");
	for (size_t i = 0; i < t->causes->count; i++)
		if ((conflict & CAUSE_BIT(i)) != 0)
			add_condition(list, t, &t->causes->items[i]);
	return why;
}

/* The remedy comes before the smallest conflict, since it matters more if time runs out. */
static const struct json *
explain_conflict(struct trials *t)
{
	uint64_t conflict = find_conflict(t);
	const struct json *nearest = find_nearest(t, conflict);
	bool lacks_nearest = nearest == NULL && t->has_failed;
	const char *caveat = "";
	struct json *why;

	/* Only a search that ran out of queries goes on. */
	t->has_failed &= t->query_count < t->max_queries;
	t->max_queries = TRIALS_MAX;
	if (lacks_nearest)
		lacks_nearest = (nearest = find_nearest(t, conflict)) == NULL && t->has_failed;
	if (!shrink_conflict(t, &conflict))
		caveat = " The search was cut short, so fewer may suffice.";
	else if (lacks_nearest)
		caveat = " The search for a selection with rows was cut short.";
	why = describe_conflict(t, conflict, caveat);
	json_put_given(why, "nearest", nearest);
	return why;
}

/* The words depend on the call alone, so rows that a rule hides read as an empty table. */
static const char *
without_any_rows(const struct call *call)
{
	if (call->scope.constrains)
		return "The chart has no rows under the filters on screen, which are never lifted.";
	return user_is_restricted(call->user) ?
	    "The chart has no rows, even with nothing selected." :
	    "The chart has no rows, even without any filter.";
}

static const struct json *
explain(const struct chart_queries *job, int64_t deadline, bool is_brief,
    const struct json *term_filters)
{
	struct trials t = { job, .until = MIN(deadline, clock_ms() + TRIALS_MAX_MS),
		.is_brief = is_brief, .term_filters = term_filters,
		.max_queries = FIRST_TRIALS_MAX };
	const struct cell_table *first = &job->results[0].table;
	enum trial_outcome outcome;

	JSON_FOREACH (query, job->queries)
		if (!looks_blank(query->value, &job->results[query->index].table))
			return NULL;
	t.causes = causes_of(job);
	outcome = t.causes != NULL ? try_without(&t, 0) : TRIAL_UNKNOWN;

	/* Rows can add up to 0 or null. */
	if (outcome != TRIAL_EMPTY && first->height > 0)
		return NULL;
	if (outcome == TRIAL_HAS_ROWS)
		return because(job,
		    "Rows meet the conditions, but the chart's own limits or calculations leave none.");
	if (outcome == TRIAL_EMPTY)
		outcome = try_without(&t, causes_marked(&t, false));
	if (outcome == TRIAL_HAS_ROWS)
		return explain_conflict(&t);
	return because(job, outcome == TRIAL_EMPTY ? without_any_rows(job->call) : UNSETTLED);
}

const struct json *
chart_why_empty(const struct chart_queries *job, int64_t deadline)
{
	return explain(job, deadline, false, NULL);
}

const struct json *
chart_why_empty_in_brief(
    const struct chart_queries *job, int64_t deadline, const struct json *term_filters)
{
	return explain(job, deadline, true, term_filters);
}
