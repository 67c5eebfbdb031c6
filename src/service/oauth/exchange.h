/* One request to the sign-in server.  It lives in its task's arena, and holds the service. */
#pragma once

#include "http/request.h"
#include "service/call.h"

struct oauth_documents;

struct oauth_exchange {
	const struct service *service;
	struct task *task;
	struct arena *arena;
	struct http_request *request; /* a handler must reply, even if its task is interrupted */
	struct http_client *http;
	struct oauth_documents *documents;

	/* From the configuration, and never from the request's headers. */
	const char *issuer; /* without a final slash; /oauth/... follows it */
	const char *resource; /* the URL of the MCP endpoint */
};

/* The fields of a posted form, as http_form_read() gives them; or NULL and `*cause'. */
const struct json *oauth_exchange_form(const struct oauth_exchange *, const char **cause);

/* Reply with JSON that no cache may keep. */
void oauth_exchange_reply(const struct oauth_exchange *, int status, const struct json *);

/* Reply with one of OAuth's errors, and log it.  The description must quote no input. */
void oauth_exchange_refuse(
    const struct oauth_exchange *, int status, const char *error, const char *description);

/* Write a line of the audit log.  The user may be absent. */
void oauth_exchange_audit(
    const struct oauth_exchange *, struct str user, struct str client_id, const char *outcome);
