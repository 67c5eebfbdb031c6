#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/spelling.h"
#include "extension/servers_file.h"

#define MAX_FILE_BYTES ((size_t)1 << 20)
#define MAX_SERVERS 64
#define MAX_HEADERS 100

#define WORD_BYTES STR_LETTERS STR_DIGITS "_"
#define HEADER_BYTES WORD_BYTES "!#$%&'*+-.^`|~"

enum server_key {
	KEY_TYPE,
	KEY_COMMAND,
	KEY_ARGS,
	KEY_ENV,
	KEY_URL,
	KEY_HEADERS,
	KEY_ENABLED,
	KEY_DISABLED,
	KEY_PROTECT,
	KEY_PREFIX,
	KEYS,
};

/* The keys after "prefix" belong to other MCP hosts, and are accepted and ignored. */
static const char *const key_names[] = { "type", "command", "args", "env", "url", "headers",
	"enabled", "disabled", "protect", "prefix", "description", "timeout", "autoApprove",
	"alwaysAllow", NULL };

static const char *const inherited_variables[] = { "HOME", "LOGNAME", "PATH", "SHELL", "TERM",
	"USER" };

struct servers_reader {
	struct arena *arena;
	const struct json *values[KEYS]; /* null counts as absent */
	const char *error; /* the first */
};

static PRINTF_LIKE(2, 3) void set_error(struct servers_reader *r, const char *format, ...)
{
	if (r->error == NULL)
		r->error = FORMAT_ARGS(r->arena, format);
}

static struct str
trimmed(struct str text)
{
	return str_trim(text, STR_BLANKS);
}

static void
refuse_key(struct servers_reader *r, struct str key)
{
	size_t best = SPELLING_FAR;
	const char *meant = NULL;

	for (size_t i = 0; i < KEYS; i++) {
		size_t distance = spelling_distance(key, key_names[i]);

		if (distance < best) {
			best = distance;
			meant = key_names[i];
		}
	}
	if (meant != NULL)
		set_error(r, "\"%.*s\" is not a key; did you mean \"%s\"?", STR_ARG(key), meant);
	else
		set_error(r, "\"%.*s\" is not a key that " PACKAGE_NAME " knows", STR_ARG(key));
}

static void
read_keys(struct servers_reader *r, const struct json *entry)
{
	if (!json_is(entry, JSON_OBJECT)) {
		set_error(r, "its entry must be an object");
		return;
	}
	JSON_FOREACH (member, entry) {
		int key = str_index_nocase(trimmed(member->key), key_names);

		if (key < 0)
			refuse_key(r, trimmed(member->key));
		else if (key >= KEYS || json_is_nothing(member->value))
			continue;
		else if (r->values[key] != NULL)
			set_error(r, "\"%s\" is given twice", key_names[key]);
		else
			r->values[key] = member->value;
	}
}

static bool
is_switched_off(const struct servers_reader *r)
{
	return json_is_false(r->values[KEY_ENABLED]) || json_is_true(r->values[KEY_DISABLED]);
}

/* The key's value, unless it is absent or of another type. */
static const struct json *
value_of(struct servers_reader *r, enum server_key key, enum json_kind type)
{
	static const char *const forms[] = { [JSON_BOOL] = "true or false, without quotes",
		[JSON_STRING] = "a string",
		[JSON_ARRAY] = "a list of strings",
		[JSON_OBJECT] = "an object of strings" };

	if (r->values[key] == NULL || json_is(r->values[key], type))
		return r->values[key];
	set_error(r, "\"%s\" must be %s", key_names[key], forms[type]);
	return NULL;
}

/* Take what follows a "${" off `rest', and return what it stands for. */
static struct str
take_variable(struct servers_reader *r, struct str *rest, const char *place)
{
	struct str inside, name, fallback;
	bool is_closed = str_cut(*rest, "}", &inside, rest);
	bool has_fallback = str_cut(inside, ":-", &name, &fallback);
	struct str value = str_from(getenv(arena_cstr(r->arena, name = trimmed(name))));

	if (!is_closed || name.len == 0 || str_trim(name, WORD_BYTES).len > 0 ||
	    str_contains(inside, "${"))
		set_error(r, "%s has a ${ that is neither ${NAME} nor ${NAME:-default}", place);
	else if (value.ptr == NULL && !has_fallback)
		set_error(r, "%s needs the variable %.*s, which is not set%s", place, STR_ARG(name),
		    str_starts(name, "FACETD_") ? ", or is one of facetd's own settings" : "");
	return value.len == 0 && has_fallback ? fallback : value;
}

