#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "base/yield.h"
#include "chart/query_object.h"
#include "chart/query_steps.h"
#include "query/plan.h"
#include "query/post/frame.h"
#include "service/chart/previews.h"
#include "service/result_csv.h"
#include "timerange/time_range.h"

#define TEXT_CHARACTERS 60
#define SEPARATOR " | "
#define BAR_WIDTH 30

struct cell_table
preview_in_time_order(struct arena *arena, const struct cell_table *table)
{
	struct frame frame = { arena, .height = table->height };
	struct cell_table sorted = *table;
	struct cell *times, *cells;
	struct groups order;
	size_t count = 0;

	if (table->width == 0 || !str_is(table->columns[0].name, TIMESTAMP_LABEL))
		return sorted;
	times = arena_array(arena, table->height, sizeof(*times));
	for (size_t row = 0; row < table->height; row++)
		times[row] = cell_table_row(table, row)[0];
	if (!frame_group(&frame, &(struct frame_column){ .cells = times }, 1, &order))
		return sorted;
	sorted.cells = cells = arena_array(arena, table->height, table->width * sizeof(*cells));
	for (; count < order.starts[order.count]; count++)
		memcpy(&cells[count * table->width], cell_table_row(table, order.rows[count]),
		    table->width * sizeof(*cells));
	for (size_t row = 0; row < table->height; row++)
		if (times[row].kind == CELL_NULL)
			memcpy(&cells[count++ * table->width], cell_table_row(table, row),
			    table->width * sizeof(*cells));
	return sorted;
}

/* A long text is cut, with a mark.  A number never is. */
static struct str
shown_text(struct arena *arena, struct str text)
{
	struct str start = str_first_characters(text, TEXT_CHARACTERS - 1);

	return str_count_characters(text) <= TEXT_CHARACTERS ?
	    text :
	    str_printf(arena, "%.*s\u2026", STR_ARG(start));
}

/* Line 0 holds the columns' names. */
static struct str
text_at(struct arena *arena, const struct cell_table *table, size_t line, size_t column)
{
	const struct cell *cell = line > 0 ? &cell_table_row(table, line - 1)[column] : NULL;
	int64_t time;

	if (cell == NULL)
		return shown_text(arena, table->columns[column].name);
	if (!cell_is_number(cell))
		return shown_text(arena, cell_text(arena, cell));
	if (result_cell_time(table, line - 1, column, &time))
		return time_iso(arena, time);
	return cell_text(arena, cell);
}

static size_t
column_width(struct arena *arena, const struct cell_table *table, size_t column)
{
	size_t width = 0;

	for (size_t line = 0; line <= table->height; line++) {
		size_t length = str_count_characters(text_at(arena, table, line, column));

		width = MAX(width, length);
	}
	yield_point();
	return width;
}

/* What a row's bar shows: the last cell of its line, unless that is a time or no number. */
static double
size_of(const struct cell_table *table, size_t row, size_t columns)
{
	return columns > 0 && table->columns[columns - 1].type != GENERIC_TEMPORAL ?
	    fabs(cell_to_double(&cell_table_row(table, row)[columns - 1])) :
	    0;
}

struct text_layout
preview_layout(struct arena *arena, const struct cell_table *table, size_t characters)
{
	size_t columns = 0;

	for (; columns < table->width; columns++) {
		size_t needed = column_width(arena, table, columns) + strlen(SEPARATOR);

		if (needed > characters && columns > 0)
			break;
		characters -= MIN(needed, characters);
	}
	return (struct text_layout){ columns, characters };
}

static void
add_cell(struct buf *out, struct str text, size_t width)
{
	for (size_t i = 0; i < text.len; i++)
		buf_add(
		    out, (unsigned char)text.ptr[i] < ' ' ? STR(" ") : str_slice(text, i, i + 1));
	buf_printf(out, "%*s" SEPARATOR, (int)(width - str_count_characters(text)), "");
}

struct str
preview_text(struct arena *arena, const struct cell_table *table, struct text_layout layout)
{
	size_t *widths = arena_array(arena, layout.columns, sizeof(*widths));
	struct buf out = { .arena = arena };
	double largest = 0;

	for (size_t row = 0; row < table->height; row++)
		largest = fmax(largest, size_of(table, row, layout.columns));
	for (size_t i = 0; i < layout.columns; i++) {
		widths[i] = column_width(arena, table, i);
		add_cell(&out, text_at(arena, table, 0, i), widths[i]);
	}
	for (size_t row = 0; row < table->height; row++) {
		double share = largest > 0 ? size_of(table, row, layout.columns) / largest : 0;

		buf_putc(&out, '\n');
		for (size_t i = 0; i < layout.columns; i++)
			add_cell(&out, text_at(arena, table, row + 1, i), widths[i]);
		for (size_t i = 0; (double)i < (double)layout.bar_characters * share; i++)
			buf_putc(&out, '#');
		yield_point();
	}
	return buf_str(&out);
}

/* Vega-Lite reads dots and brackets in a field's name as a path. */
static struct str
field_name(struct arena *arena, struct str name)
{
	struct buf field = { .arena = arena };

	for (size_t i = 0; i < name.len; i++) {
		if (name.ptr[i] == '.' || name.ptr[i] == '[' || name.ptr[i] == ']' ||
		    name.ptr[i] == '\\')
			buf_putc(&field, '\\');
		buf_putc(&field, name.ptr[i]);
	}
	return buf_str(&field);
}

static void
encode(struct json *encoding, const char *channel, const struct cell_column *column)
{
	struct json *use = json_put_object(encoding, channel);

	json_put_str(use, "field", field_name(json_arena(encoding), column->name));
	json_put_cstr(use, "type",
	    column->type == GENERIC_NUMERIC      ? "quantitative" :
		column->type == GENERIC_TEMPORAL ? "temporal" :
						   "nominal");
}

