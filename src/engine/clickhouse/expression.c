/*
 * A ClickHouse expression can do two things without a sub-query.  An alias holds for the whole
 * query, so ('West' AS region) would replace that column in a row rule, and some functions take
 * an alias without AS.  And `x IN name' reads a table.  So operands and operators must alternate
 * here, and a list must begin with a literal.
 */
#include <ctype.h>

#include "engine/clickhouse/expression.h"
#include "engine/clickhouse/words.h"
#include "superset/model/dataset.h"

#define ALIAS \
	"may define an alias, which would hold in the whole query; leave the name out of the SQL"

/* Inside parentheses, brackets or a CASE. */
struct expression_level {
	struct str function; /* the word before the parenthesis, until an argument ends */
	struct str case_word; /* the last of CASE, WHEN, THEN and ELSE; else empty */
};

struct expression_scan {
	struct str rest, previous;
	bool has_operand; /* so that an operator is due */
	struct expression_level levels[CLICKHOUSE_DEPTH_MAX], *level;
};

static struct lexeme
take(struct str *text)
{
	return lexer_next(&clickhouse_inspector.lexicon, text);
}

static struct lexeme
peek(struct str text)
{
	return take(&text);
}

static bool
begins_with_digit(struct str word)
{
	return word.len > 0 && isdigit((unsigned char)word.ptr[0]);
}

/* A name may begin with a digit. */
static bool
is_literal(struct lexeme token)
{
	if (token.kind == LEXEME_WORD)
		return str_trim(token.text, STR_DIGITS).len == 0;
	return token.kind == LEXEME_QUOTED && !clickhouse_is_name(token);
}

static bool
begins_list(struct str text)
{
	struct lexeme token = take(&text);

	for (size_t i = 0; i < CLICKHOUSE_DEPTH_MAX && str_is(token.text, "("); i++)
		token = take(&text);
	return is_literal(token) ||
	    word_is_in(token.text, WORDS("[", "-", "null", "true", "false"));
}

/* INTERVAL takes a literal, and then perhaps a unit.  Otherwise it is a column's name. */
static void
skip_interval(struct expression_scan *s)
{
	struct lexeme amount = peek(s->rest);
	struct str unit;

	if (!is_literal(amount))
		return;
	take(&s->rest);
	unit = peek(s->rest).text;

	/* A string that holds its unit, as '1 day' does, would take the next word for an alias. */
	if (amount.kind == LEXEME_QUOTED && str_trim(amount.text, "'-" STR_DIGITS).len > 0)
		return;
	if (unit.len > 0 && tolower((unsigned char)unit.ptr[unit.len - 1]) == 's')
		unit.len--;
	if (word_is_in(
		unit, WORDS("second", "minute", "hour", "day", "week", "month", "quarter", "year")))
		take(&s->rest);
}

static const char *
enter(struct expression_scan *s, struct expression_level level)
{
	if (s->level == &s->levels[CLICKHOUSE_DEPTH_MAX - 1])
		return "nests too deeply";
	*++s->level = level;
	return NULL;
}

/* Out of their order, the server takes these words for names. */
static const char *
case_word_error(struct expression_scan *s, struct str word)
{
	struct str last = s->level->case_word;

	s->level->case_word = word;
	if (str_is_nocase(word, "when"))
		return word_is_in(last, WORDS("case", "then")) ? NULL : ALIAS;
	if (!str_is_nocase(word, "end"))
		return str_is_nocase(last, str_is_nocase(word, "then") ? "when" : "then") ? NULL :
											    ALIAS;
	if (!word_is_in(last, WORDS("then", "else")))
		return ALIAS;
	s->level--;
	s->has_operand = true;
	return NULL;
}

static const char *
operand_error(struct expression_scan *s, struct lexeme token)
{
	struct str word = token.text;

	if (!str_is(s->previous, ".")) {
		if (str_is_nocase(word, "case"))
			return enter(s, (struct expression_level){ .case_word = word });
		if (str_is_nocase(word, "when") && str_is_nocase(s->previous, "case"))
			return case_word_error(s, word);
		if (str_is_nocase(word, "not") ||
		    (str_is_nocase(word, "distinct") && str_is(s->previous, "(") &&
			word_is_in(s->level->function, WORDS("count", "sum", "avg"))))
			return NULL;
		if (str_is_nocase(word, "interval"))
			skip_interval(s);
		else if (word_is_in(word, WORDS("date", "timestamp")) && is_literal(peek(s->rest)))
			take(&s->rest);
	}
	s->has_operand = true;
	return word_is_in(word,
		   WORDS("and", "as", "between", "case", "else", "from", "ilike", "in", "is",
		       "like", "or", "then", "when")) ?
	    "has a keyword where a value belongs" :
	    NULL;
}

