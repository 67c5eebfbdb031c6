/* A plan's conditions, and their conversion to and from Superset's {col, op, val}. */
#pragma once

#include "base/json.h"

/* The SQL that no row passes.  The browser marks an emptied required Select with it. */
#define PREDICATE_NOTHING "1 = 0"

enum predicate_op {
	OP_EQUAL,
	OP_NOT_EQUAL,
	OP_GREATER,
	OP_LESS,
	OP_AT_LEAST,
	OP_AT_MOST,
	OP_LIKE,
	OP_NOT_LIKE,
	OP_ILIKE,
	OP_NOT_ILIKE,
	OP_IN,
	OP_NOT_IN,
	OP_IS_NULL,
	OP_IS_NOT_NULL,
	OP_IS_TRUE,
	OP_IS_FALSE,
	OP_TIME_RANGE,
	OP_UNKNOWN,
};

/* Superset's name for each, ended by NULL. */
extern const char *const predicate_op_names[];

/* What an operator compares its column with.  How strictly is for each reader of filters to say. */
enum operator_takes {
	TAKES_NOTHING,
	TAKES_ONE,
	TAKES_LIST,
	TAKES_PATTERN,
	TAKES_RANGE,
};

enum operator_takes operator_takes(struct str name);

struct predicate {
	struct str column; /* STR_NONE if Superset's `col' is no name */
	enum predicate_op op;
	const struct json *value; /* as Superset takes it, so "<NULL>" means NULL */
	const struct json
	    *source; /* if imported: export keeps the keys that facetd does not know */
};

struct predicates {
	struct arena *arena;
	struct predicate *items;
	size_t count;
};

#define PREDICATES_FOREACH(p, list) \
	for (const struct predicate *p = (list).items; \
	     p != NULL && p < (list).items + (list).count; p++)

struct conditions {
	struct predicates filters;
	struct json *where, *having; /* lists of ad hoc SQL; either may be absent */
	struct str time_range, time_column, time_grain;
	const struct json *url_params; /* for templates */
};

/* None yet, with lists to add to. */
struct conditions conditions_new(struct arena *);

void predicates_add(struct predicates *, struct predicate);

/* Whether Superset would use the value whole.  The operator must be a known one. */
bool predicate_has_usable_value(struct predicate);

struct predicate predicate_import(const struct json *filter);
struct predicates predicates_import(struct arena *, const struct json *filters);

/* A member of adhoc_filters.  Neither of a pair is true if its type or its clause is unknown. */
struct ad_hoc_filter {
	bool is_simple, is_sql;
	bool in_where, in_having;
	struct predicate predicate; /* if it is simple */
	const struct json *sql;
};

struct ad_hoc_filter ad_hoc_import(struct arena *, const struct json *item);

/* Put `col', `op' and `val' into an object, and return it.  What is absent becomes null. */
struct json *predicate_put(
    struct json *, const struct json *column, const struct json *op, const struct json *value);

const struct json *predicate_export(struct arena *, struct predicate);
struct json *predicates_export(struct arena *, struct predicates);