static struct str
expand(struct servers_reader *r, const struct json *value, const char *place)
{
	struct buf out = { .arena = r->arena };
	struct str rest = json_str(value), before;

	if (!json_is(value, JSON_STRING))
		set_error(r, "%s must be a string, in quotes", place);
	else if (str_has_nul(rest))
		set_error(r, "%s holds a NUL", place);
	while (r->error == NULL && str_cut(rest, "${", &before, &rest)) {
		buf_add(&out, before);
		buf_add(&out, take_variable(r, &rest, place));
		if (out.len > MAX_FILE_BYTES)
			set_error(r, "%s is too long", place);
	}
	if (r->error == NULL)
		buf_add(&out, before);
	return buf_str(&out);
}

static const char *
place_of(const struct servers_reader *r, enum server_key key, struct str name)
{
	return arena_printf(r->arena, "\"%.*s\" in \"%s\"", STR_ARG(name), key_names[key]);
}

static const char **
read_argv(struct servers_reader *r)
{
	struct str command = trimmed(expand(r, r->values[KEY_COMMAND], "\"command\""));
	const char **argv = NULL;
	size_t count = 0;

	if (command.len == 0)
		set_error(r, "\"command\" is empty");
	else if (str_contains(command, " ") && !str_contains(command, "/"))
		set_error(r, "\"command\" is the program alone; its arguments go in \"args\"");
	*ARENA_PUSH(r->arena, argv, count) = arena_cstr(r->arena, command);
	JSON_FOREACH (arg, value_of(r, KEY_ARGS, JSON_ARRAY)) {
		const char *place = arena_printf(r->arena, "item %zu of \"args\"", arg->index + 1);

		*ARENA_PUSH(r->arena, argv, count) = expand(r, arg->value, place).ptr;
	}
	*ARENA_PUSH(r->arena, argv, count) = NULL;
	return argv;
}

static const char **
read_environment(struct servers_reader *r)
{
	struct json *all = json_new_object(r->arena);
	const char **list = NULL;
	size_t count = 0;

	JSON_FOREACH (variable, value_of(r, KEY_ENV, JSON_OBJECT)) {
		struct str name = trimmed(variable->key);

		if (name.len == 0 || str_contains(name, "="))
			set_error(r, "a name in \"env\" is empty or holds a =");
		else if (json_find(all, name) != NULL)
			set_error(r, "%s is given twice", place_of(r, KEY_ENV, name));
		json_set(all, name,
		    json_string(r->arena, expand(r, variable->value, place_of(r, KEY_ENV, name))));
	}
	for (size_t i = 0; i < nitems(inherited_variables); i++) {
		const char *name = inherited_variables[i], *value = getenv(name);

		if (value != NULL && json_get(all, name) == NULL)
			json_put_cstr(all, name, value);
	}
	JSON_FOREACH (variable, all)
		*ARENA_PUSH(r->arena, list, count) = arena_printf(
		    r->arena, "%s=%s", variable->key.ptr, json_str(variable->value).ptr);
	*ARENA_PUSH(r->arena, list, count) = NULL;
	return list;
}

static bool
has_header(const char *const *list, size_t count, const char *start)
{
	for (size_t i = 0; i < count; i++)
		if (str_starts_nocase(str_from(list[i]), start))
			return true;
	return false;
}

