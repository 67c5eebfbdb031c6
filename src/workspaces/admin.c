/* The commands that keep organizations, members, keys and devices.  Each is one statement. */
#include <err.h>
#include <regex.h>
#include <stdlib.h>

#include "base/fold.h"
#include "workspaces/command.h"
#include "workspaces/keys.h"
#include "workspaces/service.h"

struct admin_action {
	const char *sql; /* gives a value to print, a list of rows, or nothing */
	const char *miss; /* what no row means */
	const char *key_prefix; /* of a new key, which is then all that is printed */
	bool is_new_organization, needs_member, needs_force;
};

/* clang-format off */

/* The invocation's values, as the one row of `a'. */
#define GIVEN \
	"WITH a AS (SELECT r.*, (SELECT id FROM organizations WHERE slug = r.org) AS organization," \
	"  (SELECT id FROM users WHERE lower(email) = lower(r.email)) AS person" \
	" FROM json_to_record($1) AS r (org text, email text, id text, name text, role text," \
	"  name_folded text, email_folded text, subject text, image text, scopes text, type text, hash text))"
#define OF_MEMBER " organization_id = a.organization AND user_id = a.person"
#define NO_DEVICE "that member has no device with that ID"
#define ROWS(query) GIVEN " SELECT coalesce(json_agg(r), '[]') FROM (" query ") AS r"

static const char known_sql[] = GIVEN
	" SELECT json_build_object('organization', organization IS NOT NULL,"
	" 'subject', EXISTS (SELECT FROM users u WHERE u.subject = a.subject AND u.id IS DISTINCT FROM person),"
	" 'member', EXISTS (SELECT FROM colleagues WHERE" OF_MEMBER ")) FROM a";

static const struct admin_action add_organization = { GIVEN ","
	" made AS (INSERT INTO organizations (slug, name) SELECT org, coalesce(name, org) FROM a"
	"  ON CONFLICT DO NOTHING RETURNING id),"
	" usual AS (INSERT INTO statuses (organization_id, name, type, color, position)"
	"  SELECT id, s.* FROM made, (VALUES ('Backlog', 'backlog', '#95a2b3', 0),"
	"   ('Todo', 'unstarted', '#e2e2e2', 1), ('In Progress', 'started', '#f2c94c', 2),"
	"   ('Done', 'completed', '#0e9f6e', 3), ('Canceled', 'canceled', '#95a2b3', 4)) AS s)"
	" SELECT to_json(id) FROM made",
	.miss = "that organization exists already", .is_new_organization = true };

static const struct admin_action list_organizations = {
	.sql = ROWS("SELECT slug, id, name FROM organizations ORDER BY slug") };

static const struct admin_action remove_organization = {
	GIVEN " DELETE FROM organizations o USING a WHERE o.id = a.organization RETURNING 0",
	.miss = "it has just been removed", .needs_force = true };

static const struct admin_action add_member = { .sql = GIVEN ","
	" saved AS (INSERT INTO users AS u (email, email_folded, name, name_folded, subject, image)"
	"  SELECT email, email_folded, name, name_folded, subject, image FROM a"
	"  ON CONFLICT (lower(email)) DO UPDATE SET"
	"   name = coalesce(excluded.name, u.name),"
	"   name_folded = coalesce(excluded.name_folded, u.name_folded),"
	"   subject = coalesce(excluded.subject, u.subject), image = coalesce(excluded.image, u.image)"
	"  RETURNING id)"
	" INSERT INTO members AS m SELECT organization, saved.id, coalesce(role, 'member') FROM a, saved"
	" ON CONFLICT (organization_id, user_id) DO UPDATE"
	"  SET removed_at = NULL, role = coalesce((SELECT role FROM a), m.role)"
	" RETURNING to_json(user_id)" };

static const struct admin_action list_members = { .sql = ROWS(
	"SELECT c.email, user_id AS id, c.role, c.name, c.subject FROM colleagues c, a"
	" WHERE organization_id = a.organization ORDER BY c.email") };

static const struct admin_action remove_member = { GIVEN ","
	" keys AS (DELETE FROM api_keys USING a WHERE" OF_MEMBER "),"
	" machines AS (DELETE FROM devices USING a WHERE" OF_MEMBER ")"
	" UPDATE members SET removed_at = now(), role = 'member' FROM a WHERE" OF_MEMBER " RETURNING 0",
	.needs_member = true };

