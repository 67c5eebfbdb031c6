#include "mcp/server/client_request.h"
#include "mcp/limits.h"
#include "mcp/server/ask.h"
#include "mcp/server/session.h"
#include "mcp/signed_state.h"

struct client_requests {
	struct json *answers; /* carried from round to round */
	struct json *questions; /* still open */
	struct json *lacking; /* the capabilities that the client would need */

	/* In a session. */
	const struct json *awaited_id, *response;
	const char *failure;
};

static const struct {
	const char *method, *capability;
} kinds[] = {
	[MCP_ASK_FORM] = { "elicitation/create", "elicitation" },
	[MCP_ASK_MODEL] = { "sampling/createMessage", "sampling" },
	[MCP_ASK_ROOTS] = { "roots/list", "roots" },
};

static struct client_requests *
client_requests_of(struct mcp_request *req)
{
	struct arena *arena = req->call.arena;

	if (req->asked == NULL) {
		req->asked = ARENA_NEW(arena, struct client_requests);
		*req->asked = (struct client_requests){ .answers = json_new_object(arena),
			.questions = json_new_object(arena),
			.lacking = json_new_object(arena) };
	}
	return req->asked;
}

unsigned
client_requests_askable(const struct json *capabilities)
{
	const struct json *elicitation = json_get(capabilities, "elicitation");
	bool url = json_is(json_get(elicitation, "url"), JSON_OBJECT);
	bool form = json_is(json_get(elicitation, "form"), JSON_OBJECT) ||
	    (json_is(elicitation, JSON_OBJECT) && !url);

	return (unsigned)form << MCP_ASK_FORM |
	    (unsigned)json_is(json_get(capabilities, "sampling"), JSON_OBJECT) << MCP_ASK_MODEL |
	    (unsigned)json_is(json_get(capabilities, "roots"), JSON_OBJECT) << MCP_ASK_ROOTS;
}

bool
mcp_can_ask(const struct mcp_call *call, enum mcp_question kind)
{
	const struct mcp_request *req = call->request;
	const struct mcp_session *session = req->batch->session;
	unsigned askable = 0;

	if (kind == MCP_ASK_FORM && req->revision < MCP_2025_06_18)
		return false;
	if (mcp_request_is_stateless(req))
		askable = client_requests_askable(
		    json_get(req->message.meta, MCP_KEY("clientCapabilities")));
	else if (session != NULL && session->ready)
		askable = session->askable;
	return askable & 1U << kind;
}

static bool
is_answer(enum mcp_question kind, const struct json *answer)
{
	static const char *const actions[] = { "accept", "decline", "cancel", NULL };
	const struct json *content = json_get(answer, "content");

	switch (kind) {
	case MCP_ASK_MODEL:
		return json_is(json_get(answer, "role"), JSON_STRING) && json_count(content) > 0;
	case MCP_ASK_ROOTS:
		return json_is(json_get(answer, "roots"), JSON_ARRAY);
	default:
		return str_index(json_get_str(answer, "action"), actions) >= 0 &&
		    (json_is_nothing(content) || json_is(content, JSON_OBJECT));
	}
}

static void
withdraw_question(struct mcp_request *req, const struct json *id)
{
	struct json *params = json_new_object(req->call.arena);

	json_put(params, "requestId", id);
	mcp_request_notify(req, "notifications/cancelled", params);
}

static const struct json *
ask_and_wait(struct mcp_request *req, enum mcp_question kind, const struct json *params)
{
	struct client_requests *asked = req->asked;
	const struct json *id;

	if (params == NULL) {
		asked->failure = arena_printf(req->call.arena,
		    "This needs a kind of %s that the client lacks", kinds[kind].capability);
		return NULL;
	}
	id = json_int(req->call.arena, ++req->batch->session->last_question_id);
	asked->awaited_id = id;
	asked->response = NULL;
	if (mcp_request_send(
		req, mcp_message_request(req->call.arena, id, kinds[kind].method, params)))
		while (asked->awaited_id != NULL && mcp_request_wait(req))
			continue;
	if (asked->awaited_id != NULL)
		withdraw_question(req, id);
	asked->awaited_id = NULL;
	if (is_answer(kind, asked->response))
		return asked->response;
	asked->failure = "The client did not answer a question";
	return NULL;
}