static const char *
operator_error(struct expression_scan *s, struct str word)
{
	struct str after = s->rest;

	if (str_is_nocase(word, "not"))
		return word_is_in(peek(after).text, WORDS("in", "like", "ilike", "between")) ?
		    NULL :
		    ALIAS;
	s->has_operand = false;
	if (str_is_nocase(word, "in"))
		return begins_list(after) ?
		    NULL :
		    "may read a table with IN; begin the list with a literal, as in IN (1, 2)";

	/* Only a type ends a CAST or takes arguments. */
	if (str_is_nocase(word, "as"))
		return str_is_nocase(s->level->function, "cast") &&
			take(&after).kind == LEXEME_WORD &&
			word_is_in(take(&after).text, WORDS("(", ")")) ?
		    NULL :
		    ALIAS;
	if (word_is_in(word, WORDS("when", "then", "else", "end")))
		return case_word_error(s, word);
	if (str_is_nocase(word, "from"))
		return word_is_in(s->level->function, WORDS("extract", "substring")) ? NULL : ALIAS;
	if (str_is_nocase(word, "is"))
		return word_is_in(peek(after).text, WORDS("not", "null")) ? NULL : ALIAS;
	return word_is_in(word, WORDS("and", "or", "like", "ilike", "between")) ? NULL : ALIAS;
}

static const char *
symbol_error(struct expression_scan *s, char symbol)
{
	bool had_operand = s->has_operand;

	s->has_operand = symbol == ')' || symbol == ']';
	if (symbol == '(' || symbol == '[')
		return enter(s,
		    (struct expression_level){
			.function = had_operand && symbol == '(' ? s->previous : STR_NONE });
	if ((s->has_operand || symbol == ',') && s->level->case_word.len > 0)
		return ALIAS;
	if (s->has_operand) {
		s->level--;
	} else if (symbol == ',') {
		s->level->function = STR_NONE;
	} else if (symbol == '*' && !had_operand) {
		s->has_operand = true;
		if (!str_is_nocase(s->level->function, "count"))
			return "may stand for several columns";
	} else if (symbol == '.' && !is_literal(peek(s->rest)) &&
	    (!had_operand || begins_with_digit(s->previous) ||
		begins_with_digit(peek(s->rest).text))) {
		/* "1." and ".1" are numbers by themselves, so the letters after could be an alias.
		 */
		return ALIAS;
	}
	return NULL;
}

const char *
clickhouse_expression_error(struct str text)
{
	struct expression_scan s = { .rest = text, .previous = STR("") };
	const char *error = NULL;
	struct lexeme token;

	s.level = s.levels;
	while (error == NULL && (token = take(&s.rest)).kind != LEXEME_END) {
		if (token.kind == LEXEME_SYMBOL)
			error = symbol_error(&s, token.text.ptr[0]);
		else if (s.has_operand)
			error = operator_error(&s, token.text);
		else
			error = operand_error(&s, token);
		s.previous = token.text;
	}
	return error == NULL && s.level != s.levels ? ALIAS : error;
}

/* A stored type may omit LowCardinality, but servers allow that only around text by default. */
static bool
has_no_dictionary(const struct dataset *dataset, struct str name)
{
	const struct column *column = dataset_column(dataset, str_trim(name, "`\""));
	enum generic_type type;

	if (column == NULL)
		return (begins_with_digit(name) &&
			   word_is_in(str_trim(name, STR_DIGITS), WORDS("", "e"))) ||
		    word_is_in(name,
			WORDS("and", "as", "between", "case", "distinct", "else", "end", "false",
			    "in", "is", "not", "null", "or", "then", "true", "when"));
	type = column_stored_type(column);
	return column->expression.len == 0 && !str_starts_nocase(column->type, "lowcardinality") &&
	    (type == GENERIC_NUMERIC || type == GENERIC_BOOLEAN || type == GENERIC_TEMPORAL);
}

const char *
clickhouse_hidden_value_error(struct arena *arena, struct str text, const struct dataset *dataset)
{
	struct str previous = STR(""), function = STR(""); /* whose first argument is due */
	struct lexeme token;

	for (; (token = take(&text)).kind != LEXEME_END; previous = token.text) {
		struct str next = peek(text).text;
		bool is_aggregated = str_is(next, ")") &&
		    word_is_in(function, WORDS("count", "max", "min", "uniq", "uniqexact"));

		if (clickhouse_is_name(token) && !str_is(next, "(") && !is_aggregated &&
		    !str_is_nocase(previous, "as") && !has_no_dictionary(dataset, token.text))
			return arena_printf(arena,
			    "computes with %.*s, which on this dataset needs a saved metric or column",
			    STR_ARG(token.text));
		if (!str_is_nocase(token.text, "distinct"))
			function = str_is(token.text, "(") ? previous : STR("");
	}
	return NULL;
}
