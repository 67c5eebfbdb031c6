#include <stdlib.h>

#include "base/config_variable.h"
#include "base/log.h"
#include "cli/settings.h"
#include "scratch.h"
#include "support.h"

#define REQUIRED "[superset]\nsecret_key_file = secret\nhooks = none\n"
#define METADATA "metadata = postgresql://db/superset\n"

TestSuite(settings, .init = scratch_make, .fini = scratch_remove);

static const char *errors;

/* `text' comes first, so that its lines count from 1. */
static const struct settings *
try_loading(const char *text)
{
	bool has_metadata = str_contains(str_from(text), "metadata =");
	const char *whole =
	    arena_printf(test_arena(), "%s\n" REQUIRED "%s", text, has_metadata ? "" : METADATA);
	const struct settings *settings;

	scratch_write("secret", STR("0123456789abcdef0123456789abcdef\n"));
	scratch_write("short", STR("s\0"));
	settings = settings_load(test_arena(), scratch_write("f", str_from(whole)), &errors);
	errors = scratch_unrooted(errors);
	return settings;
}

static const struct settings *
load(const char *text)
{
	const struct settings *settings = try_loading(text);

	cr_assert_not_null(settings, "%s gave: %s", text, errors);
	return settings;
}

Test(settings, three_are_required)
{
	cr_expect_null(settings_load(test_arena(), scratch_write("f", STR("")), &errors));
	for (const struct config_row *row = settings_table; row->section != NULL; row++) {
		static const char *const required[] = { "metadata", "secret_key_file", "hooks",
			NULL };

		cr_expect_eq(str_contains(str_from(errors),
				 arena_printf(test_arena(), "lacks %s;", row->name)),
		    str_index(str_from(row->name), required) >= 0, "%s", row->name);
	}
}

Test(settings, each_reaches_its_module)
{
	const struct settings *s = load(
	    "[server]\nlog_level = Warning\nallowed_hosts = a.example [::1]\n"
	    "allowed_origins = https://a.example:8443\n"
	    "[superset]\nurl = https://bi.example/superset/\nconnections = 3\n"
	    "guest_secret_file = secret\nguest_audience = site\nguest_role = Embedded\n"
	    "[auth]\njwt_secret_file = secret\njwt_issuer = https://idp.example\nrequired_scopes = mcp\n"
	    "[warehouse]\nconnections = 5\n[tools]\nsize_guard = no\n[extensions]\nservers = mcp.json");

	cr_expect_eq(s->log_level, LOG_LEVEL_WARNING);
	cr_expect_str_eq(s->http.allowed_hosts[1], "[::1]");
	cr_expect_str_eq(s->http.issuer, "https://idp.example");
	cr_expect_str_eq(s->http.scopes[0], "mcp");
	cr_expect_str_eq(s->superset.url, "https://bi.example/superset");
	cr_expect_eq(s->superset.connections, 3);
	cr_expect_eq(s->superset.hooks, HOOKS_NONE);
	cr_expect_eq(s->auth.jwt_secret.len, 32);
	cr_expect_eq(s->warehouse.connections, 5);
	cr_expect_not(s->tools.size_guard);
	cr_expect_str_eq(s->extensions.servers, scratch_path("mcp.json"));
}

Test(settings, links_start_at_url_unless_there_is_a_public_url)
{
	const struct settings *both = load(
	    "[superset]\nurl = http://superset:8088\npublic_url = https://bi.example/superset/");

	cr_expect_str_eq(both->superset.url, "http://superset:8088");
	cr_expect_str_eq(both->superset.public_url, "https://bi.example/superset");
	cr_expect_str_eq(load("[superset]\nurl = http://a/")->superset.public_url, "http://a");
	cr_expect_null(load("[superset]\npublic_url = http://a")->superset.url);
	cr_expect_null(load("")->superset.public_url);
	cr_expect_null(try_loading("[superset]\npublic_url = bi.example"));
	cr_expect(str_starts(str_from(errors), "f:2: public_url must be a URL"), "%s", errors);
}

