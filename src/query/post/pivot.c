/* Pivot, for rows that the query has grouped already: each mean is then of one value. */
#include <stdlib.h>

#include "base/yield.h"
#include "query/post/operation.h"

struct pivot {
	struct frame_column *metrics, *series; /* the metrics in the order of their names */
	struct frame_column *keys; /* by which the series are ordered */
	size_t metric_count, series_count;
	bool drops_empty;
};

static bool
accepts(const struct json *options)
{
	const struct json *aggregates = json_get(options, "aggregates");

	JSON_FOREACH (aggregate, aggregates)
		if (json_count(aggregate->value) != 1 ||
		    !json_has_text(aggregate->value, "operator", "mean"))
			return false;
	return json_is(aggregates, JSON_OBJECT) && json_count(aggregates) > 0 &&
	    option_is_names(json_get(options, "index")) &&
	    json_count(json_get(options, "index")) == 1 &&
	    (json_given(options, "columns") == NULL ||
		option_is_names(json_get(options, "columns"))) &&
	    option_is_flag(options, "drop_missing_columns");
}

static int
by_name(const void *a, const void *b)
{
	const struct frame_column *x = a, *y = b;

	return str_cmp(x->name, y->name);
}

static bool
read_metrics(const struct frame *frame, const struct json *aggregates, struct pivot *p)
{
	p->metrics = arena_array(frame->arena, json_count(aggregates), sizeof(*p->metrics));
	JSON_FOREACH (aggregate, aggregates) {
		const struct frame_column *metric = frame_find(frame, aggregate->key);

		for (size_t i = 0; metric != NULL && i < frame->height; i++) {
			yield_at_pass(i);
			if (metric->cells[i].kind != CELL_NULL &&
			    (metric->cells[i].kind != CELL_NUMBER ||
				(p->drops_empty && cell_is_null(&metric->cells[i]))))
				return false;
		}
		if (metric == NULL)
			return false;
		p->metrics[p->metric_count++] = *metric;
	}
	qsort(p->metrics, p->metric_count, sizeof(*p->metrics), by_name);
	return true;
}

/* In a column of flags a null comes last.  Among text it takes the place of its name. */
static bool
read_series(const struct frame *frame, const struct frame_column *column, struct pivot *p)
{
	struct cell *names = arena_array(frame->arena, frame->height, sizeof(*names));
	struct cell *keys = arena_array(frame->arena, frame->height, sizeof(*keys));
	bool has_flags = false;

	if (column == NULL)
		return false;
	for (size_t i = 0; i < frame->height; i++)
		has_flags = has_flags || column->cells[i].kind == CELL_BOOLEAN;
	for (size_t i = 0; i < frame->height; i++) {
		const struct cell *cell = &column->cells[i];
		struct str name = cell->text;

		yield_at_pass(i);
		if (cell_is_null(cell))
			name = STR("<NULL>");
		else if (cell->kind == CELL_BOOLEAN && frame->is_release_4_1)
			name = cell->truth ? STR("True") : STR("False");
		else if (has_flags || cell->kind != CELL_TEXT || str_has_nul(name) ||
		    str_ends(name, "\\"))
			return false;
		keys[i] = names[i] = (struct cell){ CELL_TEXT, .text = name };
		if (has_flags && cell_is_null(cell))
			keys[i].text = STR("null");
	}
	p->keys[p->series_count].cells = keys;
	p->series[p->series_count++].cells = names;
	return true;
}

static struct str
series_name(struct arena *arena, const struct pivot *p, size_t row)
{
	struct buf name = { .arena = arena };

	for (size_t i = 0; i < p->series_count; i++) {
		buf_puts(&name, i > 0 ? ", " : "");
		buf_add(&name, p->series[i].cells[row].text);
	}
	return p->series_count > 0 ? arena_str(arena, buf_str(&name)) : STR_NONE;
}

static bool
has_value(const struct pivot *p, size_t row)
{
	for (size_t m = 0; m < p->metric_count; m++)
		if (p->metrics[m].cells[row].kind != CELL_NULL)
			return true;
	return false;
}

