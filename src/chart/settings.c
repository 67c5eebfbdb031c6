#include <string.h>

#include "base/json_merge.h"
#include "chart/settings.h"
#include "query/caller_form.h"

#define FILTERS_MAX 100

const struct json *
setting_wrap(struct arena *arena, const struct json *sent, const char *key)
{
	struct json *object = json_new_object(arena);

	json_put(object, key, sent);
	return json_is(sent, JSON_STRING) ? object : sent;
}

const struct json *
setting_name_as_ref(struct arena *arena, const struct json *sent)
{
	return setting_wrap(arena, sent, "name");
}

const struct json *
setting_one_as_list(struct arena *arena, const struct json *sent)
{
	return json_is(sent, JSON_OBJECT) ||
		(json_is(sent, JSON_STRING) && !str_starts(json_str(sent), "[")) ?
	    JSON_ARRAY_OF(arena, sent) :
	    sent;
}

static const struct json *
name_as_sort(struct arena *arena, const struct json *sent)
{
	return setting_wrap(arena, sent, "column");
}

/* Explore matches the text against its own choices, blank included. */
void
setting_add_sort(struct form *form, struct str name, bool ascending)
{
	const struct json *column = ref_column(form, name);
	struct json *order = chart_control_list(form->arena, form->data, "order_by_cols");

	if (column != NULL)
		json_push_printf(order, "[%s, %s]", json_text(form->arena, column).ptr,
		    ascending ? "true" : "false");
	json_put(form->data, "order_by_cols", order);
}

const struct column *
setting_number_axis(const struct form *form)
{
	const struct json *x = json_get(form->data, "x_axis");
	const struct column *column = dataset_column(form->dataset,
	    json_is(x, JSON_STRING) ? json_str(x) : ref_labelled_column(form->dataset, x));

	return column != NULL && column_generic_type(column) == GENERIC_NUMERIC ? column : NULL;
}

void
setting_mark_categories(struct form *form)
{
	const struct column *column = setting_number_axis(form);
	struct str rest = column != NULL ? column->name : STR_NONE, word;

	if (!form->is_new &&
	    json_equal(
		form->arena, json_given(form->data, "x_axis"), json_given(form->saved, "x_axis")))
		return;
	json_remove(form->data, "xAxisForceCategorical");
	while (rest.len > 0 && str_next_word(&rest, "_- ", &word))
		if (ref_names_equal(word, STR("year")) || ref_names_equal(word, STR("yr")))
			json_put_bool(form->data, "xAxisForceCategorical", true);
}

/* The browser throws on anything but three letters. */
const char *
setting_check_currency(struct arena *arena, struct str code)
{
	return code.len == 3 && strspn(arena_cstr(arena, code), STR_LETTERS) == 3 ?
	    NULL :
	    "Expected a currency's three-letter code, such as USD";
}

const struct json *
setting_word_as_grain(struct arena *arena, const struct json *sent)
{
	return json_is(sent, JSON_STRING) ? json_string(arena, caller_grain(json_str(sent))) : sent;
}

/* Engines offer further durations, and weeks that are anchored to a date. */
const char *
setting_check_grain(struct arena *arena, struct str grain)
{
	return str_is_made_of(arena_cstr(arena, grain), "PTYMWDHSZ./:-" STR_DIGITS) ?
	    NULL :
	    "Expected hour, day, week, month, quarter or year, or a duration such as P1D";
}

void
setting_finish_grouped_axis(struct form *form, const struct json *config)
{
	form_finish_axis(form, config);
	form_check_labels(form, WORDS("x_axis", "groupby", "metric"));
}

/* clang-format off */

const struct arg setting_ref_fields[] = {
	{ "name", ARG_STRING, ARG_NULLABLE | ARG_RANGE(1, 255),
	  .aliases = WORDS("column_name", "column") },
	TEXT("label"),
	{ "dtype", ARG_STRING, .flags = ARG_NULLABLE | ARG_UNLISTED },
	CHOICE("aggregate", "SUM", "COUNT", "AVG", "MIN", "MAX", "COUNT_DISTINCT", "MEDIAN",
	       "PERCENTILE", "STDDEV_SAMP", "STDDEV", "VAR_SAMP", "VAR"),
	FLAG("saved_metric"),
	{ "sql_expression", ARG_STRING, ARG_NULLABLE | ARG_RANGE(1, 2000),
	  .description = "A metric in SQL, with a label and no name." },
	{ NULL },
};

const struct arg chart_config_ref = REF_WITH(0, NULL);

static const struct arg filter_fields[] = {
	{ "column", ARG_STRING, ARG_REQUIRED | ARG_RANGE(1, 255), .aliases = WORDS("col") },
	{ "op", ARG_STRING, ARG_REQUIRED, .aliases = WORDS("operator", "opr"), .choices = form_filter_operators },
	{ "value", ARG_SCALAR, .aliases = WORDS("val"), .item = &(const struct arg){ .type = ARG_SCALAR },
	  .description = "A list for IN and NOT IN; none for the tests of NULL." },
	{ NULL },
};

static const struct arg filter = { NULL, ARG_OBJECT, .fields = filter_fields };

static const struct arg currency_fields[] = {
	{ "symbol", ARG_STRING, ARG_REQUIRED, .check_text = setting_check_currency, .description = "A code, such as USD." },
	CHOICE("symbol_position", "prefix", "suffix"),
	{ NULL },
};

static const struct arg sort_fields[] = {
	{ "column", ARG_STRING, ARG_REQUIRED | ARG_RANGE(1, 500) }, FLAG("ascending"), { NULL },
};

const struct arg setting_sort = {
	NULL, ARG_OBJECT, .fields = sort_fields, .normalize = name_as_sort
};

const struct chart_setting chart_common_settings[] = {
	{ .arg = { "filters", ARG_LIST, ARG_NULLABLE | ARG_RANGE(0, FILTERS_MAX), .item = &filter,
	  .description = "These replace the saved simple filters; those in SQL and time ranges stay." } },
	{ .arg = WORD("time_range", "Such as 2024, Last month or 2024-01-01 : 2024-04-01.") },
	{ .arg = WORD("temporal_column", "The column to which a dashboard's time range applies.") },
	{ WORD("color_scheme", "Such as supersetColors."), "color_scheme", CONTROL_STYLE },
	{ .arg = GROUP("currency_format", currency_fields) },
	SETTINGS_END,
};

/* clang-format on */
