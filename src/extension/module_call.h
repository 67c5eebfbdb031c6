/* What the opaque types of facetd.h are.  A facetd_value is a struct json, and NULL for null. */
#pragma once

#include <facetd/facetd.h>

#include "extension/extension.h"

struct facetd_call {
	struct extension_call *ext_call;
	struct arena *arena;
	struct task *task;
	const char *failure;
	struct json *warnings;
	struct json_member cursor; /* of facetd_at() in an object */
};

/* The `data' of a module's item. */
struct module_entry {
	facetd_handler *run;
	const char *name;
	const char *mime_type; /* of a resource; may be NULL */
};

/* The `serve' of a module's item. */
const struct json *module_call_serve(struct extension_call *);

/* Fail the call because the module misused the API, and log that.  Returns NULL. */
const struct facetd_value *module_call_fail_misuse(struct facetd_call *, const char *error);

/* The call whose handler is running, for the functions of facetd.h that are not given it. */
struct facetd_call *module_call_current(void);

const struct facetd_value *module_value_import(const struct json *);

/* NULL, with the call failed, if it is nested too deeply to be written. */
const struct json *module_value_export(struct facetd_call *, const struct facetd_value *);

/* The shortest spelling that reads back as the same finite number. */
struct str module_value_digits(struct arena *, double);
