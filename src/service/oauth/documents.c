#include <sys/param.h>

#include "base/cache.h"
#include "base/log.h"
#include "base/url.h"
#include "service/oauth/documents.h"
#include "service/oauth/uri.h"

#define FETCH_MS 5000
#define FETCHES_AT_ONCE 16
#define FETCHES_PER_MINUTE 120
#define KEEP_MAX_S 300
#define CACHE_BYTES ((size_t)1024 * 1024)

struct oauth_documents {
	struct http_client *http;
	struct cache *cache;
	size_t in_flight, this_minute;
	int64_t minute_ends;
};

struct kept_document {
	struct arena *arena;
	struct str text;
	int64_t until;
};

static void
release(void *kept)
{
	arena_free(((struct kept_document *)kept)->arena);
}

struct oauth_documents *
oauth_documents_new(struct arena *arena, struct http_client *http)
{
	struct oauth_documents *documents = ARENA_NEW(arena, struct oauth_documents);

	documents->http = http;
	documents->cache = cache_new(arena, "client_documents", CACHE_BYTES, release);
	return documents;
}

static int64_t
seconds_to_keep(struct str cache_control)
{
	int64_t seconds = KEEP_MAX_S, stated;
	struct str directive, name, value;

	while (str_next_word(&cache_control, ", ", &directive)) {
		str_cut(directive, "=", &name, &value);
		if (str_is_nocase(name, "no-store") || str_is_nocase(name, "no-cache"))
			return 0;
		if (str_is_nocase(name, "max-age"))
			seconds = str_to_int(value, &stated) ? MIN(seconds, MAX(stated, 0)) : 0;
	}
	return seconds;
}

static void
keep(const struct oauth_exchange *x, struct str key, const struct http_response *response)
{
	struct kept_document *kept = ARENA_NEW_OWNER(struct kept_document);

	kept->text = arena_str(kept->arena, response->body);
	kept->until = clock_ms() + seconds_to_keep(str_from(response->wanted_header)) * 1000;
	cache_put(x->documents->cache, key, kept, arena_size(kept->arena), x->arena);
}

static bool
admit_fetch(struct oauth_documents *documents)
{
	if (clock_ms() >= documents->minute_ends) {
		documents->minute_ends = clock_ms() + 60000;
		documents->this_minute = 0;
	}
	if (documents->in_flight == FETCHES_AT_ONCE || documents->this_minute == FETCHES_PER_MINUTE)
		return false;
	documents->this_minute++;
	return true;
}

static struct http_response
fetch(const struct oauth_exchange *x, const char *url, bool is_trusted)
{
	struct oauth_documents *documents = x->documents;
	const struct http_fetch request = { .method = "GET",
		.url = url,
		.headers = WORDS("Accept: application/json"),
		.max_bytes = OAUTH_CLIENT_MAX_BYTES,
		.until = clock_ms() + FETCH_MS,
		.ca_pem = is_trusted ? auth_get_options(x->service->auth)->document_ca : STR_NONE,
		.needs_public_address = !is_trusted,
		.wanted_header = "Cache-Control" };
	struct http_response response;

	documents->in_flight++;
	response = http_fetch(documents->http, x->task, x->arena, &request);
	documents->in_flight--;
	return response;
}

static struct oauth_client_metadata
refused(const char *error, const char *description)
{
	return (struct oauth_client_metadata){ .error = error, .description = description };
}

/* Only the log says why nothing answered, or anyone could learn which private names exist. */
static struct oauth_client_metadata
read_response(struct arena *arena, const struct http_response *response, struct str url)
{
	if (response->is_too_large)
		return refused("invalid_client", "the client's document is longer than 8192 bytes");
	if (response->outcome != HTTP_ANSWERED) {
		log_rate_limited(LOG_LEVEL_INFO, "cannot fetch the client's document %.*s: %s",
		    STR_ARG(url), response->cause);
		return refused("invalid_client",
		    "the client's document could not be fetched from a public HTTPS address");
	}
	if (response->status != 200)
		return refused("invalid_client",
		    arena_printf(arena, "the client's document was answered with HTTP status %d",
			response->status));
	return oauth_read_document(arena, response->body, url);
}

struct oauth_client_metadata
oauth_documents_find(const struct oauth_exchange *x, struct str url)
{
	const char *const *hosts = auth_get_options(x->service->auth)->document_hosts;
	bool is_trusted = hosts != NULL && str_index_nocase(url_split(url).authority, hosts) >= 0;

	/* So that a reload which withdraws the trust applies at once. */
	struct str key = str_printf(x->arena, "%d %.*s", is_trusted, STR_ARG(url));
	const struct kept_document *kept;
	struct oauth_client_metadata client;
	struct http_response response;

	if (!auth_get_options(x->service->auth)->accepts_documents)
		return refused("invalid_client",
		    "this site takes no URL as a client_id, so the client must register; "
		    "remove this server from it, and add it again");
	if (!oauth_is_document_url(x->arena, url))
		return refused("invalid_client",
		    "a client_id that is a URL must be HTTPS with a path, of at most 512 bytes, "
		    "without a user, a fragment or dot segments");
	kept = cache_get(x->documents->cache, key, x->arena);
	if (kept != NULL && clock_ms() < kept->until)
		return oauth_read_document(x->arena, kept->text, url);
	if (!admit_fetch(x->documents))
		return refused("temporarily_unavailable",
		    "too many clients' documents are being fetched; try again in a minute");
	response = fetch(x, arena_cstr(x->arena, url), is_trusted);
	if ((client = read_response(x->arena, &response, url)).error == NULL)
		keep(x, key, &response);
	return client;
}
