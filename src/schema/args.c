/*
 * Validation walks the table, not the input, so errors come in the table's
 * order, and their paths are made of the table's own names.
 */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/decimal.h"
#include "base/yield.h"
#include "schema/args.h"
#include "schema/suggest.h"

#define ERRORS_SHOWN 8
#define ERRORS_MAX 128
#define SEGMENTS_SHOWN 8
#define SEGMENT_MAX 64

/* The last segment of a path.  The empty path is NULL. */
struct arg_path {
	const struct arg_path *parent;
	enum {
		SEGMENT_NAME,
		SEGMENT_INDEX,
		SEGMENT_UNDECLARED,
	} kind;
	const char *name;
	size_t index;
};

struct validation {
	struct arena *arena;
	struct buf errors;
	size_t error_count;
};

const struct arg args_none[] = { { 0 } };

static const struct json *clean_value(
    struct validation *, const struct arg *, const struct json *sent, const struct arg_path *);

/* Returns how many segments the path has.  Once one is masked, so are all after it. */
static size_t
write_path(struct buf *out, const struct arg_path *path, bool *masked)
{
	size_t before = path->parent != NULL ? write_path(out, path->parent, masked) : 0;

	if (before >= SEGMENTS_SHOWN)
		return before + 1;
	if (path->kind == SEGMENT_UNDECLARED ||
	    (path->kind == SEGMENT_NAME &&
		str_count_characters(str_from(path->name)) > SEGMENT_MAX))
		*masked = true;
	if (before > 0)
		buf_putc(out, '.');
	if (*masked)
		buf_puts(out, "[field]");
	else if (path->kind == SEGMENT_NAME)
		buf_puts(out, path->name);
	else
		buf_printf(out, "%zu", path->index);
	return before + 1;
}

/* Returns NULL, which is what an invalid value is cleaned to. */
static const struct json *
add_error(struct validation *v, const struct arg_path *path, const char *reason)
{
	bool masked = false;

	if (++v->error_count > ERRORS_SHOWN)
		return NULL;
	if (v->error_count > 1)
		buf_puts(&v->errors, "; ");
	if (path != NULL)
		write_path(&v->errors, path, &masked);
	else
		buf_puts(&v->errors, "arguments");
	buf_printf(&v->errors, ": %s", reason);
	return NULL;
}

/* Only the errors that are shown are worded, so that a flood of them costs no memory. */
static bool
shows_next_error(const struct validation *v)
{
	return v->error_count < ERRORS_SHOWN;
}

static const struct json *
add_error_with_bound(
    struct validation *v, const struct arg_path *path, const char *reason, int64_t bound)
{
	add_error(v, path, reason);
	if (v->error_count <= ERRORS_SHOWN)
		buf_printf(&v->errors, " (%" PRId64 ")", bound);
	return NULL;
}

static const struct json *
add_error_with_choices(struct validation *v, const struct arg_path *path, const char *reason,
    const struct json *sent, const char *const *choices)
{
	if (shows_next_error(v))
		reason = suggest_allowed(
		    v->arena, reason, json_str(sent), json_words(v->arena, choices));
	return add_error(v, path, reason);
}

static bool
has_given_up(const struct validation *v)
{
	return v->error_count > ERRORS_MAX;
}

static bool
has_flag(const struct arg *arg, enum arg_flag flag)
{
	return (arg->flags & flag) != 0;
}

static bool
is_convertible_text(const struct arg *arg, const struct json *sent)
{
	return json_is(sent, JSON_STRING) && !has_flag(arg, ARG_STRICT);
}

static bool
is_too_few(const struct arg *arg, size_t count)
{
	return has_flag(arg, ARG_HAS_MIN) && (int64_t)count < arg->min;
}

static bool
is_too_many(const struct arg *arg, size_t count)
{
	return has_flag(arg, ARG_HAS_MAX) && (int64_t)count > arg->max;
}

static const struct json *
without_bom(struct arena *arena, const struct json *sent)
{
	struct str text = json_str(sent), rest = str_skip_bom(text);

	return rest.len < text.len ? json_string(arena, rest) : sent;
}

