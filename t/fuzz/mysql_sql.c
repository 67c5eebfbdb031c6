/* What passes inspection stays in its parentheses under each sql_mode. */
#include <string.h>

#include "engine/mysql/dialect.h"
#include "engine/statement.h"
#include "fuzz.h"
#include "superset/store/release.h"

/* A second reading, byte by byte.  A backslash escapes inside the quotes that are `escaping'. */
static void
check_enclosed(const char *at, const char *escaping)
{
	size_t depth = 0;
	char closer = '\0';

	for (; *at != '\0'; at++) {
		if (closer != '\0') {
			if (*at == closer)
				closer = '\0';
			else if (*at == '\\' && strchr(escaping, closer) != NULL)
				REQUIRE(*++at != '\0');
		} else if (strncmp(at, "/*", 2) == 0) {
			REQUIRE(at[2] != '!' && strncmp(at + 2, "M!", 2) != 0);
			REQUIRE((at = strstr(at + 2, "*/")) != NULL);
			at++;
		} else if (strchr("'\"`", *at) != NULL) {
			closer = *at;
		} else if (*at == '#' ||
		    (strncmp(at, "--", 2) == 0 && (unsigned char)at[2] <= ' ')) {
			closer = '\n';
		} else {
			REQUIRE(strchr(";$[{\\?", *at) == NULL && (*at != ')' || depth > 0));
			depth += *at == '(';
			depth -= *at == ')';
		}
	}
	REQUIRE(depth == 0 && (closer == '\0' || closer == '\n'));
}

/* By default, with ANSI_QUOTES, and with NO_BACKSLASH_ESCAPES. */
static void
check_in_each_mode(struct arena *arena, struct str text)
{
	static const char *const modes[] = { "'\"", "'", "" };

	for (size_t i = 0; i < nitems(modes); i++)
		check_enclosed(arena_cstr(arena, text), modes[i]);
}

void
fuzz(struct arena *arena, struct str input)
{
	const struct dialect *dialect = &dialect_mysql;
	const struct release release = { .forbids_more_functions = true };
	bool is_stored = dialect->inspect(arena, input, SQL_STORED, NULL) == NULL;
	struct statement_verdict verdict =
	    dialect->judge_statement(arena, arena_str(arena, input), false);
	struct buf name = { .arena = arena };

	REQUIRE(is_stored || dialect->inspect(arena, input, SQL_AD_HOC, NULL) != NULL);
	REQUIRE(!dialect->may_misread(arena, input, input) || !is_stored);
	if (is_stored) {
		check_in_each_mode(arena, input);
		dialect->needs_superset(arena, input, &release);
	}
	if (verdict.kind != STATEMENT_INVALID)
		check_in_each_mode(arena, verdict.text);
	REQUIRE((verdict.reason == NULL) == (verdict.kind >= STATEMENT_REPORTS));

	dialect->write_identifier(&name, input);
	if (str_is_text(input))
		REQUIRE(dialect->inspect(arena, buf_str(&name), SQL_STORED, NULL) == NULL);
}
