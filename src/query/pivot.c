#include <stdlib.h>

#include "query/pivot.h"

#define CELLS_MAX 500000

/* One row of the query, and its place in the result. */
struct pivot_row {
	const struct json *row, *axis;
	double position; /* on an axis of numbers or times */
	struct str series; /* its values, each followed by NUL, so that they sort as tuples do */
	size_t column;
};

static bool
has_only(const struct json *object, const char *const *keys)
{
	JSON_FOREACH (member, object)
		if (str_index(member->key, keys) < 0)
			return false;
	return json_is(object, JSON_OBJECT);
}

static bool
is_step(const struct json *step, const char *operation)
{
	return json_is_text(json_get(step, "operation"), operation);
}

/* Each field may be taken once. */
static bool
take_field(
    const struct select_list *select, bool *taken, struct str label, bool is_metric, size_t *index)
{
	for (size_t i = 0; i < select->width; i++) {
		if (taken[i] || (i >= select->dimensions) != is_metric ||
		    !str_eq(select->fields[i].label, label))
			continue;
		taken[ *index = i] = true;
		return true;
	}
	return false;
}

static bool
read_metrics(
    const struct json *aggregates, const struct select_list *select, bool *taken, struct pivot *p)
{
	JSON_FOREACH (aggregate, aggregates) {
		size_t index, at = p->metric_count++;

		if (json_count(aggregate->value) != 1 ||
		    !json_is_text(json_get(aggregate->value, "operator"), "mean") ||
		    !take_field(select, taken, aggregate->key, true, &index))
			return false;
		for (; at > 0 &&
		     str_cmp(select->fields[p->metrics[at - 1]].label, aggregate->key) > 0;
		     at--)
			p->metrics[at] = p->metrics[at - 1];
		p->metrics[at] = index;
	}
	return p->metric_count > 0;
}

/* With every dimension on the axis or in the series, each mean is of one value. */
static bool
read_options(struct arena *arena, const struct json *options, const struct select_list *select,
    struct pivot *p)
{
	static const char *const keys[] = { "index", "columns", "aggregates",
		"drop_missing_columns", NULL };
	const struct json *index = json_get(options, "index"),
			  *series = json_get(options, "columns");
	bool *taken = arena_array(arena, select->width, sizeof(*taken));

	if (select->is_raw || !has_only(options, keys) || json_count(index) != 1 ||
	    json_count(series) + 1 != select->dimensions ||
	    !take_field(select, taken, json_str(json_at(index, 0)), false, &p->axis))
		return false;
	p->is_wanted = true;
	p->drops_empty = !json_is_false(json_get(options, "drop_missing_columns"));
	p->series = arena_array(arena, select->width, sizeof(*p->series));
	p->metrics = arena_array(arena, select->width, sizeof(*p->metrics));
	JSON_FOREACH (label, series)
		if (!take_field(select, taken, json_str(label->value), false,
			&p->series[p->series_count++]))
			return false;
	return read_metrics(json_get(options, "aggregates"), select, taken, p);
}

/* The only metric is renamed to nothing, which leaves it out of the names of the series. */
static bool
read_rename(const struct json *options, const struct select_list *select, struct pivot *p)
{
	static const char *const keys[] = { "columns", "level", "inplace", NULL };
	const struct json *names = json_get(options, "columns");
	int64_t level;

	p->hides_metric = true;
	return has_only(options, keys) && json_to_int(json_get(options, "level"), &level) &&
	    level == 0 && p->metric_count == 1 && p->series_count > 0 && json_count(names) == 1 &&
	    json_is(json_find(names, select->fields[p->metrics[0]].label), JSON_NULL);
}

bool
pivot_read(
    struct arena *arena, const struct json *all, const struct select_list *select, struct pivot *p)
{
	struct json *steps = json_new_array(arena);
	const struct json *last = NULL;

	*p = (struct pivot){ 0 };
	JSON_FOREACH (step, all)
		if (!json_is_nothing(step->value))
			json_push(steps, last = step->value);
	if (last == NULL)
		return json_is_nothing_or(all, JSON_ARRAY);
	if (!is_step(last, "flatten") || json_count(json_get(last, "options")) > 0 ||
	    json_count(steps) > 3)
		return false;
	if (json_count(steps) == 1)
		return true;
	if (!is_step(json_at(steps, 0), "pivot") ||
	    !read_options(arena, json_get(json_at(steps, 0), "options"), select, p))
		return false;
	return json_count(steps) == 2 ||
	    (is_step(json_at(steps, 1), "rename") &&
		read_rename(json_get(json_at(steps, 1), "options"), select, p));
}

static const struct json *
field_at(const struct json *row, size_t index)
{
	JSON_FOREACH (field, row)
		if (field->index == index)
			return field->value;
	return NULL;
}

static const char *
read_entry(
    struct arena *arena, const struct pivot *p, const struct json *row, struct pivot_row *entry)
{
	struct buf series = { .arena = arena };

