/* Tools, and a prompt, that ask the client.  Each says back what it was told. */
#include <string.h>

#include "base/log.h"
#include "fixture.h"
#include "mcp/server/request.h"

/* In `params', ' stands for ". */
struct question {
	const char *key; /* NULL ends a table */
	enum mcp_question kind;
	const char *params;
};

/* clang-format off */
#define FORM(key, fields) { (key), MCP_ASK_FORM, "{'message':'Please fill this in.'," \
	"'requestedSchema':{'type':'object','properties':{" fields "}}}" }
#define TEXT_FORM(key, field) FORM(key, "'" field "':{'type':'string'}")
#define MODEL(key) { (key), MCP_ASK_MODEL, "{'maxTokens':100," \
	"'messages':[{'role':'user','content':{'type':'text','text':'Hello.'}}]}" }
#define ROOTS(key) { (key), MCP_ASK_ROOTS, NULL }
#define QUESTIONS(...) (const struct question[]){ __VA_ARGS__, { 0 } }
/* clang-format on */

#define DEFAULT_FIELDS \
	"'name':{'type':'string','default':'John Doe'},'age':{'type':'integer','default':30}," \
	"'score':{'type':'number','default':95.5},'verified':{'type':'boolean','default':true}," \
	"'status':{'type':'string','enum':['active','inactive','pending'],'default':'active'}"
#define ENUM_FIELDS \
	"'untitledSingle':{'type':'string','enum':['a','b']}," \
	"'titledSingle':{'type':'string','oneOf':[{'const':'a','title':'A'}]}," \
	"'legacyEnum':{'type':'string','enum':['a','b'],'enumNames':['A','B']}," \
	"'untitledMulti':{'type':'array','items':{'type':'string','enum':['a','b']}}," \
	"'titledMulti':{'type':'array','items':{'anyOf':[{'const':'a','title':'A'}]}}"

static const struct json *
ask(struct mcp_call *call, const struct question *question)
{
	char *text = arena_cstr(call->arena, str_from(question->params));

	for (char *quote = text; (quote = strchr(quote, '\'')) != NULL;)
		*quote = '"';
	return mcp_ask(call, question->key, question->kind,
	    question->params != NULL ? json_literal(call->arena, text) : NULL);
}

enum manner {
	TOGETHER,
	IN_TURN,
	IF_DECLARED,
};

static struct json *
ask_all(struct mcp_call *call, const struct question *questions, enum manner manner)
{
	struct json *answers = json_new_object(call->arena);
	bool answered = true;

	for (; questions->key != NULL && (answered || manner != IN_TURN); questions++) {
		const struct json *answer;

		if (manner == IF_DECLARED && !mcp_can_ask(call, questions->kind))
			continue;
		answer = ask(call, questions);
		answered &= answer != NULL;
		json_put(answers, questions->key, answer);
	}
	return answered ? mcp_result_text(call, json_text(call->arena, answers), false) : NULL;
}

static struct json *
run_together(struct mcp_call *call, const struct mcp_tool *tool, const struct json *args UNUSED)
{
	return ask_all(call, tool->data, TOGETHER);
}

static struct json *
run_in_turn(struct mcp_call *call, const struct mcp_tool *tool, const struct json *args UNUSED)
{
	return ask_all(call, tool->data, IN_TURN);
}

static struct json *
run_if_declared(struct mcp_call *call, const struct mcp_tool *tool, const struct json *args UNUSED)
{
	return ask_all(call, tool->data, IF_DECLARED);
}

static struct json *
run_with_state(struct mcp_call *call, const struct mcp_tool *tool, const struct json *args UNUSED)
{
	/* A state that fails its check never reaches a tool. */
	bool recalled = mcp_request_param(call->request, "requestState") != NULL;

	if (ask(call, tool->data) == NULL)
		return NULL;
	return fixture_say(call, "%s", recalled ? "state-ok" : "state-absent");
}

static struct json *
run_needing_model(struct mcp_call *call, const struct mcp_tool *tool, const struct json *args)
{
	return mcp_can_ask(call, MCP_ASK_MODEL) ? fixture_say(call, "Sampling is declared.") :
						  run_together(call, tool, args);
}

static const struct arg prompt_arg[] = { { .name = "prompt", .type = ARG_STRING }, { 0 } };
static const struct arg message_arg[] = { { .name = "message", .type = ARG_STRING }, { 0 } };

#define ASKER(name, run_, ...) \
	ITEM(name, "Asks the client.", .run = (run_), .data = QUESTIONS(__VA_ARGS__))
#define ROUNDS "test_input_required_result_"

static const struct mcp_tool tools[] = {
	ITEM("test_sampling", "Asks the model.", .args = prompt_arg, .run = run_together,
	    .data = QUESTIONS(MODEL("reply"))),
	ITEM("test_elicitation", "Asks the user.", .args = message_arg, .run = run_together,
	    .data = QUESTIONS(TEXT_FORM("reply", "username"))),
	ASKER("test_elicitation_sep1034_defaults", run_together, FORM("reply", DEFAULT_FIELDS)),
	ASKER("test_elicitation_sep1330_enums", run_together, FORM("reply", ENUM_FIELDS)),
	ASKER("test_missing_capability", run_needing_model, MODEL("reply")),
	ASKER("test_streaming_elicitation", run_together, TEXT_FORM("reply", "name")),
	ASKER(ROUNDS "elicitation", run_together, TEXT_FORM("user_name", "name")),
	ASKER(ROUNDS "sampling", run_together, MODEL("capital_question")),
	ASKER(ROUNDS "list_roots", run_together, ROOTS("client_roots")),
	ASKER(ROUNDS "request_state", run_with_state, FORM("confirm", "'ok':{'type':'boolean'}")),
	ASKER(ROUNDS "tampered_state", run_with_state, FORM("confirm", "'ok':{'type':'boolean'}")),
	ASKER(ROUNDS "multiple_inputs", run_together, TEXT_FORM("user_name", "name"),
	    MODEL("greeting"), ROOTS("client_roots")),
	ASKER(ROUNDS "multi_round", run_in_turn, TEXT_FORM("step1", "name"),
	    TEXT_FORM("step2", "color")),
	ASKER(ROUNDS "capabilities", run_if_declared, TEXT_FORM("user_name", "name"),
	    MODEL("greeting"), ROOTS("client_roots")),
};

static const struct json *
get_asking(struct mcp_call *call, const struct mcp_prompt *prompt, const struct json *args UNUSED)
{
	const struct json *answer = ask(call, prompt->data);
	struct json *messages = json_new_array(call->arena);

	if (answer == NULL)
		return NULL;
	mcp_prompt_say(
	    call, messages, "user", mcp_block_text(call->arena, json_text(call->arena, answer)));
	return messages;
}

static const struct mcp_prompt asking_prompt = ITEM(ROUNDS "prompt", "Asks the user.",
    .get = get_asking, .data = QUESTIONS(TEXT_FORM("user_context", "context")));

void
fixture_add_questions(struct mcp_server *server)
{
	fixture_add_tools(server, tools, nitems(tools));
	if (!mcp_server_add_prompt(server, &asking_prompt))
		log_fatal("a prompt was refused");
}
