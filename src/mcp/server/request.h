/*
 * How a transport hands messages to the protocol.
 *
 * A batch is one HTTP request or one line of stdio: usually one message, sometimes a
 * JSON array of them.  Each message is served as a request, in a task of its own; an
 * array is one request that starts the others.  A request ends with a result, an error
 * or no reply.  When the last has ended, the transport is given the whole reply.
 */
#pragma once

#include "base/budget.h"
#include "base/hash.h"
#include "http/request.h"
#include "mcp/message.h"
#include "mcp/revision.h"
#include "mcp/server/registry.h"

/* Sends the client a message that is not a reply.  send() is false if the message is lost. */
struct mcp_sender {
	bool (*send)(void *arg, struct str message);
	void *arg;
};

struct mcp_batch {
	struct arena *arena; /* holds the batch, its requests and the parsed text */
	struct mcp_endpoint *endpoint;
	struct str text;
	struct budget_claim claim; /* all the memory of the batch and its requests */
	size_t reserved; /* the part of that which stands for the text until it is parsed */
	struct mcp_sender sender;
	struct mcp_session *session; /* NULL if none is kept */
	enum mcp_revision revision; /* of a message that does not name its own */

	/* Set only on HTTP. */
	struct http_request *http;
	struct str token;
	struct str client; /* the session id, which tells one client of a user from another */
	bool shows_apps; /* as that id says */

	size_t unfinished;
	bool is_array, has_request;
	struct buf array_reply;
};

struct mcp_error {
	int status; /* the HTTP status that carries it; 0 for no error */
	enum mcp_code code;
	const char *message;
	const struct json *data;
};

struct mcp_request {
	struct mcp_call call;
	LIST_ENTRY(mcp_request) link;
	struct mcp_server *server;
	struct mcp_batch *batch;
	void (*serve)(struct mcp_request *);

	struct mcp_message message;
	const struct json *array; /* in place of a message */
	enum mcp_revision revision;
	struct str subject; /* the tool, prompt or resource that it uses, as that is listed */

	char id[17]; /* its ID in the log */
	int64_t started_us;
	struct mcp_quota *quota; /* of its principal, on HTTP */
	struct mcp_quota *group_quota; /* NULL for a principal in no group */

	bool admitted, is_over_quota;
	bool may_write; /* so a refusal for memory must not hide its result */
	bool is_stream; /* a long-lived stream */
	bool waiting; /* in mcp_request_wait() */
	bool silent; /* nothing more is sent for it */
	enum mcp_admission refusal;
	const char *const *lacked_scopes; /* as given to mcp_call_lack_scope() */
	struct mcp_error error;
	const struct json *result;
	struct str reply;

	bool has_progressed;
	double progress;
	struct client_requests *asked; /* made by the first question */
};

/* The part of a transport that the protocol knows. */
struct mcp_endpoint {
	struct mcp_server *server;
	LIST_HEAD(, mcp_request) active;
	size_t requests, streams; /* how many ordinary requests, and how many streams */
	size_t max_requests;
	struct hash_table quotas;
	bool hung_up;

	/* The request is about to become a stream.  False, with an error, if it cannot. */
	bool (*start_stream)(struct mcp_request *);

	/* `last' has ended the batch, which is freed next.  `reply' may be empty. */
	void (*finish)(const struct mcp_request *last, struct str reply);
};

/* No more input will come, so whatever waits for some stops waiting. */
void mcp_endpoint_hang_up(struct mcp_endpoint *);

/* The transport fills in the batch, then calls mcp_batch_start(). */
struct mcp_batch *mcp_batch_new(struct mcp_endpoint *);

/* Count what parsing the text will take.  False if the budget has no room for that. */
bool mcp_batch_reserve(struct mcp_batch *);

/* Run `serve' in a task, to take the steps below in the order that its transport needs. */
struct mcp_request *mcp_batch_start(struct mcp_batch *, void (*serve)(struct mcp_request *));

/* Parse the batch's text and pick the revision, or set an error. */
void mcp_request_read(struct mcp_request *);

/* Ask the host.  False, with an error that replaces any other, if it refuses. */
bool mcp_request_admit(struct mcp_request *);

/* Act on what was read, unless there is an error. */
void mcp_request_dispatch(struct mcp_request *);

/* Whether the request is an `initialize' that will succeed. */
bool mcp_request_is_handshake(const struct mcp_request *);
bool mcp_request_is_stateless(const struct mcp_request *);
const struct json *mcp_request_param(const struct mcp_request *, const char *name);

/* Set the error.  Returns NULL, for a method to return in turn. */
struct json *mcp_request_fail(struct mcp_request *, int status, enum mcp_code, const char *text);
struct json *mcp_request_bad_params(struct mcp_request *, const char *text);
struct json *mcp_request_busy(struct mcp_request *, const char *text);
struct json *mcp_request_undecided(struct mcp_request *);

/* Set the error for a request that the memory budget refuses. */
void mcp_request_lack_room(struct mcp_request *);

/* Hold the entry if it exists and the caller may see it.  Otherwise set the error `missing'. */
const struct mcp_entry *mcp_request_claim(
    struct mcp_request *, struct mcp_entry *, const char *missing);

/* Send a message ahead of the reply.  False if it is lost. */
bool mcp_request_send(struct mcp_request *, struct str message);
bool mcp_request_notify(struct mcp_request *, const char *method, const struct json *params);

/* Become a stream with no deadline.  False, with an error, if that cannot be. */
bool mcp_request_start_stream(struct mcp_request *);

/* Wait for task_wake().  False if interrupted, or if the client will send no more. */
bool mcp_request_wait(struct mcp_request *);

/* The client has cancelled the request: stop the work, and send nothing more. */
void mcp_request_abandon(struct mcp_request *);