Test(settings, each_has_a_variable_of_its_own)
{
	for (const struct config_row *row = settings_table; row->section != NULL; row++) {
		const char *name = config_variable_name(test_arena(), "FACETD", row);
		const char *const *taken;

		setenv(name, "https://a.example", true);
		taken = config_take_variables(test_arena(), "FACETD", settings_table);
		cr_expect(str_starts(str_from(taken[0]), name) && taken[1] == NULL, "%s", name);
		cr_expect_eq(
		    config_variable_nearest(test_arena(), "FACETD", settings_table, str_from(name)),
		    row, "%s", name);
	}
}

Test(settings, the_audience_follows_the_public_url_which_follows_listen)
{
	static const struct {
		const char *text, *url, *audience;
	} rows[] = {
		{ "", "http://127.0.0.1:5008/mcp", "http://127.0.0.1:5008/mcp" },
		{ "[server]\nlisten = [::1]:80", "http://[::1]:80/mcp", "http://[::1]:80/mcp" },
		{ "[server]\nlisten = localhost:0", NULL, "http://localhost:0/mcp" },
		{ "[server]\npublic_url = https://m.example/mcp", "https://m.example/mcp",
		    "https://m.example/mcp" },
		{ "[server]\nlisten = unix:/run/f", NULL, "http://localhost/mcp" },
		{ "[auth]\njwt_audience = facetd", "http://127.0.0.1:5008/mcp", "facetd" },
	};

	for (size_t i = 0; i < nitems(rows); i++) {
		const struct settings *s = load(rows[i].text);

		cr_expect(str_is(str_from(s->http.public_url), rows[i].url), "%s", rows[i].text);
		cr_expect_str_eq(s->auth.jwt_audience, rows[i].audience, "%s", rows[i].text);
	}
}

Test(settings, a_dev_user_needs_a_loopback_listener)
{
	static const struct {
		const char *listen;
		bool loopback;
	} rows[] = {
		{ "127.0.0.1:1", true },
		{ "127.9.9.9:1", true },
		{ "[::1]:1", true },
		{ "LocalHost:1", true },
		{ "unix:/run/f", true },
		{ "0.0.0.0:1", false },
		{ "[::]:1", false },
		{ "192.0.2.127:1", false },
		{ "127.0.0.1.example:1", false },
		{ "localhost.example:1", false },
	};

	for (size_t i = 0; i < nitems(rows); i++) {
		try_loading(arena_printf(test_arena(),
		    "[auth]\ndev_user = admin\n[server]\nlisten = %s", rows[i].listen));
		cr_expect(rows[i].loopback ?
			errors[0] == '\0' :
			str_starts(str_from(errors), "f:2: dev_user lets anyone in"),
		    "%s gave: %s", rows[i].listen, errors);
	}
}

Test(settings, a_feature_is_on_off_or_unstated)
{
	static const struct {
		const char *words;
		struct features features;
	} rows[] = {
		{ "", { .templates = FEATURE_UNSTATED, .dashboard_rbac = FEATURE_UNSTATED } },
		{ "ENABLE_TEMPLATE_PROCESSING -DASHBOARD_RBAC",
		    { .templates = FEATURE_ON, .dashboard_rbac = FEATURE_OFF } },
		{ "dashboard_rbac, DASHBOARD_RBAC",
		    { .templates = FEATURE_UNSTATED, .dashboard_rbac = FEATURE_ON } },
		{ "EMBEDDED_SUPERSET -DASHBOARD_CACHE -Enable_Template_Processing",
		    { .templates = FEATURE_OFF, .dashboard_rbac = FEATURE_UNSTATED } },
	};

	for (size_t i = 0; i < nitems(rows); i++) {
		const struct settings *s =
		    load(arena_printf(test_arena(), "[superset]\nfeatures = %s", rows[i].words));

		cr_expect_eq(s->superset.features.templates, rows[i].features.templates, "%s",
		    rows[i].words);
		cr_expect_eq(s->superset.features.dashboard_rbac, rows[i].features.dashboard_rbac,
		    "%s", rows[i].words);
	}
}

