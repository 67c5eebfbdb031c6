/*
 *	---
 *	description: Review one region.
 *	arguments:
 *	  region: Its name
 *	  year?: The year, if not this one
 *	---
 *	Review {{region}} for {{user.first_name}}.
 */

#include "extension/prompt_file.h"
#include "base/fold.h"

#define NAME_BYTES STR_LETTERS STR_DIGITS "_-"
#define FILLED_MAX_BYTES ((size_t)1024 * 1024)

static const char *const user_fields[] = { "username", "email", "first_name", "last_name", NULL };

struct prompt_file {
	struct json *listing, *arguments;
	struct str body;
	bool is_public;
	struct json *seen; /* keys */
	bool in_arguments;
};

/* Takes the text up to the next {{name}} off `rest', and the name too; false at the end. */
static bool
next_placeholder(struct str *rest, struct str *plain, struct str *placeholder, struct str *name)
{
	struct str after;

	if (!str_cut(*rest, "{{", plain, &after) || !str_cut(after, "}}", name, &after)) {
		*plain = *rest;
		return false;
	}
	*placeholder = str_slice(*rest, plain->len, rest->len - after.len);
	*name = str_trim(*name, STR_BLANKS);
	*rest = after;
	return true;
}

/* Other braces stay, since a prompt about Superset may well quote Jinja. */
static struct str
substitute(const struct extension_call *call, struct str placeholder, struct str name)
{
	const struct prompt_file *file = call->item->data;
	struct str user, field;

	if (json_item_with(file->arguments, "name", name) != NULL)
		return json_str(json_find(call->arguments, name));
	if (str_cut(name, ".", &user, &field) && str_is(user, "user") &&
	    str_index(field, user_fields) >= 0)
		return json_str(json_find(call->caller, field));
	return placeholder;
}

static const struct json *
serve(struct extension_call *call)
{
	const struct prompt_file *file = call->item->data;
	struct arena *arena = call->request->arena;
	struct str rest = file->body, plain, placeholder, name;
	struct buf text = { .arena = arena };

	while (next_placeholder(&rest, &plain, &placeholder, &name)) {
		buf_add(&text, plain);
		buf_add(&text, substitute(call, placeholder, name));
		if (text.len > FILLED_MAX_BYTES) {
			call->error = "With these arguments the prompt would take more than 1 MiB.";
			return NULL;
		}
	}
	buf_add(&text, plain);
	return extension_prompt_result(arena, buf_str(&text));
}

static struct str
unquoted(struct str text)
{
	text = str_trim(text, STR_BLANKS);
	if (text.len >= 2 && (text.ptr[0] == '"' || text.ptr[0] == '\'') &&
	    text.ptr[text.len - 1] == text.ptr[0])
		return str_slice(text, 1, text.len - 1);
	return text;
}

static const char *
read_argument(struct prompt_file *file, struct str key, struct str value)
{
	struct str name = str_trim(key, "? ");
	struct json *argument;

	if (name.len == 0 || str_trim(name, NAME_BYTES).len > 0)
		return "an argument's name has only letters, digits, _ and -, as in \"  region: Its name\"";
	if (json_item_with(file->arguments, "name", name) != NULL)
		return "the argument is given twice";
	argument = json_push_object(file->arguments);
	json_put_str(argument, "name", name);
	json_put_str(argument, "description", value);
	json_put_bool(argument, "required", !str_ends(key, "?"));
	return NULL;
}

