#include "service/oauth/credentials.h"
#include "base/base64.h"
#include "base/url.h"

static bool
read_basic(struct arena *arena, struct str header, struct oauth_credentials *client)
{
	struct str scheme, encoded, pair, id, secret;

	if (!str_cut(header, " ", &scheme, &encoded) || !str_is_nocase(scheme, "Basic") ||
	    !base64_decode(arena, str_trim(encoded, " "), BASE64_PADDED, &pair) ||
	    str_has_nul(pair) || !str_cut(pair, ":", &id, &secret))
		return false;
	client->id = url_decode(arena, id, true);
	client->secret = url_decode(arena, secret, true);
	return true;
}

const char *
oauth_credentials_read(struct arena *arena, struct str header, const struct json *form,
    struct oauth_credentials *client)
{
	const struct oauth_credentials posted = { json_get_str(form, "client_id"),
		json_get_str(form, "client_secret") };

	*client = posted;
	if (header.len > 0 && !read_basic(arena, header, client))
		return "the Authorization header is not Basic with a client's ID and secret";
	if ((posted.id.len > 0 && !str_eq(posted.id, client->id)) ||
	    (posted.secret.len > 0 && !str_eq(posted.secret, client->secret)))
		return "the Authorization header and the form disagree about the client";
	return client->id.len > 0 ? NULL : "client_id is missing";
}
