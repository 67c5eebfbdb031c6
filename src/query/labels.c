#include <ctype.h>

#include "base/fold.h"
#include "base/yield.h"
#include "query/labels.h"

#define QUOTES "'\"`"
#define HASH_DIGITS 6

struct label_search {
	enum alias_reach reach;
	struct str text, label;
	bool is_column; /* a column of the table has the label's name */
};

/* What surrounds a place in the text. */
struct text_place {
	size_t at, depth;
	size_t call_depth; /* of the outermost call that hides aliases, or 0 */
	char quote;
	bool is_unsure; /* after a comment or an escape, which engines read differently */
};

static enum alias_reach
reach_of(const struct sql *sql)
{
	return sql->dialect->alias_reach != NULL ? sql->dialect->alias_reach(sql) : REACH_SORT_KEYS;
}

static bool
is_among(struct str text, size_t at, const char *bytes)
{
	return at < text.len && text.ptr[at] != '\0' && strchr(bytes, text.ptr[at]) != NULL;
}

static bool
is_word_at(struct str text, size_t at)
{
	return at < text.len && str_is_word_byte(text.ptr[at]);
}

/* In an aggregate, a column wins over an alias of its name. */
static bool
opens_hiding_call(const struct label_search *s, size_t end)
{
	size_t start;

	while (is_among(s->text, end - 1, STR_BLANKS))
		end--;
	for (start = end; is_word_at(s->text, start - 1);)
		start--;
	if (s->reach == REACH_SORT_KEYS)
		return start < end;
	return s->reach == REACH_GROUPS && s->is_column &&
	    str_index(str_slice(s->text, start, end),
		WORDS("sum", "count", "avg", "min", "max", "group_concat", "std", "stddev",
		    "stddev_pop", "stddev_samp", "variance", "var_pop", "var_samp")) >= 0;
}

static void
advance(const struct label_search *s, struct text_place *here, size_t to)
{
	for (; here->at < to; here->at++) {
		struct str rest = str_slice(s->text, here->at, s->text.len);
		char c = rest.ptr[0];

		here->is_unsure |= c == '\\';
		if (here->quote != '\0') {
			if (c == here->quote)
				here->quote = '\0';
		} else if (is_among(rest, 0, QUOTES)) {
			here->quote = c;
		} else if (c == '(') {
			here->depth++;
			if (here->call_depth == 0 && opens_hiding_call(s, here->at))
				here->call_depth = here->depth;
		} else if (c == ')') {
			if (here->depth-- == here->call_depth)
				here->call_depth = 0;
		} else {
			here->is_unsure |= is_among(rest, 0, "#$") || str_starts(rest, "--") ||
			    str_starts(rest, "/*") || str_starts(rest, "//");
		}
	}
}

/* Whether the label, found at `at', is a whole name and not that of a function. */
static bool
is_name(const struct label_search *s, size_t at)
{
	size_t end = at + s->label.len;
	bool is_word = true, is_number = true;

	if (s->reach == REACH_ALL_HASHED) {
		if (!is_among(s->text, end++, "_"))
			return false;
		for (size_t i = 0; i < HASH_DIGITS; i++)
			if (!is_among(s->text, end++, STR_DIGITS "abcdef"))
				return false;
	}
	if (is_among(s->text, at - 1, "\"`") && is_among(s->text, end, "\"`"))
		return true;
	for (size_t i = 0; i < s->label.len; i++) {
		is_word &= is_word_at(s->label, i) || s->label.ptr[i] == '$';
		is_number &= isdigit((unsigned char)s->label.ptr[i]) != 0;
	}
	return is_word && !is_number && !is_word_at(s->text, at - 1) && !is_word_at(s->text, end) &&
	    !is_among(s->text, end, "(");
}

