/* A module that goes into the corners of the API, for the tests. */
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include <facetd/facetd.h>

static int ends[2] = { -1, -1 };
static int cancellations;

static const struct facetd_value *
rebuild(struct facetd_call *call, const struct facetd_value *value)
{
	struct facetd_value *copy;

	switch (facetd_type_of(value)) {
	case FACETD_STRING:
		return facetd_string(call, facetd_as_text(value, NULL));
	case FACETD_INTEGER:
		return facetd_integer(call, facetd_as_integer(value, -1));
	case FACETD_NUMBER:
		return facetd_number(call, facetd_as_number(value, NAN));
	case FACETD_BOOLEAN:
		return facetd_boolean(call, facetd_as_boolean(value, false));
	case FACETD_LIST:
		copy = facetd_list(call);
		for (size_t i = 0; i < facetd_count(value); i++)
			facetd_push(copy, rebuild(call, facetd_at(value, i)));
		return copy;
	case FACETD_OBJECT:
		copy = facetd_object(call);
		for (size_t i = 0; facetd_key_at(value, i) != NULL; i++)
			facetd_put(
			    copy, facetd_key_at(value, i), rebuild(call, facetd_at(value, i)));
		return copy;
	case FACETD_NULL:
		break;
	}
	return NULL;
}

static const struct facetd_value *
whoami(struct facetd_call *call, const struct facetd_value *args)
{
	(void)args;
	return facetd_format(
	    call, "%s", facetd_as_text(facetd_get(facetd_caller(call), "username"), "nobody"));
}

static const struct facetd_value *
warn(struct facetd_call *call, const struct facetd_value *args)
{
	for (int i = 0; i < facetd_as_integer(facetd_get(args, "count"), 1); i++)
		facetd_warn(call, "\"%d\"", i);
	return facetd_get(facetd_get(args, "give"), "result");
}

/* It takes the stack that a handler is promised, and ignores a failure unless told. */
static const struct facetd_value *
query(struct facetd_call *call, const struct facetd_value *args)
{
	char text[64 * 1024];
	const struct facetd_value *rows = facetd_query(call, facetd_get(args, "query"));

	snprintf(text, sizeof(text), "%zu rows", facetd_count(rows));
	if (facetd_as_boolean(facetd_get(args, "recover"), false))
		return facetd_string(call, facetd_recover(call));
	return facetd_string(call, text);
}

static const struct facetd_value *
blunder(struct facetd_call *call, const struct facetd_value *args)
{
	const char *how = facetd_as_text(facetd_get(args, "how"), "");
	struct facetd_value *object = facetd_object(call);

	if (strcmp(how, "loop") == 0)
		facetd_put(object, "self", object);
	else if (strcmp(how, "latin1") == 0)
		facetd_put(object, "city", facetd_string(call, "K\xf6ln"));
	else if (strcmp(how, "push") == 0)
		facetd_push(object, NULL);
	else if (strcmp(how, "wait") == 0)
		facetd_wait(call, -1, FACETD_READABLE, -1);
	else if (strcmp(how, "flood") == 0)
		return facetd_string(call, memset(facetd_alloc(call, 100001, 1), 'x', 100000));
	else
		return NULL;
	return object;
}

static const struct facetd_value *
doze(struct facetd_call *call, const struct facetd_value *args)
{
	(void)args;
	while (facetd_sleep(call, 1000))
		continue;
	cancellations += facetd_is_cancelled(call);
	return facetd_string(call, "woke");
}

static const struct facetd_value *
count_cancellations(struct facetd_call *call, const struct facetd_value *args)
{
	(void)args;
	return facetd_integer(call, cancellations);
}

static const struct facetd_value *
await_bell(struct facetd_call *call, const struct facetd_value *args)
{
	bool rang;

	if (pipe(ends) != 0)
		return facetd_fail(call, "There is no pipe.");
	facetd_progress(call, 1, 2, "waiting");
	rang = facetd_wait(
	    call, ends[0], FACETD_READABLE, (int)facetd_as_integer(facetd_get(args, "count"), -1));
	close(ends[0]);
	close(ends[1]);
	ends[1] = -1;
	return facetd_boolean(call, rang);
}

static const struct facetd_value *
ring(struct facetd_call *call, const struct facetd_value *args)
{
	(void)args;
	return facetd_boolean(call,
	    ends[1] >= 0 && facetd_wait(call, ends[1], FACETD_WRITABLE, 0) &&
		write(ends[1], "!", 1) == 1);
}

/* clang-format off */

static const char *const sizes[] = { "S", "M", NULL };
static const char *const mutate[] = { "mutate", NULL };

static const struct facetd_arg point_fields[] = {
	{ .name = "x", .type = FACETD_NUMBER, .required = true, .min = -0.5, .max = 0.5 },
	{ 0 },
};

static const struct facetd_arg point = { .type = FACETD_OBJECT, .fields = point_fields };

static const struct facetd_arg args[] = {
	{ .name = "how", .description = "In which way.", .max = 10 },
	{ .name = "size", .choices = sizes },
	{ .name = "count", .type = FACETD_INTEGER, .min = 1, .max = FACETD_UNBOUNDED },
	{ .name = "recover", .type = FACETD_BOOLEAN },
	{ .name = "points", .type = FACETD_LIST, .min = 1, .max = 2, .item = &point },
	{ .name = "give", .type = FACETD_OBJECT },
	{ .name = "query", .type = FACETD_OBJECT },
	{ 0 },
};

static const struct facetd_tool tools[] = {
	{ FACETD_RUN(rebuild), .args = args },
	{ FACETD_RUN(whoami) },
	{ FACETD_RUN(whoami), .name = "open", .access = { .unprotected = true } },
	{ FACETD_RUN(whoami), .name = "reads", .access = { .permission_class = "Dashboard" } },
	{ FACETD_RUN(whoami), .name = "writes", .tags = mutate,
	  .access = { .permission_class = "Database" } },
	{ FACETD_RUN(warn), .args = args },
	{ FACETD_RUN(query), .args = args, .access = { .unprotected = true } },
	{ FACETD_RUN(blunder), .args = args },
	{ FACETD_RUN(doze) },
	{ FACETD_RUN(count_cancellations) },
	{ FACETD_RUN(await_bell), .args = args },
	{ FACETD_RUN(ring) },
	{ 0 },
};

static const struct facetd_prompt prompts[] = {
	{ FACETD_RUN(whoami) },
	{ 0 },
};

static const struct facetd_resource resources[] = {
	{ FACETD_RUN(whoami), .uri = "probe://me", .mime_type = "text/markdown" },
	{ FACETD_RUN(rebuild), .uri = "probe://echo/{+path}" },
	{ 0 },
};

FACETD_MODULE(.name = "probe", .tools = tools, .prompts = prompts, .resources = resources);