/* How many of the table's first columns are not metrics.  Raw rows plot their last column. */
static size_t
count_dimensions(const struct cell_table *table, const struct json *query)
{
	size_t metrics = MAX(json_count(json_get(query, "metrics")), 1);

	if (json_item_with(json_get(query, "post_processing"), "operation", STR("pivot")) != NULL)
		return 1;
	return table->width - MIN(metrics, table->width);
}

/* The table has an axis, and then several series, each in a column of its own. */
static void
fold_series(struct json *spec, struct json *encoding, const struct cell_table *table)
{
	struct json *step = json_push_object(json_put_array(spec, "transform"));
	struct json *fields = json_put_array(step, "fold");
	const struct cell_column series = { .name = STR("chart series"), .type = GENERIC_STRING };
	const struct cell_column value = { .name = STR("chart value"), .type = GENERIC_NUMERIC };
	struct json *names = json_put_array(step, "as");

	for (size_t i = 1; i < table->width; i++)
		json_push_str(fields, field_name(json_arena(spec), table->columns[i].name));
	json_push_str(names, series.name);
	json_push_str(names, value.name);
	encode(encoding, "y", &value);
	encode(encoding, "color", &series);
}

struct json *
preview_vega_lite(struct arena *arena, const struct cell_table *table, struct str viz_type,
    const struct json *query)
{
	const struct chart_type *type = chart_type_of(viz_type);
	const char *mark = type != NULL ? chart_type_viz(type, viz_type)->mark : NULL;
	bool is_round = str_is(str_from(mark), "arc");
	size_t dimensions = count_dimensions(table, query);
	struct json *spec, *encoding;

	if (mark == NULL || dimensions >= table->width)
		return NULL;
	spec = json_literal(
	    arena, "{\"$schema\":\"https://vega.github.io/schema/vega-lite/v5.json\"}");
	encoding = json_put_object(spec, "encoding");
	json_put(
	    json_put_object(spec, "data"), "values", cell_table_json(arena, table, table->height));
	json_put_cstr(spec, "mark", mark);
	encode(encoding, is_round ? "theta" : "y", &table->columns[dimensions]);
	if (dimensions > 0)
		encode(encoding, is_round ? "color" : "x", &table->columns[0]);
	if (dimensions > 1)
		encode(encoding, "color", &table->columns[1]);
	if (!is_round && dimensions == 1 && table->width > 2)
		fold_series(spec, encoding, table);
	return spec;
}

void
preview_put_accessibility(struct json *result, const char *alt_text)
{
	struct json *accessibility = json_put_object(result, "accessibility");

	json_put_bool(accessibility, "color_blind_safe", false);
	json_put_cstr(accessibility, "alt_text", alt_text);
	json_put_bool(accessibility, "high_contrast_available", false);
}

const char *
preview_check_storing(struct arena *arena UNUSED, const struct json *request)
{
	return json_is_false(json_get(request, "cache_form_data")) ?
	    "cache_form_data must be true, since Explore opens only settings that are stored" :
	    NULL;
}

static struct json *
add_preview(struct json *previews, const char *format)
{
	struct json *preview = json_put_object(previews, format);

	json_put_cstr(preview, "type", format);
	return preview;
}

static void
add_plot(struct json *previews, struct chart_draft *draft)
{
	struct arena *arena = draft->call->arena;
	const char *unbuilt;
	struct json *query = chart_trial_query(arena, draft->form.data, &unbuilt), *spec;

	/* The trial's rows are not pivoted. */
	json_remove(query, "post_processing");
	spec = preview_vega_lite(
	    arena, &draft->trial.table, json_get_str(draft->form.data, "viz_type"), query);
	if (spec != NULL)
		json_put(add_preview(previews, "vega_lite"), "specification", spec);
	else
		form_warn(&draft->form, PREVIEW_NO_PLOT);
}

struct json *
chart_previews(struct chart_draft *draft, const char *url)
{
	const struct json *formats = json_get(draft->request, "preview_formats");
	struct arena *arena = draft->call->arena;
	struct cell_table sorted;
	const struct cell_table *table = &sorted;
	struct json *previews = json_new_object(arena);
	const char *unbuilt;

	if (url != NULL && (formats == NULL || json_lists(formats, STR("url"))))
		json_put_cstr(add_preview(previews, "url"), "preview_url", url);
	if (!draft->has_preview_rows) {
		if (draft_wants_rows(draft))
			form_warn(
			    &draft->form, "Previews with data come only after a config is saved.");
		return previews;
	}
	if (steps_mix_rows(json_at(chart_queries(arena, draft->form.data, &unbuilt), 0))) {
		form_warn(&draft->form,
		    "This chart computes its figures from all its rows. For a preview with data, call"
		    " get_chart_preview with the chart, or with the key in explore_url as form_data_key.");
		return previews;
	}
	sorted = preview_in_time_order(arena, &draft->trial.table);
	if (json_lists(formats, STR("ascii")))
		json_put_str(add_preview(previews, "ascii"), "ascii_content",
		    preview_text(arena, table, (struct text_layout){ table->width, BAR_WIDTH }));
	if (json_lists(formats, STR("table")))
		json_put_str(add_preview(previews, "table"), "table_data",
		    preview_text(arena, table, (struct text_layout){ table->width, 0 }));
	if (json_lists(formats, STR("vega_lite")))
		add_plot(previews, draft);
	if (table->height == DRAFT_PREVIEW_ROWS)
		form_warn(&draft->form,
		    "The previews show only the first %d rows of the query, which may not be the first on the axis.",
		    DRAFT_PREVIEW_ROWS);
	return previews;
}
