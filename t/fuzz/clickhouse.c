/* What passes inspection stays in its parentheses, and a quoted name is always one token. */
#include <string.h>

#include "engine/clickhouse/dialect.h"
#include "engine/clickhouse/words.h"
#include "engine/statement.h"
#include "fuzz.h"

/* A second reading, byte by byte and with nested comments, as a current server has them. */
static void
check_enclosed(const char *at)
{
	size_t depth = 0, comments = 0;
	char closer = '\0';

	for (; *at != '\0'; at++) {
		if (closer != '\0') {
			if (*at == closer)
				closer = '\0';
			else if (*at == '\\' && closer != '\n')
				REQUIRE(*++at != '\0');
		} else if (strncmp(at, "/*", 2) == 0) {
			comments++, at++;
		} else if (comments > 0) {
			if (strncmp(at, "*/", 2) == 0)
				comments--, at++;
		} else if (strchr("'\"`", *at) != NULL) {
			closer = *at;
		} else if (*at == '#' || strncmp(at, "--", 2) == 0 || strncmp(at, "//", 2) == 0) {
			closer = '\n';
		} else {
			REQUIRE(strchr(";${\xe2", *at) == NULL && (*at != ')' || depth > 0));
			depth += *at == '(';
			depth -= *at == ')';
		}
	}
	REQUIRE(depth == 0 && comments == 0 && (closer == '\0' || closer == '\n'));
}

void
fuzz(struct arena *arena, struct str input)
{
	const struct dialect *dialect = &dialect_clickhouse;
	bool is_stored = dialect->inspect(arena, input, SQL_STORED, NULL) == NULL;
	bool is_ad_hoc = dialect->inspect(arena, input, SQL_AD_HOC, NULL) == NULL;
	struct statement_verdict verdict =
	    dialect->judge_statement(arena, arena_str(arena, input), false);
	struct buf name = { .arena = arena };

	REQUIRE(is_stored || !is_ad_hoc);
	if (is_stored) {
		check_enclosed(arena_cstr(arena, input));
		REQUIRE(!dialect->may_misread(arena, input, input));
	}
	if (verdict.kind != STATEMENT_INVALID)
		check_enclosed(arena_cstr(arena, verdict.text));
	if (verdict.kind > STATEMENT_FORBIDDEN)
		REQUIRE(dialect->needs_superset(arena, verdict.text, NULL) == NULL);

	dialect->write_identifier(&name, input);
	REQUIRE(lexer_first(&clickhouse_inspector.lexicon, buf_str(&name)).kind == LEXEME_QUOTED);
	REQUIRE(lexer_first(&clickhouse_inspector.lexicon, buf_str(&name)).text.len == name.len);
}
