#include <stdio.h>

#include "base/url.h"
#include "cli/setup/clients.h"
#include "mcp/transport/oauth.h"
#include "service/oauth/person.h"

static const char *
shell_word(struct arena *arena, const char *text)
{
	struct buf out = { .arena = arena };

	if (str_is_made_of(text, STR_LETTERS STR_DIGITS "_-./:%"))
		return text;
	buf_putc(&out, '\'');
	for (; *text != '\0'; text++)
		if (*text == '\'')
			buf_puts(&out, "'\\''");
		else
			buf_putc(&out, *text);
	buf_putc(&out, '\'');
	return buf_str(&out).ptr;
}

/* A URL that the configuration accepts has nothing that JSON would escape. */
static void
print_clients(struct arena *arena, const char *url)
{
	struct url parts = url_split(str_from(url));

	printf(
	    "\nThen add it to a client.  A browser opens, and each person signs in as themselves.\n"
	    "\nClaude Code\n  claude mcp add --transport http superset %s\n"
	    "\nCursor, in ~/.cursor/mcp.json\n"
	    "  {\"mcpServers\": {\"superset\": {\"url\": \"%s\"}}}\n"
	    "\nVS Code, in .vscode/mcp.json\n"
	    "  {\"servers\": {\"superset\": {\"type\": \"http\", \"url\": \"%s\"}}}\n"
	    "\nclaude.ai and Claude Desktop, under Connectors, Add custom connector\n",
	    shell_word(arena, url), url, url);
	if (str_is_nocase(parts.scheme, "https") && !url_is_loopback(parts.authority))
		printf("  %s\n", url);
	else
		puts("  These need an https address that the internet can reach.");
	if (url_is_loopback(parts.authority))
		puts(
		    "\nOnly clients on this machine can reach that address.  For others, put facetd "
		    "behind\na proxy with TLS, and run setup again with --public-url.");
}

static bool
can_people_sign_in(struct arena *arena, const struct settings *s)
{
	return s->superset.auth_type != AUTH_TYPE_OTHER ||
	    person_uses_superset_session(
		arena, mcp_oauth_own_issuer(arena, s->auth.resource), &s->superset);
}

static void
print_how_to_share_host(void)
{
	puts(
	    "\nNobody can sign in with Superset yet.  auth_type is \"other\", so people must use\n"
	    "Superset's own login page, and facetd must be served under Superset's host:\n"
	    "  1. Have Superset's proxy send /mcp, /oauth/ and /.well-known/oauth-* to facetd.\n"
	    "  2. Run setup again, with the address at which people open Superset in both of these:\n"
	    "       --public-url https://HOST/mcp --set superset.public_url=https://HOST\n"
	    "     With --yes, add --overwrite.  Setup then prints what to paste into each client.\n"
	    "docs/sign-in.md has an example, in \"Under Superset's host, with nginx\".");
}

void
setup_print_next_steps(struct arena *arena, const struct settings *s, const char *config_path)
{
	puts("\nfacetd is set up.  Start it, or restart it if it is running:");
	if (strcmp(config_path, DEFAULT_CONFIG) == 0)
		puts("  sudo systemctl enable --now facetd   # without systemd: facetd serve\n"
		     "  sudo systemctl restart facetd        # if it was running already");
	else
		printf("  facetd -c %s serve\n", shell_word(arena, config_path));
	if (s->auth.sign_in != SIGN_IN_SUPERSET)
		puts(
		    "\nsign_in is off, so clients need tokens of another kind; see facetd.conf(5).");
	else if (!can_people_sign_in(arena, s))
		print_how_to_share_host();
	else if (s->http.public_url != NULL)
		print_clients(arena, s->http.public_url);
	else
		puts("\nGive clients the URL that facetd logs when it starts.");
}