Test(settings, a_value_that_cannot_work_is_refused_at_its_line_and_not_quoted)
{
	static const struct {
		const char *text, *error;
	} rows[] = {
		{ "[server]\nlisten = 5008", "listen must be HOST:PORT" },
		{ "[server]\nlisten = :5008", "listen must be HOST:PORT" },
		{ "[server]\nlisten = ::1:5008", "listen must be HOST:PORT" },
		{ "[server]\nlisten = localhost:65536", "listen must be HOST:PORT" },
		{ "[server]\nlisten = http://localhost:1", "listen must be HOST:PORT" },
		{ "[server]\nlisten = unix:f", "listen must be HOST:PORT" },
		{ "[server]\nlisten = [::]:1", "listen is beyond loopback" },
		{ "[server]\nlisten = 0.0.0.0:1\ntls_proxy = no", "listen is beyond loopback" },
		{ "[server]\nsocket_mode = 0680", "socket_mode must be octal" },
		{ "[server]\nsocket_mode = 0444", "socket_mode must be octal" },
		{ "[server]\nsocket_mode = 4660", "socket_mode must be octal" },
		{ "[server]\ntls_key_file = secret", "tls_key_file needs a tls_certificate_file" },
		{ "[server]\ntls_certificate_file = secret",
		    "tls_certificate_file needs a tls_key_file" },
		{ "[server]\npublic_url = m.example/mcp", "public_url must be a URL" },
		{ "[server]\npublic_url = https://m.example/a\"b", "public_url must be a URL" },
		{ "[server]\nallowed_origins = https://a https://b/",
		    "allowed_origins has a fault in word 2" },
		{ "[server]\nallowed_origins = *", "allowed_origins has a fault in word 1" },
		{ "[server]\nallowed_hosts = https://a", "allowed_hosts has a fault in word 1" },
		{ "[superset]\nurl = https://me:hunter2@bi", "url must be a URL" },
		{ "[superset]\nmetadata = postgresql+psycopg2://me:hunter2@db",
		    "metadata must begin postgresql://" },
		{ "[superset]\nmetadata = postgresql://me:hunter2%@db", "metadata is not a libpq" },
		{ "[superset]\nmetadata = host=db pasword=hunter2", "metadata is not a libpq" },
		{ "[superset]\nmetadata_password_file = short",
		    "metadata_password_file names a file with NUL" },
		{ "[superset]\nguest_secret_file = secret", "guest_secret_file needs guest_role" },
		{ "[superset]\nfeatures = A -DASHBOARD_RABC",
		    "features has a slip in word 2; did you mean DASHBOARD_RBAC?" },
		{ "[superset]\nfeatures = TEMPLATE_PROCESSING", "features has a slip in word 1" },
		{ "[superset]\nfeatures = -dashboard_rbac DASHBOARD_RBAC",
		    "features has a flag both on and off" },
		{ "[superset]\nfeatures = DASHBOARD_RBAC=False", "features has a fault in word 1" },
		{ "[superset]\nfeatures = DASHBOARD_RBAC False", "features has a fault in word 2" },
		{ "[superset]\nfeatures = - DASHBOARD_RBAC", "features has a fault in word 1" },
		{ "[superset]\nfeatures = –DASHBOARD_RBAC", "features has a fault in word 1" },
		{ "[auth]\njwt_secret = hunter2",
		    "\"jwt_secret\" is not a setting; did you mean jwt_secret_file?" },
		{ "[auth]\njwt_secret_file = short",
		    "jwt_secret_file will not do: the JWT secret is shorter" },
		{ "[auth]\njwt_public_key_file = secret", "jwt_public_key_file will not do" },
		{ "[auth]\njwt_public_key_file = secret\njwt_secret_file = secret",
		    "jwt_public_key_file cannot be set together" },
		{ "[auth]\ndev_user = admin\njwt_secret_file = secret",
		    "dev_user would let callers do without" },
		{ "[auth]\nrequired_scopes = a\\b", "required_scopes has a fault in word 1" },
	};

	for (size_t i = 0; i < nitems(rows); i++) {
		cr_expect_null(try_loading(rows[i].text), "%s", rows[i].text);
		cr_expect(str_starts(str_from(errors),
			      arena_printf(test_arena(), "f:2: %s", rows[i].error)),
		    "%s gave: %s", rows[i].text, errors);
		cr_expect_not(str_contains(str_from(errors), "hunter2"), "%s", errors);
	}
}