static const char *
read_field(struct prompt_file *file, struct str key, struct str value)
{
	static const char *const texts[] = { "name", "title", "description", NULL };
	static const char *const truths[] = { "false", "true", "no", "yes", NULL };
	struct arena *arena = json_arena(file->listing);
	int truth = str_index(fold_ascii(arena, value), truths);

	if (json_lists(file->seen, key))
		return "the key is given twice";
	json_push_str(file->seen, key);
	if ((file->in_arguments = str_is(key, "arguments")))
		return value.len == 0 ?
		    NULL :
		    "put each argument on an indented line below, as in \"  region: Its name\"";
	if (str_is(key, "protect")) {
		file->is_public = truth % 2 == 0;
		return truth >= 0 ? NULL : "protect is true or false";
	}
	if (str_index(key, texts) < 0)
		return "the keys are name, title, description, protect and arguments";
	if (value.len == 0 || str_trim(value, "|>+-").len == 0)
		return "write the value on the same line";
	json_put_str(file->listing, key.ptr, value);
	return NULL;
}

static const char *
read_line(struct prompt_file *file, struct str line)
{
	struct str key, value, text = str_trim(line, STR_BLANKS);

	if (text.len == 0 || text.ptr[0] == '#')
		return NULL;
	if (!str_cut(text, ":", &key, &value))
		return "write KEY: VALUE, or end the front matter with ---";
	key = str_trim(key, STR_BLANKS);
	if (file->in_arguments && text.ptr != line.ptr)
		return read_argument(file, key, unquoted(value));
	return read_field(file, fold_ascii(json_arena(file->listing), key), unquoted(value));
}

static const char *
read_front_matter(struct prompt_file *file, struct str text)
{
	struct str line = STR_NONE, rest = text;
	size_t number = 0;

	for (file->body = text; rest.len > 0 && str_trim(line, STR_BLANKS).len == 0; number++)
		str_cut(rest, "\n", &line, &rest);
	if (!str_is(str_trim(line, STR_BLANKS), "---"))
		return NULL;
	while (rest.len > 0) {
		const char *error;

		str_cut(rest, "\n", &line, &rest);
		number++;
		file->body = rest;
		if (str_is(str_trim(line, STR_BLANKS), "---"))
			return NULL;
		if ((error = read_line(file, line)) != NULL)
			return arena_printf(
			    json_arena(file->listing), "line %zu: %s", number, error);
	}
	return "its front matter has no closing ---";
}

/* An unused argument usually means a typo in its name. */
static const char *
check_body(const struct prompt_file *file)
{
	if (file->body.len == 0)
		return "it has no text";
	JSON_FOREACH (argument, file->arguments) {
		struct str wanted = json_get_str(argument->value, "name");
		struct str rest = file->body, plain, placeholder, name = STR_NONE;

		while (!str_eq(name, wanted))
			if (!next_placeholder(&rest, &plain, &placeholder, &name))
				return arena_printf(json_arena(file->listing),
				    "its text never uses {{%.*s}}", STR_ARG(wanted));
	}
	return NULL;
}

static struct str
with_plain_line_ends(struct arena *arena, struct str text)
{
	struct buf out = { .arena = arena };
	struct str line;

	while (str_cut(text, "\r", &line, &text)) {
		buf_add(&out, line);
		buf_puts(&out, str_starts(text, "\n") ? "" : "\n");
	}
	buf_add(&out, line);
	return buf_str(&out);
}

void
prompt_file_read(struct extension *extension, struct str name, struct str text)
{
	struct arena *arena = extension->arena;
	struct prompt_file *file = ARENA_NEW(arena, struct prompt_file);
	struct extension_item *item;

	file->seen = json_new_array(arena);
	file->listing = json_new_object(arena);
	file->arguments = json_put_array(file->listing, "arguments");
	json_put_str(file->listing, "name", name);
	json_put_printf(file->listing, "description", "Prompt: %.*s", STR_ARG(name));
	if (!str_is_text(text) || !str_is_utf8(name))
		extension->error = "it is not UTF-8 text; save it as that";
	else
		extension->error = read_front_matter(file, with_plain_line_ends(arena, text));
	file->body = str_trim(file->body, STR_BLANKS);
	if (extension->error != NULL || (extension->error = check_body(file)) != NULL)
		return;
	item = extension_add_item(extension, EXTENSION_PROMPT, file->listing);
	item->is_public = file->is_public;
	item->serve = serve;
	item->data = file;
}
