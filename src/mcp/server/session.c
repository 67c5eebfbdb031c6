#include "mcp/server/session.h"
#include "mcp/limits.h"
#include "mcp/server/apps.h"
#include "mcp/server/client_request.h"

struct mcp_kept_session {
	struct mcp_session session; /* first, so that a pointer to one points to the other */
	LIST_ENTRY(mcp_kept_session) link;
	struct arena *arena; /* holds this struct */
	struct mcp_sessions *table;
	struct str id, principal;
	size_t batches;
	bool closed;
	struct event *expiry;
};

void
mcp_session_init(struct mcp_session *session, struct mcp_server *server)
{
	*session = (struct mcp_session){ .server = server, .level = MCP_LEVEL_INFO };
}

void
mcp_session_fini(struct mcp_session *session)
{
	mcp_subscriber_fini(&session->subscriber);
}

void
mcp_session_take_handshake(struct mcp_session *session, const struct mcp_request *req)
{
	session->askable = client_requests_askable(mcp_request_param(req, "capabilities"));
	session->shows_apps = mcp_apps_declared(mcp_request_param(req, "capabilities"));
}

void
mcp_session_set_ready(struct mcp_session *session)
{
	session->ready = true;
	session->subscriber.lists = session->server->host.changes_lists ? ~0U : 0;
}

static void
kept_free(struct mcp_kept_session *kept)
{
	LIST_REMOVE(kept, link);
	kept->table->count--;
	event_free(kept->expiry);
	mcp_session_fini(&kept->session);
	arena_free(kept->arena);
}

static void
on_expiry(evutil_socket_t fd UNUSED, short what UNUSED, void *kept)
{
	kept_free(kept);
}

static void
leave(void *arg)
{
	struct mcp_kept_session *kept = arg;
	struct timeval idle = clock_timeval(kept->session.server->host.session_idle_ms);

	if (--kept->batches > 0)
		return;
	if (kept->closed)
		kept_free(kept);
	else
		evtimer_add(kept->expiry, &idle);
}

static void
enter(struct mcp_kept_session *kept, struct mcp_batch *batch)
{
	evtimer_del(kept->expiry);
	kept->batches++;
	batch->session = &kept->session;
	arena_defer(batch->arena, leave, kept);
}

bool
mcp_sessions_open(struct mcp_sessions *table, struct mcp_request *req)
{
	struct mcp_kept_session *kept;

	if (table->count >= MCP_MAX_SESSIONS)
		return false;
	kept = ARENA_NEW_OWNER(struct mcp_kept_session);
	kept->table = table;
	kept->id = arena_str(kept->arena, req->batch->client);
	kept->principal = arena_str(kept->arena, req->call.principal);
	kept->expiry = must(evtimer_new(req->server->reactor->base, on_expiry, kept));
	mcp_session_init(&kept->session, req->server);
	mcp_session_take_handshake(&kept->session, req);
	LIST_INSERT_HEAD(&table->all, kept, link);
	table->count++;
	enter(kept, req->batch);
	return true;
}

bool
mcp_sessions_join(struct mcp_sessions *table, struct mcp_request *req)
{
	struct mcp_kept_session *kept;

	LIST_FOREACH (kept, &table->all, link) {
		if (!kept->closed && str_eq(kept->id, req->batch->client) &&
		    str_eq(kept->principal, req->call.principal)) {
			enter(kept, req->batch);
			return true;
		}
	}
	return false;
}

void
mcp_sessions_close(struct mcp_request *req)
{
	struct mcp_session *session = req->batch->session;
	struct mcp_request *other;

	((struct mcp_kept_session *)session)->closed = true;
	LIST_FOREACH (other, &req->batch->endpoint->active, link)
		if (other != req && other->batch->session == session)
			mcp_request_abandon(other);
}

void
mcp_sessions_fini(struct mcp_sessions *table)
{
	for (struct mcp_kept_session *kept = LIST_FIRST(&table->all), *next; kept != NULL;
	     kept = next) {
		next = LIST_NEXT(kept, link);
		kept_free(kept);
	}
}