static const char add_key_sql[] = GIVEN
	" INSERT INTO api_keys (organization_id, user_id, name, hash, scopes)"
	" SELECT organization, person, name, hash, regexp_split_to_array(scopes, '[ ,]+') FROM a"
	" RETURNING 0";

static const struct admin_action add_key = { add_key_sql, .key_prefix = KEY_OF_MEMBER, .needs_member = true };
static const struct admin_action add_gateway = { add_key_sql, .key_prefix = KEY_OF_MEMBER };

static const struct admin_action list_keys = { .sql = ROWS(
	"SELECT k.id, coalesce(u.email, '(gateway)') AS owner, k.name,"
	" array_to_string(k.scopes, ' ') AS scopes," SQL_TIME("k.created_at") " AS created"
	" FROM a, api_keys k LEFT JOIN users u ON u.id = k.user_id"
	" WHERE organization_id = a.organization ORDER BY k.created_at") };

static const struct admin_action remove_key = { GIVEN
	" DELETE FROM api_keys k USING a WHERE organization_id = a.organization"
	" AND k.id::text = lower(a.id) RETURNING 0",
	.miss = "the organization has no key with that ID; see admin key list" };

static const struct admin_action add_device = { GIVEN
	" INSERT INTO devices (organization_id, user_id, device_id, name, type, hash)"
	" SELECT organization, person, id, name, coalesce(type, 'desktop'), hash FROM a"
	" ON CONFLICT DO NOTHING RETURNING 0",
	.miss = "that member has a device with that ID already; see admin device rekey",
	.key_prefix = KEY_OF_DEVICE, .needs_member = true };

static const struct admin_action rekey_device = { GIVEN
	" UPDATE devices SET hash = a.hash, line = NULL FROM a WHERE" OF_MEMBER " AND device_id = a.id"
	" RETURNING 0",
	.miss = NO_DEVICE, .key_prefix = KEY_OF_DEVICE, .needs_member = true };

static const struct admin_action list_devices = { .sql = ROWS(
	"SELECT u.email AS owner, device_id AS id, d.name," SQL_IS_ONLINE " AS online,"
	SQL_TIME("last_seen_at") " AS seen FROM a, devices d JOIN users u ON u.id = d.user_id"
	" WHERE organization_id = a.organization ORDER BY 1, 2") };

static const struct admin_action remove_device = {
	GIVEN " DELETE FROM devices USING a WHERE" OF_MEMBER " AND device_id = a.id RETURNING 0",
	.miss = NO_DEVICE, .needs_member = true };

#define SCOPE SCOPE_REALM ":((task|member|device):)?(read|write)"

static const struct {
	const char *name, *pattern, *expected;
} forms[] = {
	{ "org", "^[a-z0-9][a-z0-9-]{0,62}$", "up to 63 small letters, digits and hyphens" },
	{ "email", "^[^@[:space:][:cntrl:]]{1,64}@[^@[:space:][:cntrl:]]{1,255}$", "an email address" },
	{ "id", "^[A-Za-z0-9][A-Za-z0-9._-]{0,99}$", "up to 100 letters, digits, dots, hyphens and underscores" },
	{ "name", "^[^[:cntrl:]]{1,255}$", "one line of up to 255 bytes" },
	{ "subject", "^[^[:cntrl:]]{1,255}$", "one line of up to 255 bytes" },
	{ "image", "^https?://[^[:space:][:cntrl:]]+$", "an http or https URL" },
	{ "role", "^(owner|admin|member)$", "owner, admin or member" },
	{ "type", "^(desktop|mobile|web)$", "desktop, mobile or web" },
	{ "scopes", "^" SCOPE "([ ,]+" SCOPE ")*$", "a list such as workspaces:read,workspaces:task:write" },
};

/* clang-format on */

struct admin_run {
	const struct ws_invocation *in;
	struct ws_service *service;
	bool is_done;
};

static bool
has_valid_values(const struct ws_invocation *in)
{
	for (size_t i = 0; i < nitems(forms); i++) {
		const char *value = json_get_cstr(in->values, forms[i].name);
		regex_t form;
		bool fits;

		if (value == NULL)
			continue;
		regcomp(&form, forms[i].pattern, REG_EXTENDED | REG_NOSUB);
		fits = regexec(&form, value, 0, NULL, 0) == 0;
		regfree(&form);
		if (!fits) {
			warnx("the %s must be %s", forms[i].name, forms[i].expected);
			return false;
		}
	}
	return true;
}

