#include "query/caller_form.h"
#include "query/conditions.h"
#include "query/fields.h"
#include "timerange/time_range.h"

/* What one kind of filter calls its parts. */
struct spelling {
	const char *op, *value;
	const char *const *keys; /* the rest are what Explore notes beside a filter */
	const char *usage;
};

static const struct spelling simple = { "op", "val",
	(const char *const[]){ "col", "op", "val", "grain", "isExtra", NULL },
	"col, op, val and grain" };
static const struct spelling ad_hoc = { "operator", "comparator",
	(const char *const[]){ "expressionType", "clause", "subject", "operator", "comparator",
	    "sqlExpression", "operatorId", "isExtra", "isNew", "datasourceWarning",
	    "filterOptionName", NULL },
	"expressionType, clause, subject, operator, comparator and sqlExpression" };

/* Unlike object_is_blank(), this takes 0 and false for values, which a caller means. */
static bool
is_empty(const struct json *value)
{
	return json_is_nothing(value) || json_is_text(value, "") ||
	    (!json_is_scalar(value) && json_count(value) == 0);
}

static const char *
refuse_key(struct arena *arena, const char *owner, struct str key, const char *usage)
{
	return arena_printf(arena, "%s has the unknown key \"%.*s\"; it takes %s", owner,
	    STR_ARG(str_is_utf8(key) ? str_first_characters(key, 64) : STR("?")), usage);
}

static const char *
normalize_range(struct json *owner, const char *key)
{
	const char *error = time_range_normalize(owner, key);

	return error != NULL ?
	    arena_printf(json_arena(owner), "The time range is not understood: %s", error) :
	    NULL;
}

static const char *
read_filter(struct arena *arena, const struct spelling *spelling, const struct json *given,
    const struct json **filter)
{
	const struct json *value = json_get(given, spelling->value);
	struct str op = json_get_str(given, spelling->op);
	struct json *copy;

	if (!json_is(given, JSON_OBJECT))
		return arena_printf(arena, "A filter is an object of %s", spelling->usage);
	JSON_FOREACH (member, given)
		if (str_index(member->key, spelling->keys) < 0)
			return refuse_key(arena, "A filter", member->key, spelling->usage);
	if (!json_is_nothing_or(json_get(given, "grain"), JSON_STRING))
		return "A filter's grain must be text, such as P1M";
	if (operator_takes(op) == TAKES_NOTHING && !is_empty(value) &&
	    !(str_is(op, "IS FALSE") ? json_is_false(value) : json_is_true(value)))
		return "A filter's operator takes no value; use == to compare with one";
	*filter = copy = json_copy(arena, given);
	return operator_takes(op) == TAKES_RANGE ? normalize_range(copy, spelling->value) : NULL;
}

const char *
caller_filter(struct arena *arena, const struct json *given, const struct json **filter)
{
	return read_filter(arena, &simple, given, filter);
}

static const char *
read_filters(struct json *list, const struct spelling *spelling, const struct json *given)
{
	if (!json_is(given, JSON_ARRAY))
		return "filters and adhoc_filters must be lists";
	JSON_FOREACH (item, given) {
		const struct json *filter = NULL;
		const char *error = read_filter(json_arena(list), spelling, item->value, &filter);

		if (error != NULL)
			return error;
		json_push(list, filter);
	}
	return NULL;
}

struct str
caller_grain(struct str text)
{
	static const char *const adverbs[] = { "secondly", "minutely", "hourly", "daily", "weekly",
		"monthly", "quarterly", "yearly" };

	for (size_t i = 0; fields_grains[i] != NULL; i++)
		if (str_is_nocase(text, fields_grains[i]) ||
		    str_is_nocase(text, fields_grain_units[i]) || str_is_nocase(text, adverbs[i]))
			return str_from(fields_grains[i]);
	return text;
}

static const char *
read_member(struct json *form, struct str key, const struct json *value)
{
	static const char *const texts[] = { "time_range", "granularity_sqla", "time_grain_sqla",
		NULL };
	static const char *const unused[] = { "custom_form_data", "interactive_groupby",
		"interactive_highlight", "interactive_drilldown", "relative_start", "relative_end",
		"granularity", "time_column", "time_grain", NULL };
	bool is_list = str_is(key, "filters") || str_is(key, "adhoc_filters");
	int text = str_index(key, texts);

	if (is_empty(value) && (is_list || text >= 0 || str_index(key, unused) >= 0))
		return NULL;
	if (is_list)
		return read_filters(json_put_array(form, arena_cstr(json_arena(form), key)),
		    str_is(key, "filters") ? &simple : &ad_hoc, value);
	if (text < 0)
		return refuse_key(json_arena(form), "extra_form_data", key,
		    "filters, adhoc_filters, time_range, granularity_sqla and time_grain_sqla");
	if (!json_is(value, JSON_STRING))
		return arena_printf(json_arena(form), "%s must be text", texts[text]);
	json_put_str(form, texts[text],
	    str_is(key, "time_grain_sqla") ? caller_grain(json_scalar_text(value)) :
					     json_scalar_text(value));
	return str_is(key, "time_range") ? normalize_range(form, texts[text]) : NULL;
}

const char *
caller_form(struct arena *arena, const struct json *given, const struct json **form)
{
	struct json *read = json_new_object(arena);
	const char *error;

	*form = read;
	JSON_FOREACH (member, given)
		if ((error = read_member(read, member->key, member->value)) != NULL)
			return error;
	return NULL;
}
