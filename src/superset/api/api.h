/* Superset's REST API, called as the user: with credentials made for them, or a guest's token. */
#pragma once

#include "base/error.h"
#include "http/client.h"
#include "superset/store/user.h"

/* Left of the call's time, so that a slow Superset fails one filter and not the call. */
#define API_MARGIN_MS 500

/* Only the task's deadline limits the wait for this path, and its `data' comes as `rows'. */
#define API_SQL_LAB "sqllab/execute/"

struct api {
	struct http_client *http;
	struct task *task;
	struct arena *arena; /* of the replies */
	const struct user *user;
};

struct api_reply {
	struct error error;
	int http_status; /* 0 without an answer */
	bool is_too_large;
	const struct json *body;
	struct json_rows
	    rows; /* of chart/data: its first result's `data', which `body' has empty */
};

/* `path' follows /api/v1/.  With a body it is a POST, and otherwise a GET. */
struct api_reply api_call(const struct api *, const char *path, const struct json *body);

/* For a POST or PUT that Superset guards against CSRF: it fetches the token and its cookie first.
 */
struct api_reply api_write(
    const struct api *, const char *method, const char *path, const struct json *body);