/* Give `out' its axis.  Returns the line of each row, from 1, or 0 where the row is left out. */
static size_t *
place_rows(const struct frame *frame, const struct pivot *p, const struct groups *points,
    struct frame *out)
{
	size_t *lines = arena_array(frame->arena, frame->height, sizeof(*lines));
	size_t *firsts = arena_array(frame->arena, points->count, sizeof(*firsts));
	size_t count = 0;

	for (size_t g = 0; g < points->count; g++) {
		bool is_kept = !p->drops_empty;

		yield_at_pass(g);
		for (size_t i = points->starts[g]; i < points->starts[g + 1]; i++)
			is_kept = is_kept || has_value(p, points->rows[i]);
		if (!is_kept)
			continue;
		firsts[count++] = points->rows[points->starts[g]];
		for (size_t i = points->starts[g]; i < points->starts[g + 1]; i++)
			lines[points->rows[i]] = count;
	}
	frame_take_rows(out, firsts, count);
	return lines;
}

static const char *
add_series(const struct pivot *p, const struct frame_column *metric, const size_t *rows,
    size_t count, const size_t *lines, struct frame *out)
{
	struct cell *cells = arena_array(out->arena, out->height, sizeof(*cells));
	bool *is_filled = arena_array(out->arena, out->height, sizeof(*is_filled));
	bool is_placed = false, is_empty = true;

	yield_point();
	for (size_t i = 0; i < count; i++) {
		size_t line = lines[rows[i]];

		if (line-- == 0)
			continue;
		if (is_filled[line])
			return "two rows fall in one cell of a pivot";
		is_filled[line] = is_placed = true;
		cells[line] = metric->cells[rows[i]];
		is_empty = is_empty && cells[line].kind == CELL_NULL;
	}
	if (!is_placed && !p->drops_empty)
		return "a pivot's series has only nulls on the axis";
	if (!is_empty || !p->drops_empty)
		*ARENA_PUSH(out->arena, out->columns, out->width) =
		    (struct frame_column){ metric->name, series_name(out->arena, p, rows[0]),
			    GENERIC_NUMERIC, cells };
	return NULL;
}

static const char *
apply(struct frame *frame, const struct json *options)
{
	const struct frame_column *axis =
	    frame_find(frame, json_str(json_at(json_get(options, "index"), 0)));
	struct pivot p = { .drops_empty =
			       !json_is_false(json_get(options, "drop_missing_columns")) };
	struct frame out = { frame->arena, .is_release_4_1 = frame->is_release_4_1 };
	struct groups points, series;
	const char *unsure = NULL;
	const size_t *lines;

	p.series =
	    arena_array(frame->arena, json_count(json_get(options, "columns")), sizeof(*p.series));
	p.keys =
	    arena_array(frame->arena, json_count(json_get(options, "columns")), sizeof(*p.keys));
	if (json_count(json_get(options, "columns")) > frame->width)
		return FRAME_TOO_LARGE;
	if (!read_metrics(frame, json_get(options, "aggregates"), &p))
		return "a pivot's metric is not a number";
	JSON_FOREACH (name, json_get(options, "columns"))
		if (!read_series(frame, frame_find(frame, json_str(name->value)), &p))
			return "a pivot's series are not named by plain text";
	if (axis == NULL || !frame_group(frame, axis, 1, &points) ||
	    !frame_group(frame, p.keys, p.series_count, &series))
		return "a pivot's axis cannot be put in order";
	/* pandas 2.0 leaves such rows out, and later releases may keep them. */
	out.omits_null_axis = points.starts[points.count] < frame->height;
	if (out.omits_null_axis && !frame->is_release_4_1)
		return "a pivot's axis holds a null";
	if (points.count * (1 + series.count * p.metric_count) > COMPUTED_CELLS_MAX)
		return FRAME_TOO_LARGE;
	out.axis = *axis;
	out.has_series = p.series_count > 0;
	lines = place_rows(frame, &p, &points, &out);
	for (size_t m = 0; m < p.metric_count; m++)
		for (size_t s = 0; unsure == NULL && s < series.count; s++)
			unsure = add_series(&p, &p.metrics[m], &series.rows[series.starts[s]],
			    series.starts[s + 1] - series.starts[s], lines, &out);
	*frame = out;
	return unsure;
}

const struct operation post_pivot = { "pivot",
	OPTION_KEYS("index", "columns", "aggregates", "drop_missing_columns"), INPUT_FLAT, true,
	accepts, apply };
