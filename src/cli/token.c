/* Makes, lists and revokes tokens.  Without sign-in a token is a JWT, of which nothing is kept. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "base/clock.h"
#include "cli/command.h"
#include "cli/terminal.h"
#include "service/oauth/scopes.h"
#include "service/oauth/store.h"
#include "superset/model/enumerate.h"

#define DEFAULT_LIFETIME_S 3600
#define DEFAULT_NAME "facetd token"

#define COLUMNS 7

struct token_request {
	const struct invocation *in;
	const struct auth_options *options;
	struct oauth_store store;
	struct arena *arena;
	struct str user; /* may be absent */
	struct str name; /* of a new token */
	int64_t lifetime_s;
	int status;
};

/* Seconds, or a number and its unit.  0 if it is neither. */
static int64_t
read_lifetime(struct str text)
{
	static const struct {
		const char *suffix;
		int64_t seconds;
	} units[] = { { "s", 1 }, { "m", 60 }, { "h", 3600 }, { "d", 86400 }, { "", 1 } };
	size_t i = 0;
	int64_t count;

	while (!str_ends(text, units[i].suffix) && i + 1 < nitems(units))
		i++;
	if (!str_to_int(str_slice(text, 0, text.len - strlen(units[i].suffix)), &count) ||
	    count < 1)
		return 0;
	return count <= INT64_MAX / units[i].seconds ? count * units[i].seconds : INT64_MAX;
}

static int
print_token(struct str token)
{
	printf("%.*s\n", STR_ARG(token));
	return EXIT_SUCCESS;
}

static int
make_stored(struct token_request *r, const struct user *user)
{
	const struct oauth_person person = { user->id, user->username, time(NULL) };
	struct str token;

	if (oauth_store_add_named_token(&r->store, &person, r->name,
		oauth_scopes_grant(r->arena, STR_NONE, !r->in->read_only), r->lifetime_s,
		&token) != OAUTH_DONE)
		return complain("%s", r->store.reason);
	return print_token(token);
}

static struct identity
named_identity(const struct token_request *r)
{
	return (struct identity){ .name = r->user,
		.is_email = str_is(str_from(r->options->user_claim), "email") };
}

static int
make(struct token_request *r)
{
	const struct service *service = r->store.service;
	const struct identity identity = named_identity(r);
	struct metadata *m = metadata_open(service->superset, r->store.task, &identity);

	metadata_close(m);
	if (m->error.code == ERROR_NO_USER)
		return complain(
		    "Superset has no active user \"%s\"", terminal_safe(r->arena, r->user));
	if (m->error.code != ERROR_NONE)
		return complain("cannot read Superset's metadata: %s", m->error.for_log);
	if (r->options->sign_in != SIGN_IN_NONE)
		return make_stored(r, &m->user);
	return print_token(auth_issue(service->auth, r->arena, r->user, r->lifetime_s));
}

/* A name that is nobody's stays as it is, since a user who was renamed or deleted may have had it.
 */
static int
resolve_user(struct token_request *r)
{
	const struct identity identity = named_identity(r);
	struct metadata *m = metadata_open_anonymous(r->store.service->superset, r->store.task);
	struct enumerated user;

	if (enumerate_find_user(m, &identity, &user))
		r->user = user.name;
	metadata_close(m);
	if (m->error.code != ERROR_NONE)
		return complain("cannot read Superset's metadata: %s", m->error.for_log);
	return EXIT_SUCCESS;
}

static void
push_row(struct arena *arena, const char ***cells, size_t *count, const char *const *row)
{
	for (size_t i = 0; i < COLUMNS; i++)
		*ARENA_PUSH(arena, *cells, *count) = row[i];
}

static void
print_table(const char *const *cells, size_t count)
{
	int widths[COLUMNS] = { 0 };

	for (size_t i = 0; i < count; i++)
		if (terminal_width(cells[i]) > widths[i % COLUMNS])
			widths[i % COLUMNS] = terminal_width(cells[i]);
	for (size_t i = 0; i < count; i++)
		if (i % COLUMNS < COLUMNS - 1)
			terminal_cell(cells[i], widths[i % COLUMNS]);
		else
			puts(cells[i]);
}

static int
list(struct token_request *r)
{
	struct oauth_sign_ins all;
	const char **cells = NULL;
	size_t count = 0;

	if (oauth_store_list(&r->store, NULL, &all) != OAUTH_DONE)
		return complain("%s", r->store.reason);
	push_row(r->arena, &cells, &count,
	    WORDS("ID", "USER", "KIND", "ACCESS", "MADE", "EXPIRES", "NAME"));
	for (const struct oauth_sign_in *s = all.items; s != all.items + all.count; s++)
		if (r->user.ptr == NULL || str_eq(s->username, r->user))
			push_row(r->arena, &cells, &count,
			    WORDS(arena_printf(r->arena, "%" PRId64, s->id),
				terminal_safe(r->arena, s->username),
				s->client_id.ptr != NULL ? "client" : "token",
				oauth_scopes_write(s->scopes) ? "write" : "read",
				arena_strdup(r->arena, UTC_TEXT(s->created_at)),
				arena_strdup(r->arena, UTC_TEXT(s->expires_at)),
				terminal_safe(r->arena, s->name)));
	print_table(cells, count);
	return EXIT_SUCCESS;
}

