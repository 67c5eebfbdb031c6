libfacet_a_SOURCES += \
	src/base/arena.c src/base/arena.h \
	src/base/base64.c src/base/base64.h \
	src/base/budget.c src/base/budget.h \
	src/base/buf.c src/base/buf.h \
	src/base/cache.c src/base/cache.h \
	src/base/clock.c src/base/clock.h \
	src/base/config.c src/base/config.h \
	src/base/config_value.c src/base/config_value.h \
	src/base/config_variable.c src/base/config_variable.h \
	src/base/decimal.c src/base/decimal.h \
	src/base/error.h \
	src/base/fold.c src/base/fold.h \
	src/base/hash.c src/base/hash.h \
	src/base/json.c src/base/json.h \
	src/base/json_build.c \
	src/base/json_diff.c src/base/json_diff.h \
	src/base/json_merge.c src/base/json_merge.h \
	src/base/json_node.h \
	src/base/json_read.c \
	src/base/json_write.c \
	src/base/log.c src/base/log.h \
	src/base/log_output.c src/base/log_output.h \
	src/base/metrics.c src/base/metrics.h \
	src/base/path.c src/base/path.h \
	src/base/scalar_set.c src/base/scalar_set.h \
	src/base/spelling.c src/base/spelling.h \
	src/base/str.c src/base/str.h \
	src/base/url.c src/base/url.h \
	src/base/util.c src/base/util.h \
	src/base/uuid.c src/base/uuid.h \
	src/base/words.c src/base/words.h \
	src/base/yield.c src/base/yield.h
