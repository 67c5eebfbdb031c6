/* What the list tools share: their arguments, their result, and the objects in it. */
#pragma once

#include "service/call.h"
#include "superset/model/catalog.h"

#define LISTS_MAX_FILTERS 100
#define LISTS_MAX_PAGE_SIZE 100

/* clang-format off */

#define LISTS_SELECT_ARG \
	{ "select_columns", ARG_LIST, ARG_NULLABLE | ARG_COMMA_LIST, .aliases = WORDS("columns") }

/*
 * `check_filter' calls lists_check_filter(), and the rest are the fields that filter.  Some
 * clients flatten a list where a string would also do, so only scalars are advertised.
 */
#define LISTS_COMMON_FIELDS(check_filter, search_description, ...) \
	{ "filters", ARG_LIST, ARG_NULLABLE | ARG_UP_TO(LISTS_MAX_FILTERS), \
	  .item = &(const struct arg){ .type = ARG_OBJECT, .check_members = (check_filter), \
	    .fields = (const struct arg[]){ \
		{ "col", ARG_STRING, ARG_REQUIRED, .normalize = lists_normalize_col, \
		  .choices = WORDS(__VA_ARGS__) }, \
		{ "opr", ARG_STRING, ARG_REQUIRED, .choices = catalog_operators }, \
		{ "value", ARG_SCALAR, ARG_REQUIRED, \
		  .item = &(const struct arg){ .type = ARG_SCALAR, .flags = ARG_UNLISTED }, \
		  .description = "in, nin: a JSON list." }, \
		{ NULL } } } }, \
	{ "search", ARG_STRING, ARG_NULLABLE, .description = (search_description) }, \
	LISTS_SELECT_ARG, \
	{ "order_column", ARG_STRING, .flags = ARG_NULLABLE }, \
	{ "order_direction", ARG_STRING, .choices = WORDS("asc", "desc") }, \
	{ "page", ARG_INTEGER, ARG_HAS_MIN, .min = 1 }, \
	{ "page_size", ARG_INTEGER, ARG_RANGE(1, LISTS_MAX_PAGE_SIZE) }

/* For objects that have owners and a trash. */
#define LISTS_FIELDS(check_filter, ...) \
	LISTS_COMMON_FIELDS(check_filter, "Not with filters or *_by_me.", \
	    __VA_ARGS__, "editor", "created_by_fk", "changed_by_fk"), \
	{ "created_by_me", .type = ARG_BOOLEAN }, \
	{ "edited_by_me", .type = ARG_BOOLEAN }, \
	{ "deleted_state", ARG_STRING, ARG_NULLABLE, .choices = WORDS("include", "only") }, \
	CALL_COMPACT_ARG, \
	CALL_CACHE_ARGS

#define LISTS_CERTIFIED_ARG { "certified", ARG_BOOLEAN, .flags = ARG_NULLABLE | ARG_STRICT }

/* clang-format on */

/* Up to Superset 6.1, the filter `editor' is named `owner'. */
const struct json *lists_normalize_col(struct arena *, const struct json *col);

/* These are the check_members of one filter, of LISTS_COMMON_FIELDS and of LISTS_FIELDS. */
const char *lists_check_filter(struct arena *, const struct model *, const struct json *filter);
const char *lists_check_search(struct arena *, const struct json *request);
const char *lists_check_request(struct arena *, const struct json *request);

/* With custom hooks only Superset knows what a user may list, so these tools always refuse. */
bool lists_are_usable(const struct call *);

struct reply lists_run(struct call *, const struct json *request);

/* Which of the pages of this size the request's `page' is, and how many there are. */
void lists_put_paging(struct json *out, const struct json *request, int64_t size, int64_t total);

/* The operators that a filter on the field may have. */
struct json *lists_operators(struct arena *, const struct model_field *);

/*
 * The request's `select_columns', or else the fields with the flag.  NULL, with the refusal, if it
 * names a field that this user may not have.
 */
struct json *lists_select(struct call *, const struct model *, const struct json *request,
    enum field_flag defaults, struct reply *refusal);

/* catalog_read(), with each value in its final form. */
const struct json *lists_read(
    struct call *, const struct model *, const struct json *ids, const struct json *names);

/* The refusal for when `hooks' is custom. */
struct reply lists_undecidable(struct call *);