void
client_requests_take_response(const struct mcp_request *req)
{
	const struct mcp_session *session = req->batch->session;
	struct mcp_request *asker;

	LIST_FOREACH (asker, &req->batch->endpoint->active, link) {
		struct arena *arena = asker->call.arena;

		if (asker->asked == NULL || asker->batch->session != session ||
		    !mcp_id_eq(asker->asked->awaited_id, req->message.id))
			continue;

		/* Copy the answer, since the call that asked outlives this batch. */
		asker->asked->response =
		    json_read(arena, json_text(arena, req->message.result), NULL);
		asker->asked->awaited_id = NULL;
		task_wake(asker->call.task);
	}
}

static void
note_missing_capability(struct client_requests *asked, enum mcp_question kind)
{
	const char *name = kinds[kind].capability;
	struct json *needed = json_copy(json_arena(asked->lacking), json_get(asked->lacking, name));

	if (kind == MCP_ASK_FORM)
		json_put_object(needed, "form");
	json_put(asked->lacking, name, needed);
}

const struct json *
mcp_ask(struct mcp_call *call, const char *key, enum mcp_question kind, const struct json *params)
{
	struct mcp_request *req = call->request;
	struct client_requests *asked = client_requests_of(req);
	const struct json *answer = json_get(asked->answers, key);
	struct json *question;

	params = mcp_can_ask(call, kind) ? json_copy(call->arena, params) : NULL;
	if (!mcp_request_is_stateless(req))
		return ask_and_wait(req, kind, params);

	if (answer == NULL)
		answer = json_get(mcp_request_param(req, "inputResponses"), key);
	if (is_answer(kind, answer)) {
		json_put(asked->answers, key, answer);
		return answer;
	}
	if (params == NULL) {
		note_missing_capability(asked, kind);
		return NULL;
	}
	question = json_put_object(asked->questions, key);
	json_put_cstr(question, "method", kinds[kind].method);
	json_put(question, "params", params);
	return NULL;
}

/* State is good only for the same call by the same caller. */
static const struct json *
purpose_of(const struct mcp_request *req)
{
	struct json *purpose = json_new_object(req->call.arena);
	const struct json *arguments = mcp_request_param(req, "arguments");

	json_put_str(purpose, "principal", req->call.principal);
	json_put_str(purpose, "method", req->message.method);
	json_put(purpose, "name", mcp_request_param(req, "name"));
	json_put(purpose, "uri", mcp_request_param(req, "uri"));
	json_put(purpose, "arguments", json_count(arguments) > 0 ? arguments : NULL);
	return purpose;
}

bool
client_requests_resume(struct mcp_request *req)
{
	const struct json *signed_state = mcp_request_param(req, "requestState"), *state;
	const struct json *responses = mcp_request_param(req, "inputResponses");
	struct arena *arena = req->call.arena;

	if (responses != NULL && !json_is(responses, JSON_OBJECT)) {
		mcp_request_bad_params(req, "params.inputResponses must be an object");
		return false;
	}
	if (signed_state == NULL)
		return true;
	state = mcp_state_verify(
	    arena, req->server->host.state_key, purpose_of(req), json_str(signed_state));
	if (state == NULL) {
		mcp_request_bad_params(
		    req, "params.requestState is altered, expired or from another call");
		return false;
	}
	client_requests_of(req)->answers = json_copy(arena, state);
	return true;
}

static struct json *
require_input(struct mcp_request *req, const struct client_requests *asked)
{
	struct arena *arena = req->call.arena;
	struct json *result = json_new_object(arena);

	json_put_cstr(result, "resultType", "input_required");
	json_put(result, "inputRequests", asked->questions);
	json_put_str(result, "requestState",
	    mcp_state_sign(arena, req->server->host.state_key, purpose_of(req), asked->answers,
		MCP_STATE_LIFE_S));
	return result;
}

struct json *
client_requests_outcome(struct mcp_request *req)
{
	const struct client_requests *asked = client_requests_of(req);

	if (json_count(asked->lacking) > 0) {
		struct json *data = json_new_object(req->call.arena);

		json_put(data, "requiredCapabilities", asked->lacking);
		mcp_request_fail(
		    req, 400, MCP_CAPABILITY_MISSING, "The client lacks a required capability");
		req->error.data = data;
		return NULL;
	}
	if (json_count(asked->questions) > 0)
		return require_input(req, asked);
	if (asked->failure != NULL && str_is(req->message.method, "tools/call"))
		return mcp_result_text(&req->call, str_from(asked->failure), true);
	return mcp_request_fail(req, 200, MCP_INTERNAL_ERROR,
	    asked->failure != NULL ? asked->failure : "Internal error");
}