static const char **
read_headers(struct servers_reader *r)
{
	static const char *const protocols_own[] = { "Accept", "Content-Type", "Content-Length",
		"MCP-Protocol-Version", "Mcp-Session-Id", "Mcp-Method", "Mcp-Name", NULL };
	const char **list = NULL;
	size_t count = 0;

	JSON_FOREACH (header, value_of(r, KEY_HEADERS, JSON_OBJECT)) {
		struct str name = trimmed(header->key), value;
		const char *place = place_of(r, KEY_HEADERS, name);

		if (name.len == 0 || str_trim(name, HEADER_BYTES).len > 0)
			set_error(r, "a name in \"headers\" is not that of a header");
		if (count == MAX_HEADERS)
			set_error(r, "it has more than %d headers", MAX_HEADERS);
		if (r->error != NULL)
			break;
		if (has_header(list, count, arena_printf(r->arena, "%.*s:", STR_ARG(name))))
			set_error(r, "%s is given twice", place);
		value = trimmed(expand(r, header->value, place));
		if (str_contains(value, "\n") || str_contains(value, "\r"))
			set_error(r, "%s holds a line break", place);
		if (str_index_nocase(name, protocols_own) < 0)
			*ARENA_PUSH(r->arena, list, count) =
			    arena_printf(r->arena, "%.*s: %.*s", STR_ARG(name), STR_ARG(value));
	}
	*ARENA_PUSH(r->arena, list, count) = NULL;
	return list;
}

static const char *
read_url(struct servers_reader *r)
{
	struct str url = trimmed(expand(r, r->values[KEY_URL], "\"url\""));

	if (!str_starts_nocase(url, "http://") && !str_starts_nocase(url, "https://"))
		set_error(r, "\"url\" must start with http:// or https://");
	return arena_cstr(r->arena, url);
}

static bool
is_remote(struct servers_reader *r)
{
	static const char *const types[] = { "stdio", "http", "streamable-http", "streamable_http",
		"streamableHttp", NULL };
	struct str type = trimmed(json_str(value_of(r, KEY_TYPE, JSON_STRING)));
	bool has_url = r->values[KEY_URL] != NULL;

	if (str_is_nocase(type, "sse"))
		set_error(r,
		    "\"type\" names the old HTTP+SSE transport, which is not spoken; use \"http\""
		    " and the server's Streamable HTTP address");
	else if (type.ptr != NULL && str_index_nocase(type, types) < 0)
		set_error(r, "\"type\" must be \"stdio\" or \"http\"");
	else if (has_url == (r->values[KEY_COMMAND] != NULL))
		set_error(r, "it needs either \"command\" or \"url\"");
	else if (type.ptr != NULL && has_url != (str_index_nocase(type, types) > 0))
		set_error(r, "\"type\" does not go with \"%s\"", has_url ? "url" : "command");
	else if (has_url && json_count(r->values[KEY_ARGS]) + json_count(r->values[KEY_ENV]) > 0)
		set_error(r, "\"args\" and \"env\" do not go with \"url\"");
	else if (!has_url && json_count(r->values[KEY_HEADERS]) > 0)
		set_error(r, "\"headers\" does not go with \"command\"");
	return has_url;
}

static enum server_protection
read_protection(struct servers_reader *r)
{
	const struct json *protect = r->values[KEY_PROTECT];

	if (json_is_false(protect))
		return SERVER_PUBLIC;
	if (str_is_nocase(trimmed(json_str(protect)), "declared"))
		return SERVER_AS_DECLARED;
	if (protect != NULL && !json_is_true(protect))
		set_error(r, "\"protect\" must be true or false, without quotes, or \"declared\"");
	return SERVER_PROTECTED;
}

static const char *
read_prefix(struct servers_reader *r, struct str name)
{
	const struct json *given = value_of(r, KEY_PREFIX, JSON_STRING);
	struct str prefix = given != NULL ? trimmed(json_str(given)) : name;

	if (name.len == 0)
		set_error(r, "its name is empty");
	if (str_trim(prefix, WORD_BYTES ".-").len > 0)
		set_error(r, "%s may hold only ASCII letters, digits, _, - and dots",
		    given != NULL ? "\"prefix\"" : "without a \"prefix\", its name");
	return prefix.len > 0 ? arena_cstr(r->arena, prefix) : NULL;
}

