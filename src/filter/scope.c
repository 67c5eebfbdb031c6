#include <stdlib.h>

#include <zlib.h>

#include "base/base64.h"
#include "filter/scope.h"
#include "timerange/time_range.h"

#define ENCODED_MAX 65536
#define INFLATED_MAX 1048576

/* Either alphabet, with or without padding. */
static bool
decode(struct arena *arena, struct str text, struct str *bytes)
{
	char *digits = arena_cstr(arena, text);
	size_t len = text.len;

	for (int padding = 0; padding < 2 && len > 0 && digits[len - 1] == '='; padding++)
		len--;
	for (size_t i = 0; i < len; i++)
		if (digits[i] == '+' || digits[i] == '/')
			digits[i] = digits[i] == '+' ? '-' : '_';
	return base64_decode(arena, (struct str){ digits, len }, BASE64_URL, bytes);
}

static const char *
inflate_text(struct arena *arena, struct str packed, struct str *text)
{
	/* Not zeroed, so only the pages that are written take memory. */
	Bytef *out = must(malloc(INFLATED_MAX + 1));
	uLong taken = packed.len, len = INFLATED_MAX + 1;
	int status = uncompress2(out, &len, (const Bytef *)packed.ptr, &taken);

	*text = arena_str(arena, (struct str){ (char *)out, len });
	free(out);
	if (len > INFLATED_MAX)
		return "it inflates to more than 1 MiB";
	return status == Z_OK && taken == packed.len ? NULL : "it is not one whole zlib stream";
}

static bool
is_chart_entry(struct str id, const struct json *form_data)
{
	static const char *const lists[] = { "filters", "adhoc_filters" };
	static const char *const texts[] = { "time_range", "granularity_sqla", "time_column",
		"relative_start", "relative_end" };
	int64_t number;
	bool valid = str_to_int(id, &number) && number > 0 && json_is(form_data, JSON_OBJECT);

	for (size_t i = 0; i < nitems(lists); i++)
		valid &= json_is_nothing_or(json_get(form_data, lists[i]), JSON_ARRAY);
	for (size_t i = 0; i < nitems(texts); i++)
		valid &= json_is_nothing_or(json_get(form_data, texts[i]), JSON_STRING);
	return valid;
}

static bool
constrains(const struct json *form_data)
{
	return json_count(json_get(form_data, "filters")) > 0 ||
	    json_count(json_get(form_data, "adhoc_filters")) > 0 ||
	    !time_range_is_open(json_get_str(form_data, "time_range"));
}

static const char *
read_into(
    struct arena *arena, struct str value, struct scope *scope, const struct json **chart_filters)
{
	const struct json *body, *charts;
	struct str packed, text;
	const char *error;
	int64_t version, id;

	if ((value = str_trim(value, STR_BLANKS)).len > ENCODED_MAX)
		return "it is longer than 65,536 characters";
	if (!decode(arena, value, &packed))
		return "it is not base64url";
	if ((error = inflate_text(arena, packed, &text)) != NULL)
		return error;
	if (!json_is(body = json_read(arena, text, NULL), JSON_OBJECT))
		return "it does not hold a JSON object";
	if (!json_to_int(json_get(body, "version"), &version) || version != 1)
		return "its version is not 1";
	if (!json_to_int(json_get(body, "dashboard_id"), &id) || id <= 0)
		return "its dashboard_id is not a positive integer";
	if (!json_is_nothing_or(charts = json_get(body, "chart_filters"), JSON_OBJECT))
		return "its chart_filters is not an object";
	JSON_FOREACH (chart, charts)
		if (!is_chart_entry(chart->key, chart->value))
			return "an entry of its chart_filters is malformed";
	*scope = (struct scope){ .dashboard_id = id, .header = value };
	JSON_FOREACH (chart, charts)
		scope->constrains |= constrains(chart->value);
	*chart_filters = charts;
	return NULL;
}

/* A small header can hold a large tree, which must not stay while the call waits. */
const char *
scope_read(struct str value, struct scope *scope)
{
	struct arena *scratch = arena_new();
	const char *error = read_into(scratch, value, scope, &(const struct json *){ NULL });

	arena_free(scratch);
	return error;
}

const struct json *
scope_chart_filters(struct arena *arena, const struct scope *scope)
{
	const struct json *charts = NULL;

	if (scope->dashboard_id != 0)
		read_into(arena, scope->header, &(struct scope){ 0 }, &charts);
	return charts;
}
