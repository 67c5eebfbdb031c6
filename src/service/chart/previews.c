#include <math.h>

#include "service/chart/previews.h"

#define CELL_CHARACTERS 24
#define BAR_WIDTH 30

static void
add_cell(struct buf *out, struct str text)
{
	text = str_first_characters(text, CELL_CHARACTERS);
	for (size_t i = 0; i < text.len; i++)
		buf_add(
		    out, (unsigned char)text.ptr[i] < ' ' ? STR(" ") : str_slice(text, i, i + 1));
	buf_printf(out, "%*s | ", (int)(CELL_CHARACTERS - str_count_characters(text)), "");
}

/* The size of a row's last field, which is a metric if the chart has any. */
static double
size_of(const struct cell_table *table, size_t row)
{
	return table->width > 0 ? fabs(cell_to_double(cell_table_row(table, row + 1) - 1)) : 0;
}

static struct str
as_text(struct arena *arena, const struct cell_table *table, bool with_bars)
{
	struct buf out = { .arena = arena };
	double largest = 0;

	for (size_t row = 0; with_bars && row < table->height; row++)
		largest = fmax(largest, size_of(table, row));
	for (size_t i = 0; i < table->width; i++)
		add_cell(&out, table->columns[i].name);
	for (size_t row = 0; row < table->height; row++) {
		buf_putc(&out, '\n');
		for (size_t i = 0; i < table->width; i++)
			add_cell(&out, cell_text(arena, &cell_table_row(table, row)[i]));
		for (int i = 0; largest > 0 && i < BAR_WIDTH * (size_of(table, row) / largest); i++)
			buf_putc(&out, '#');
	}
	return buf_str(&out);
}

/* Vega-Lite reads dots and brackets in a field's name as a path. */
static void
encode(struct json *encoding, const char *channel, const struct cell_column *column)
{
	struct str name = column->name;
	struct json *use = json_put_object(encoding, channel);
	struct buf field = { .arena = json_arena(encoding) };

	for (size_t i = 0; i < name.len; i++) {
		if (name.ptr[i] == '.' || name.ptr[i] == '[' || name.ptr[i] == ']' ||
		    name.ptr[i] == '\\')
			buf_putc(&field, '\\');
		buf_putc(&field, name.ptr[i]);
	}
	json_put_str(use, "field", buf_str(&field));
	json_put_cstr(use, "type",
	    column->type == GENERIC_NUMERIC      ? "quantitative" :
		column->type == GENERIC_TEMPORAL ? "temporal" :
						   "nominal");
}

static const struct json *
as_vega_lite(const struct chart_draft *draft)
{
	const struct cell_table *table = &draft->trial.table;
	struct json *spec = json_literal(draft->call->arena,
	    "{\"$schema\":\"https://vega.github.io/schema/vega-lite/v5.json\"}");
	struct str viz_type = json_get_str(draft->form.data, "viz_type");
	struct json *encoding = json_put_object(spec, "encoding");

	/* The trial query was built, so the type is known. */
	const char *mark = chart_type_viz(chart_type_of(viz_type), viz_type)->mark;
	bool is_round = str_is(str_from(mark), "arc");

	json_put(json_put_object(spec, "data"), "values",
	    cell_table_json(draft->call->arena, table, table->height));
	json_put_cstr(spec, "mark", mark);
	if (table->width > 0)
		encode(encoding, is_round ? "theta" : "y", &table->columns[table->width - 1]);
	if (table->width > 1)
		encode(encoding, is_round ? "color" : "x", &table->columns[0]);
	if (table->width > 2 && table->columns[1].type != GENERIC_NUMERIC)
		encode(encoding, "color", &table->columns[1]);
	return spec;
}

static struct json *
add_preview(struct json *previews, const char *format)
{
	struct json *preview = json_put_object(previews, format);

	json_put_cstr(preview, "type", format);
	return preview;
}

struct json *
chart_previews(struct chart_draft *draft, const char *url)
{
	const struct json *formats = json_get(draft->request, "preview_formats");
	struct arena *arena = draft->call->arena;
	struct json *previews = json_new_object(arena);

	if (formats == NULL || json_lists(formats, STR("url")))
		json_put_cstr(add_preview(previews, "url"), "preview_url", url);
	if (!draft->has_preview_rows) {
		if (draft_wants_rows(draft))
			form_warn(
			    &draft->form, "Previews with data come only after a config is saved.");
		return previews;
	}
	if (json_lists(formats, STR("ascii")))
		json_put_str(add_preview(previews, "ascii"), "ascii_content",
		    as_text(arena, &draft->trial.table, true));
	if (json_lists(formats, STR("table")))
		json_put_str(add_preview(previews, "table"), "table_data",
		    as_text(arena, &draft->trial.table, false));
	if (json_lists(formats, STR("vega_lite")))
		json_put(add_preview(previews, "vega_lite"), "specification", as_vega_lite(draft));
	if (draft->trial.table.height == DRAFT_PREVIEW_ROWS)
		form_warn(
		    &draft->form, "The previews show only the first %d rows.", DRAFT_PREVIEW_ROWS);
	return previews;
}