static const struct json *
clean_string(struct validation *v, const struct arg *arg, const struct json *sent,
    const struct arg_path *path)
{
	struct str text = json_str(sent);
	size_t length = str_count_characters(text);
	const char *reason;

	if (arg->choices != NULL && (text.ptr == NULL || str_index(text, arg->choices) < 0))
		return add_error_with_choices(
		    v, path, "Expected one of the allowed values", sent, arg->choices);
	if (!json_is(sent, JSON_STRING))
		return add_error(v, path, "Expected a string");
	if (!str_is_utf8(text))
		return add_error(v, path, "Invalid value; send text without unpaired surrogates");
	if (is_too_few(arg, length))
		return add_error_with_bound(
		    v, path, "String is shorter than the allowed minimum", arg->min);
	if (is_too_many(arg, length))
		return add_error_with_bound(
		    v, path, "String exceeds the allowed maximum length", arg->max);
	if (arg->check_text != NULL && (reason = arg->check_text(v->arena, text)) != NULL)
		return add_error(v, path, reason);
	return sent;
}

static bool
read_number(
    struct validation *v, const struct arg *arg, const struct json *sent, struct decimal *number)
{
	return (json_is(sent, JSON_NUMBER) || is_convertible_text(arg, sent)) &&
	    decimal_parse(v->arena, json_scalar_text(sent), number);
}

static bool
is_spelt_as_integer(struct str text)
{
	return !str_contains(text, ".") && !str_contains(text, "e") && !str_contains(text, "E");
}

/* JSON has no word for infinity, but its other readers take 1e400 for one. */
static bool
is_infinite(struct str text)
{
	return !is_spelt_as_integer(text) && isinf(strtod(text.ptr, NULL));
}

static const struct json *
out_of_range(struct validation *v, const struct arg *arg, const struct arg_path *path, bool below)
{
	if (below)
		return add_error_with_bound(v, path, "Must be at least the allowed minimum",
		    has_flag(arg, ARG_HAS_MIN) ? arg->min : INT64_MIN);
	return add_error_with_bound(v, path, "Must be at most the allowed maximum",
	    has_flag(arg, ARG_HAS_MAX) ? arg->max : INT64_MAX);
}

static const struct json *
clean_number(struct validation *v, const struct arg *arg, const struct json *sent,
    const struct arg_path *path)
{
	const struct json *number;

	if (!read_number(v, arg, sent, &(struct decimal){ 0 }))
		return add_error(v, path, "Expected a number");
	if (is_infinite(json_scalar_text(sent)))
		return add_error(v, path, "Expected a finite number");
	number = json_number(v->arena, json_scalar_text(sent));
	if (has_flag(arg, ARG_HAS_MIN) &&
	    json_number_cmp(v->arena, number, json_int(v->arena, arg->min)) < 0)
		return out_of_range(v, arg, path, true);
	if (has_flag(arg, ARG_HAS_MAX) &&
	    json_number_cmp(v->arena, number, json_int(v->arena, arg->max)) > 0)
		return out_of_range(v, arg, path, false);
	return number;
}

static const struct json *
clean_integer(struct validation *v, const struct arg *arg, const struct json *sent,
    const struct arg_path *path)
{
	struct decimal number;
	int64_t whole;

	if (has_flag(arg, ARG_OR_URL) && str_contains(json_str(sent), "/"))
		return clean_string(v, arg, sent, path);
	if (!read_number(v, arg, sent, &number))
		return add_error(v, path, "Expected an integer");
	if (!decimal_is_whole(&number))
		return add_error(v, path, "Expected an integer without a fractional part");
	if (has_flag(arg, ARG_STRICT) && !is_spelt_as_integer(json_scalar_text(sent)))
		return add_error(v, path, "Expected an integer");
	if (!decimal_to_int(&number, &whole))
		return out_of_range(v, arg, path, number.negative);
	if (has_flag(arg, ARG_HAS_MIN) && whole < arg->min)
		return out_of_range(v, arg, path, true);
	if (has_flag(arg, ARG_HAS_MAX) && whole > arg->max)
		return out_of_range(v, arg, path, false);
	return json_int(v->arena, whole);
}