static int
revoke(struct token_request *r)
{
	int64_t id, count = 1;
	enum oauth_outcome outcome = str_to_int(str_from(r->in->revoke), &id) ?
	    oauth_store_revoke(&r->store, NULL, id) :
	    oauth_store_revoke_user(&r->store, r->user, &count);

	if (outcome != OAUTH_DONE)
		return complain("%s", r->store.reason);
	if (count == 0)
		return complain("no sign-in or token is under the name \"%s\"",
		    terminal_safe(r->arena, r->user));
	printf("Revoked %" PRId64 ".\n", count);
	return EXIT_SUCCESS;
}

static void
run_task(struct task *task, void *arg)
{
	struct token_request *r = arg;

	r->store.task = task;
	r->arena = task_arena(task);
	if (!r->in->list && r->in->revoke == NULL)
		r->status = make(r);
	else if (r->user.ptr == NULL || resolve_user(r) == EXIT_SUCCESS)
		r->status = r->in->list ? list(r) : revoke(r);
}

/* Returns what is wrong with the way in which the options are combined, or NULL. */
static const char *
usage_error(const struct invocation *in)
{
	bool shapes_token = in->lifetime != NULL || in->name != NULL || in->read_only;
	int64_t id;

	if (in->list + (in->revoke != NULL) + shapes_token > 1)
		return "make a token, --list or --revoke: one at a time";
	if (in->revoke != NULL &&
	    !(in->operand_count == 0 ? str_to_int(str_from(in->revoke), &id) :
				       strcmp(in->revoke, "all") == 0))
		return "write --revoke ID with an ID from --list, or --revoke all USER";
	if (!in->list && in->revoke == NULL && in->operand_count == 0)
		return "name the user whom the token is for";
	if (in->lifetime != NULL && read_lifetime(str_from(in->lifetime)) == 0)
		return "--lifetime takes seconds, or a whole number and its unit, as in 90m, 12h or 30d";
	return NULL;
}

static int
check_new_token(struct token_request *r)
{
	const struct invocation *in = r->in;
	int64_t max = r->options->token_lifetime_max;

	if (r->options->sign_in == SIGN_IN_NONE && r->options->jwt_secret.ptr == NULL)
		return complain("%s: tokens can be made only with [auth] jwt_secret_file,"
				" or with sign_in = superset",
		    in->config_path);
	if (r->options->sign_in == SIGN_IN_NONE && (in->name != NULL || in->read_only))
		return complain("--name and --read-only need sign_in = superset in [auth]");
	r->name = oauth_store_token_name(str_from(in->name != NULL ? in->name : DEFAULT_NAME));
	if (r->name.ptr == NULL)
		return complain("--name takes 1 to %d characters", OAUTH_TOKEN_NAME_MAX_CHARACTERS);
	r->lifetime_s = max > 0 && max < DEFAULT_LIFETIME_S ? max : DEFAULT_LIFETIME_S;
	if (in->lifetime != NULL)
		r->lifetime_s = read_lifetime(str_from(in->lifetime));
	if (r->lifetime_s > max)
		return complain(
		    "token_lifetime_max in [auth] allows at most %" PRId64 " seconds", max);
	return EXIT_SUCCESS;
}

static int
run(struct runtime *rt, const struct invocation *in)
{
	struct token_request r = { .in = in,
		.options = &rt->settings->auth,
		.store = { .service = rt->service },
		.user = in->operand_count > 0 ? str_from(in->operands[0]) : STR_NONE,
		.status = EXIT_FAILURE };
	const char *error = usage_error(in);

	if (error != NULL) {
		complain("%s", error);
		fprintf(stderr, "usage: facetd [-c FILE] token%s\n", command_token.synopsis);
		return EXIT_USAGE;
	}
	if (r.user.ptr != NULL && (r.user.len == 0 || !str_is_utf8(r.user)))
		return complain("the user's name is empty, or is not UTF-8");
	if (!in->list && in->revoke == NULL && check_new_token(&r) != EXIT_SUCCESS)
		return EXIT_FAILURE;
	runtime_run_task(rt, run_task, &r);
	return r.status;
}

const struct command command_token = {
	.name = "token",
	.synopsis = " [--lifetime TIME] [--name TEXT] [--read-only] USER"
		    " | --list [USER] | --revoke ID | --revoke all USER",
	.summary =
	    "Print a token that signs that user in, by default for an hour; or list or revoke.",
	.max_operands = 1,
	.options = OPTION_TOKEN,
	.run = run,
};
