#include "service/dataset/part.h"
#include "base/uuid.h"
#include "chart/settings.h"
#include "superset/store/release.h"
#include "template/template.h"

/* A chart's tooltip puts names, and a format that it cannot read, into HTML. */
const char *
part_check_plain(struct arena *arena, struct str text)
{
	struct str trimmed = str_trim(text, STR_BLANKS);

	return str_eq(display_text_clean(arena, trimmed), trimmed) ?
	    display_text_check(arena, trimmed) :
	    "Must not hold HTML markup, an entity or a control character";
}

/* Superset renders a name as a template wherever it stands for SQL. */
const char *
part_check_name(struct arena *arena, struct str name)
{
	struct str rest = str_trim(name, STR_BLANKS);
	int32_t code;

	if (template_has_markup(name))
		return "Must not hold a template";
	while (rest.len > 0) {
		str_take_character(&rest, &code);
		if (str_code_misleads(code))
			return "Must not hold a line break or a control character";
	}
	return str_trim(name, STR_BLANKS).len == 0 ? "Must not be blank" :
						     part_check_plain(arena, name);
}

/* The dataset editor parses it, and fails to open unless these have their types. */
const char *
part_check_extra(struct arena *arena, struct str text)
{
	const struct json *extra = json_read_object(arena, text);
	const struct json *certification = json_get(extra, "certification");

	if (extra == NULL && str_trim(text, STR_BLANKS).len > 0)
		return "Expected the text of a JSON object";
	if ((certification != NULL && !json_is(certification, JSON_OBJECT)) ||
	    !json_is_nothing_or(json_get(certification, "certified_by"), JSON_STRING) ||
	    !json_is_nothing_or(json_get(certification, "details"), JSON_STRING))
		return "Its certification must be an object with the texts certified_by and details";
	return json_is_nothing_or(json_get(extra, "warning_markdown"), JSON_STRING) ?
	    NULL :
	    "Its warning_markdown must be a text";
}

static bool
take_one_of(struct str *rest, const char *const *prefixes)
{
	while (*prefixes != NULL && !str_take_prefix(rest, *prefixes))
		prefixes++;
	return *prefixes != NULL;
}

/* Superset refuses to save a dataset with a format whose times are not ISO 8601. */
const char *
part_check_date_format(struct arena *arena UNUSED, struct str format)
{
	struct str rest = str_trim(format, STR_BLANKS);

	if (rest.len == 0 || str_index(rest, WORDS("epoch_s", "epoch_ms", "%Y", "%Y-%m")) >= 0)
		return NULL;
	if (take_one_of(&rest, WORDS("%Y-%m-%d", "%Y%m%d"))) {
		if (take_one_of(&rest, WORDS(" %H", "T%H"))) {
			if (take_one_of(&rest, WORDS(":%M:%S", "%M%S")))
				str_take_prefix(&rest, ".%f");
			else
				take_one_of(&rest, WORDS(":%M", "%M"));
			take_one_of(&rest, WORDS("%z", "Z"));
		}
		if (rest.len == 0)
			return NULL;
	}
	return "Expected epoch_s, epoch_ms, or an ISO 8601 format such as %Y-%m-%d, %Y%m%d or"
	       " %Y-%m-%d %H:%M:%S";
}

/* clang-format off */

const struct arg part_currency_fields[] = {
	{ "symbol", ARG_STRING, ARG_REQUIRED, .check_text = setting_check_currency,
	  .description = "A code, such as USD." },
	{ "symbolPosition", ARG_STRING, .aliases = WORDS("symbol_position"),
	  .choices = WORDS("prefix", "suffix") },
	{ NULL },
};

/* clang-format on */

const struct arg part_metric_fields[] = { PART_METRIC_ARGS(ARG_REQUIRED), { NULL } };
const struct arg part_column_fields[] = { PART_COLUMN_ARGS(ARG_REQUIRED), { NULL } };

const struct part_kind part_metric = {
	.noun = "metric",
	.stored = &dataset_part_kinds[DATASET_METRICS],
	.fields = part_metric_fields,
	.defaults = "{}",
	.aggregates = true,
};

const struct part_kind part_column = {
	.noun = "column",
	.stored = &dataset_part_kinds[DATASET_COLUMNS],
	.fields = part_column_fields,
	.defaults = "{\"is_dttm\":false,\"is_active\":true,\"groupby\":true,\"filterable\":true}",
};

/* Before 6.0 it is JSON in a string. */
static const struct json *
stored_currency(struct arena *arena, const struct release *release, const struct json *given)
{
	struct json *currency = json_new_object(arena);
	const struct json *position = json_get(given, "symbolPosition");

	json_put(currency, "symbol", json_get(given, "symbol"));
	json_put_str(
	    currency, "symbolPosition", position != NULL ? json_str(position) : STR("prefix"));
	return release->traits.themes ? currency : json_string(arena, json_text(arena, currency));
}

/* Superset's API refuses an empty text in most of these fields, so that is stored as null. */
static const struct json *
stored_value(struct arena *arena, const struct release *release, const struct json *given)
{
	struct str text = str_trim(json_str(given), STR_BLANKS);

	if (json_is(given, JSON_OBJECT))
		return stored_currency(arena, release, given);
	if (json_is(given, JSON_STRING))
		return text.len > 0 ? json_string(arena, text) : json_null();
	return given;
}

struct json *
part_with_args(const struct release *release, const struct part_kind *kind, const struct json *old,
    const struct json *args, struct json *warnings)
{
	struct arena *arena = json_arena(warnings);
	struct json *part =
	    old != NULL ? json_copy(arena, old) : json_literal(arena, kind->defaults);

	if (old == NULL)
		json_put_cstr(part, "uuid", uuid_random(arena));
	for (const struct arg *field = kind->fields; field->name != NULL; field++) {
		const struct json *given = json_get(args, field->name);

		if (field->check_text == display_text_check && json_is(given, JSON_STRING))
			given = json_string(
			    arena, display_text_take(warnings, field->name, json_str(given)));
		if (given != NULL)
			json_put(part, field->name, stored_value(arena, release, given));
	}
	return part;
}

struct json *
part_describe(
    struct arena *arena, const struct part_kind *kind, int64_t id, const struct json *part)
{
	struct json *described = json_new_object(arena);

	json_put(described, "id", id != 0 ? json_int(arena, id) : NULL);
	json_put(described, "uuid", json_get(part, "uuid"));
	for (const struct arg *field = kind->fields; field->name != NULL; field++) {
		const struct json *value = json_get(part, field->name);

		if (field->type == ARG_OBJECT && json_is(value, JSON_STRING))
			value = json_read_object(arena, json_str(value));
		json_put(described, field->name, value);
	}
	return described;
}