static bool
may_name(const struct label_search *s)
{
	struct text_place here = { 0 };
	const char *found;

	/* The quote that encloses a name is doubled or escaped within it. */
	for (size_t i = 0; i < s->label.len; i++)
		if (is_among(s->label, i, "\"`") &&
		    (str_contains(s->text, "\"\"") || str_contains(s->text, "``") ||
			str_contains(s->text, "\\")))
			return true;
	for (size_t at = 0; s->label.len > 0 && at < s->text.len; at++) {
		found = memmem(s->text.ptr + at, s->text.len - at, s->label.ptr, s->label.len);
		if (found == NULL)
			break;
		yield_point();
		advance(s, &here, at = (size_t)(found - s->text.ptr));
		if (is_name(s, at) &&
		    (here.is_unsure || (here.quote != '\'' && here.call_depth == 0)))
			return true;
	}
	return false;
}

/* Case tells names apart only where aliases reach everywhere. */
static struct str
comparable(const struct sql *sql, struct str text)
{
	return reach_of(sql) >= REACH_ALL ? text : fold_lower(sql->arena, text);
}

static bool
may_name_field(const struct sql *sql, struct str text, const struct field *field)
{
	const struct column *column = dataset_column(grant_dataset(sql->grant), field->label);
	struct label_search s = { reach_of(sql), text, comparable(sql, field->label),
		column != NULL && column->expression.len == 0 };

	/* A plain column under its own name means the same either way. */
	if (s.reach != REACH_ALL_HASHED && s.is_column && field->kind == FIELD_COLUMN &&
	    str_eq(field->text, field->label) && field->aggregate == AGGREGATE_NONE &&
	    field->grain.len == 0 && !field->reads_epoch)
		return false;
	return may_name(&s);
}

/* A label that the text may name, or none. */
static struct str
named_label(const struct sql *sql, struct str text, size_t own)
{
	const struct plan *plan = sql->plan;
	const struct select_list *select = &plan->table.select;
	struct field listed[2] = { 0 };
	const struct field *fields = listed;
	size_t count = nitems(listed);

	if (plan->kind == PLAN_TABLE) {
		select = select->counted != NULL ? select->counted : select;
		fields = select->fields;
		count = select->width;
	} else {
		listed[0].label = listed[0].text = plan->values.column;
		listed[1].kind = FIELD_METRIC;
		listed[1].label = plan->values.sort_metric;
	}
	for (size_t i = 0; i < count; i++) {
		yield_at_pass(i);
		if (i + 1 != own && fields[i].label.len > 0 &&
		    may_name_field(sql, text, &fields[i]))
			return fields[i].label;
	}
	return STR_NONE;
}

static bool
sees_aliases(enum alias_reach reach, enum label_place place)
{
	return reach >= REACH_ALL || place == PLACE_SORT_KEY ||
	    (reach == REACH_GROUPS && place != PLACE_WHERE);
}

static bool
has_subquery_or_window(struct str text)
{
	return may_name(&(struct label_search){ REACH_ALL, text, .label = STR("select") }) ||
	    may_name(&(struct label_search){ REACH_ALL, text, .label = STR("over") }) ||
	    str_contains(text, "select(") || str_contains(text, "over(");
}

void
labels_check(struct sql *sql, enum label_place place, size_t start, size_t own)
{
	enum alias_reach reach = reach_of(sql);
	size_t rule_count;
	const struct row_rule *rules = grant_rules(sql->grant, &rule_count);
	struct str text, label;

	if (sql->error.code != ERROR_NONE || start == sql->text.len || !sees_aliases(reach, place))
		return;
	text = comparable(sql, str_slice(buf_str(&sql->text), start, sql->text.len));
	if (reach == REACH_GROUPS && place == PLACE_FIELD && !has_subquery_or_window(text))
		return;
	if ((label = named_label(sql, text, own)).len == 0)
		return;

	/* In Superset's query the label would take the place of the rule's column. */
	for (size_t i = 0; reach >= REACH_ALL && i < rule_count; i++)
		if (named_label(sql, rules[i].clause, 0).len > 0)
			sql_refuse(sql, "a label is also a name in the row rule \"%.*s\"",
			    STR_ARG(rules[i].name));
	sql_leave_to_superset(sql, "the query's SQL may name its label \"%.*s\"", STR_ARG(label));
}