	*entry = (struct pivot_row){ .row = row, .axis = field_at(row, p->axis) };
	if (json_is(entry->axis, JSON_NUMBER))
		entry->position = strtod(arena_cstr(arena, json_scalar_text(entry->axis)), NULL);
	else if (!json_is(entry->axis, JSON_STRING))
		return "a pivot's axis holds a null or a flag";
	for (size_t i = 0; i < p->series_count; i++) {
		const struct json *value = field_at(row, p->series[i]);

		if (!json_is_nothing_or(value, JSON_STRING) || str_has_nul(json_str(value)) ||
		    str_ends(json_str(value), "\\"))
			return "a pivot's series are not named by plain text";
		buf_add(&series, json_is_nothing(value) ? STR("<NULL>") : json_scalar_text(value));
		buf_putc(&series, '\0');
	}
	entry->series = buf_str(&series);
	for (size_t i = 0; i < p->metric_count; i++) {
		const struct json *value = field_at(row, p->metrics[i]);

		if (!json_is(value, JSON_NUMBER) && (p->drops_empty || !json_is_nothing(value)))
			return "a pivot's metric is not a number";
	}
	return NULL;
}

static int
by_series(const void *a, const void *b)
{
	return str_cmp(
	    ((const struct pivot_row *)a)->series, ((const struct pivot_row *)b)->series);
}

static int
by_axis(const void *a, const void *b)
{
	const struct pivot_row *x = a, *y = b;

	if (x->position < y->position || x->position > y->position)
		return x->position < y->position ? -1 : 1;
	return str_cmp(json_scalar_text(x->axis), json_scalar_text(y->axis));
}

static const struct json *
series_name(
    struct arena *arena, const struct pivot *p, const struct json *metric, struct str series)
{
	struct buf parts = { .arena = arena }, name = { .arena = arena };

	if (p->series_count == 0)
		return metric;
	if (!p->hides_metric) {
		buf_add(&parts, json_scalar_text(metric));
		buf_putc(&parts, '\0');
	}
	buf_add(&parts, series);
	for (size_t i = 0; i + 1 < parts.len; i++)
		buf_add(
		    &name, parts.data[i] == '\0' ? STR(", ") : (struct str){ parts.data + i, 1 });
	return json_string(arena, name.len > 0 ? buf_str(&name) : STR(""));
}

static bool
repeats_name(struct arena *arena, const struct json *columns)
{
	struct json *names = json_new_object(arena);

	JSON_FOREACH (name, columns)
		json_set(names, json_str(name->value), NULL);
	return json_count(names) < json_count(columns);
}

/* The entries must be in the order of their series. */
static void
name_columns(struct arena *arena, const struct pivot *p, const struct pivot_row *entries,
    struct json_table *table)
{
	struct json *columns = json_new_array(arena), *types = json_new_array(arena);
	const struct json *name;

	json_push(columns, json_at(table->columns, p->axis));
	json_push(types, json_at(table->types, p->axis));
	for (size_t m = 0; m < p->metric_count; m++) {
		for (size_t i = 0; i < json_count(table->rows); i++) {
			if (i > 0 && entries[i].column == entries[i - 1].column)
				continue;
			name = series_name(
			    arena, p, json_at(table->columns, p->metrics[m]), entries[i].series);
			json_push(columns, name);
			json_push(types, json_string(arena, STR("numeric")));
		}
	}
	table->columns = columns;
	table->types = types;
}

/* The entries must be in the order of the axis. */
static const char *
fill_rows(struct arena *arena, const struct pivot *p, const struct pivot_row *entries,
    struct json_table *table)
{
	size_t width = json_count(table->columns), per_metric = (width - 1) / p->metric_count;
	size_t *last_line = arena_array(arena, per_metric, sizeof(*last_line));
	struct json *rows = json_new_array(arena), *row = NULL;

	for (size_t i = 0; i < json_count(table->rows); i++) {
		const struct pivot_row *entry = &entries[i];

		if (row == NULL || by_axis(entry, entry - 1) != 0) {
			if ((json_count(rows) + 1) * width > CELLS_MAX)
				return "the pivot has too many cells";
			row = json_push_object(rows);
			JSON_FOREACH (name, table->columns)
				json_add(row, json_scalar_text(name->value),
				    json_count(row) == 0 ? entry->axis : NULL);
		}
		if (last_line[entry->column] == json_count(rows))
			return "two of a pivot's series have one name";
		last_line[entry->column] = json_count(rows);
		for (size_t m = 0; m < p->metric_count; m++)
			json_set(row,
			    json_str(json_at(table->columns, 1 + m * per_metric + entry->column)),
			    field_at(entry->row, p->metrics[m]));
	}
	table->rows = rows;
	return NULL;
}

const char *
pivot_apply(struct arena *arena, const struct pivot *p, struct json_table *table)
{
	size_t count = json_count(table->rows);
	struct pivot_row *entries;
	const char *fault;

	if (!p->is_wanted || count == 0)
		return NULL;
	entries = arena_array(arena, count, sizeof(*entries));
	for (size_t i = 0; i < count; i++)
		if ((fault = read_entry(arena, p, json_at(table->rows, i), &entries[i])) != NULL)
			return fault;
	qsort(entries, count, sizeof(*entries), by_series);
	for (size_t i = 1; i < count; i++)
		entries[i].column =
		    entries[i - 1].column + (by_series(&entries[i], &entries[i - 1]) != 0);
	name_columns(arena, p, entries, table);
	if (repeats_name(arena, table->columns))
		return "two of a pivot's columns have one name";
	qsort(entries, count, sizeof(*entries), by_axis);
	return fill_rows(arena, p, entries, table);
}