static const struct json *
clean_boolean(struct validation *v, const struct arg *arg, const struct json *sent,
    const struct arg_path *path)
{
	int64_t bit;

	if (json_is(sent, JSON_BOOL))
		return sent;
	if (!has_flag(arg, ARG_STRICT)) {
		if (json_is_text(sent, "true") || json_is_text(sent, "false"))
			return json_boolean(json_is_text(sent, "true"));
		if (json_to_int(sent, &bit) && (bit == 0 || bit == 1))
			return json_boolean(bit == 1);
	}
	return add_error(v, path, "Expected a boolean");
}

static const struct json *
clean_scalar(struct validation *v, const struct arg *arg, const struct json *sent,
    const struct arg_path *path)
{
	if (json_is(sent, JSON_STRING))
		return clean_string(v, arg, sent, path);
	if (json_is(sent, JSON_NUMBER))
		return clean_number(v, arg, sent, path);
	return json_is_scalar(sent) ?
	    sent :
	    add_error(v, path, "Expected a string, number, boolean or null");
}

static const struct json *
clean_identifier(struct validation *v, const struct arg *arg, const struct json *sent,
    const struct arg_path *path)
{
	if (json_is(sent, JSON_STRING))
		return clean_string(v, arg, sent, path);
	if (json_is(sent, JSON_NUMBER))
		return clean_integer(v, arg, sent, path);
	if (json_is(sent, JSON_BOOL) && !has_flag(arg, ARG_STRICT))
		return clean_integer(v, arg, json_int(v->arena, json_is_true(sent)), path);
	return add_error(v, path, "Expected an integer or a string");
}

static const struct json *
clean_list(struct validation *v, const struct arg *arg, const struct json *sent,
    const struct arg_path *path)
{
	struct json *clean = json_new_array(v->arena);

	if (!json_is(sent, JSON_ARRAY))
		return add_error(v, path, "Expected a list");
	if (is_too_few(arg, json_count(sent)))
		return add_error_with_bound(
		    v, path, "Too few items for the allowed minimum", arg->min);
	if (is_too_many(arg, json_count(sent)))
		return add_error_with_bound(
		    v, path, "Too many items for the allowed maximum", arg->max);
	for (size_t i = 0; i < json_count(sent) && !has_given_up(v); i++) {
		struct arg_path item = { .parent = path, .kind = SEGMENT_INDEX, .index = i };

		if (yield_is_due(i))
			yield_if_allowed();
		json_push(clean, clean_value(v, args_item(arg), json_at(sent, i), &item));
	}
	return clean;
}

/* The table's own spelling of `key', be it a name or an alias; NULL if it has none. */
static const char *
declared_spelling(const struct arg *fields, struct str key)
{
	for (const struct arg *field = fields; field != NULL && field->name != NULL; field++) {
		int alias = str_index(key, field->aliases);

		if (str_is(key, field->name))
			return field->name;
		if (alias >= 0)
			return field->aliases[alias];
	}
	return NULL;
}

/* Two names of one field must agree, or the value under one of them would be dropped. */
static const struct json *
sent_for_field(struct validation *v, const struct arg *field, const struct json *object,
    const struct arg_path *path)
{
	const struct json *sent = json_get(object, field->name);

	for (size_t i = 0; field->aliases != NULL && field->aliases[i] != NULL; i++) {
		const struct json *other = json_get(object, field->aliases[i]);

		if (json_is_nothing(sent) && other != NULL)
			sent = other;
		else if (!json_is_nothing(other) &&
		    !str_eq(json_plain_text(v->arena, sent), json_plain_text(v->arena, other)))
			add_error(v, path,
			    arena_printf(v->arena, "Also given as %s, with another value; send one",
				field->aliases[i]));
	}
	return sent;
}

