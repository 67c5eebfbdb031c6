/*
 * A tool that queries a dataset as its caller, a tool that anyone may call, a prompt and a
 * resource.  Build it as hello.c is built.  As a stand-alone server it has no dataset to query.
 */
#include <string.h>

#include <facetd/facetd.h>

static const struct facetd_value *
list_of(struct facetd_call *call, const struct facetd_value *item)
{
	struct facetd_value *list = facetd_list(call);

	facetd_push(list, item);
	return list;
}

static const struct facetd_value *
filters_of(struct facetd_call *call, const struct facetd_value *within)
{
	struct facetd_value *filter = facetd_object(call);

	facetd_put(filter, "col", facetd_get(within, "column"));
	facetd_put(filter, "op", facetd_string(call, "IN"));
	facetd_put(filter, "val", facetd_get(within, "values"));
	return within != NULL ? list_of(call, filter) : facetd_list(call);
}

static const struct facetd_value *
top(struct facetd_call *call, const struct facetd_value *args)
{
	int64_t count = facetd_as_integer(facetd_get(args, "count"), 5);
	const struct facetd_value *metrics = list_of(call, facetd_get(args, "metric")), *rows;
	struct facetd_value *request = facetd_object(call), *result = facetd_object(call);
	struct facetd_value *leaders = facetd_list(call);

	facetd_put(request, "dataset_id", facetd_get(args, "dataset_id"));
	facetd_put(request, "columns", list_of(call, facetd_get(args, "column")));
	facetd_put(request, "metrics", metrics);
	facetd_put(request, "order_by", metrics);
	facetd_put(request, "filters", filters_of(call, facetd_get(args, "within")));
	facetd_put(request, "row_limit", facetd_integer(call, count + 1));
	if ((rows = facetd_query(call, request)) == NULL)
		return NULL;

	for (size_t i = 0; i < facetd_count(rows) && i < (size_t)count; i++)
		facetd_push(leaders, facetd_at(rows, i));
	if (facetd_count(rows) > (size_t)count)
		facetd_warn(call, "There are more than these %d.", (int)count);
	facetd_put(result, "user", facetd_get(facetd_caller(call), "username"));
	facetd_put(result, "leaders", leaders);
	return result;
}

static const struct facetd_value *
shares(struct facetd_call *call, const struct facetd_value *args)
{
	const struct facetd_value *amounts = facetd_get(args, "amounts");
	struct facetd_value *result = facetd_object(call), *parts = facetd_list(call);
	double total = 0;

	for (size_t i = 0; i < facetd_count(amounts); i++)
		total += facetd_as_number(facetd_at(amounts, i), 0);
	if (total == 0)
		return facetd_fail(call, "The amounts add up to nothing.");
	for (size_t i = 0; i < facetd_count(amounts); i++)
		facetd_push(
		    parts, facetd_number(call, facetd_as_number(facetd_at(amounts, i), 0) / total));
	facetd_put(result, "shares", parts);
	return result;
}

static const struct facetd_value *
review(struct facetd_call *call, const struct facetd_value *args)
{
	return facetd_format(call, "I am %s. Use ranking_top to show me who leads in %s.",
	    facetd_as_text(facetd_get(facetd_caller(call), "username"), "a visitor"),
	    facetd_as_text(facetd_get(args, "topic"), ""));
}

static const struct facetd_value *
glossary(struct facetd_call *call, const struct facetd_value *variables)
{
	if (strcmp(facetd_as_text(facetd_get(variables, "term"), ""), "share") != 0)
		return NULL;
	return facetd_string(call, "An amount divided by the sum of all amounts.");
}

/* clang-format off */

static const struct facetd_arg within_fields[] = {
	{ .name = "column", .required = true },
	{ .name = "values", .type = FACETD_LIST, .required = true, .min = 1, .max = 100 },
	{ 0 },
};

static const struct facetd_arg top_args[] = {
	{ .name = "dataset_id", .type = FACETD_INTEGER, .required = true },
	{ .name = "column", .required = true, .description = "Whose values are ranked." },
	{ .name = "metric", .required = true, .description = "A saved metric." },
	{ .name = "count", .type = FACETD_INTEGER, .description = "Default 5.", .min = 1, .max = 50 },
	{ .name = "within", .type = FACETD_OBJECT, .fields = within_fields },
	{ 0 },
};

static const struct facetd_arg amount = { .type = FACETD_NUMBER, .min = 0, .max = 1e15 };

static const struct facetd_arg shares_args[] = {
	{ .name = "amounts", .type = FACETD_LIST, .required = true, .max = 1000, .item = &amount },
	{ 0 },
};

static const struct facetd_arg review_args[] = {
	{ .name = "topic", .required = true, .description = "Such as \"sales by country\"." },
	{ 0 },
};

static const char *const tags[] = { "ranking", NULL };

static const struct facetd_tool tools[] = {
	{ FACETD_RUN(top), .title = "Rank by a metric",
	  .description = "The values of a dataset's column that lead in a metric.",
	  .tags = tags, .access = { .permission_class = "Dataset" }, .args = top_args,
	  .annotations = FACETD_READ_ONLY | FACETD_CLOSED_WORLD },
	{ FACETD_RUN(shares), .description = "Each amount's share of their sum.",
	  .tags = tags, .access = { .unprotected = true }, .args = shares_args,
	  .annotations = FACETD_READ_ONLY | FACETD_CLOSED_WORLD },
	{ 0 },
};

static const struct facetd_prompt prompts[] = {
	{ FACETD_RUN(review), .title = "Review the leaders", .args = review_args },
	{ 0 },
};

static const struct facetd_resource resources[] = {
	{ FACETD_RUN(glossary), .uri = "ranking://glossary/{term}" },
	{ 0 },
};

FACETD_MODULE(.name = "ranking", .version = "1.0", .tools = tools, .prompts = prompts,
    .resources = resources);
