#include "cli/setup/draft.h"
#include "base/base64.h"
#include "base/buf.h"
#include "base/config.h"

#define NAME_BYTES "abcdefghijklmnopqrstuvwxyz_" STR_DIGITS

/* Not a section of facetd.conf.  It has a setting's file, in base64, under the setting's name. */
#define SECRETS_SECTION "secrets"

static const char *const secret_settings[] = { "metadata_password_file", "secret_key_file",
	"jwt_secret_key_file", "guest_secret_file", "jwt_secret_file", "jwt_public_key_file",
	NULL };

/* NULL unless it could name a section or a setting. */
static const char *
name_from(struct arena *arena, struct str text)
{
	const char *name = arena_cstr(arena, str_trim(text, STR_BLANKS));

	return str_is_made_of(name, NAME_BYTES) ? name : NULL;
}

struct draft_line *
draft_find(const struct draft *draft, const char *section, const char *name)
{
	for (size_t i = 0; i < draft->count; i++) {
		struct draft_line *line = &draft->lines[i];

		if (strcmp(line->section, section) == 0 && str_is(str_from(line->name), name))
			return line;
	}
	return NULL;
}

const char *
draft_get(const struct draft *draft, const char *section, const char *name)
{
	const struct draft_line *line = draft_find(draft, section, name);

	return line != NULL ? arena_cstr(draft->arena, config_text_value(str_from(line->text))) :
			      NULL;
}

struct draft_line *
draft_set(struct draft *draft, const char *section, const char *name, const char *text)
{
	struct draft_line *line = draft_find(draft, section, name);

	if (text[0] == '\0') {
		if (line != NULL)
			*line = (struct draft_line){ .section = section };
		return NULL;
	}
	if (line == NULL)
		line = ARENA_PUSH(draft->arena, draft->lines, draft->count);
	*line = (struct draft_line){ section, name, text, STR_NONE };
	return line;
}

bool
draft_assign(struct draft *draft, const char *assignment)
{
	struct str setting, value, before, after;
	const char *section, *name;

	if (strpbrk(assignment, "\r\n") != NULL ||
	    !str_cut(str_from(assignment), "=", &setting, &value) ||
	    !str_cut(setting, ".", &before, &after) ||
	    (section = name_from(draft->arena, before)) == NULL ||
	    (name = name_from(draft->arena, after)) == NULL)
		return false;
	draft_set(draft, section, name, arena_cstr(draft->arena, str_trim(value, STR_BLANKS)));
	return true;
}

bool
draft_names_secret(const struct draft_line *line)
{
	return str_index(str_from(line->name), secret_settings) >= 0;
}

const char *
draft_secret_path(struct arena *arena, const struct draft_line *line)
{
	char *path = arena_printf(
	    arena, "credentials/%.*s", (int)(strlen(line->name) - strlen("_file")), line->name);

	for (char *at = path; (at = strchr(at, '_')) != NULL;)
		*at = '-';
	return path;
}

static bool
take_secret(struct draft *draft, const char *name, struct str encoded)
{
	for (size_t i = 0; i < draft->count; i++) {
		struct draft_line *line = &draft->lines[i];

		if (draft_names_secret(line) && strcmp(line->name, name) == 0)
			return encoded.len > 0 &&
			    base64_decode(draft->arena, encoded, BASE64_PADDED, &line->secret);
	}
	return false;
}

static bool
take_line(struct draft *draft, const char **section, struct str line)
{
	struct str before, value;
	const char *name;

	if (str_starts(line, "[") && str_ends(line, "]"))
		return (*section = name_from(draft->arena, str_slice(line, 1, line.len - 1))) !=
		    NULL;
	if (str_starts(line, "#") || str_starts(line, ";")) {
		if (*section != NULL && strcmp(*section, SECRETS_SECTION) != 0)
			*ARENA_PUSH(draft->arena, draft->lines, draft->count) =
			    (struct draft_line){ .section = *section,
				    .text = arena_cstr(draft->arena, line) };
		return true;
	}
	if (*section == NULL || !str_cut(line, "=", &before, &value) ||
	    (name = name_from(draft->arena, before)) == NULL ||
	    draft_find(draft, *section, name) != NULL)
		return false;
	value = str_trim(value, STR_BLANKS);
	if (strcmp(*section, SECRETS_SECTION) == 0)
		return take_secret(draft, name, value);
	draft_set(draft, *section, name, arena_cstr(draft->arena, value));
	return true;
}

const char *
draft_parse(struct draft *draft, struct str text)
{
	const char *section = NULL;
	struct str line;

	text = str_skip_bom(text);
	if (str_trim(text, STR_BLANKS).len == 0)
		return "is empty; did facetd-import fail?";
	if (!str_is_text(text))
		return "is not UTF-8 text";
	for (size_t number = 1; text.len > 0; number++) {
		if (!str_cut(text, "\n", &line, &text))
			text = STR_NONE;
		line = str_trim(line, STR_BLANKS);
		if (number > DRAFT_MAX_LINES)
			return arena_printf(draft->arena, "has over %d lines", DRAFT_MAX_LINES);
		if (line.len > 0 && (str_contains(line, "\r") || !take_line(draft, &section, line)))
			return arena_printf(draft->arena,
			    "is not what facetd-import prints; see its line %zu", number);
	}
	if (draft_find(draft, "superset", "metadata") == NULL)
		return "is not what facetd-import prints: it lacks metadata in [superset]";
	return NULL;
}

static bool
starts_section(const struct draft *draft, size_t at)
{
	for (size_t i = 0; i < at; i++)
		if (strcmp(draft->lines[i].section, draft->lines[at].section) == 0)
			return false;
	return true;
}

static void
add_section(struct buf *out, const struct draft *draft, const char *section)
{
	buf_printf(out, "\n[%s]\n", section);
	for (size_t i = 0; i < draft->count; i++) {
		const struct draft_line *line = &draft->lines[i];

		if (line->text == NULL || strcmp(line->section, section) != 0)
			continue;
		if (line->name == NULL)
			buf_printf(out, "%s\n", line->text);
		else
			buf_printf(out, "%s = %s\n", line->name,
			    line->secret.ptr != NULL ? draft_secret_path(draft->arena, line) :
						       line->text);
	}
}

struct str
draft_text(const struct draft *draft)
{
	struct buf out = { .arena = draft->arena };

	buf_puts(&out, "# Written by \"facetd setup\".  facetd.conf(5) describes each setting.\n");
	for (size_t i = 0; i < draft->count; i++)
		if (starts_section(draft, i))
			add_section(&out, draft, draft->lines[i].section);
	return buf_str(&out);
}
