/* A call's turn at a request that has Superset ask a database, which can take as long as a chart.
 */
#pragma once

#include "service/call.h"

/* NULL, with the error, if the queue is full or the wait is cut short. */
struct user_queue *superset_queue_enter(const struct call *, struct error *);
void superset_queue_leave(const struct call *, struct user_queue *);
