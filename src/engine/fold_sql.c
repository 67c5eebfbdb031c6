/*
 * The steps of fold_text(), in SQL.  They need no extension, and nothing of the
 * database's locale, which decides what lower() does.
 */
#include "engine/fold_sql.h"
#include "base/fold.h"

static const struct fold_functions standard_functions = { "normalize", "normalize", ", NFKD",
	", NFC", "translate", "replace", "regexp_replace" };

static void
write_argument(struct sql *sql, struct str text)
{
	buf_puts(&sql->text, ", ");
	sql->dialect->write_string(sql, text);
}

static bool
expands(const struct fold_rule *rule)
{
	return str_count_characters(rule->to) > 1;
}

/* An aggregate is computed once for each value, and only for rows that the rules allow. */
void
fold_sql_write_match_with(struct sql *sql, const struct fold_functions *names,
    const struct fold_spelling *spelling, struct str expression, struct str regex)
{
	struct buf from = { .arena = sql->arena }, to = { .arena = sql->arena };
	size_t count;
	const struct fold_rule *rules = fold_rules_for(sql->arena, regex, &count);

	buf_printf(&sql->text, "%s(%s(%s(", spelling->regex_test, names->compose, names->translate);
	for (size_t i = 0; i < count; i++)
		if (expands(&rules[i]))
			buf_printf(&sql->text, "%s(", names->replace);
	buf_printf(&sql->text, "%s(%s(min(", names->regex_replace, names->decompose);
	sql->dialect->write_cast_text(&sql->text, expression);
	buf_printf(&sql->text, "%s)%s)", spelling->bytewise, names->nfkd);
	write_argument(sql, fold_accents(sql->arena));
	buf_printf(&sql->text, ", ''%s)", spelling->every_match);
	for (size_t i = 0; i < count; i++) {
		if (expands(&rules[i])) {
			write_argument(sql, rules[i].from);
			write_argument(sql, rules[i].to);
			buf_putc(&sql->text, ')');
		} else {
			buf_add(&from, rules[i].from);
			buf_add(&to, rules[i].to);
		}
	}
	write_argument(sql, buf_str(&from));
	write_argument(sql, buf_str(&to));
	buf_printf(&sql->text, ")%s)", names->nfc);
	write_argument(sql, regex);
	buf_putc(&sql->text, ')');
}

void
fold_sql_write_match(
    struct sql *sql, const struct fold_spelling *spelling, struct str expression, struct str regex)
{
	fold_sql_write_match_with(sql, &standard_functions, spelling, expression, regex);
}
