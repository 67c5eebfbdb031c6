libfacet_a_SOURCES += \
	src/loop/fair_queue.c src/loop/fair_queue.h \
	src/loop/fiber.c src/loop/fiber.h \
	src/loop/reactor.c src/loop/reactor.h \
	src/loop/resolve.c src/loop/resolve.h \
	src/loop/systemd.c src/loop/systemd.h \
	src/loop/task.c src/loop/task.h \
	src/loop/trim.c src/loop/trim.h \
	src/loop/wait_list.c src/loop/wait_list.h