static struct json *
clean_fields(struct validation *v, const struct arg *fields, const struct json *object,
    const struct arg_path *path)
{
	struct json *clean = json_new_object(v->arena);

	for (const struct arg *field = fields; field != NULL && field->name != NULL; field++) {
		struct arg_path inner = { .parent = path, .name = field->name };
		const struct json *sent = sent_for_field(v, field, object, &inner);

		if (sent != NULL)
			json_add(clean, str_from(field->name), clean_value(v, field, sent, &inner));
		else if (has_flag(field, ARG_REQUIRED))
			add_error(v, &inner, "Field required");
	}
	return clean;
}

static struct json *
listed_names(struct arena *arena, const struct arg *fields)
{
	struct json *names = json_new_array(arena);

	for (const struct arg *field = fields; field->name != NULL; field++)
		if (!has_flag(field, ARG_UNLISTED))
			json_push_cstr(names, field->name);
	return names;
}

const char *
args_names(struct arena *arena, const struct arg *fields)
{
	return suggest_list(arena, listed_names(arena, fields));
}

const struct arg *
args_find(const struct arg *fields, const char *name)
{
	for (; fields != NULL && fields->name != NULL; fields++)
		if (strcmp(fields->name, name) == 0)
			return fields;
	return NULL;
}

/* The name of `key' inside the `request' wrapper, which agents often leave out; or NULL. */
static const char *
name_under_request(const struct arg *fields, struct str key)
{
	const struct arg *wrapper = args_find(fields, "request");

	return wrapper != NULL ? declared_spelling(wrapper->fields, key) : NULL;
}

/* The allowed fields are listed once for each object. */
static void
refuse_unknown_keys(struct validation *v, const struct arg *fields, const struct json *object,
    const struct arg_path *path)
{
	const char *reason = path != NULL ? "Unexpected field" : "Unexpected argument";
	struct arg_path unknown = { .parent = path, .kind = SEGMENT_UNDECLARED };
	struct arg_path wrapper = { .name = "request" }, inner = { .parent = &wrapper };
	size_t refused = 0;

	JSON_FOREACH (member, object) {
		if (has_given_up(v))
			break;
		if (declared_spelling(fields, member->key) != NULL)
			continue;
		if (path == NULL && (inner.name = name_under_request(fields, member->key)) != NULL)
			add_error(v, &inner, "Unexpected top-level argument (place under request)");
		else if (refused++ == 0 && shows_next_error(v))
			add_error(v, &unknown,
			    suggest_allowed(
				v->arena, reason, member->key, listed_names(v->arena, fields)));
		else
			add_error(v, &unknown, reason);
	}
}

static const struct json *
clean_object(struct validation *v, const struct arg *arg, const struct json *sent,
    const struct arg_path *path)
{
	struct json *clean;

	if (!json_is(sent, JSON_OBJECT))
		return add_error(v, path, "Expected an object");
	if (arg->fields == NULL)
		return sent;
	clean = clean_fields(v, arg->fields, sent, path);
	if (!has_flag(arg, ARG_OPEN))
		refuse_unknown_keys(v, arg->fields, sent, path);
	JSON_FOREACH (member, has_flag(arg, ARG_OPEN) ? sent : NULL)
		if (declared_spelling(arg->fields, member->key) == NULL)
			json_add(clean, member->key, member->value);
	return clean;
}

/* NULL past the number of values that JSON text could have brought. */
static const struct json *
split_at_commas(struct arena *arena, struct str text)
{
	struct json *list = json_new_array(arena);
	struct str word;

	while (str_next_word(&text, ",", &word)) {
		if (json_count(list) == JSON_MAX_VALUES)
			return NULL;
		word = str_trim(word, STR_BLANKS);
		if (word.len > 0)
			json_push_str(list, word);
	}
	return list;
}

