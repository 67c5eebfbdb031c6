libfacet_a_SOURCES += \
	src/filter/discovery/discovery.c src/filter/discovery/discovery.h \
	src/filter/discovery/envelope.c src/filter/discovery/envelope.h \
	src/filter/discovery/request.c src/filter/discovery/request.h \
	src/filter/graph.c src/filter/graph.h \
	src/filter/mask.c src/filter/mask.h \
	src/filter/option.c src/filter/option.h \
	src/filter/parents.c src/filter/parents.h \
	src/filter/predicates.c src/filter/predicates.h \
	src/filter/reason.c src/filter/reason.h \
	src/filter/redact.c src/filter/redact.h \
	src/filter/resolver.c src/filter/resolver.h \
	src/filter/scalar.c src/filter/scalar.h \
	src/filter/scope.c src/filter/scope.h \
	src/filter/state.c src/filter/state.h \
	src/filter/terms/conflict.c src/filter/terms/conflict.h \
	src/filter/terms/countries.h \
	src/filter/terms/hint.c src/filter/terms/hint.h \
	src/filter/terms/meaning.c src/filter/terms/meaning.h \
	src/filter/terms/outcome.c src/filter/terms/outcome.h \
	src/filter/terms/period.c src/filter/terms/period.h \
	src/filter/terms/phrase.c src/filter/terms/phrase.h \
	src/filter/terms/resolution.h \
	src/filter/terms/resolve.c src/filter/terms/resolve.h \
	src/filter/terms/screen.c src/filter/terms/screen.h \
	src/filter/terms/search.c src/filter/terms/search.h \
	src/filter/terms/short_name.c src/filter/terms/short_name.h \
	src/filter/terms/source.c src/filter/terms/source.h \
	src/filter/terms/term.c src/filter/terms/term.h \
	src/filter/values/page.c src/filter/values/page.h

nodist_libfacet_a_SOURCES = countries.c
EXTRA_DIST += src/filter/terms/countries.awk
CLEANFILES += countries.c

countries.c: src/filter/terms/countries.awk $(COUNTRIES_JSON)
	$(AM_V_GEN)$(AWK) -f $(srcdir)/src/filter/terms/countries.awk $(COUNTRIES_JSON) >$@.tmp && \
	    mv -f $@.tmp $@