struct server_entry
servers_file_entry(struct arena *arena, const struct json_member *member)
{
	struct server_entry entry = { .name = arena_cstr(arena, member->key) };
	struct servers_reader r = { .arena = arena };

	read_keys(&r, member->value);
	value_of(&r, KEY_ENABLED, JSON_BOOL);
	value_of(&r, KEY_DISABLED, JSON_BOOL);
	entry.protection = read_protection(&r);
	entry.prefix = read_prefix(&r, member->key);
	if (is_remote(&r)) {
		entry.url = read_url(&r);
		entry.headers = read_headers(&r);
	} else {
		entry.argv = read_argv(&r);
		entry.environment = read_environment(&r);
	}
	entry.error = r.error;
	return entry;
}

static struct str
read_text(struct servers_reader *r, const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	struct buf text = { .arena = r->arena };
	ssize_t count = -1;
	char chunk[4096];

	if (fd < 0 && errno == ENOENT)
		return STR("{\"mcpServers\":{}}");
	while (
	    fd >= 0 && text.len <= MAX_FILE_BYTES && (count = read(fd, chunk, sizeof(chunk))) > 0)
		buf_add(&text, (struct str){ chunk, (size_t)count });
	if (count < 0)
		set_error(r, "%s", strerror(errno));
	else if (count > 0)
		set_error(r, "it is larger than 1 MiB");
	else if (str_has_nul(buf_str(&text)))
		set_error(r, "it is not UTF-8 text; if it is UTF-16, save it as UTF-8");
	if (fd >= 0)
		close(fd);
	return str_skip_bom(buf_str(&text));
}

static const struct json *
parse(struct servers_reader *r, struct str text)
{
	const char *error, *hint = "";
	struct str rest;
	const struct json *document =
	    json_read_locating(r->arena, text, JSON_LIMITS, &error, &rest);
	size_t line = 1;

	if (document != NULL)
		return document;
	for (size_t i = 0; i < text.len - rest.len; i++)
		line += text.ptr[i] == '\n' || (text.ptr[i] == '\r' && text.ptr[i + 1] != '\n');
	if (str_contains(str_from(error), "repeats"))
		hint = " (it is the one that ends here)";
	else if (str_starts(rest, "/") || str_starts(rest, "#"))
		hint = " (JSON has no comments)";
	else if (str_starts(rest, "}") || str_starts(rest, "]"))
		hint = " (JSON allows no comma before a closing bracket)";
	set_error(r, "line %zu: %s%s", line, error, hint);
	return NULL;
}

static const struct json *
find_servers(struct servers_reader *r, const struct json *document)
{
	const struct json *servers = NULL;

	JSON_FOREACH (member, document) {
		struct str key = trimmed(member->key);

		if (!str_is_nocase(key, "mcpServers")) {
			if (spelling_distance(key, "mcpServers") != SPELLING_FAR)
				set_error(r, "\"%.*s\" is not a key; did you mean \"mcpServers\"?",
				    STR_ARG(key));
		} else if (servers != NULL) {
			set_error(r, "\"mcpServers\" is given twice");
		} else {
			servers = member->value;
		}
	}
	if (!json_is(servers, JSON_OBJECT))
		set_error(
		    r, "it must be an object in which \"mcpServers\" is an object of servers");
	return r->error == NULL ? servers : NULL;
}

const struct json *
servers_file_read(struct arena *arena, const char *path, const char **error)
{
	struct servers_reader file = { .arena = arena };
	struct json *enabled = json_new_object(arena);
	const struct json *servers = find_servers(&file, parse(&file, read_text(&file, path)));

	JSON_FOREACH (member, servers) {
		struct servers_reader entry = { .arena = arena };
		struct str name = trimmed(member->key);

		read_keys(&entry, member->value);
		if (is_switched_off(&entry))
			continue;
		if (json_find(enabled, name) != NULL)
			set_error(&file, "the server \"%.*s\" is given twice", STR_ARG(name));
		else if (json_count(enabled) == MAX_SERVERS)
			set_error(&file, "it has more than %d enabled servers", MAX_SERVERS);
		else
			json_add(enabled, name, member->value);
	}
	if (file.error == NULL)
		return enabled;
	*error = arena_printf(arena, "%s: %s", path, file.error);
	return NULL;
}
