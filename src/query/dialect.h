/*
 * What differs in SQL from one engine to the next.  Each folder of engine/ fills one in, and
 * engine/standard_sql.h has the spellings that several share.
 */
#pragma once

#include "query/operand.h"
#include "query/table_refs.h"

struct release;
struct sql;
struct statement_verdict;

enum sql_origin {
	SQL_STORED, /* in a dataset or a row rule, by someone whom Superset trusts with the data */
	SQL_AD_HOC, /* anywhere else */
};

enum aggregate {
	AGGREGATE_NONE,
	AGGREGATE_COUNT_DISTINCT,
	AGGREGATE_COUNT,
	AGGREGATE_SUM,
	AGGREGATE_AVG,
	AGGREGATE_MIN,
	AGGREGATE_MAX,

	/* Superset's controls lack these, so a chart saves them as SQL. */
	AGGREGATE_MEDIAN,
	AGGREGATE_STDDEV_SAMP,
	AGGREGATE_VAR_SAMP,
};

/* Where SQL can name the alias that Superset makes of a label. */
enum alias_reach {
	REACH_SORT_KEYS, /* outside calls */
	REACH_GROUPS, /* HAVING, ORDER BY, sub-queries and windows */
	REACH_ALL,
	REACH_ALL_HASHED, /* the alias is the label, an underscore and a hash */
};

struct dialect {
	const char *const *time_grains; /* that Superset offers, ended by NULL */
	const char *const *more_time_grains; /* that 6.0 and later add; may be NULL */
	bool holds_nul; /* text may contain NUL */
	bool lacks_is_true;
	bool lacks_grouping_sets;
	bool collates_loosely; /* texts that differ in case, accents or end spaces may be equal */
	bool pages_by_offset; /* "greater than the last value" may not continue a sorted list */
	bool descends_from_null; /* NULL comes first in descending order */
	bool like_has_escape; /* a backslash in a LIKE pattern escapes the next character */
	bool may_escape_quotes; /* some servers let a backslash escape a quote */
	bool superset_skips_backslashes; /* they are escapes, yet its driver doubles only quotes */
	size_t name_max_bytes; /* a longer name is cut at a character's edge; 0 for no limit */

	/* How Jinja's macros write literals.  "{}" stands for a time in ISO 8601. */
	const char *doubled_in_strings, *date_literal, *timestamp_literal;

	/* Spellings.  `expression' is SQL, and `unit' is one of fields_grain_units. */
	void (*write_identifier)(struct buf *, struct str name);
	void (*write_alias)(struct buf *, size_t position); /* of a table's field, from 1 */
	void (*write_time_grain)(struct buf *, struct str expression, const char *unit);
	void (*write_epoch)(struct buf *, struct str seconds); /* since 1970, as a time */
	void (*write_cast_text)(struct buf *, struct str expression);
	void (*write_paging)(struct buf *, size_t offset, size_t limit);

	/* Writes nothing for one that the engine lacks. */
	void (*write_aggregate)(struct buf *, enum aggregate, struct str expression);

	/* Write a value as a parameter or a quoted literal, so that it never becomes SQL. */
	void (*write_string)(struct sql *, struct str text);
	void (*write_value)(struct sql *, const struct column *, const struct operand *);

	/* Conditions that ignore letter case.  `term' is ASCII, and has no wildcards. */
	void (*write_ilike)(
	    struct sql *, struct str expression, bool is_negated, struct str pattern);
	void (*write_contains)(struct sql *, struct str expression, struct str term);

	/* A HAVING condition: the group's value, folded as by fold_text(), matches the regex. */
	void (*write_folded_match)(struct sql *, struct str expression, struct str regex);

	/*
	 * NULL if the text may be put between parentheses in a query; else why not.  The result is
	 * cached by the text, so it may depend on the dataset only for ad hoc SQL that holds a dot.
	 */
	const char *(*inspect)(
	    struct arena *, struct str text, enum sql_origin, const struct dataset *);

	/* Why only Superset may run text that has passed inspection, or NULL. */
	const char *(*needs_superset)(struct arena *, struct str text, const struct release *);

	/*
	 * For statement_judge(), which puts "The SQL" before the reason.  The text ends in NUL.  If
	 * the dialect `stands_in', the text is for an engine that facetd does not know.
	 */
	struct statement_verdict (*judge_statement)(
	    struct arena *, struct str text, bool stands_in);

	/* The rest may be NULL. */

	enum alias_reach (*alias_reach)(const struct sql *); /* else REACH_SORT_KEYS */

	/*
	 * The same statement, with its strings spelled so that they hold no Jinja markup.  With a
	 * `filler', that takes the place of each markup's brace instead.
	 */
	struct str (*part_markup)(struct arena *, struct str text, const char *filler);

	/* A query that only reads, as a sub-query if its limit would clash with SQL Lab's. */
	struct str (*enclose_limit)(struct arena *, struct str text);

	/* A quick test of a row, true wherever the folded value holds a term, or is one. */
	void (*write_rough_match)(
	    struct sql *, struct str expression, const struct json *terms, bool are_whole);

	/*
	 * For an engine in which no CASE keeps SQL from the values that row rules hide.  NULL if a
	 * caller's column or metric, which has passed inspection, cannot meet one; else why it can.
	 */
	const char *(*inspect_under_rules)(struct arena *, struct str text, const struct dataset *);

	/*
	 * Whether text that has failed inspection may be valid SQL which the inspector misread, by
	 * no doing of a caller's.  `masked' is the same text from render_masked().
	 */
	bool (*may_misread)(struct arena *, struct str masked, struct str rendered);

	/* Refuse a finished statement that Superset's settings would forbid. */
	void (*check_statement)(struct sql *);

	/* The text must end in NUL.  Returns NULL, or why the query's tables cannot be known. */
	const char *(*find_tables)(struct arena *, struct str text, struct table_refs *);
};
