#include "warehouse/errand.h"

static void
add_sized(struct buf *key, struct str part)
{
	buf_add(key, (struct str){ (const char *)&part.len, sizeof(part.len) });
	buf_add(key, part);
}

/* The link stands for the credentials, with the user's name where the query runs as them. */
static struct str
answer_key(const struct errand *e)
{
	const struct sql *sql = e->sql;
	const struct shape *shape = driver_shape(sql);
	const uint64_t head[] = { e->door->number, driver_reads_bulk(sql),
		shape != NULL ? shape->width + 1 : 0 };
	struct buf key = { .arena = sql->text.arena };

	buf_add(&key, (struct str){ (const char *)head, sizeof(head) });
	if (e->place->database.impersonates && sql->grant != NULL) {
		add_sized(&key, grant_user(sql->grant)->key);
		add_sized(&key, grant_user(sql->grant)->username);
		add_sized(&key, grant_user(sql->grant)->email);
	}
	add_sized(&key, e->place->schema);
	add_sized(&key, buf_str(&sql->text));
	for (size_t i = 0; i < sql->param_count; i++)
		add_sized(&key, str_from(sql->params[i]));
	return buf_str(&key);
}

/* Only a filter's values are cached. */
static int64_t
cache_lifetime_ms(const struct errand *e)
{
	const struct warehouse_options *options = e->options;
	int64_t own = e->place->cache_timeout;

	if (options->result_cache == 0 || e->sql->list.rows.len == 0 || own < 0)
		return 0;
	return 1000 * (own > 0 ? own : options->result_cache_timeout);
}

static struct answer
lead(const struct errand *e, struct str key)
{
	struct sharing *sharing = e->sharing;
	int64_t began_ms = clock_ms();
	struct flight flight;
	struct answer answer;

	sharing_lead(sharing, key, &flight);
	answer = e->driver->run(e->door->handle, e->task, e->sql, e->place->schema);
	sharing_land(sharing, &flight,
	    answer.status == ANSWER_ROWS || !task_is_interrupted(e->task) ? &answer : NULL);
	if (answer.status == ANSWER_ROWS && cache_lifetime_ms(e) > 0)
		sharing_keep(sharing, key, &answer, began_ms);
	return answer;
}

/* Only a query that has a seat is followed, so nobody waits in another user's lane. */
struct answer
errand_run(const struct errand *e)
{
	const struct sql *sql = e->sql;
	struct arena *arena = driver_arena(sql, e->task);
	struct str user = sql->grant != NULL ? grant_user(sql->grant)->key : STR_NONE;
	struct sharing *sharing = e->sharing;
	int64_t lifetime_ms = cache_lifetime_ms(e);
	struct str key = answer_key(e);
	struct answer answer;

	if (lifetime_ms > 0 && sharing_recall(sharing, key, lifetime_ms, arena, &answer))
		return answer;
	while (!sharing_follow(sharing, key, e->task, arena, &answer)) {
		struct ticket ticket;
		struct lane *lane;
		bool leads;

		sharing_line_up(sharing, key, e->task, &ticket);
		lane = admission_enter(&e->door->admission, e->task, user);
		sharing_step_out(sharing, &ticket);
		if (lane == NULL && ticket.is_called)
			continue;
		if (lane == NULL)
			return ANSWER_QUEUE_FULL;
		leads = !sharing_is_running(sharing, key);
		if (leads)
			answer = lead(e, key);
		admission_leave(&e->door->admission, lane);
		if (leads)
			break;
	}
	return answer;
}
