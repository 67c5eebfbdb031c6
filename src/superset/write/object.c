#include "superset/write/object.h"
#include "base/log.h"
#include "superset/store/parameters.h"
#include "superset/write/record.h"

#define DISCARD_MS 10000

void
object_lock(const struct object_write *w)
{
	transaction_lock(w->metadata, w->kind->name, w->id);
}

static void
lock_row(struct object_write *w)
{
	struct metadata *m = w->metadata;

	if (w->id != 0)
		w->needs_api =
		    str_is(metadata_read_one(
			       m, PG_PREPARED(w->kind->lock_sql, parameter_id(m->arena, w->id))),
			"t");
	else
		str_to_int(
		    metadata_read_one(m, (struct pg_statement){ .sql = w->kind->new_id_sql }),
		    &w->new_id);
}

static void
read_object_ahead(const struct object_write *w, int64_t id, bool is_read_back)
{
	w->kind->find(w->metadata, id);
	if (w->kind->read_details_ahead != NULL)
		w->kind->read_details_ahead(w->metadata, id, is_read_back);
}

/* Each statement sees all that was committed before it began, so the lock comes first. */
static bool
lock_and_read(struct object_write *w)
{
	struct metadata *m = w->metadata;

	pg_session_read_ahead(&m->session, true);
	lock_row(w);
	metadata_refresh_user(m);
	if (w->id != 0)
		read_object_ahead(w, w->id, false);
	pg_session_read_ahead(&m->session, false);
	if (w->id != 0)
		record_watch(w);
	pg_session_read_ahead(&m->session, true);
	if (w->read_ahead != NULL)
		w->read_ahead(w);
	pg_session_read_ahead(&m->session, false);
	if (!transaction_send(m))
		return false;
	lock_row(w);
	return metadata_refresh_user(m);
}

static bool
begin_transaction(struct metadata *m)
{
	record_stop_watching(m);
	return transaction_begin(m);
}

static enum error_code
enter(struct object_write *w, bool joins)
{
	struct metadata *m = w->metadata;
	enum error_code code;
	bool locks_row = m->user.options->hooks != HOOKS_CUSTOM &&
	    !(w->kind->needs_api_with_subjects && m->user.release->traits.subjects);
	bool exists = w->id != 0;

	w->needs_api = !locks_row;
	if ((locks_row || exists) && !joins && !begin_transaction(m))
		return ERROR_METADATA;
	if (exists)
		object_lock(w);
	if (locks_row ? !lock_and_read(w) : exists && !transaction_send(m))
		return ERROR_METADATA;
	if (exists)
		w->object = w->kind->find(m, w->id);
	code = w->kind->check(w);
	return m->error.code == ERROR_NONE ? code : ERROR_METADATA;
}

enum error_code
object_begin(struct object_write *w)
{
	return enter(w, false);
}

enum error_code
object_join(struct object_write *w)
{
	return enter(w, w->metadata->is_writing);
}

const struct json *
object_read_image(const struct object_write *w)
{
	return record_read_object(w).before;
}

const struct json *
object_read_first_image(const struct object_write *w)
{
	return record_read_watched(w);
}

enum error_code
object_commit(struct object_write *w)
{
	struct metadata *m = w->metadata;
	enum error_code code;

	record_queue(m);
	if ((code = transaction_save(m)) == ERROR_NONE)
		record_take(m);
	if (code == ERROR_COMMIT_UNCONFIRMED)
		log_error("no answer to the commit of a %s: %s", w->kind->name, m->error.for_log);
	return code;
}

enum error_code
object_send(struct object_write *w, const char *method, const char *path, const struct json *body,
    const struct json **reply)
{
	struct metadata *m = w->metadata;
	struct api api = { m->http, m->session.task, m->arena, &m->user };
	struct api_reply sent;

	*reply = NULL;
	if (!transaction_before_write(m))
		return ERROR_METADATA;
	m->is_held = m->is_writing && w->id != 0;
	sent = api_write(&api, method, path, body);
	m->is_held = false;
	transaction_after_write(m, true);
	*reply = w->api_reply = sent.body;
	if ((w->api_error = sent.error.code) == ERROR_NONE)
		return ERROR_NONE;
	if (sent.error.code == ERROR_DENIED || sent.error.code == ERROR_NOT_FOUND)
		return sent.error.code;
	log_error("Superset did not save a %s: %s %s: %s", w->kind->name, method, path,
	    sent.error.for_log != NULL ? sent.error.for_log : "");
	if (m->user.options->url == NULL)
		return ERROR_NO_URL;
	return sent.error.code == ERROR_SUPERSET_UNREACHED || sent.http_status / 100 == 4 ?
	    ERROR_NOT_SAVED :
	    ERROR_UNCONFIRMED;
}

struct discard {
	struct metadata *metadata;
	const struct object_kind *kind;
	int64_t id;
	const struct json *last_fields;
	bool is_done;
};

/* It must work after the transaction has failed, when object_send() would refuse. */
static void
discard(struct task *task, void *arg)
{
	struct discard *d = arg;
	struct metadata *m = d->metadata, *own;
	struct attempt attempt = *m->attempt;
	struct api api = { m->http, task, m->arena, &m->user };
	const char *path =
	    arena_printf(m->arena, "%s/%s", d->kind->name, parameter_id(m->arena, d->id));

	if (d->last_fields != NULL &&
	    api_write(&api, "PUT", path, d->last_fields).error.code != ERROR_NONE)
		log_warning("Superset did not change %s before it was discarded", path);
	if (api_write(&api, "DELETE", path, NULL).error.code != ERROR_NONE) {
		log_error("Superset did not take back %s", path);
		return;
	}
	d->is_done = true;
	if (!m->keeps_history)
		return;

	/* The call's own session waits on its task, which may be interrupted. */
	own = metadata_open_anonymous(m->superset, task);
	own->attempt = &attempt;
	if (own->error.code == ERROR_NONE)
		record_forget(own, d->kind, d->id);
	else
		log_error("%s was discarded, but stays in the history", path);
	metadata_close(own);
}

