#include <strings.h>

#include "base/yield.h"
#include "superset/model/part_uses.h"

enum role {
	NAMES_NOTHING = 0,
	NAMES_COLUMN = 1 << 0,
	NAMES_METRIC = 1 << 1,
	HOLDS_SQL = 1 << 2,
	HOLDS_ORDER = 1 << 3, /* the text of a list: a name and a direction */
};

struct sought {
	const struct json *columns, *metrics;
};

/* What a text under this key is.  `owner' is the object that has the key, under `outer'. */
static enum role
role_of(struct str key, const struct json *owner, struct str outer)
{
	static const char *const of_columns[] = { "all_columns", "all_columns_x", "all_columns_y",
		"col", "column", "column_name", "columns", "dimension", "end_time", "entity",
		"geohashCol", "geojson", "granularity", "granularity_sqla", "groupby", "groupby_b",
		"groupbyColumns", "groupbyRows", "js_columns", "latCol", "line_column", "lonCol",
		"lonlatCol", "series", "series_columns", "source", "source_category", "start_time",
		"target", "target_category", "tooltip_columns", "x_axis", "y_axis", NULL };
	static const char *const of_metrics[] = { "metric", "metric_2", "metrics", "metrics_b",
		"percent_metrics", "secondary_metric", "series_limit_metric", "size", "sortMetric",
		"timeseries_limit_metric", "timeseries_limit_metric_b", "tooltip_metrics", "x", "y",
		NULL };

	if (str_index(key, of_columns) >= 0)
		return NAMES_COLUMN;
	if (str_index(key, of_metrics) >= 0 ||
	    (str_is(key, "value") && json_has_text(owner, "type", "metric")))
		return NAMES_METRIC;
	if (str_is(key, "subject"))
		return json_has_text(owner, "clause", "HAVING") ? NAMES_METRIC : NAMES_COLUMN;
	if (str_index(key, WORDS("id", "parent", "name")) >= 0 &&
	    (str_is(outer, "column") || json_has_text(owner, "viz_type", "tree_chart")))
		return NAMES_COLUMN;
	if (str_index(key, WORDS("sqlExpression", "where", "having")) >= 0)
		return HOLDS_SQL;
	if (str_is(key, "order_by_cols"))
		return HOLDS_ORDER;
	return str_index(key, WORDS("orderby", "x_axis_sort")) >= 0 ? NAMES_COLUMN | NAMES_METRIC :
								      NAMES_NOTHING;
}

bool
part_uses_word(struct str sql, struct str word, bool skips_values)
{
	bool is_quoted = false;

	for (size_t i = 0; word.len > 0 && i + word.len <= sql.len; i++) {
		size_t end = i + word.len;

		is_quoted ^= skips_values && sql.ptr[i] == '\'';
		if (!is_quoted && (i == 0 || !str_is_word_byte(sql.ptr[i - 1])) &&
		    (end == sql.len || !str_is_word_byte(sql.ptr[end])) &&
		    strncasecmp(sql.ptr + i, word.ptr, word.len) == 0)
			return true;
	}
	return false;
}

bool
part_uses_in_sql(struct str sql, const struct json *columns)
{
	JSON_FOREACH (column, columns) {
		yield_point();
		if (part_uses_word(sql, json_str(column->value), true))
			return true;
	}
	return false;
}

static bool
text_names(const struct sought *s, struct str text, enum role role)
{
	if (role == HOLDS_ORDER) {
		struct arena *arena = json_arena(s->columns);

		return json_lists(s->columns, json_str(json_at(json_read(arena, text, NULL), 0)));
	}
	if (role == HOLDS_SQL)
		return part_uses_in_sql(text, s->columns);
	return ((role & NAMES_COLUMN) != 0 && json_lists(s->columns, text)) ||
	    ((role & NAMES_METRIC) != 0 && json_lists(s->metrics, text));
}

static bool
value_names(const struct sought *s, const struct json *value, struct str key, enum role role)
{
	if (json_is(value, JSON_STRING))
		return (role != HOLDS_ORDER || s->columns != NULL) &&
		    text_names(s, json_str(value), role);
	JSON_FOREACH (member, value)
		if (json_is(value, JSON_ARRAY) ? value_names(s, member->value, key, role) :
						 value_names(s, member->value, member->key,
						     role_of(member->key, value, key)))
			return true;
	return false;
}

bool
part_uses_any(const struct json *settings, const struct json *columns, const struct json *metrics)
{
	return value_names(&(struct sought){ columns, metrics }, settings, STR_NONE, NAMES_NOTHING);
}
