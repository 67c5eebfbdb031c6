#include <err.h>
#include <getopt.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/log.h"
#include "base/log_output.h"
#include "desktop/tools.h"
#include "mcp/transport/transport.h"

#define PORT_VARIABLE "DESKTOP_AUTOMATION_PORT"
#define DEFAULT_PORT 41729
#define DEFAULT_TIMEOUT_S 30
#define LONGEST_TIMEOUT_S 600

static const char usage_text[] =
    "usage: facet-desktop [--launch URL] [--allow-origin URL]... [--allow-evaluate] [--timeout SECONDS]\n\n"
    "Serves MCP on standard input and output, to drive a page in Chromium or Electron: one that it\n"
    "launches, or else one that listens on the port in " PORT_VARIABLE ". See facet-desktop(1).\n";

static const struct option long_options[] = {
	{ "launch", required_argument, NULL, 'l' },
	{ "allow-origin", required_argument, NULL, 'o' },
	{ "allow-evaluate", no_argument, NULL, 'e' },
	{ "timeout", required_argument, NULL, 't' },
	{ "help", no_argument, NULL, 'h' },
	{ "version", no_argument, NULL, 'V' },
	{ NULL, 0, NULL, 0 },
};

static int
number_or_exit(const char *name, const char *text, int most)
{
	int64_t number;

	if (!str_to_int(str_trim(str_from(text), STR_BLANKS), &number) || number < 1 ||
	    number > most)
		errx(EXIT_USAGE, "%s takes a number from 1 to %d", name, most);
	return (int)number;
}

static void
allow_or_exit(struct allowlist *allowlist, const char *url)
{
	if (!allowlist_add(allowlist, str_from(url)))
		errx(EXIT_USAGE, "give a whole URL without a user, such as http://localhost:3000");
}

static int
usage(FILE *out, int status)
{
	fputs(usage_text, out);
	return status;
}

static void
on_hangup(evutil_socket_t number UNUSED, short what UNUSED, void *reactor)
{
	reactor_stop(reactor);
}

static void
serve(struct desktop_page *page, bool allows_evaluate)
{
	struct reactor *reactor = page->reactor = reactor_new(REACTOR_ANY_FILE);
	struct mcp_server *server = tools_server_new(page, allows_evaluate);
	struct event *hangup = must(evsignal_new(reactor->base, SIGHUP, on_hangup, reactor));

	log_set_level(LOG_LEVEL_WARNING); /* Chromium is talkative */
	log_output_attach(reactor->base);
	page->http = http_client_new(reactor);
	evsignal_add(hangup, NULL);
	mcp_stdio_serve(server);

	page_fini(page);
	event_free(hangup);
	mcp_server_free(server);
	http_client_free(page->http);
	reactor_free(reactor);
}

int
main(int argc, char **argv)
{
	static struct desktop_page page = { .port = DEFAULT_PORT };
	const char *port = getenv(PORT_VARIABLE);
	int option, timeout_s = DEFAULT_TIMEOUT_S;
	bool allows_evaluate = false;

	page.allowlist.arena = arena_new();
	while ((option = getopt_long(argc, argv, "hV", long_options, NULL)) != -1) {
		if (option == 'l')
			page.launch_url = optarg;
		if (option == 'l' || option == 'o')
			allow_or_exit(&page.allowlist, optarg);
		else if (option == 'e')
			allows_evaluate = true;
		else if (option == 't')
			timeout_s = number_or_exit("--timeout", optarg, LONGEST_TIMEOUT_S);
		else if (option == 'V')
			return puts("facet-desktop " PACKAGE_VERSION) < 0;
		else
			return option == 'h' ? usage(stdout, EXIT_SUCCESS) :
					       usage(stderr, EXIT_USAGE);
	}
	if (optind < argc)
		return usage(stderr, EXIT_USAGE);
	if (page.launch_url == NULL && str_from(port).len > 0)
		page.port = number_or_exit(PORT_VARIABLE, port, UINT16_MAX);
	page.timeout_ms = (int64_t)1000 * timeout_s;
	serve(&page, allows_evaluate);
	arena_free(page.allowlist.arena);
	return EXIT_SUCCESS;
}
