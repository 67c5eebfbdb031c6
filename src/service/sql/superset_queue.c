#include "service/sql/superset_queue.h"

struct user_queue *
superset_queue_enter(const struct call *call, struct error *error)
{
	struct fair_queue *queue = warehouses_superset_queue(call->service->warehouses);
	struct user_queue *slot = fair_queue_enter(queue, call->task, call->user->key, JOB_LONG);

	if (slot == NULL)
		*error =
		    (struct error){ .code = task_is_interrupted(call->task) ? ERROR_INTERRUPTED :
									      ERROR_BUSY };
	return slot;
}

void
superset_queue_leave(const struct call *call, struct user_queue *slot)
{
	fair_queue_leave(warehouses_superset_queue(call->service->warehouses), slot);
}
