#include "engine/statement.h"
#include "engine/engine.h"
#include "engine/splitting.h"
#include "engine/validate_sql.h"
#include "template/template.h"

static const char *
text_error(struct arena *arena, const struct database *database, struct str text)
{
	const struct dialect *dialect = dialect_of(database);

	if (!str_is_text(text))
		return "is not text";
	if (text.len > STATEMENT_MAX_BYTES)
		return arena_printf(arena, "is longer than %d bytes", STATEMENT_MAX_BYTES);
	if (template_has_markup(text))
		return "holds {{, {% or {#, which Superset might render as a template. Part the two"
		       " characters, as in '{' || '{1}}', or write an array as ARRAY[...]";
	if (dialect == NULL)
		return validate_portable(arena, text);
	return dialect->may_escape_quotes && str_contains(text, "\\'") ?
	    "holds a backslash before a quote, which servers read in different ways" :
	    NULL;
}

struct statement_verdict
statement_judge(struct arena *arena, const struct database *database, struct str text)
{
	struct statement_verdict verdict = { .reason = text_error(arena, database, text) };
	const char *risk;

	if (verdict.reason == NULL)
		verdict = dialect_to_inspect(database)->judge_statement(
		    arena, arena_str(arena, text), dialect_of(database) == NULL);
	if (verdict.kind != STATEMENT_INVALID && (risk = splitting_risk(verdict.text)) != NULL)
		verdict = (struct statement_verdict){ .reason = risk };
	if (verdict.reason != NULL)
		verdict.reason = arena_printf(arena, "The SQL %s.", verdict.reason);
	return verdict;
}

struct statement_verdict
statement_judge_to_run(struct arena *arena, const struct database *database, struct str text)
{
	const struct dialect *dialect = dialect_of(database);
	struct statement_verdict verdict;

	if (dialect != NULL && dialect->part_markup != NULL && str_is_text(text) &&
	    text.len <= STATEMENT_MAX_BYTES && template_has_markup(text)) {
		/* A text of the same length gives a syntax error's place in the caller's own. */
		verdict = statement_judge(arena, database, dialect->part_markup(arena, text, "("));
		if (verdict.kind == STATEMENT_INVALID)
			return verdict;
		text = dialect->part_markup(arena, text, NULL);
	}
	verdict = statement_judge(arena, database, text);
	if (verdict.kind == STATEMENT_QUERY && dialect != NULL && dialect->enclose_limit != NULL)
		verdict.text = dialect->enclose_limit(arena, verdict.text);
	return verdict;
}
