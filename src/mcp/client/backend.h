/* What the parts of the client share, and what it asks of a transport. */
#pragma once

#include "mcp/client/client.h"
#include "mcp/message.h"
#include "mcp/revision.h"

#define MCP_CLIENT_INFO "{\"name\":\"" PACKAGE_NAME "\",\"version\":\"" PACKAGE_VERSION "\"}"
#define MCP_CLIENT_MAX_MESSAGE ((size_t)10 << 20)
#define MCP_CLIENT_TOO_LONG "sent a message of more than 10 MiB"
#define MCP_CLIENT_FLOOD "flooded its output"
#define MCP_CLIENT_GARBAGE "sent something that is not an MCP message"

/* A request that awaits its reply. */
struct mcp_inflight {
	LIST_ENTRY(mcp_inflight) link;
	struct task *task;
	struct arena *arena;
	const struct mcp_outgoing_request *request;
	const struct json *id;
	struct str text;
	int64_t started;
	int64_t notices; /* of progress, that were passed on */
	struct mcp_reply reply;
};

struct mcp_backend {
	bool is_http;
	void (*connect)(struct mcp_client *);

	/* Returns once the reply has come, or the wait for it has ended. */
	void (*send_request)(struct mcp_client *, struct mcp_inflight *);

	/* The server has yet to answer this request, whose wait has ended. */
	void (*abandon)(struct mcp_client *, const struct mcp_inflight *);

	/* Send a message that has no reply.  Given a task, waits until it is delivered. */
	void (*send)(struct mcp_client *, struct task *, struct str text);

	/* Subscribe to list changes.  `request' is set only for the stateless revision.
	 */
	void (*listen)(struct mcp_client *, struct str request);

	/* Returns what the operator should know beside the error, or NULL. */
	const char *(*disconnect)(struct mcp_client *, struct arena *, bool has_failed);
};

struct mcp_client {
	struct reactor *reactor;
	struct arena *arena; /* holds the client and the transport's state */
	size_t holders;
	const char *name;
	const struct mcp_backend *backend;
	void *transport;

	struct task *owner;
	char error[256]; /* empty while it is sound */
	bool is_open; /* a revision is agreed */
	bool skips_discovery, has_changed;
	enum mcp_revision revision;
	unsigned features; /* a bit for each of tools, prompts and resources */

	int64_t last_id;
	LIST_HEAD(, mcp_inflight) inflight;

	int64_t noise, noise_since; /* what it has sent that nobody waited for */
};

struct mcp_client *mcp_client_new(
    struct reactor *, const char *name, const struct mcp_backend *, size_t transport_size);

/* A request with a new id, whose reply nobody waits for. */
struct str mcp_client_compose(
    struct mcp_client *, struct arena *, const char *method, const struct json *params);

/* Act on what the server sent.  Returns what kind of message it was. */
enum mcp_kind mcp_client_receive(struct mcp_client *, struct str text);

/* Count bytes that were of no use.  Too many in a short time fail the client. */
void mcp_client_add_noise(struct mcp_client *, size_t bytes);
bool mcp_client_is_flooded(const struct mcp_client *);

void mcp_client_note_change(struct mcp_client *);
void mcp_client_cancel(struct mcp_client *, const struct mcp_inflight *);

/* The code of the reply's error; 0 without one. */
int64_t mcp_reply_code(const struct mcp_reply *);

bool mcp_inflight_is_complete(const struct mcp_inflight *);

/* Whether the request runs the server's own work: a tool, a prompt or a resource. */
bool mcp_inflight_is_call(const struct mcp_inflight *);