bool
object_discard(
    struct metadata *m, const struct object_kind *kind, int64_t id, const struct json *last_fields)
{
	struct discard d = { m, kind, id, last_fields, false };

	metadata_close(m);
	task_run_shielded(m->session.task, clock_ms() + DISCARD_MS, discard, &d);
	return d.is_done;
}

/* Without a method, the kind sends the body in its own way. */
struct change_request {
	const char *method, *path;
	const struct json *body;
};

static enum error_code
send_request(struct object_write *w, const struct change_request *request)
{
	const struct json *reply;
	enum error_code code;

	if (request->method == NULL)
		return w->kind->send(w, request->body);
	code = object_send(w, request->method, request->path, request->body, &reply);
	if (code == ERROR_NONE && w->id == 0 && !json_to_int(json_get(reply, "id"), &w->id))
		return ERROR_UNCONFIRMED;
	return code;
}

/* Commit a request's history before it is sent.  That frees the row, but not the object's lock. */
static bool
announce(struct object_write *w, const struct json *expected, struct record_intent *intent)
{
	struct metadata *m = w->metadata;

	if (!m->is_writing && !(begin_transaction(m) && transaction_send(m)))
		return false;
	*intent = record_intend(w, expected);
	if (w->id == 0 || m->attempt->is_dry_run) {
		if (object_commit(w) != ERROR_NONE)
			return false;
		record_take_intent(m, intent);
		return true;
	}
	record_queue(m);
	if (!transaction_send(m))
		return false;
	record_take(m);
	record_take_intent(m, intent);
	return transaction_commit_keeping_lock(m, w->kind->name, w->id);
}

static enum error_code
send_with_history(
    struct object_write *w, const struct change_request *request, const struct json *expected)
{
	struct metadata *m = w->metadata;
	bool is_new = w->id == 0, is_written;
	struct record_intent intent;
	enum error_code code;

	if (!announce(w, expected, &intent))
		return ERROR_METADATA;
	if (m->attempt->is_dry_run) {
		record_add(m, &intent.entry);
		return begin_transaction(m) ? ERROR_NONE : ERROR_METADATA;
	}
	code = send_request(w, request);
	is_written = code == ERROR_NONE || (is_new && w->id != 0);
	if (!is_written && (code == ERROR_UNCONFIRMED || intent.row_id == NULL))
		return code;
	if (is_new)
		begin_transaction(m);
	record_conclude(w, &intent, is_written);

	/* What Superset did stands, whatever becomes of its history. */
	if (object_commit(w) != ERROR_NONE && is_written)
		record_add(m, &intent.entry);
	if (code == ERROR_NONE)
		begin_transaction(m);
	return code;
}

enum error_code
object_send_change(struct object_write *w, const char *method, const char *path,
    const struct json *body, const struct json *expected)
{
	return send_with_history(w, &(struct change_request){ method, path, body }, expected);
}

static enum error_code
save_through_api(struct object_write *w, const struct json *fields)
{
	struct arena *arena = w->metadata->arena;
	struct change_request request = { .body = fields };
	enum error_code code;

	if (w->kind->send == NULL) {
		request.method = w->id != 0 ? "PUT" : "POST";
		request.path = arena_printf(
		    arena, "%s/%s", w->kind->name, w->id != 0 ? parameter_id(arena, w->id) : "");
	}
	code = send_with_history(w, &request, fields);
	w->new_id = w->id;
	return code;
}

enum error_code
object_queue(struct object_write *w, const struct json *fields)
{
	if (w->needs_api)
		return save_through_api(w, fields);
	record_watch(w);
	return w->kind->write_rows(w, fields);
}

enum error_code
object_commit_fields(struct object_write *w, const struct json *fields)
{
	enum error_code code = object_commit(w);

	if (code == ERROR_METADATA && json_get(fields, "slug") != NULL &&
	    str_is(str_from(w->metadata->session.sqlstate), SQLSTATE_NOT_UNIQUE))
		return ERROR_SLUG_TAKEN;
	return code;
}

enum error_code
object_save(struct object_write *w, const struct json *fields)
{
	struct metadata *m = w->metadata;
	int64_t id = w->id != 0 ? w->id : w->new_id;
	enum error_code code = object_queue(w, fields);

	if (code != ERROR_NONE)
		return code;
	if (w->needs_api) {
		if (w->id != 0)
			w->object = metadata_refresh_user(m) ? w->kind->read_back(m, w->id) : NULL;
		return ERROR_NONE;
	}

	/* Reading back before the commit shows this change, and not a later one. */
	pg_session_read_ahead(&m->session, true);
	read_object_ahead(w, id, true);
	pg_session_read_ahead(&m->session, false);
	code = object_commit_fields(w, fields);
	if (code != ERROR_NONE || (w->id == 0 && m->attempt->is_dry_run))
		return code;
	w->id = id;
	w->object = w->kind->read_back(m, id);
	return ERROR_NONE;
}
