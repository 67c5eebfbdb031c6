/*
 * Tools, prompts and resources for facetd, in C11 or C++20.  One source builds either way:
 *
 *	cc -shared -fPIC -o hello.so hello.c $(pkg-config --cflags --libs facetd)
 *	cc -o hello hello.c $(pkg-config --cflags --libs facetd-server)
 *
 * The first is a module for the daemon, and the second an MCP server of its own.  A source
 * declares what it offers in constant tables, and names them in FACETD_MODULE().  A field
 * that is left out has the default given beside it, and each table ends with { 0 }.
 *
 * A handler runs on the one thread that serves every call, and other calls run only while it
 * is in facetd_sleep(), facetd_wait() or facetd_query().  So it must not block, and needs no
 * locks.  Its stack has 256 KiB, which facetd's own functions share: keep to 64 KiB, and take
 * more from facetd_alloc().  It must not let an exception out, write to standard output, or
 * use these functions from another thread.  A module has all the daemon's rights and secrets.
 *
 * Every value and text that these functions return belongs to the call, and is freed when
 * that ends.  They copy the text that they are given, which must be UTF-8.
 */
#ifndef FACETD_FACETD_H
#define FACETD_FACETD_H

#include <float.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/* It changes only if a module that is already built could no longer run. */
#define FACETD_API_VERSION 1

#define FACETD_PRINTF(at) __attribute__((__format__(__printf__, at, (at) + 1)))

struct facetd_call;
struct facetd_value; /* a JSON value; a null pointer stands for null, and for what is absent */

/* Declaring. */

enum facetd_type {
	FACETD_STRING,
	FACETD_INTEGER, /* a whole number that fits int64_t */
	FACETD_NUMBER,
	FACETD_BOOLEAN,
	FACETD_LIST,
	FACETD_OBJECT,
	FACETD_NULL, /* never of an argument */
};

#define FACETD_UNBOUNDED DBL_MAX

/* Arguments are checked against their table before the handler runs.  No string holds NUL. */
struct facetd_arg {
	const char *name;
	enum facetd_type type; /* a string */
	bool required;
	const char *description;

	/*
	 * Inclusive, on a number, a string's characters or a list's items.  Both apply unless
	 * both are 0; for an open end give FACETD_UNBOUNDED, or its negative.
	 */
	double min, max;

	const char *const *choices; /* of a string, ended by NULL */
	const struct facetd_arg *item; /* of a list: one entry, with no name; strings */
	const struct facetd_arg *fields; /* of an object; any */
};

/*
 * `args' is an object: the arguments that were sent, or the variables of a resource's URI.
 * A string that is returned is delivered as text, and any other value as JSON.  NULL fails
 * the call; from a resource that gives no reason, it says that there is no such resource.
 */
typedef const struct facetd_value *facetd_handler(
    struct facetd_call *call, const struct facetd_value *args);

/* Begins each entry of the three tables below. */
#define FACETD_RUN(handler) .run = (handler), .run_name = #handler

/* Without these, clients assume the worst of a tool. */
enum facetd_annotation {
	FACETD_READ_ONLY = 1 << 0,
	FACETD_NOT_DESTRUCTIVE = 1 << 1, /* it only adds */
	FACETD_IDEMPOTENT = 1 << 2,
	FACETD_CLOSED_WORLD = 1 << 3, /* it reaches nothing open-ended, such as the web */
};

/* By default, any user who has signed in. */
struct facetd_access {
	bool unprotected; /* anyone at all */
	const char *permission_class; /* only a user with can_<method> on it, as on "Dataset" */
	const char *permission_method; /* "write" if the tags have "mutate", else "read" */
};

struct facetd_tool {
	facetd_handler *run;
	const char *run_name;
	const char *name; /* the handler's */
	const char *title;
	const char *description; /* "Tool: <name>" */
	const char *const *tags; /* ended by NULL */
	struct facetd_access access;
	const struct facetd_arg *args;
	unsigned annotations; /* of enum facetd_annotation */
};

/* What its handler returns becomes one message from the user. */
struct facetd_prompt {
	facetd_handler *run;
	const char *run_name;
	const char *name; /* the handler's */
	const char *title; /* the handler's name */
	const char *description; /* "Prompt: <name>" */
	const char *const *tags;
	struct facetd_access access;
	const struct facetd_arg *args; /* strings, without bounds or choices */
};

struct facetd_resource {
	facetd_handler *run;
	const char *run_name;
	const char *uri; /* required; {name} stands for text without a slash, {+name} for any */
	const char *name; /* the handler's */
	const char *title;
	const char *description;
	const char *const *tags;
	struct facetd_access access;
	const char *mime_type; /* text/plain for a string, else application/json */
};