/* Some clients send every list and object as text.  NULL if the text spells no value. */
static const struct json *
decode_container(struct arena *arena, const struct arg *arg, const struct json *sent)
{
	if ((arg->type != ARG_LIST && arg->type != ARG_OBJECT) || !is_convertible_text(arg, sent))
		return sent;
	if (has_flag(arg, ARG_COMMA_LIST) && !str_starts(str_trim(json_str(sent), STR_BLANKS), "["))
		return split_at_commas(arena, json_str(sent));
	return json_read(arena, json_str(sent), NULL);
}

static const struct json *
clean_value(struct validation *v, const struct arg *arg, const struct json *sent,
    const struct arg_path *path)
{
	static const struct json *(*const cleaners[])(struct validation *, const struct arg *,
	    const struct json *, const struct arg_path *) = {
		[ARG_STRING] = clean_string,
		[ARG_INTEGER] = clean_integer,
		[ARG_NUMBER] = clean_number,
		[ARG_BOOLEAN] = clean_boolean,
		[ARG_SCALAR] = clean_scalar,
		[ARG_IDENTIFIER] = clean_identifier,
		[ARG_LIST] = clean_list,
		[ARG_OBJECT] = clean_object,
	};
	size_t earlier_errors = v->error_count;
	const char *reason;
	const struct json *clean;

	if (json_is(sent, JSON_NULL) && has_flag(arg, ARG_NULLABLE))
		return sent;
	if (arg->normalize != NULL)
		sent = arg->normalize(v->arena, sent);

	/* SQL often comes from a file.  In other text, such as a filter's value, a BOM may be data.
	 */
	if (str_index(str_from(arg->name), WORDS("sql", "expression", "sql_expression")) >= 0)
		sent = without_bom(v->arena, sent);
	sent = decode_container(v->arena, arg, sent);
	if (arg->variant != NULL && json_is(sent, JSON_OBJECT)) {
		const struct arg *tag = arg->fields;

		if ((arg = arg->variant(sent, &reason)) == NULL)
			return add_error_with_choices(
			    v, path, reason, json_get(sent, tag->name), tag->choices);
	}
	if (arg->type == ARG_SCALAR && arg->item != NULL && json_is(sent, JSON_ARRAY))
		clean = clean_list(v, arg, sent, path);
	else
		clean = arg->type == ARG_ANY ? sent : cleaners[arg->type](v, arg, sent, path);
	if (v->error_count == earlier_errors && arg->check_members != NULL &&
	    (reason = arg->check_members(v->arena, clean)) != NULL)
		return add_error(v, path, arena_printf(v->arena, "Invalid value; %s", reason));
	if (v->error_count == earlier_errors && arg->check_schema != NULL &&
	    (reason = arg->check_schema(v->arena, arg->schema, clean)) != NULL)
		return add_error(v, path, reason);
	return clean;
}

const struct arg *
args_item(const struct arg *list)
{
	static const struct arg any_string = { .type = ARG_STRING };

	return list->item != NULL ? list->item : &any_string;
}

const struct json *
args_validate_root(
    struct arena *arena, const struct arg *root, const struct json *arguments, const char **errors)
{
	struct validation v = { .arena = arena, .errors.arena = arena };
	const struct json *clean = clean_object(
	    &v, root, json_is_nothing(arguments) ? json_new_object(arena) : arguments, NULL);

	if (v.error_count == 0)
		return clean;
	if (v.error_count > ERRORS_SHOWN)
		buf_puts(&v.errors, "; Additional validation errors omitted");
	*errors = has_given_up(&v) ? "arguments: Invalid arguments; check the input schema" :
				     buf_str(&v.errors).ptr;
	return NULL;
}

const struct json *
args_validate(struct arena *arena, const struct arg *fields, const struct json *arguments,
    const char **errors)
{
	struct arg root = { .type = ARG_OBJECT, .fields = fields != NULL ? fields : args_none };

	return args_validate_root(arena, &root, arguments, errors);
}

struct str
args_text(const struct json *object, const char *name)
{
	struct str text = str_trim(json_scalar_text(json_get(object, name)), STR_BLANKS);

	return text.len > 0 ? text : STR_NONE;
}
