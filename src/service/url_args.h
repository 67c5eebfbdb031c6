/* Lets every argument that names a dashboard, chart or dataset be a URL or a title. */
#pragma once

#include "service/call.h"

/*
 * Replace `*request' by one with IDs in place of URLs, and with their state under the argument that
 * takes its key.  The arguments' flags tell which those are.  The reply is an error if a URL cannot
 * be taken whole.
 */
struct reply url_args_resolve(struct call *, const struct json **request);