struct facetd_module {
	uint32_t api_version; /* first, in every version */
	const char *name; /* goes before each name, with a dot; without it, nothing does */
	const char *version; /* which a stand-alone server tells its clients */
	const struct facetd_tool *tools;
	const struct facetd_prompt *prompts;
	const struct facetd_resource *resources;
};

extern const struct facetd_module facetd_module;

/* Once in a module, as in FACETD_MODULE(.name = "hello", .tools = tools); */
#define FACETD_MODULE(...) \
	const struct facetd_module facetd_module = { .api_version = FACETD_API_VERSION, \
		__VA_ARGS__ }

/* Reading values.  Each takes NULL and values of any type, so that look-ups chain. */

enum facetd_type facetd_type_of(const struct facetd_value *value);

/* The members of a list or an object, or the bytes of a string; else 0. */
size_t facetd_count(const struct facetd_value *value);

/* NULL if there is no such member.  An object's members have positions too. */
const struct facetd_value *facetd_get(const struct facetd_value *object, const char *key);
const struct facetd_value *facetd_at(const struct facetd_value *container, size_t index);
const char *facetd_key_at(const struct facetd_value *object, size_t index);

/* `fallback' for a value of another type.  As text, a number gives its exact digits. */
const char *facetd_as_text(const struct facetd_value *value, const char *fallback);
int64_t facetd_as_integer(const struct facetd_value *value, int64_t fallback);
double facetd_as_number(const struct facetd_value *value, double fallback);
bool facetd_as_boolean(const struct facetd_value *value, bool fallback);

/*
 * Making values.  A null pointer for text, or a number that is not finite, gives NULL.
 * A mistake, such as text that is not UTF-8, fails the call.
 */

const struct facetd_value *facetd_string(struct facetd_call *call, const char *text);
const struct facetd_value *facetd_format(struct facetd_call *call, const char *format, ...)
    FACETD_PRINTF(2);
const struct facetd_value *facetd_integer(struct facetd_call *call, int64_t number);
const struct facetd_value *facetd_number(struct facetd_call *call, double number);
const struct facetd_value *facetd_boolean(struct facetd_call *call, bool truth);
struct facetd_value *facetd_list(struct facetd_call *call);
struct facetd_value *facetd_object(struct facetd_call *call);

/* The member is not copied, so a list or an object can still be filled afterwards. */
void facetd_push(struct facetd_value *list, const struct facetd_value *member);
void facetd_put(struct facetd_value *object, const char *key, const struct facetd_value *member);

/* The call. */

/* {id, username, email, first_name, last_name, roles}, or NULL if nobody has signed in. */
const struct facetd_value *facetd_caller(struct facetd_call *call);

/* Zeroed, and never NULL: the process ends if there is no memory, so bound the sizes. */
void *facetd_alloc(struct facetd_call *call, size_t count, size_t size);

/*
 * Fail the call, whatever the handler returns, with a sentence that the caller reads.  The
 * first failure stands.  Returns NULL, for the handler to return.
 */
const struct facetd_value *facetd_fail(struct facetd_call *call, const char *format, ...)
    FACETD_PRINTF(2);

/* Take back the call's failure, as of a query, and return its sentence; NULL if none. */
const char *facetd_recover(struct facetd_call *call);

/*
 * Add to the `warnings' of the object that a tool returns; after any other result of a tool,
 * a warning is a text of its own.  The first 100 are kept.  Prompts and resources have none.
 */
void facetd_warn(struct facetd_call *call, const char *format, ...) FACETD_PRINTF(2);

/* `done' must rise each time.  `total' is 0 if unknown, and `message' may be NULL. */
void facetd_progress(struct facetd_call *call, double done, double total, const char *message);

/*
 * The rows of a dataset that the caller may see, as a list of objects.  `request' is an object
 * like that of the tool query_dataset: dataset_id, columns, metrics, filters [{col, op, val}],
 * order_by, row_limit and so on.  Or it fails the call and returns NULL, as it does past 1000
 * rows without a row_limit, without a caller, and in a stand-alone server.
 */
const struct facetd_value *facetd_query(
    struct facetd_call *call, const struct facetd_value *request);

/*
 * Waiting.  A call is cancelled when its client gives up, its deadline passes or the server
 * stops.  Every wait then fails at once, and the handler should clean up and return; its
 * result is dropped.  It is never stopped from outside.
 */

bool facetd_is_cancelled(struct facetd_call *call);

/* False if cancelled.  A long computation sleeps for 0 now and then, to let others run. */
bool facetd_sleep(struct facetd_call *call, int milliseconds);

enum facetd_event {
	FACETD_READABLE = 1 << 0,
	FACETD_WRITABLE = 1 << 1,
};

/*
 * Wait until the descriptor, which should be non-blocking, is ready for one of `events'.
 * False if cancelled, or if the time ran out; a negative time leaves only the call's deadline.
 */
bool facetd_wait(struct facetd_call *call, int fd, unsigned events, int milliseconds);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