static const struct json *
perform(struct ws_store *store, const struct admin_action *action, const struct json *values)
{
	const char *given = json_text(store->session.arena, values).ptr;
	const struct json *known = store_begin(store, STATEMENT(known_sql, given)), *answer;

	if (known == NULL)
		return NULL;
	if (json_get(values, "org") != NULL && !action->is_new_organization &&
	    json_is_false(json_get(known, "organization")))
		return fail(&store->failure, "",
		    "there is no such organization; see admin organization list");
	if (action->needs_member && json_is_false(json_get(known, "member")))
		return fail(&store->failure, "",
		    "the organization has no such member; see admin member list");
	if (json_is_true(json_get(known, "subject")))
		return fail(&store->failure, "", "another person has that subject");
	if (action->needs_force && json_get(values, "force") == NULL)
		return fail(
		    &store->failure, "", "this removes all its tasks for good; add --force");
	if (json_is(answer = store_ask(store, STATEMENT(action->sql, given)), JSON_NULL))
		return fail(&store->failure, "", "%s",
		    action->miss != NULL ? action->miss : "nothing was changed");
	return answer != NULL && store_commit(store) ? answer : NULL;
}

static void
add_folded(struct json *values, const char *key)
{
	if (json_get(values, key) != NULL)
		json_put_str(values, arena_printf(json_arena(values), "%s_folded", key),
		    fold_text(json_arena(values), json_get_str(values, key)));
}

static void
run_action(struct task *task, void *arg)
{
	struct admin_run *admin = arg;
	const struct admin_action *action = admin->in->command->data;
	struct arena *arena = task_arena(task);
	struct ws_store *store = store_new(admin->service->pool, task);
	struct json *values = json_copy(arena, admin->in->values);
	const char *key = action->key_prefix != NULL ? key_random(arena, action->key_prefix) : NULL;
	const struct json *answer;

	if (key != NULL)
		json_put_cstr(values, "hash", key_hash(arena, str_from(key)));
	add_folded(values, "name");
	add_folded(values, "email");
	answer = perform(store, action, values);
	if (!(admin->is_done = answer != NULL))
		warnx("%s", store->failure.text);
	else
		print_answer(arena, key != NULL ? json_string(arena, str_from(key)) : answer);
}

static int
run(const struct ws_invocation *in)
{
	struct admin_run admin = { .in = in };

	if (!has_valid_values(in) ||
	    (admin.service = service_open(in->arena, in->config_path, REACTOR_SOCKETS)) == NULL)
		return EXIT_FAILURE;
	task_run(admin.service->reactor, run_action, &admin);
	service_close(admin.service);
	return admin.is_done ? EXIT_SUCCESS : EXIT_FAILURE;
}

#define DOES(action) .run = run, .data = &(action)

const struct ws_command admin_commands[] = {
	{ "admin organization add", "ORG", "name", "Print the ID of a new organization.",
	    DOES(add_organization) },
	{ "admin organization list", NULL, NULL, "List them.", DOES(list_organizations) },
	{ "admin organization remove", "ORG", "force", "Remove one, with all that it has.",
	    DOES(remove_organization) },
	{ "admin member add", "ORG EMAIL", "name role subject image",
	    "Add or change a member, and print their ID.", DOES(add_member) },
	{ "admin member list", "ORG", NULL, "List them.", DOES(list_members) },
	{ "admin member remove", "ORG EMAIL", NULL,
	    "Remove one, with their keys and devices. Their tasks stay.", DOES(remove_member) },
	{ "admin key add", "ORG EMAIL", "name scopes", "Print a new API key for a member.",
	    DOES(add_key) },
	{ "admin key add-gateway", "ORG", "name scopes",
	    "Print a new API key with which facetd acts as whichever member calls it.",
	    DOES(add_gateway) },
	{ "admin key list", "ORG", NULL, "List them.", DOES(list_keys) },
	{ "admin key remove", "ORG ID", NULL, "Revoke one.", DOES(remove_key) },
	{ "admin device add", "ORG EMAIL ID", "name type",
	    "Print the key of a member's new device.", DOES(add_device) },
	{ "admin device rekey", "ORG EMAIL ID", NULL,
	    "Print a new key for one, and revoke the old.", DOES(rekey_device) },
	{ "admin device list", "ORG", NULL, "List them.", DOES(list_devices) },
	{ "admin device remove", "ORG EMAIL ID", NULL, "Revoke one.", DOES(remove_device) },
	{ 0 },
};
