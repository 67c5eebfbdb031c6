#include "service/oauth/exchange.h"
#include "base/log.h"
#include "http/fields.h"
#include "http/form.h"

const struct json *
oauth_exchange_form(const struct oauth_exchange *x, const char **cause)
{
	if (http_has_type(x->request, HTTP_FORM_TYPE))
		return http_form_read(x->arena, http_body(x->request), cause);
	*cause = "the Content-Type must be " HTTP_FORM_TYPE;
	return NULL;
}

void
oauth_exchange_reply(const struct oauth_exchange *x, int status, const struct json *body)
{
	http_set_header(x->request, "Cache-Control", "no-store");
	http_set_header(x->request, "Pragma", "no-cache");
	http_reply(x->request, status, "application/json", json_text(x->arena, body));
}

void
oauth_exchange_refuse(
    const struct oauth_exchange *x, int status, const char *error, const char *description)
{
	struct json *body = json_new_object(x->arena);

	log_rate_limited(LOG_LEVEL_INFO, "%.*s was refused: %s: %s", STR_ARG(http_path(x->request)),
	    error, description);
	json_put_cstr(body, "error", error);
	json_put_cstr(body, "error_description", description);
	oauth_exchange_reply(x, status, body);
}

void
oauth_exchange_audit(
    const struct oauth_exchange *x, struct str user, struct str client_id, const char *outcome)
{
	struct json *fields = json_new_object(x->arena);

	if (user.len > 0)
		json_put_str(fields, "user", user);
	json_put_str(fields, "method", str_trim(http_path(x->request), "/"));
	json_put_str(fields, "client", client_id);
	json_put_cstr(fields, "outcome", outcome);
	log_record("audit", fields);
}
