# The files of the page, in the order in which they are joined.
app_styles = \
	src/app/theme.css \
	src/app/layout.css \
	src/app/filters.css \
	src/app/charts.css
app_scripts = \
	src/app/types.js \
	src/app/dom.js \
	src/app/bridge.js \
	src/app/host.js \
	src/app/frame.js \
	src/app/number_format.js \
	src/app/time_format.js \
	src/app/chart_rows.js \
	src/app/chart_plan.js \
	src/app/chart_notes.js \
	src/app/chart_table.js \
	src/app/chart_canvas.js \
	src/app/chart_view.js \
	src/app/filter_text.js \
	src/app/filter_state.js \
	src/app/filter_select.js \
	src/app/filter_panels.js \
	src/app/filter_terms.js \
	src/app/filter_bar.js \
	src/app/tabs.js \
	src/app/cards.js \
	src/app/dashboard_data.js \
	src/app/dashboard_view.js \
	src/app/single_view.js \
	src/app/main.js

EXTRA_DIST += src/app/page.html src/app/join.awk src/app/tsconfig.json $(app_styles) $(app_scripts)
CLEANFILES += app.html

app.html: src/app/page.html src/app/join.awk $(app_styles) $(app_scripts) $(CHART_JS) Makefile
	$(AM_V_GEN)(cd $(srcdir) && $(AWK) -f src/app/join.awk -v STYLES='$(app_styles)' \
	    -v CHART_JS='$(CHART_JS)' -v SCRIPTS='$(app_scripts)' src/app/page.html) >$@.tmp && \
	mv -f $@.tmp $@

# The assembler includes it, which the compiler's list of dependencies does not show.
src/service/app.$(OBJEXT): app.html
