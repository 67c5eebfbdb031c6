AM_CPPFLAGS = -include config.h -I$(srcdir)/src -I$(srcdir)/include \
	-DSYSCONFDIR='"$(sysconfdir)"' $(DEPS_CFLAGS) $(WEBSOCKETS_CFLAGS)
AM_CFLAGS = -std=c11 -Wall -Wextra -Wshadow -Wformat=2 -Wmissing-prototypes -Wvla -fno-plt \
	$(WERROR_CFLAGS) $(SAFETY_CFLAGS)
AM_LDFLAGS = -Wl,--as-needed -Wl,-z,relro,-z,now
LDADD = libfacet.a $(DEPS_LIBS)

noinst_LIBRARIES = libfacet.a
libfacet_a_SOURCES =
bin_SCRIPTS =
CLEANFILES =
dist_man_MANS = man/facetd.8 man/facetd.conf.5
EXTRA_DIST = CHANGELOG.md LICENSE README.md bootstrap debian docs \
	Dockerfile .dockerignore containers .ci/run .clang-format .clang-tidy .flake8 biome.jsonc
AM_DISTCHECK_CONFIGURE_FLAGS = --enable-werror

include etc/local.mk
include src/base/local.mk
include src/loop/local.mk
include src/process/local.mk
include src/pg/local.mk
include src/http/local.mk
include src/schema/local.mk
include src/mcp/local.mk
include src/auth/local.mk
include src/superset/local.mk
include src/timerange/local.mk
include src/template/local.mk
include src/query/local.mk
include src/engine/local.mk
include src/warehouse/local.mk
include src/filter/local.mk
include src/chart/local.mk
include src/dashboard/local.mk
include src/app/local.mk
include src/service/local.mk
include src/tools/local.mk
include src/audit/local.mk
include src/extension/local.mk
include src/cli/local.mk
include src/import/local.mk
include src/reference/local.mk
include src/workspaces/local.mk
include src/desktop/local.mk
include t/local.mk