/* Settings are the lines that are not comments, or are commented out by a # with no space. */
Test(settings, the_sample_has_each_one_in_order_with_its_default)
{
	struct str rest = source_file("etc/facetd.conf"), line, section = STR_NONE, name, value;
	const struct config_row *row = settings_table;

	while (str_next_word(&rest, "\n", &line)) {
		if (str_starts(line, "["))
			section = str_trim(line, "[]");
		if (str_starts(line, "# ") || !str_cut(str_trim(line, "#"), " =", &name, &value))
			continue;
		cr_assert(row->section != NULL && str_is(section, row->section) &&
			str_is(name, row->name),
		    "%.*s", STR_ARG(line));
		if (row->required == NULL)
			cr_expect(
			    str_starts(line, "#") && str_is(str_trim(value, " "), row->fallback),
			    "%.*s", STR_ARG(line));
		row++;
	}
	cr_expect_null(row->section, "%s is missing", row->name);
}

Test(settings, the_manual_has_each_one_in_order_with_its_default_and_range)
{
	struct str sections, section, heading, entry;
	const struct config_row *row = settings_table;

	str_cut(source_file("man/facetd.conf.5"), "\n.Ss [", &heading, &sections);
	while (sections.len > 0) {
		str_cut(sections, "\n.Ss [", &section, &sections);
		str_cut(section, "\n.It Ic ", &heading, &section);
		for (; section.len > 0; row++) {
			str_cut(section, "\n.It Ic ", &entry, &section);
			cr_assert(row->section != NULL && str_starts(heading, row->section), "%.*s",
			    STR_ARG(entry));
			expect_manual_entry(row, entry);
		}
	}
	cr_expect_null(row->section, "%s is missing", row->name);
}

Test(settings, names_of_databases_are_parted_by_commas_alone)
{
	static const struct {
		const char *text, *names, *error;
	} rows[] = {
		{ "", "", NULL },
		{ "Sales EU", "<Sales EU>", NULL },
		{ "Sales  EU , Bob's,x # not, this", "<Sales  EU><Bob's><x>", NULL },
		{ "\"Ledger, old\", 'No. #1' ; why", "<Ledger, old><No. #1>", NULL },
		{ "a,,b", .error = "an empty name" },
		{ "\"a\" b", .error = "put a comma between names" },
		{ "a, \"b", .error = "no closing quote" },
		{ "Team #1", .error = "may start a comment" },
		{ "[\"a\"]", .error = "remove the brackets" },
	};

	for (size_t i = 0; i < nitems(rows); i++) {
		const struct settings *s = try_loading(arena_printf(test_arena(),
		    "[superset]\nurl = https://bi.example\n[warehouse]\nthrough_superset = %s",
		    rows[i].text));
		const char *const *name = s != NULL ? s->warehouse.through_superset : NULL;
		struct buf names = { .arena = test_arena() };

		for (; name != NULL && *name != NULL; name++)
			buf_printf(&names, "<%s>", *name);
		cr_expect(rows[i].error != NULL ?
			str_contains(str_from(errors), rows[i].error) :
			s != NULL && str_is(buf_str(&names), rows[i].names),
		    "%s gave: %s%s", rows[i].text, buf_str(&names).ptr, errors);
	}
	cr_expect_null(try_loading("[warehouse]\nthrough_superset = a"));
	cr_expect(str_contains(str_from(errors), "set url"), "%s", errors);
}

Test(settings, roles_defined_in_python_need_superset_to_judge)
{
	cr_expect_null(try_loading("[superset]\nfab_roles = Read only"));
	cr_expect(str_contains(str_from(errors), "set hooks = custom"), "%s", errors);
}
